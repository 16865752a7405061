// What libmpisim.so needs to know of each function to translate a call of it.
#include <algorithm>

#include "mpi_shim/abi/libraries/generator.hpp"
#include "mpi_shim/fortran/generator/routine.hpp"
#include "support/text.hpp"

namespace mpisim::abi {
namespace {

using table::Direction;
using table::Parameter;

std::string extraOf(const Function& function) {
  const table::Call& call = *function.call;
  const std::string& name = call.implementation;
  if (call.cast) return call.parameters[0].kind->isHandle ? "ToInteger" : "FromInteger";
  if (!call.returns.empty() || (call.variadic && function.fortran)) return "ReturnsValue";
  if (isOneOf(name, {"Initialized", "Finalized"})) return "AsksPhase";
  if (name.ends_with("_create_keyval")) return "MakesKeyval";
  if (name.ends_with("_create_errhandler")) return "MakesErrorHandler";
  if (name.starts_with("Op_create")) return "MakesOperation";
  if (name == "Grequest_start") return "MakesRequest";
  if (name.ends_with("_get_attr")) return "GetsAttribute";
  if (name.starts_with("Type_get_contents")) return "GetsContents";
  if (name == "Get_version") return "GetsVersion";
  if (name == "Abi_get_version") return "GetsAbiVersion";
  return name == "Info_dup" && !function.fortran ? "DuplicatesInfo" : "None";
}

// The size of the list if there is none.
std::size_t positionOf(const Function& function, const std::string& name) {
  return std::ranges::find(function.parameters, name, &Parameter::name) - function.parameters.begin();
}

std::string passingOf(const Function& function, const Parameter& p) {
  if (p.domain == "Weights" || p.is("buffer")) return "ByValue";
  if (p.isInput()) return function.fortran || p.isArray() || p.is("status") ? "In" : "ByValue";
  // What a variable held shows a request that is overwritten.
  return p.direction == Direction::InOut || p.is("request") ? "InOut" : "Out";
}

std::string lengthOf(const Function& function, const Parameter& p) {
  if (!p.isArray() || p.domain == "Weights" || p.length == "MPI_F_STATUS_SIZE") return "";
  if (const std::size_t counter = positionOf(function, p.length); counter < function.parameters.size()) {
    const bool isInt = function.parameters[counter].valueType(function.call->large) == "int";
    return (isInt ? ", Length::Int, " : ", Length::LargeCount, ") + std::to_string(counter);
  }
  return ", Length::" + upperCase(p.length.substr(0, 1)) + p.length.substr(1) + ", " +
         std::to_string(positionOf(function, "comm")) + (p.name == "sendtypes" ? ", true" : "");
}

// Empty if the parameter is the same in every interface.
std::string argumentOf(const table::Table& table, const Function& function, const Parameter& p) {
  const std::string start = "{" + std::to_string(&p - function.parameters.data()) + ", Passing::";
  if (p.is("string") && p.length.starts_with("MPI_MAX_") && !function.fortran) {
    const std::size_t resultLength = positionOf(function, "resultlen") % function.parameters.size();
    return start + "Text, Domain::Room, Length::One, " + std::to_string(resultLength) + ", false, " +
           std::to_string(placeOfConstant(table, p.length)) + "}";
  }
  if (function.call->implementation == "Get_address" && !function.fortran) return "";
  const bool fromInteger = function.call->cast && !p.kind->isHandle;
  const std::string domain = fromInteger ? function.call->returns.substr(4) : p.domain;
  if (domain.empty() || (function.fortran && p.is("memory"))) return "";
  return start + passingOf(function, p) + ", Domain::" + domain + lengthOf(function, p) + "}";
}

Function fortranFunction(const fortran::Routine& routine) {
  static constexpr table::Kind kErrorCode{"int", "int"};
  Function function{routine.call, routine.parameters, true, routine.mpi1 ? 4 : 8};
  std::erase_if(function.parameters, fortran::isCommandLine);
  if (routine.hasErrorArgument())
    function.parameters.push_back(
        {.name = "ierror", .kind = &kErrorCode, .direction = Direction::Out, .domain = "Error"});
  return function;
}

}  // namespace

int Function::stringLengths() const {
  return fortran ? static_cast<int>(
                       std::ranges::count_if(parameters, [](const Parameter& p) { return p.is("string"); }))
                 : 0;
}

std::string Function::fortranName() const { return lowerCase(call->name) + "_"; }

int placeOfConstant(const table::Table& table, const std::string& name) {
  const auto found = std::ranges::find(table.constants, name, &table::Constant::name);
  return found == table.constants.end() ? -1 : static_cast<int>(found - table.constants.begin());
}

std::vector<Function> functionsOf(const table::Table& table) {
  std::vector<Function> functions;
  for (const table::Family& family : table.families) {
    for (const table::Call& call : family.calls) functions.push_back({&call, call.parameters});
  }
  for (const fortran::Routine& routine : fortran::routinesOf(table)) {
    if (!routine.large) functions.push_back(fortranFunction(routine));
  }
  return functions;
}

std::string signatures(const table::Table& table) {
  std::string declarations;
  std::string arguments;
  std::string rows;
  std::string cases;
  int listed = 0;
  int index = 0;
  for (const Function& function : functionsOf(table)) {
    const int first = listed;
    for (const Parameter& p : function.parameters) {
      const std::string argument = argumentOf(table, function, p);
      if (argument.empty()) continue;
      arguments += argument + ",\n";
      ++listed;
    }
    rows += "{" +
            fortran::joined({std::to_string(first), std::to_string(listed - first),
                             std::to_string(function.arity()), "Extra::" + extraOf(function),
                             function.fortran ? "true" : "false", std::to_string(function.stringLengths()),
                             std::to_string(function.attributeBytes)}) +
            "},\n";
    const std::string symbol =
        function.fortran ? "pmpi_" + function.fortranName() : "P" + function.call->cName();
    declarations += "void " + symbol + "();\n";
    cases += "case " + std::to_string(index++) + ": return " + symbol + ";\n";
  }
  return kNotice + ("#include \"mpi_shim/abi/signature.hpp\"\n\nextern \"C\" {\n" + declarations) +
         "}\n\nnamespace mpisim::abi {\nconstexpr Argument kArguments[] = {\n" + arguments +
         "};\nconstexpr Signature kSignatures[] = {\n" + rows +
         "};\n\nconst Signature& signatureAt(int index) { return kSignatures[index]; }\n"
         "std::span<const Argument> argumentsOf(const Signature& signature) {\n"
         "return {kArguments + signature.firstArgument, signature.listedArguments};\n}\n"
         "AnyFunction* entryPointAt(int index) {\nswitch (index) {\n" +
         cases + "}\nreturn nullptr;\n}\n}\n";
}

std::string signatureNames(const table::Table& table) {
  std::string text = kNotice + std::string("#pragma once\n\nnamespace mpisim::abi {\n");
  int index = 0;
  for (const Function& function : functionsOf(table)) {
    if (function.fortran) break;
    text += "constexpr int k" + function.call->cName().substr(4) + " = " + std::to_string(index++) + ";\n";
  }
  return text + "}\n";
}

}  // namespace mpisim::abi
