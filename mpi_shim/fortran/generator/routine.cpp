#include "mpi_shim/fortran/generator/routine.hpp"

#include <algorithm>
#include <limits>

#include "support/text.hpp"

namespace mpisim::fortran {
namespace {

using table::Call;
using table::Parameter;

bool hasBinding(const Call& call) {
  return !call.cOnly || call.name == "Status_f2f08" || call.name == "Status_f082f" ||
         call.name == "Info_create_env";
}

bool isFromMpi1(const Call& call) {
  return call.legacy && !call.name.ends_with("_x") && !call.name.starts_with("Info_");
}

// Fortran cannot tell MPI_Aint from MPI_Count, so some large-count forms are the plain ones over again.
bool repeatsPlainForm(const Call& call) {
  return call.large && std::none_of(call.parameters.begin(), call.parameters.end(), [](const Parameter& p) {
           return p.kind->type == "int" && !p.kind->largeType.empty();
         });
}

Routine routineOf(const Call& call) {
  Routine routine{&call, call.name, call.parameters, call.large, isFromMpi1(call)};
  if (routine.name.ends_with("_c")) {
    routine.name.resize(routine.name.size() - 2);
    routine.large = true;
  }
  for (Parameter& parameter : routine.parameters) {
    if (parameter.name == "indx") parameter.name = "index";
  }
  return routine;
}

}  // namespace

bool Routine::takes(std::string_view parameterName) const {
  return std::any_of(parameters.begin(), parameters.end(),
                     [&](const auto& p) { return p.name == parameterName; });
}

std::string Routine::integerType(const Parameter& parameter) const {
  if (mpi1) return "int";
  if (parameter.is("pointer") || parameter.is("memory")) return "MPI_Aint";
  return parameter.valueType(large);
}

std::vector<Routine> routinesOf(const table::Table& table) {
  std::vector<Routine> routines;
  for (const table::Family& family : table.families) {
    for (const Call& call : family.calls) {
      if (hasBinding(call) && !repeatsPlainForm(call)) routines.push_back(routineOf(call));
    }
  }
  return routines;
}

std::vector<std::string> handleTypes(const table::Table& table) {
  std::vector<std::string> types;
  for (const table::Constant& constant : table.constants) {
    const bool isHandle = lowerCase(constant.name) == lowerCase(constant.type) + "_null";
    if (isHandle && !constant.type.starts_with("MPI_T_")) {
      types.push_back(constant.type);
    }
  }
  return types;
}

std::vector<SizedType> sizedTypes() {
  std::vector<SizedType> types = {{"character(len=1)", "mpisim_sizeof_character", 1}};
  const auto add = [&](const std::string& type, int kind, int bytes) {
    const std::string number = std::to_string(kind);
    types.push_back({type + "(" + number + ")", "mpisim_sizeof_" + type + number, bytes});
  };
  for (const int kind : {1, 2, 4, 8, 16}) {
    add("integer", kind, kind);
    add("logical", kind, kind);
  }
  for (const int kind : {4, 8, 10, 16}) {
    // Only the 80 bits of x87 are of this kind.
    if (kind == 10 && std::numeric_limits<long double>::digits != 64) continue;
    const int bytes = kind == 10 ? 16 : kind;
    add("real", kind, bytes);
    add("complex", kind, 2 * bytes);
  }
  return types;
}

std::string joined(const std::vector<std::string>& parts) {
  std::string text;
  for (const std::string& part : parts) text += (text.empty() ? "" : ", ") + part;
  return text;
}

}  // namespace mpisim::fortran
