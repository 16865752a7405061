#include "mpi_shim/generator/table.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <stdexcept>

#include "support/text.hpp"

namespace mpisim::table {
namespace {

constexpr auto kKinds = std::to_array<Kind>({
    {"buffer", "void", "", false, "Buffer"},
    {"count", "int", "MPI_Count"},
    {"number", "int", "MPI_Count"},
    {"displacement", "int", "MPI_Aint"},
    {"extent", "MPI_Aint", "MPI_Count"},
    {"int", "int"},
    {"keyval", "int", "", false, "Keyval"},
    {"natural", "int"},
    {"flag", "int"},
    {"index", "int"},
    {"aint", "MPI_Aint"},
    {"offset", "MPI_Offset"},
    {"bigcount", "MPI_Count"},
    {"size", "MPI_Aint"},
    {"dest", "int", "", false, "Rank"},
    {"source", "int", "", false, "Rank"},
    {"root", "int", "", false, "Rank"},
    {"rank", "int", "", false, "Rank"},
    {"tag", "int", "", false, "Tag"},
    {"anytag", "int", "", false, "Tag"},
    {"comm", "MPI_Comm", "", true, "Comm"},
    {"type", "MPI_Datatype", "", true, "Datatype"},
    {"anytype", "MPI_Datatype", "", true, "Datatype"},
    {"op", "MPI_Op", "", true, "Op"},
    {"group", "MPI_Group", "", true, "Group"},
    {"info", "MPI_Info", "", true, "Info"},
    {"win", "MPI_Win", "", true, "Win"},
    {"file", "MPI_File", "", true, "File"},
    {"request", "MPI_Request", "", true, "Request"},
    {"message", "MPI_Message", "", true, "Message"},
    {"errhandler", "MPI_Errhandler", "", true, "Errhandler"},
    {"status", "MPI_Status", "", false, "Status"},
    {"string", "char"},
    {"ranges", "int"},
    {"pointer", "void"},
    {"memory", "void"},
    {"callback", "void"},
    {"argc", "int*"},
    {"argv", "char***"},
    {"arguments", "char**"},
});

Parameter parseParameter(const std::string& text) {
  std::vector<std::string> words = piecesOf(text, " ");
  Parameter parameter;
  if (words[0] == "out" || words[0] == "inout") {
    parameter.direction = words[0] == "out" ? Direction::Out : Direction::InOut;
    words.erase(words.begin());
  }
  if (words.empty() || words.size() > 2) throw std::runtime_error("malformed parameter '" + text + "'");
  std::string kind = words[0];
  parameter.length = cutAt(kind, '[');
  cutAt(parameter.length, ']');
  parameter.nullable = std::erase(kind, '?') > 0;
  parameter.unchecked = std::erase(kind, '!') > 0;
  parameter.callbackType = cutAt(kind, ':');
  parameter.domain = cutAt(kind, '/');
  parameter.kind = std::find_if(kKinds.begin(), kKinds.end(), [&](const Kind& k) { return k.name == kind; });
  if (parameter.kind == kKinds.end()) throw std::runtime_error("unknown kind '" + kind + "'");
  if (parameter.domain.empty()) parameter.domain = parameter.kind->domain;
  parameter.name = words.size() == 2 ? words[1] : kind;
  return parameter;
}

std::vector<Call> formsOfCollective(Call blocking) {
  blocking.form = Form::Blocking;
  Call nonblocking = blocking;
  nonblocking.form = Form::Nonblocking;
  nonblocking.name[0] = static_cast<char>(std::tolower(nonblocking.name[0]));
  nonblocking.name.insert(0, "I");
  nonblocking.parameters.push_back(parseParameter("out request"));
  Call persistent = blocking;
  persistent.form = Form::Persistent;
  persistent.name += "_init";
  persistent.parameters.push_back(parseParameter("info?"));
  persistent.parameters.push_back(parseParameter("out request"));
  return {blocking, nonblocking, persistent};
}

void addRow(std::string row, std::vector<Call>& calls) {
  if (row.find(')') == std::string::npos) throw std::runtime_error("no parameter list");
  const std::string marks = cutAt(row, ')');
  Call call;
  for (const std::string& text : piecesOf(cutAt(row, '('), ","))
    call.parameters.push_back(parseParameter(text));
  call.name = call.implementation = row;
  bool hasLargeForm = std::any_of(call.parameters.begin(), call.parameters.end(),
                                  [](const Parameter& p) { return !p.kind->largeType.empty(); });
  if (row.ends_with("_c")) {
    call.name.resize(row.size() - 2);
    call.large = true;
    hasLargeForm = false;
  }
  bool collective = false;
  for (std::string mark : piecesOf(marks, " ")) {
    const std::string value = cutAt(mark, '=');
    // clang-format off
    if (mark == "collective") collective = true;
    else if (mark == "anytime") call.anytime = true;
    else if (mark == "as") call.implementation = value;
    else if (mark == "small") hasLargeForm = false;
    else if (mark == "legacy") call.legacy = true;
    else if (mark == "c-only") call.cOnly = true;
    else if (mark == "returns") call.returns = value;
    else if (mark == "variadic") call.variadic = true;
    else if (mark == "cast") call.cast = true;
    else throw std::runtime_error("unknown mark '" + mark + "'");
    // clang-format on
  }
  for (Call& form : collective ? formsOfCollective(call) : std::vector{call}) {
    calls.push_back(form);
    form.large = true;
    if (hasLargeForm && !form.legacy) calls.push_back(form);
  }
}

RefusedCalls parseRefusal(std::string row) {
  RefusedCalls refused;
  refused.reason = cutAt(row, '"');
  std::string names = cutAt(refused.reason, '"');
  refused.names = piecesOf(cutAt(names, ':'), " ");
  return refused;
}

Family readFamily(const std::string& path) {
  Family family;
  family.name = path.substr(path.rfind('/') + 1);
  cutAt(family.name, '.');
  family.title = family.name;
  for (const std::string& row : rowsOf(path)) {
    try {
      if (row.starts_with("= ")) {
        family.title = row.substr(2);
      } else if (row.starts_with("refuse ")) {
        family.refused.push_back(parseRefusal(row));
      } else {
        addRow(row, family.calls);
      }
    } catch (const std::runtime_error& error) {
      throw std::runtime_error(path + ": " + error.what() + " in: " + row);
    }
  }
  return family;
}

std::vector<Constant> readConstants(const std::string& path) {
  std::vector<Constant> constants;
  std::string type;
  for (const std::string& row : rowsOf(path)) {
    if (row[0] == '[') {
      type = row.substr(1, row.size() - 2);
      continue;
    }
    for (std::string name : piecesOf(row, " ")) {
      const long value = std::stol(cutAt(name, '='), nullptr, 0);
      constants.push_back({type, name, value});
    }
  }
  return constants;
}

}  // namespace

std::vector<std::string> piecesOf(std::string_view text, std::string_view separator) {
  const std::vector<std::string_view> pieces = split(text, separator);
  return {pieces.begin(), pieces.end()};
}

std::string cutAt(std::string& text, char separator) {
  const std::size_t at = text.find(separator);
  if (at == std::string::npos) return "";
  std::string rest = text.substr(at + 1);
  text.resize(at);
  return rest;
}

std::vector<std::string> rowsOf(const std::string& path) {
  std::vector<std::string> rows;
  const std::string text = readFile(path);
  for (const std::string_view line : linesOf(text)) {
    if (trimmed(line).empty() || line[0] == '#') continue;
    if (line[0] == ' ' && !rows.empty()) {
      rows.back() += line;
    } else {
      rows.emplace_back(line);
    }
  }
  return rows;
}

std::string Parameter::valueType(bool large) const {
  if (!callbackType.empty()) return callbackType;
  return std::string(large && !kind->largeType.empty() ? kind->largeType : kind->type);
}

std::string Parameter::declaration(bool large) const {
  const std::string type = valueType(large);
  const std::string qualified = isInput() ? "const " + type : type;
  if (is("ranges")) return "int " + name + "[][3]";
  if (isArray() && is("status")) return qualified + "* " + name;
  if (isArray()) return qualified + " " + name + "[]";
  if (is("buffer") || is("string") || is("status")) return qualified + "* " + name;
  if (!isInput() || is("pointer") || is("callback")) return type + "* " + name;
  return type + " " + name;
}

std::string Call::prototype(std::string_view prefix) const {
  std::string list;
  for (const Parameter& parameter : parameters)
    list += (list.empty() ? "" : ", ") + parameter.declaration(large);
  if (variadic) list += ", ...";
  return (returns.empty() ? "int" : returns) + " " + std::string(prefix) + cName() + "(" +
         (list.empty() ? "void" : list) + ")";
}

Table readTable(const std::string& folder) {
  Table table;
  std::vector<std::string> paths;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (entry.path().extension() == ".calls") paths.push_back(entry.path());
  }
  std::sort(paths.begin(), paths.end());
  for (const std::string& path : paths) table.families.push_back(readFamily(path));
  int id = 0;
  for (Family& family : table.families) {
    for (Call& call : family.calls) call.id = ++id;
  }
  table.constants = readConstants(folder + "/constants.table");
  return table;
}

void writeIfChanged(const std::string& path, const std::string& text) {
  if (std::ifstream(path) && readFile(path) == text) return;
  if (!(std::ofstream(path) << text << std::flush)) throw std::runtime_error("cannot write " + path);
}

}  // namespace mpisim::table
