// The sources of the libraries that bear the names of other MPIs.
#include <algorithm>
#include <cctype>
#include <set>
#include <stdexcept>

#include "mpi_shim/abi/libraries/generator.hpp"
#include "mpi_shim/fortran/generator/routine.hpp"
#include "support/text.hpp"

namespace mpisim::abi {
namespace {

using table::cutAt;
using Strings = std::vector<std::string>;

// Of a facts file: "[NAME DETAIL]" and the words below it.
struct Section {
  std::string name;
  std::string detail;
  Strings words;
};

std::vector<Section> sectionsOf(const std::string& factsFile) {
  std::vector<Section> sections;
  for (std::string row : table::rowsOf(factsFile)) {
    const std::string words = cutAt(row, ']');
    Section& section = sections.emplace_back(Section{row.substr(1), "", table::piecesOf(words, " ")});
    section.detail = cutAt(section.name, ' ');
  }
  return sections;
}

std::string sourceOf(const std::string& functions) {
  return kNotice +
         ("#include \"mpi_shim/abi/libraries/library.hpp\"\n\n#pragma GCC visibility push(default)\n"
          "extern \"C\" {\n" +
          functions) +
         "}\n#pragma GCC visibility pop\n";
}

// Weak, so that a profiling tool may define them.
std::string aliases(const std::string& target, const Strings& names) {
  return "[[gnu::weak, gnu::alias(\"" + target + "\")]] decltype(" + target + ") " + fortran::joined(names) +
         ";\n";
}

std::string forwarder(const Function& function, int index, const std::string& symbol) {
  const std::string start = std::to_string(index);
  if (function.call->returns == "double")
    return "double " + symbol + "() { return mpisim_abi_call_for_time(" + start + ", FRAME); }\n";
  Strings declared;
  Strings passed;
  for (int i = 0; i < function.arity(); ++i) {
    passed.push_back("a" + std::to_string(i));
    declared.push_back("Word " + passed.back());
  }
  return "Word " + symbol + "(" + fortran::joined(declared) + ") { const Word all[] = {" +
         (passed.empty() ? "0" : fortran::joined(passed)) + "}; return mpisim_abi_call(" + start +
         ", all, FRAME, " + (function.fortran ? "true" : "kTranslates") + "); }\n";
}

std::string refuser(const std::string& symbol, const std::string& name, const std::string& reason) {
  return "void " + symbol + "() { mpisim_abi_refuse(\"" + name + "\", \"" + reason + "\", FRAME); }\n";
}

std::string cRefuser(const std::string& name, const std::string& reason) {
  return name.starts_with("MPI") ? refuser("P" + name, name, reason) + aliases("P" + name, {name})
                                 : refuser(name, name, reason);
}

// For a name such as "mpi_send_". Open MPI's library for mpi_f08 calls the last.
Strings otherFortranNames(const std::string& name) { return {name, "o" + name + "f"}; }

std::string fortranRefuser(const std::string& cName, const std::string& reason) {
  const std::string name = lowerCase(cName) + "_";
  return refuser("p" + name, cName, reason) + aliases("p" + name, otherFortranNames(name));
}

// MPI_SIZEOF has a procedure for each type and rank of array. `type` is NAME=BYTES.
std::string sizeFunctions(std::string type) {
  constexpr int kMostDimensions = 15;
  const std::string bytes = cutAt(type, '=');
  const std::string start = "mpi_sizeof_" + type;
  Strings names = {start + "_scalar_"};
  for (int rank = 1; rank <= kMostDimensions; ++rank) {
    for (const char* prefix : {"", "p"}) names.push_back(prefix + start + "_r" + std::to_string(rank) + "_");
  }
  return "void p" + names[0] + "(void*, int* size, int* ierror) { *size = " + bytes + "; *ierror = 0; }\n" +
         aliases("p" + names[0], names);
}

template <class Refuser>
std::string refusers(const table::Table& table, Refuser make) {
  std::string text;
  for (const table::Family& family : table.families) {
    for (const table::RefusedCalls& refused : family.refused) {
      for (const std::string& name : refused.names) text += make("MPI_" + name, refused.reason);
    }
  }
  return text;
}

class OwnPart {
 public:
  explicit OwnPart(const table::Table& table) : table_(table) {}

