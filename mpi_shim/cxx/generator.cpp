// Usage: mpisim_cxx_generator TABLE-FOLDER TEMPLATE OUTPUT
//
// A template line `@KIND Class: MEMBER...` declares members that forward to calls of the table. The first
// parameter of that kind is the object; the kind `static` or `free` means that there is none. A MEMBER is
// `[Name=]Call[:Result]`, and its name defaults to the call's without the class's prefix.
#include <algorithm>
#include <cstdio>
#include <map>
#include <sstream>
#include <stdexcept>

#include "mpi_shim/generator/table.hpp"

namespace {

using namespace mpisim::table;

void append(std::string& list, const std::string& item) { list += (list.empty() ? "" : ", ") + item; }

std::string defaultName(std::string call) {
  for (const std::string prefix : {"Comm_", "Type_", "Group_", "Info_", "Win_", "File_", "Op_", "Request_",
                                   "Grequest_", "Status_", "Graph_", "Cart_"}) {
    if (!call.starts_with(prefix)) continue;
    call.erase(0, prefix.size());
    call[0] = static_cast<char>(std::toupper(call[0]));
    break;
  }
  return call;
}

bool isScalarResult(const Parameter& p) {
  return p.direction == Direction::Out && p.length.empty() && !p.is("status") && !p.is("buffer") &&
         !p.is("pointer") && !p.is("memory");
}

// A function returns its flag, or else its only result, unless that is the length of a string.
const Parameter* returnedParameter(const Call& call) {
  std::vector<const Parameter*> results;
  bool writesString = false;
  for (const Parameter& p : call.parameters) {
    if (isScalarResult(p) && p.is("flag")) return &p;
    if (isScalarResult(p)) results.push_back(&p);
    writesString |= p.is("string") && !p.isInput();
  }
  return results.size() == 1 && !writesString ? results[0] : nullptr;
}

struct Member {
  std::string owner;
  std::string objectKind;
  std::string name;
  std::string result;
  const Call* call = nullptr;
};

// One overload of a member.
class Function {
 public:
  Function(const Member& member, bool withStatus) : member_(member), withStatus_(withStatus) {
    for (const Parameter& parameter : member.call->parameters) add(parameter);
  }

  bool canIgnoreStatus() const { return canIgnoreStatus_; }

  std::string declaration() const {
    if (member_.objectKind == "free") return "";
    return (hasObject_ ? "  " : "  static ") + signature("") + ";\n";
  }

  std::string definition() const {
    const std::string call = member_.call->cName() + "(" + passed_ + ")";
    const std::string body = member_.call->returns.empty()
                                 ? before_ + "  detail::check(" + call + ");\n" + after_
                                 : "  return " + call + ";\n";
    return "MPISIM_INLINE " + signature(member_.objectKind == "free" ? "" : member_.owner + "::") + " {\n" +
           body + "}\n";
  }

 private:
  std::string signature(const std::string& scope) const {
    const std::string& returns = member_.call->returns.empty() ? returns_ : member_.call->returns;
    return returns + " " + scope + member_.name + "(" + declared_ + (constant_ ? ") const" : ")");
  }

  std::string classOf(const Parameter& p) const {
    if (p.is("flag")) return "bool";
    if (p.is("request") && (member_.name.ends_with("_init") || member_.owner == "Prequest"))
      return "Prequest";
    const std::string type = p.valueType(false);
    return type.starts_with("MPI_") ? type.substr(4) : type;
  }

  void add(const Parameter& p) {
    const bool isObjectKind = p.is(member_.objectKind) || (p.is("anytype") && member_.objectKind == "type");
    if (isObjectKind && !hasObject_ && !p.isArray()) return addObject(p);
    if (&p == returnedParameter(*member_.call)) return addResult(p);
    if (p.is("status") && p.direction == Direction::Out) {
      canIgnoreStatus_ = true;
      if (!withStatus_) return append(passed_, "MPI_STATUS_IGNORE");
    }
    const std::string constant = p.isInput() ? "const " : "";
    if (p.kind->isHandle || p.is("status")) {
      const std::string cast = "reinterpret_cast<" + constant + p.valueType(false) + "*>(";
      if (p.isArray()) return pass(constant + classOf(p) + "* " + p.name, cast + p.name + ")");
      return pass(constant + classOf(p) + "& " + p.name, p.isInput() ? p.name : cast + "&" + p.name + ")");
    }
    if (p.is("memory")) return pass("void*& " + p.name, "&" + p.name);
    if (p.is("pointer") && p.isInput())
      return pass("const void* " + p.name, "const_cast<void*>(" + p.name + ")");
    if (p.is("ranges"))
      return pass("const int " + p.name + "[][3]", "const_cast<int (*)[3]>(" + p.name + ")");
    if (!p.length.empty() || p.is("buffer") || p.is("string") || p.is("pointer"))
      return pass(p.declaration(false), p.name);
    pass(classOf(p) + (p.isInput() ? " " : "& ") + p.name, p.isInput() ? p.name : "&" + p.name);
  }

