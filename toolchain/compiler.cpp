#include "toolchain/compiler.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <sstream>

#include "support/files.hpp"
#include "support/refusal.hpp"
#include "support/text.hpp"
#include "toolchain/code_options.hpp"

namespace mpisim::toolchain {
namespace {

using Names = std::initializer_list<std::string_view>;

bool hasAny(const Words& words, Names names) {
  return std::any_of(words.begin(), words.end(), [&](const auto& word) { return isOneOf(word, names); });
}

Words& operator+=(Words& words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

struct CompilerChoice {
  const char* variable;  // after MPISIM_, MPICH_ or OMPI_
  const char* standard;
};

CompilerChoice choiceFor(Language language) {
  constexpr std::array<CompilerChoice, 3> choices = {{{"CC", "gcc"}, {"CXX", "g++"}, {"FC", "gfortran"}}};
  return choices.at(static_cast<std::size_t>(language));
}

Words splitAtSpaces(const std::string& text) {
  if (access(text.c_str(), X_OK) == 0) return {text};
  Words words;
  std::istringstream stream(text);
  for (std::string word; stream >> word;) words.push_back(word);
  return words;
}

// One call of a wrapper, with the wrapper's own options taken out of the arguments.
struct Invocation {
  Invocation(Language languageOfWrapper, const Words& given) : language(languageOfWrapper) {
    const CompilerChoice choice = choiceFor(language);
    compiler = {choice.standard};
    for (const std::string prefix : {"OMPI_", "MPICH_", "MPISIM_"}) {
      if (const char* value = std::getenv((prefix + choice.variable).c_str())) useCompiler(value);
    }
    for (const std::string& word : given) take(word);
  }

  void useCompiler(const std::string& text) {
    if (Words words = splitAtSpaces(text); !words.empty()) compiler = std::move(words);
  }

  void take(const std::string& word) {
    const std::size_t equals = word.find('=');
    if (equals != std::string::npos &&
        isOneOf(word.substr(0, equals), {"-cc", "-cxx", "-fc", "-f77", "-f90"})) {
      useCompiler(word.substr(equals + 1));
    } else if (isOneOf(word, {"-static", "--static", "-static-pie"})) {
      throw Refusal("mpisim runs dynamically linked programs only: build without " + word);
    } else if (isOneOf(word, {"-lc", "-lstdc++", "-lgfortran", "-lgomp"})) {
      runtimeLibraries.push_back(word);
    } else if (!isOneOf(word, {"-lmpi", "-lmpich", "-lmpi_cxx", "-lmpicxx", "-lmpichcxx", "-lmpifort",
                               "-lmpichfort", "-lmpi_mpifh"})) {
      arguments.push_back(word);
    }
  }

  Family family() const {
    const bool clang = std::any_of(compiler.begin(), compiler.end(), [](const std::string& word) {
      return std::filesystem::path(word).filename().string().find("clang") != std::string::npos;
    });
    return clang ? Family::Clang : Family::Gcc;
  }

  // Neither `mpicc -v` nor a precompiled header may link a program out of mpisim's library alone.
  bool hasInput() const {
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      const std::string& word = arguments[i];
      if (word.starts_with('-') && word.ends_with("-header")) return false;
      if (word == "-x" && i + 1 < arguments.size() && arguments[i + 1].ends_with("-header")) return false;
      if (isOneOf(word, {"-o", "-x", "-I", "-D", "-isystem", "-include", "-MF", "-MT"})) {
        ++i;
      } else if (word == "-" || !(word.starts_with('-') || word.ends_with(".h") || word.ends_with(".hpp"))) {
        return true;
      }
    }
    return false;
  }

  bool mayCompileFortran() const {
    return language == Language::Fortran || std::ranges::any_of(arguments, [](const std::string& word) {
             return languageOf(word) == Language::Fortran;
           });
  }

  // These replace malloc and the threads library, as mpisim does.
  bool asksForThreadSanitizer() const {
    return std::any_of(arguments.begin(), arguments.end(), [](const std::string& word) {
      return word.starts_with("-fsanitize=") && word.find("thread") != std::string::npos;
    });
  }

  bool links() const { return !hasAny(arguments, {"-c", "-S", "-E", "-M", "-MM", "-fsyntax-only", "-r"}); }
  // Not a library, and the user has no say in its addresses or linker.
  bool linksPlainExecutable() const {
    return std::none_of(arguments.begin(), arguments.end(), [](const std::string& word) {
      const auto starts = [&](const char* option) {
        return word.starts_with(option) ||
               (word.starts_with("-Wl,") && word.find(std::string(",") + option) != std::string::npos);
      };
      return std::ranges::any_of(std::array{"@", "-shared", "--shared", "-no-pie", "--no-pie", "-fno-pi",
                                            "-fno-PI", "-fuse-ld", "--ld-path", "-T"},
                                 starts);
    });
  }

  Language language;
  Words compiler;
  Words arguments;
  // mpisim replaces parts of these, so they are linked after it.
  Words runtimeLibraries;
};

// What a build system adds to its own compiler's command. Every compiler understands these.
Words compileFlags(Language language, const Layout& layout, const std::string& plugin) {
  Words flags = {"-I" + layout.include(), "-fplugin=" + plugin};
  if (language == Language::Fortran) {
    // Old code passes buffers of several types to one routine, and writes constants such as X'FF'.
    flags += {"-fallow-argument-mismatch", "-fallow-invalid-boz"};
  }
  return flags;
}

// FindMPI cannot pass on an -f option with a space in it, so it is given a link in the user's cache.
std::string withoutSpaces(const std::string& file) {
  const char* home = std::getenv("HOME");
  if (file.find(' ') == std::string::npos || home == nullptr) return file;
  const std::filesystem::path folder = std::filesystem::path(home) / ".cache/mpisim";
  const std::filesystem::path link = folder / (std::to_string(std::hash<std::string>()(file)) + ".so");
  std::error_code ignored;
  std::filesystem::create_directories(folder, ignored);
  std::filesystem::create_symlink(file, link, ignored);
  return std::filesystem::exists(link, ignored) ? link.string() : file;
}

Words linkFlags(const Layout& layout) {
  return {"-L" + layout.lib(), "-Xlinker", "-rpath", "-Xlinker", layout.lib(), "-Wl,-znow", "-lmpisim"};
}

// Whether the line is a directive of OpenMP, or brings in its routines.
bool isOpenMp(std::string_view line) {
  std::string squeezed = lowerCase(line);
  std::erase_if(squeezed, [](char each) { return each == ' ' || each == '\t'; });
  const auto begins = [&](std::string_view start) { return squeezed.starts_with(start); };
  return std::ranges::any_of(
      std::array{"#pragmaomp", "#include<omp.h>", "#include\"omp.h\"", "!$omp", "c$omp", "*$omp",
                 "useomp_lib", "!$useomp_lib", "include'omp_lib.h'", "include\"omp_lib.h\""},
      begins);
}

Words commandFor(const Invocation& call, const Layout& layout, bool link) {
  const bool clang = call.family() == Family::Clang;
  Words command = call.compiler;
  if (clang) command.emplace_back("-Qunused-arguments");
  command.emplace_back("-g");
  command += compileFlags(call.language, layout, layout.plugin());
  command += missingDefaults(call.arguments, call.mayCompileFortran());
  command += call.arguments;
  command += codeOptions(call.family());
  if (call.asksForThreadSanitizer()) command.emplace_back("-fno-sanitize=thread");
  if (link) {
    command.emplace_back("-Wl,--push-state,--no-as-needed");
    command += linkFlags(layout);
    command.emplace_back("-Wl,--pop-state");
    command += call.runtimeLibraries;
  }
  return command;
}

// Quotes the way that both a shell and CMake's FindMPI read: after the option's letter.
std::string optionWord(const std::string& word) {
  const std::size_t start = word.size() > 2 && word[0] == '-' && std::isalpha(word[1]) != 0 ? 2 : 0;
  return word.substr(0, start) + shellWord(word.substr(start), '"');
}

// The answer to one of MPICH's or Open MPI's questions, if `option` is one.
std::optional<Words> answer(std::string_view option, const Invocation& call, const Layout& layout) {
  if (option.starts_with("--showme")) option.remove_prefix(1);
  if (isOneOf(option, {"-show", "-showme"})) return commandFor(call, layout, call.links());
  if (isOneOf(option, {"-compile-info", "-compile_info"})) return commandFor(call, layout, false);
  if (isOneOf(option, {"-link-info", "-link_info"})) return commandFor(call, layout, true);
  if (isOneOf(option, {"-showme:compile", "-show-compile-info"})) {
    return compileFlags(call.language, layout, withoutSpaces(layout.plugin()));
  }
  if (isOneOf(option, {"-showme:link", "-show-link-info"})) return linkFlags(layout);
  if (option == "-showme:command") return call.compiler;
  if (option == "-showme:incdirs") return Words{layout.include()};
  if (option == "-showme:libdirs") return Words{layout.lib()};
  if (option == "-showme:libs") return Words{"mpisim"};
  if (option == "-showme:version") return Words{"mpisim", MPISIM_VERSION};
  return std::nullopt;
}

void printLine(const Words& words) {
  std::string line;
  for (const std::string& word : words) line += (line.empty() ? "" : " ") + optionWord(word);
  std::puts(line.c_str());
}

}  // namespace

std::optional<Language> languageOf(std::string_view path) {
  const std::string extension = std::filesystem::path(path).extension();
  if (extension == ".c") return Language::C;
  if (isOneOf(extension, {".cpp", ".cc", ".cxx", ".c++", ".cp", ".C", ".CPP"})) return Language::Cxx;
  if (isOneOf(extension, {".f", ".for", ".ftn", ".f90", ".f95", ".f03", ".f08", ".F", ".FOR", ".FTN", ".F90",
                          ".F95", ".F03", ".F08"})) {
    return Language::Fortran;
  }
  return std::nullopt;
}

Words compilerCommand(Language language, const Words& arguments, const Layout& layout) {
  const Invocation call(language, arguments);
  const bool link = call.links() && call.hasInput();
  Words command = commandFor(call, layout, link);
  // A container may forbid turning address randomisation off.
  if (link && call.linksPlainExecutable())
    command += {"-pie", std::string("-Wl,-Ttext-segment=") + kProgramAddress};
  return command;
}

bool usesOpenMp(std::string_view text) { return std::ranges::any_of(linesOf(text), isOpenMp); }

Words buildCommand(Language language, const std::string& source, std::string_view text,
                   const std::string& executable, const Layout& layout) {
  Words arguments = {notAnOption(source), "-o", executable, "-lm"};
  if (usesOpenMp(text)) arguments.emplace_back("-fopenmp");
  if (language == Language::Fortran) {
    // Silences the warning for each MPI routine that is given buffers of two types.
    arguments.emplace_back("-w");
    // Keeps module files out of the user's folder.
    arguments.push_back("-J" + std::filesystem::absolute(executable).parent_path().string());
  }
  return compilerCommand(language, arguments, layout);
}

int runWrapper(Language language, const Words& arguments) {
  const Layout layout = Layout::ofRunningProgram();
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (arguments[i].find("show") == std::string::npos && !arguments[i].ends_with("info")) continue;
    Words others = arguments;
    others.erase(others.begin() + static_cast<std::ptrdiff_t>(i));
    if (const auto words = answer(arguments[i], Invocation(language, others), layout)) {
      printLine(*words);
      return 0;
    }
  }
  if (Invocation(language, arguments).asksForThreadSanitizer()) {
    std::fputs(
        "mpisim: note: the thread sanitizer cannot run in mpisim, so it is off; `mpisim check` finds data "
        "races\n",
        stderr);
  }
  Words command = compilerCommand(language, arguments, layout);
  execvp(command[0].c_str(), argumentVector(command).data());
  throw Refusal("cannot run the compiler " + command[0] + ": " + std::strerror(errno) +
                ". Install it, or name another in MPISIM_" + choiceFor(language).variable);
}

}  // namespace mpisim::toolchain