  void add(const Section& section) {
    for (const std::string& word : section.words) {
      if (section.name == "refuse") {
        symbols_ += cRefuser(word, section.detail);
      } else if (section.name == "early") {
        addEarlyName(word);
      } else if (section.name == "data") {
        expressionOf(word, section.detail);
      } else if (section.name != "sizeof") {
        addValue(section, word);
      }
    }
  }

  std::string source(const std::string& header) const {
    return sourceOf(symbols_) + "\n#include \"mpi_shim/abi/libraries/" + header +
           "\"\n\nnamespace mpisim::abi {\nconst bool kTranslates = true;\n"
           "[[gnu::constructor]] static void load() {\nstatic const Value kValues[] = {\n" +
           values_ + "};\nmpisim_abi_load(&kFacts, kValues, sizeof kValues / sizeof *kValues);\n}\n}\n";
  }

 private:
  void addEarlyName(const std::string& name) {
    const std::vector<Function> functions = functionsOf(table_);
    const auto found =
        std::ranges::find(functions, name, [](const Function& each) { return each.call->name; });
    if (found == functions.end()) throw std::runtime_error("there is no MPI_" + name);
    symbols_ += forwarder(*found, static_cast<int>(found - functions.begin()), "PMPIX_" + name) +
                aliases("PMPIX_" + name, {"MPIX_" + name});
  }

  // A name stands for the address of a variable, which is then defined.
  std::string expressionOf(const std::string& text, const std::string& size) {
    if (std::isalpha(text[0]) == 0) return "static_cast<int>(" + text + ")";
    if (defined_.insert(text).second) symbols_ += "alignas(16) char " + text + "[" + size + "];\n";
    return "reinterpret_cast<Word>(" + text + ")";
  }

  void addValue(const Section& section, std::string name) {
    std::string inC = cutAt(name, '=');
    const std::string inFortran = cutAt(inC, '/');
    const bool unsupported = std::erase(name, '!') > 0;
    const int place = placeOfConstant(table_, "MPI_" + name);
    if (!unsupported && place < 0) throw std::runtime_error("there is no MPI_" + name);
    const long native = unsupported || section.name == "Room" ? place : table_.constants[place].value;
    values_ +=
        "{" +
        fortran::joined({"Domain::" + section.name, std::to_string(native), expressionOf(inC, section.detail),
                         expressionOf(inFortran.empty() ? inC : inFortran, section.detail),
                         unsupported ? "\"MPI_" + name + "\"" : "nullptr"}) +
        "},\n";
  }

  const table::Table& table_;
  std::set<std::string> defined_;
  std::string symbols_;
  std::string values_;
};

}  // namespace

std::string cEntryPoints(const table::Table& table) {
  std::string text = refusers(table, cRefuser);
  int index = 0;
  for (const Function& function : functionsOf(table)) {
    if (function.fortran) break;
    const std::string name = function.call->cName();
    text += forwarder(function, index++, "P" + name) + aliases("P" + name, {name});
  }
  return sourceOf(text);
}

std::string fortranEntryPoints(const table::Table& table, const std::string& factsFile) {
  std::string text = refusers(table, fortranRefuser) + "void ompi_f_sync_reg_f() {}\n";
  Strings earlyNames;
  for (const Section& section : sectionsOf(factsFile)) {
    if (section.name == "early") earlyNames = section.words;
    for (const std::string& name : section.words) {
      if (section.name == "refuse" && name.starts_with("MPI")) text += fortranRefuser(name, section.detail);
      if (section.name == "sizeof") text += sizeFunctions(name);
    }
  }
  int index = -1;
  for (const Function& function : functionsOf(table)) {
    ++index;
    if (!function.fortran) continue;
    const std::string name = function.fortranName();
    const std::string symbol = "pmpi_" + name;
    text += forwarder(function, index, symbol) + aliases(symbol, otherFortranNames("mpi_" + name));
    if (std::ranges::count(earlyNames, function.call->name) != 0)
      text += aliases(symbol, otherFortranNames("mpix_" + name)) + aliases(symbol, {"pmpix_" + name});
    // The forms that take a TYPE(C_PTR).
    if (std::ranges::count(function.parameters, "baseptr", &table::Parameter::name) != 0)
      text += aliases(symbol, {"mpi_" + name + "cptr_", symbol + "cptr_"});
  }
  return sourceOf(text);
}

std::string ownPart(const table::Table& table, const std::string& factsFile) {
  OwnPart part(table);
  for (const Section& section : sectionsOf(factsFile)) part.add(section);
  return part.source(stemOf(factsFile) + ".hpp");
}

}  // namespace mpisim::abi
