#include "cli/workbench/source_build.hpp"

#include <algorithm>

#include "cli/program.hpp"
#include "course/compiler_messages.hpp"
#include "course/object_files.hpp"
#include "support/files.hpp"
#include "support/refusal.hpp"
#include "support/text.hpp"
#include "toolchain/compiler.hpp"

namespace mpisim {
namespace {

using toolchain::Language;
using toolchain::Words;

class SourceBuild {
 public:
  SourceBuild(const Recipe& recipe, const std::string& folder, const std::string& place)
      : recipe_(recipe), folder_(folder), place_(place), flags_(recipe.flags) {
    for (const std::string& included : recipe.includeFolders) flags_.push_back("-I" + notAnOption(included));
    for (const auto* sources : {&recipe.extraSources, &recipe.sources}) {
      for (const std::string& source : *sources) {
        units_.push_back(
            {.source = source,
             .language = *toolchain::languageOf(source),
             .object = joinPaths(place, std::to_string(units_.size()) + "-" + stemOf(source) + ".o"),
             .needed = sources == &recipe.sources});
      }
    }
    const auto usesOpenMp = [&](const Unit& unit) {
      const std::string path = joinPaths(folder, unit.source);
      return isRegularFile(path) && toolchain::usesOpenMp(readFile(path, SIZE_MAX));
    };
    // In front, so that -fno-openmp wins.
    if (std::ranges::count(flags_, "-fopenmp") == 0 && std::ranges::any_of(units_, usesOpenMp))
      flags_.insert(flags_.begin(), "-fopenmp");
  }

  Built perform() {
    compileAll();
    const auto broken =
        std::ranges::find_if(units_, [](const Unit& unit) { return unit.needed && !unit.compiled; });
    if (broken != units_.end()) {
      // It may lack nothing but a module.
      built_.messages = (broken->language == Language::Fortran ? errorsOfExtras() : "") + broken->messages;
      return built_;
    }
    findNeededExtras();
    std::erase_if(compiled_, [](const Unit* unit) { return !unit->needed; });
    for (const Unit* unit : compiled_) {
      built_.messages += unit->messages;
      for (const std::string& symbol : unit->symbols.imported)
        built_.imports.push_back({unit->source, symbol});
    }
    link();
    describeCommand();
    return built_;
  }

 private:
  struct Unit {
    std::string source;
    Language language;
    std::string object;
    bool needed = false;
    bool compiled = false;
    std::string messages;
    Symbols symbols;
  };

  Compilation run(Language language, Words words) const {
    words.insert(words.end(), flags_.begin(), flags_.end());
    if (language == Language::Fortran) words.emplace_back("-Wno-error");
    Compilation compilation = runCompiler(toolchain::compilerCommand(language, words), folder_, place_);
    if (language == Language::Fortran) compilation.messages = withoutBufferWarnings(compilation.messages);
    compilation.messages.resize(std::min(compilation.messages.size(), kMostMessagesKept));
    return compilation;
  }

  bool compile(Unit& unit) {
    Words words = {"-c", notAnOption(unit.source), "-o", unit.object};
    if (unit.language == Language::Fortran) words.push_back("-J" + place_);
    const Compilation compilation = run(unit.language, words);
    unit.messages = compilation.messages;
    unit.compiled = compilation.succeeded;
    if (unit.compiled) {
      unit.symbols = symbolsOf(unit.object);
      compiled_.push_back(&unit);
      return true;
    }
    try {
      requireReadableSource(joinPaths(folder_, unit.source), unit.source);
    } catch (const Refusal& refusal) {
      unit.messages = std::string(refusal.what()) + "\n";
    }
    return false;
  }

  // Nothing gives the order of a student's Fortran modules, so those that fail get further tries.
  void compileAll() {
    for (Unit& unit : units_) {
      if (!compile(unit) && recipe_.extraSources.empty()) return;
    }
    for (bool progress = true; progress;) {
      progress = false;
      for (Unit& unit : units_)
        progress |= !unit.compiled && unit.language == Language::Fortran && compile(unit);
    }
  }

