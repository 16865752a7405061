#include "mpi_shim/generator/outputs.hpp"

#include <algorithm>
#include <map>

namespace mpisim::table {
namespace {

using Strings = std::vector<std::string>;

constexpr const char* kNotice = "// Generated from mpi_shim/table.\n";
constexpr std::size_t kMostShown = 10;

std::string join(const Strings& parts) {
  std::string joined;
  for (const std::string& part : parts) joined += (joined.empty() ? "" : ", ") + part;
  return joined;
}

bool isDatatype(const Parameter& p) { return p.is("type") || p.is("anytype"); }
bool isWide(const Parameter& p) { return !p.kind->largeType.empty(); }
bool isAddressResult(const Parameter& p) { return !p.isInput() && (p.is("pointer") || p.is("memory")); }
bool isPointer(const Parameter& p) {
  return p.isArray() || p.is("buffer") || p.is("string") || p.is("status") || p.is("ranges");
}
bool isResolved(const Parameter& p) {
  return (p.is("comm") || isDatatype(p)) && p.isInput() && !p.isArray() && !p.nullable && !p.unchecked;
}
bool isReference(const Parameter& p) { return !p.isInput() && !isPointer(p) && !p.unchecked; }

// The parameters of the row, without those that a collective's other forms add.
std::vector<Parameter> rowParameters(const Call& call) {
  const int added = call.form == Form::Persistent ? 2 : call.form == Form::Nonblocking ? 1 : 0;
  return {call.parameters.begin(), call.parameters.end() - added};
}

std::string apiDeclaration(const Parameter& p) {
  if (isResolved(p)) return (p.is("comm") ? "Communicator& " : "const Datatype& ") + p.name;
  if (isWide(p) && p.isArray()) return "Numbers " + p.name;
  if (!isReference(p)) return p.declaration(true);
  return (isAddressResult(p) ? "void*" : p.valueType(true)) + "& " + p.name;
}

std::string apiArgument(const Parameter& p) {
  if (isResolved(p) || (isWide(p) && isReference(p))) return p.name + "_";
  if (!isReference(p)) return p.name;
  return isAddressResult(p) ? "*static_cast<void**>(" + p.name + ")" : "*" + p.name;
}

// The letters that CallRecord::describe knows, or 0.
char shownAs(const Parameter& p) {
  static const std::map<std::string_view, char> kLetters = {
      {"count", 'n'},   {"natural", 'n'}, {"dest", 'r'},   {"source", 'r'}, {"root", 'r'},
      {"rank", 'r'},    {"tag", 't'},     {"anytag", 't'}, {"comm", 'C'},   {"type", 'D'},
      {"anytype", 'D'}, {"op", 'O'},      {"win", 'W'},    {"file", 'F'}};
  const auto found = kLetters.find(p.kind->name);
  return p.isInput() && !p.isArray() && found != kLetters.end() ? found->second : '\0';
}

std::string quoted(const std::string& text) { return '"' + text + '"'; }

std::string handleCheck(const Parameter& p, bool takesErrors) {
  const std::string value = p.isInput() ? p.name : "*" + p.name;
  const std::string arguments = "(" + value + ", " + quoted(p.name) + ");";
  if (isResolved(p) && isDatatype(p)) {
    return "const Datatype& " + p.name + "_ = check::" + (p.is("type") ? "datatype" : "anyDatatype") +
           arguments;
  }
  if (isResolved(p)) {
    return "Communicator& " + p.name + "_ = " + (takesErrors ? "entry.enter" : "check::communicator") +
           arguments;
  }
  const std::string kind = "HandleKind::" + p.valueType(false).substr(4);
  const std::string rest = "(" + kind + ", valueOf(" + value + "), " + quoted(p.name) + ");";
  const std::string check = (takesErrors ? "entry.enter" : "check::handle") + rest;
  return p.nullable ? "if (valueOf(" + value + ") != nullHandle(" + kind + ")) " + check : check;
}

bool hasParameter(const Call& call, const std::string& name) {
  return std::any_of(call.parameters.begin(), call.parameters.end(),
                     [&](const Parameter& p) { return p.name == name && p.isInput(); });
}

Strings checksOf(const Call& call, const Parameter& p, const Parameter* errorSource) {
  if (p.unchecked) return {};
  const std::string arguments = p.name + ", " + quoted(p.name);
  const std::string notNull = "entry::notNull(" + arguments + ");";
  if (p.isArray())
    return hasParameter(call, p.length) ? Strings{"if (" + p.length + " > 0) " + notNull} : Strings{};
  if (p.is("string") || (p.is("status") && p.direction != Direction::Out)) return {notNull};
  if (p.is("callback"))
    return {"entry::notNull(reinterpret_cast<void*>(" + p.name + "), " + quoted(p.name) + ");"};
  if (isReference(p)) {
    const bool read = p.direction == Direction::InOut;
    if (isWide(p)) return {notNull, "MPI_Count " + p.name + "_ = " + (read ? "*" + p.name : "0") + ";"};
    return read && p.kind->isHandle ? Strings{notNull, handleCheck(p, &p == errorSource)} : Strings{notNull};
  }
  if (p.is("type") && isResolved(p) && &p != call.parameters.data() && (&p - 1)->is("count") &&
      !(&p - 1)->isArray()) {
    return {"const Datatype& " + p.name + "_ = entry::datatype(" + (&p - 1)->name + ", " + arguments + ");"};
  }
  if (p.kind->isHandle) return {handleCheck(p, &p == errorSource)};
  const std::string check = "entry::" + std::string(p.kind->name) + "(" + arguments;
  if (p.is("count") || p.is("natural") || p.is("size") || p.is("tag") || p.is("anytag"))
    return {check + ");"};
  if ((p.is("dest") || p.is("source") || p.is("root")) && errorSource != nullptr &&
      isResolved(*errorSource)) {
    return {check + ", " + errorSource->name + "_);"};
  }
  return {};
}

Strings bodyOf(const Call& call) {
  const auto found = std::find_if(call.parameters.begin(), call.parameters.end(), [](const Parameter& p) {
    return (p.is("comm") || p.is("win") || p.is("file")) && p.direction != Direction::Out && !p.unchecked;
  });
  const Parameter* errorSource = found == call.parameters.end() ? nullptr : &*found;
  Strings body = errorSource != nullptr ? checksOf(call, *errorSource, errorSource) : Strings{};
  if (call.name.starts_with("File_")) body.insert(body.begin(), "entry.enterFileCall();");
  for (const Parameter& p : call.parameters) {
    if (&p == errorSource) continue;
    for (const std::string& check : checksOf(call, p, errorSource)) body.push_back(check);
  }
  Strings arguments;
  for (const Parameter& p : rowParameters(call)) arguments.push_back(apiArgument(p));
  if (call.form == Form::Blocking) arguments.emplace_back("{}");
  if (call.form == Form::Nonblocking) arguments.emplace_back("{Launch::Form::Nonblocking, request}");
  if (call.form == Form::Persistent) arguments.emplace_back("{Launch::Form::Persistent, request}");
  body.push_back((call.returns.empty() ? "api::" : "result = api::") + call.implementation + "(" +
                 join(arguments) + ");");
  for (const Parameter& p : call.parameters) {
    if (isWide(p) && isReference(p)) body.push_back("entry::store(" + p.name + "_, " + p.name + ");");
  }
  return body;
}

std::string definitionOf(const Call& call) {
  if (call.cast) {
    const std::string value = "(std::intptr_t)" + call.parameters[0].name;
    return "\n" + call.prototype("P") + " { return (" + call.returns + ")" + value + "; }\n";
  }
  std::string shownNames;
  Strings shownValues;
  for (const Parameter& p : call.parameters) {
    if (shownAs(p) == '\0' || shownValues.size() == kMostShown) continue;
    shownNames += shownAs(p) + p.name + ",";
    shownValues.push_back("entry::shown(" + p.name + ")");
  }
  const bool returnsCode = call.returns.empty();
  std::string text = "\n" + call.prototype("P") + " {\n";
  text += "  static constexpr CallInfo kInfo{" + quoted(call.cName()) + ", " + std::to_string(call.id) +
          ", " + quoted(shownNames) + "};\n";
  text += "  " + (returnsCode ? "int" : call.returns) + " result = 0;\n  {\n";
  shownValues.insert(shownValues.begin(), "kInfo");
  text += "    Entry entry(" + join(shownValues) + ");\n";
  text += std::string("    entry.") + (call.anytime ? "beginAnyTime" : "begin") +
          "(__builtin_frame_address(0));\n";
  text += returnsCode ? "    try {\n" : "";
  for (const std::string& line : bodyOf(call)) text += "      " + line + "\n";
  if (returnsCode) {
    text += "    } catch (const CallFailed& failure) {\n      result = failure.errorCode;\n    }\n";
    text += "    if (result != MPI_SUCCESS) entry.fail(result);\n";
  }
  return text + "  }\n  return entry::leave(result);\n}\n";
}

std::string entryPoint(const Call& call) {
  return definitionOf(call) + "[[gnu::weak, gnu::alias(" + quoted("P" + call.cName()) + ")]] " +
         call.prototype("") + ";\n";
}

}  // namespace

std::string apiHeader(const Family& family) {
  std::string text = kNotice;
  text += "#pragma once\n\n#include \"mpi_shim/core/call.hpp\"\n\n";
  text +=
      "namespace mpisim::shim {\nstruct Communicator;\nclass Datatype;\n}\n\nnamespace mpisim::shim::api {\n";
  for (const Call& call : family.calls) {
    if (call.cast) continue;
    Strings parameters;
    for (const Parameter& p : rowParameters(call)) parameters.push_back(apiDeclaration(p));
    if (call.form != Form::Only) parameters.emplace_back("Launch launch");
    const std::string start =
        "\n" + (call.returns.empty() ? "void" : call.returns) + " " + call.implementation + "(";
    const std::string declaration = start + join(parameters) + ");";
    if (text.find(declaration) == std::string::npos) text += declaration;
  }
  return text + "\n\n}\n";
}

std::string entryPoints(const Family& family) {
  std::string text = kNotice;
  text += "#include \"mpi_shim/api/" + family.name + ".hpp\"\n#include \"mpi_shim/core/entry.hpp\"\n\n";
  text += "using namespace mpisim::shim;\n\n#pragma GCC visibility push(default)\nextern \"C\" {\n";
  for (const Call& call : family.calls) text += entryPoint(call);
  return text + "\n}\n#pragma GCC visibility pop\n";
}

}  // namespace mpisim::table