  void pass(const std::string& declared, const std::string& passed) {
    append(declared_, declared);
    append(passed_, passed);
  }

  void addObject(const Parameter& p) {
    hasObject_ = true;
    constant_ = p.isInput();
    append(passed_, p.isInput() ? "*this" : "reinterpret_cast<" + p.valueType(false) + "*>(this)");
  }

  void addResult(const Parameter& p) {
    returns_ = !member_.result.empty() ? member_.result : p.is("comm") ? member_.owner : classOf(p);
    const std::string type = p.valueType(false);
    before_ = "  " + type + " result = " + (p.kind->isHandle ? returns_ + "()" : "0") + ";\n";
    after_ = "  return result;\n";
    append(passed_, "&result");
  }

  const Member& member_;
  bool withStatus_;
  bool canIgnoreStatus_ = false;
  bool hasObject_ = false;
  bool constant_ = false;
  std::string returns_ = "void";
  std::string declared_, passed_, before_, after_;
};

class Header {
 public:
  explicit Header(const Table& table) : table_(table) {
    for (const Family& family : table.families) {
      for (const Call& call : family.calls) calls_[call.cName()] = &call;
    }
  }

  std::string fill(const std::string& form) {
    std::istringstream lines(form);
    std::string text;
    for (std::string line; std::getline(lines, line);) text += expand(line);
    return text;
  }

 private:
  std::string expand(std::string line) {
    if (line == "@CONSTANTS@") return constants();
    if (line == "@DEFINITIONS@") return definitions_;
    const std::size_t mark = line.find('@');
    if (mark == std::string::npos) return line + "\n";
    if (mark == line.find_first_not_of(' ')) return members(line.substr(mark + 1));
    const std::string name = line.substr(mark + 1, line.find('@', mark + 1) - mark - 1);
    for (const Constant& constant : table_.constants) {
      if (constant.name == name)
        return line.replace(mark, name.size() + 2, std::to_string(constant.value)) + "\n";
    }
    throw std::runtime_error("mpicxx.h.in: no constant " + name);
  }

  std::string members(const std::string& line) {
    std::istringstream words(line);
    Member member;
    words >> member.objectKind >> member.owner;
    member.owner.pop_back();
    std::string text;
    for (std::string word; words >> word;) {
      const std::size_t colon = word.find(':');
      member.result = colon == std::string::npos ? "" : word.substr(colon + 1);
      word = word.substr(0, colon);
      const std::size_t equals = word.find('=');
      member.name = equals == std::string::npos ? defaultName(word) : word.substr(0, equals);
      const auto call = calls_.find("MPI_" + word.substr(equals + 1));
      if (call == calls_.end()) throw std::runtime_error("mpicxx.h.in: no call for " + word);
      member.call = call->second;
      for (const bool withStatus : {true, false}) {
        const Function function(member, withStatus);
        text += function.declaration();
        definitions_ += function.definition();
        if (!function.canIgnoreStatus()) break;
      }
    }
    return text;
  }

  // A macro of the program's, such as MAX or ROOT, wins over a constant of the same name.
  std::string constants() const {
    const std::map<std::string, std::string> renamed = {
        {"MPI_COMPLEX", "F_COMPLEX"},   {"MPI_DOUBLE_COMPLEX", "F_DOUBLE_COMPLEX"},
        {"MPI_2INT", "TWOINT"},         {"MPI_2REAL", "TWOREAL"},
        {"MPI_2INTEGER", "TWOINTEGER"}, {"MPI_2DOUBLE_PRECISION", "TWODOUBLE_PRECISION"}};
    std::string text;
    for (const Constant& constant : table_.constants) {
      if (!constant.name.starts_with("MPI_") || constant.name.starts_with("MPI_T_")) continue;
      const std::string name =
          renamed.contains(constant.name) ? renamed.at(constant.name) : constant.name.substr(4);
      const std::string definition = define(constant, name);
      if (!definition.empty()) text += "#ifndef " + name + "\nstatic " + definition + ";\n#endif\n";
    }
    return text;
  }

  static std::string define(const Constant& constant, const std::string& name) {
    const std::string& type = constant.type;
    if (type == "int" || type == "MPI_Offset" || type == "void*")
      return type + " const " + name + " = " + constant.name;
    if (type.ends_with('*') || type == "MPI_Session" || type == "MPI_Message") return "";
    const std::string value = name + "(detail::Predefined(" + std::to_string(constant.value) + "))";
    if (type == "MPI_Comm" && name != "COMM_NULL") return "__attribute__((unused)) Intracomm " + value;
    return "const " + type.substr(4) + " " + value;
  }

  const Table& table_;
  std::map<std::string, const Call*> calls_;
  std::string definitions_;
};

}  // namespace

int main(int argc, char** argv) {
  try {
    if (argc != 4) throw std::runtime_error("expected the table's folder, the template and the output");
    writeIfChanged(argv[3], Header(readTable(argv[1])).fill(mpisim::readFile(argv[2])));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