  // As from a library, so that a student's old versions and test programs do no harm.
  void findNeededExtras() {
    std::set<std::string> defined;
    std::set<std::string> missing = {"main"};
    const auto add = [&](Unit& unit) {
      unit.needed = true;
      defined.insert(unit.symbols.defined.begin(), unit.symbols.defined.end());
      missing.insert(unit.symbols.imported.begin(), unit.symbols.imported.end());
      std::erase_if(missing, [&defined](const std::string& symbol) { return defined.contains(symbol); });
    };
    const auto helps = [&](const Unit& unit) {
      const std::set<std::string>& offered = unit.symbols.defined;
      if (unit.needed || !unit.compiled || (offered.contains("main") && defined.contains("main")))
        return false;
      const bool onlyConstants = unit.language == Language::Fortran && offered.empty();
      return onlyConstants || std::ranges::any_of(offered, [&missing](const auto& symbol) {
               return missing.contains(symbol);
             });
    };
    for (Unit& unit : units_) {
      if (unit.needed) add(unit);
    }
    for (auto next = units_.begin(); (next = std::ranges::find_if(units_, helps)) != units_.end();)
      add(*next);
  }

  std::string errorsOfExtras() const {
    std::string messages;
    for (const Unit& unit : units_) messages += unit.needed || unit.compiled ? "" : unit.messages;
    return messages.substr(0, kMostMessagesKept);
  }

  bool uses(Language language) const {
    return std::ranges::any_of(compiled_,
                               [language](const Unit* unit) { return unit->language == language; });
  }

  void link() {
    const std::string executable = joinPaths(place_, "program");
    Words words;
    for (const Unit* unit : compiled_) words.push_back(unit->object);
    words.insert(words.end(), {"-o", executable, "-lm"});
    if (uses(Language::Cxx)) words.emplace_back("-lstdc++");
    const Language driver = uses(Language::Fortran) ? Language::Fortran
                            : uses(Language::Cxx)   ? Language::Cxx
                                                    : Language::C;
    // The linker cannot both strip a program and keep these.
    const auto strips = [](const std::string& flag) {
      return flag == "-s" || flag.ends_with(",-s") || flag.ends_with("-strip-all");
    };
    if (std::ranges::none_of(flags_, strips)) words.emplace_back(kKeepRelocations);
    const Compilation linking = run(driver, words);
    built_.messages += (linking.succeeded ? "" : errorsOfExtras()) + linking.messages;
    if (linking.succeeded) built_.executable = executable;
  }

  void describeCommand() {
    if (compiled_.size() == 1 && flags_.empty()) return;
    // `mpisim cxx` would take C for C++.
    const bool allCxx = !uses(Language::C) && !uses(Language::Fortran);
    built_.command = uses(Language::Fortran) ? "mpisim fort" : allCxx ? "mpisim cxx" : "mpisim cc";
    built_.product = "./" + stemOf(recipe_.mainFile());
    for (const Unit* unit : compiled_) built_.command += " " + shellWord(notAnOption(unit->source));
    built_.command +=
        " -o " + shellWord(built_.product) + (uses(Language::Cxx) && !allCxx ? " -lm -lstdc++" : " -lm");
    for (const std::string& flag : flags_) built_.command += " " + shellWord(flag);
  }

  const Recipe& recipe_;
  const std::string& folder_;
  const std::string& place_;
  Words flags_;
  std::vector<Unit> units_;
  std::vector<const Unit*> compiled_;  // in an order that works
  Built built_;
};

}  // namespace

Built buildFromSources(const Recipe& recipe, const std::string& folder, const std::string& place) {
  return SourceBuild(recipe, folder, place).perform();
}

}  // namespace mpisim
