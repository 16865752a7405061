// mpif.h, and the parts of the modules that come from the table.
#include <algorithm>
#include <map>

#include "mpi_shim/fortran/generator/routine.hpp"

namespace mpisim::fortran {
namespace {

using table::Constant;
using table::Parameter;
using table::Table;

bool isHandle(const Constant& constant, const std::vector<std::string>& types) {
  return std::find(types.begin(), types.end(), constant.type) != types.end();
}

// Fits fixed and free form alike: columns 7 to 72, and no continuation.
std::string integerConstant(const std::string& type, const std::string& name, long value) {
  return "      " + type + " " + name + "\n      PARAMETER (" + name + "=" + std::to_string(value) + ")\n";
}

std::string integerConstants(const Table& table) {
  std::string text;
  for (const Constant& constant : table.constants) {
    if (constant.name.starts_with("MPI_T_") || constant.name.starts_with("MPI_F_")) continue;
    // C's limits on strings count the terminator.
    const long value = constant.name.starts_with("MPI_MAX_") ? constant.value - 1 : constant.value;
    if (constant.type == "int") text += integerConstant("INTEGER", constant.name, value);
    if (constant.type == "MPI_Offset") text += integerConstant("INTEGER(KIND=8)", constant.name, value);
  }
  return text;
}

std::string handleConstants(const Table& table, bool f08) {
  const std::vector<std::string> types = handleTypes(table);
  std::string text;
  for (const Constant& constant : table.constants) {
    if (!isHandle(constant, types)) continue;
    text += !f08 ? integerConstant("INTEGER", constant.name, constant.value)
                 : "type(" + constant.type + "), parameter :: " + constant.name + " = " + constant.type +
                       "(" + std::to_string(constant.value) + ")\n";
  }
  return text;
}

std::string fortranInteger(const std::string& cType) {
  if (cType == "double") return "real(kind=8)";
  return cType == "int" ? "integer" : "integer(kind=8)";
}

std::string functionTypes(const Table& table) {
  std::string text;
  for (const Routine& routine : routinesOf(table)) {
    if (!routine.isFunction()) continue;
    const std::string names = "MPI_" + routine.name + ", PMPI_" + routine.name + "\n";
    text += "      " + fortranInteger(routine.call->returns) + " " + names + "      EXTERNAL " + names;
  }
  return text;
}

// Unless it is a target, the optimiser takes it that MPI keeps no pointer to it.
std::string anyBuffer(const std::string& name) {
  return "!GCC$ ATTRIBUTES NO_ARG_CHECK :: " + name + "\n  type(*), dimension(*), target :: " + name;
}

std::string declaration(const Routine& routine, const Parameter& p, bool f08) {
  const std::string name = " :: " + p.name;
  const std::string shape = p.isArray() ? "(*)" : "";
  // Without mpi_f08, an address may come back in an integer or in a C pointer.
  if (p.is("buffer") || (p.is("memory") && !f08)) return anyBuffer(p.name);
  if (p.is("memory")) return "type(c_ptr)" + name;
  if (p.is("string")) return "character(len=*)" + name;
  if (p.is("flag")) return "logical" + name + shape;
  if (p.is("ranges")) return "integer" + name + "(3, *)";
  if (p.is("callback")) return f08 ? "procedure(" + p.callbackType + ")" + name : "external" + name;
  if (p.is("status")) {
    if (f08 || p.name == "f08_status") return "type(MPI_Status)" + name + shape;
    return "integer" + name + "(*)";
  }
  if (p.kind->isHandle) return (f08 ? "type(" + p.valueType(false) + ")" : "integer") + name + shape;
  return fortranInteger(routine.integerType(p)) + name + shape;
}

std::string interfaceBody(const Routine& routine, const std::string& name, bool f08) {
  std::string arguments;
  std::string declarations;
  const auto add = [&](const std::string& argument, const std::string& declared) {
    arguments += (arguments.empty() ? "" : ", &\n    ") + argument;
    declarations += (declared.starts_with('!') ? "" : "  ") + declared + "\n";
  };
  for (const Parameter& p : routine.parameters) {
    if (!isCommandLine(p)) add(p.name, declaration(routine, p, f08));
  }
  if (routine.hasErrorArgument()) add("ierror", f08 ? "integer, optional :: ierror" : "integer :: ierror");
  const std::string kind =
      routine.isFunction() ? fortranInteger(routine.call->returns) + " function " : "subroutine ";
  return kind + name + "(" + arguments + ")\n  import\n" + declarations + "end\n";
}

// The names that start with PMPI are left without an interface, which halves what a compiler must load.
std::string plainInterfaces(const Table& table) {
  std::string text = "interface\n";
  for (const Routine& routine : routinesOf(table)) {
    // Old programs are loose about the kinds of MPI-1's arguments.
    if (routine.large || routine.mpi1) continue;
    text += interfaceBody(routine, "MPI_" + routine.name, false);
    if (routine.isFunction()) text += interfaceBody(routine, "PMPI_" + routine.name, false);
  }
  return text + "end interface\n";
}

std::string genericInterfaces(const Table& table, const std::string& prefix) {
  std::map<std::string, std::string> bodies;
  for (const Routine& routine : routinesOf(table)) {
    if (!routine.mpi1) bodies[routine.name] += interfaceBody(routine, prefix + routine.f08Name(), true);
  }
  std::string text;
  for (const auto& [name, body] : bodies)
    text += "interface " + prefix + name + "\n" + body + "end interface\n";
  return text;
}

std::string handleDefinitions(const Table& table) {
  std::string text;
  for (const std::string& type : handleTypes(table)) {
    text += "type, bind(c) :: " + type + "\n  integer(c_int) :: MPI_VAL\nend type\n";
    for (const std::string relation : {"same", "other"}) {
      text += std::string("interface operator(") + (relation == "same" ? "==" : "/=") +
              ")\n  elemental logical function mpisim_" + relation + "_" + type +
              "(a, b)\n    import\n    type(" + type + "), intent(in) :: a, b\n  end\nend interface\n";
    }
  }
  return text;
}

std::string sizeofInterface() {
  std::string text = "interface MPI_Sizeof\n";
  for (const SizedType& type : sizedTypes()) {
    text += "subroutine " + type.procedure + "(x, size, ierror)\n  " + type.declaration +
            ", intent(in) :: x(..)\n  integer :: size\n  integer, optional :: ierror\nend\n";
  }
  return text + "end interface\n";
}

}  // namespace

std::string declarations(const Table& table, const std::string& templates, const std::string& name) {
  std::string text = readFile(templates + name + ".in");
  const std::map<std::string, std::string> parts = {
      {"@CONSTANTS@\n", readFile(templates + "/constants.in") + integerConstants(table)},
      {"@INTEGER_FORMS@\n", readFile(templates + "/integer_forms.in") + handleConstants(table, false)},
      {"@TYPED_HANDLES@\n", handleConstants(table, true)},
      {"@HANDLE_TYPES@\n", handleDefinitions(table)},
      {"@FUNCTION_TYPES@\n", functionTypes(table)},
      {"@SIZEOF@\n", sizeofInterface()},
      {"@INTERFACES@\n", plainInterfaces(table)},
      {"@GENERIC_INTERFACES@\n", genericInterfaces(table, "MPI_") + genericInterfaces(table, "PMPI_")}};
  for (const auto& [mark, part] : parts) {
    if (const std::size_t at = text.find(mark); at != std::string::npos) text.replace(at, mark.size(), part);
  }
  return text;
}

}  // namespace mpisim::fortran
