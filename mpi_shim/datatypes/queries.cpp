// What a program can ask about datatypes and addresses.
#include <fmt/core.h>

#include "mpi_shim/api/datatypes.hpp"
#include "mpi_shim/core/names.hpp"
#include "mpi_shim/datatypes/datatype.hpp"
#include "mpi_shim/errors/mistake.hpp"
#include "mpi_shim/misuse/checks.hpp"

namespace mpisim::shim {
namespace {

template <class Value>
void checkRoom(const std::vector<Value>& values, MPI_Count room, const void* array, const char* name) {
  if (room < std::ssize(values)) {
    rejectArgument(MPI_ERR_ARG,
                   fmt::format("{} has room for {} values, and {} are needed", name, room, values.size()),
                   "Size the arrays by what MPI_Type_get_envelope returns.");
  }
  if (!values.empty()) check::notNull(array, name);
}

void requireSmallRecipe(const Datatype& type) {
  if (!type.recipe || type.recipe->largeCounts.empty()) return;
  rejectArgument(MPI_ERR_TYPE, "the datatype was made by a large-count constructor",
                 "Use MPI_Type_get_envelope_c and MPI_Type_get_contents_c.");
}

std::vector<MPI_Datatype> typesOfClass(int typeClass) {
  switch (typeClass) {
    case MPI_TYPECLASS_INTEGER:
      return {MPI_INTEGER1, MPI_INTEGER2, MPI_INTEGER4, MPI_INTEGER8, MPI_INTEGER16};
    case MPI_TYPECLASS_REAL:
      return {MPI_REAL2, MPI_REAL4, MPI_REAL8, MPI_REAL16};
    case MPI_TYPECLASS_COMPLEX:
      return {MPI_COMPLEX4, MPI_COMPLEX8, MPI_COMPLEX16, MPI_COMPLEX32};
    case MPIX_TYPECLASS_LOGICAL:
      return {MPI_LOGICAL1, MPI_LOGICAL2, MPI_LOGICAL4, MPI_LOGICAL8, MPI_LOGICAL16};
    default:
      return {};
  }
}

}  // namespace

namespace api {

void Type_size(const Datatype& datatype, MPI_Count& size) { size = datatype.size; }
void Type_extent(const Datatype& datatype, MPI_Count& extent) { extent = datatype.extent; }
void Type_lb(const Datatype& datatype, MPI_Count& displacement) { displacement = datatype.lowerBound; }
void Type_ub(const Datatype& datatype, MPI_Count& displacement) {
  displacement = datatype.lowerBound + datatype.extent;
}

void Type_get_extent(const Datatype& datatype, MPI_Count& lb, MPI_Count& extent) {
  lb = datatype.lowerBound;
  extent = datatype.extent;
}

void Type_get_true_extent(const Datatype& datatype, MPI_Count& true_lb, MPI_Count& true_extent) {
  true_lb = datatype.trueLowerBound;
  true_extent = datatype.trueExtent;
}

void Type_get_envelope_c(const Datatype& datatype, MPI_Count& num_integers, MPI_Count& num_addresses,
                         MPI_Count& num_large_counts, MPI_Count& num_datatypes, int& combiner) {
  const Recipe named;
  const Recipe& recipe = datatype.recipe ? *datatype.recipe : named;
  num_integers = std::ssize(recipe.integers);
  num_addresses = std::ssize(recipe.addresses);
  num_large_counts = std::ssize(recipe.largeCounts);
  num_datatypes = std::ssize(recipe.types);
  combiner = recipe.combiner;
}

void Type_get_envelope(const Datatype& datatype, int& num_integers, int& num_addresses, int& num_datatypes,
                       int& combiner) {
  requireSmallRecipe(datatype);
  MPI_Count integers = 0, addresses = 0, largeCounts = 0, datatypes = 0;
  Type_get_envelope_c(datatype, integers, addresses, largeCounts, datatypes, combiner);
  num_integers = static_cast<int>(integers);
  num_addresses = static_cast<int>(addresses);
  num_datatypes = static_cast<int>(datatypes);
}

void Type_get_contents_c(const Datatype& datatype, MPI_Count max_integers, MPI_Count max_addresses,
                         MPI_Count max_large_counts, MPI_Count max_datatypes, int integers[],
                         MPI_Aint addresses[], MPI_Count large_counts[], MPI_Datatype datatypes[]) {
  if (!datatype.recipe) {
    rejectArgument(
        MPI_ERR_TYPE, "a predefined datatype has no contents",
        "Ask for them only if MPI_Type_get_envelope gives a combiner other than MPI_COMBINER_NAMED.");
  }
  const Recipe& recipe = *datatype.recipe;
  checkRoom(recipe.integers, max_integers, integers, "array_of_integers");
  checkRoom(recipe.addresses, max_addresses, addresses, "array_of_addresses");
  checkRoom(recipe.largeCounts, max_large_counts, large_counts, "array_of_large_counts");
  checkRoom(recipe.types, max_datatypes, datatypes, "array_of_datatypes");
  std::copy(recipe.integers.begin(), recipe.integers.end(), integers);
  std::copy(recipe.addresses.begin(), recipe.addresses.end(), addresses);
  std::copy(recipe.largeCounts.begin(), recipe.largeCounts.end(), large_counts);
  for (const Ref<const Datatype>& type : recipe.types) *datatypes++ = publishCopy(*type);
}

void Type_get_contents(const Datatype& datatype, int max_integers, int max_addresses, int max_datatypes,
                       int integers[], MPI_Aint addresses[], MPI_Datatype datatypes[]) {
  requireSmallRecipe(datatype);
  Type_get_contents_c(datatype, max_integers, max_addresses, 0, max_datatypes, integers, addresses, nullptr,
                      datatypes);
}

void Type_match_size(int typeclass, int size, MPI_Datatype& datatype) {
  for (MPI_Datatype candidate : typesOfClass(typeclass)) {
    if (predefinedType(candidate).size != size) continue;
    datatype = candidate;
    return;
  }
  rejectArgument(MPI_ERR_ARG, fmt::format("no datatype of class {} has {} bytes", typeclass, size),
                 "Pass an MPI_TYPECLASS_ constant, and the size of a variable of that class.");
}

void Type_get_value_index(const Datatype& value_type, const Datatype& index_type, MPI_Datatype& pair_type) {
  pair_type = MPI_DATATYPE_NULL;
  for (std::uintptr_t handle = valueOf(MPI_FLOAT_INT); handle <= valueOf(MPI_2INTEGER); ++handle) {
    const Datatype* pair = findPredefinedType(handle);
    if (pair != nullptr && pair->blocks[0].type == &value_type && pair->blocks[1].type == &index_type) {
      pair_type = pair->mpiHandle();
    }
  }
}

void Type_set_name(const Datatype& datatype, const char* type_name) { setName(datatype.handle, type_name); }

void Type_get_name(MPI_Datatype datatype, char* type_name, int& resultlen) {
  resultlen = copyString(nameOf(valueOf(datatype)), type_name, MPI_MAX_OBJECT_NAME);
}

void Get_address(const void* location, MPI_Aint& address) { address = reinterpret_cast<MPI_Aint>(location); }
MPI_Aint Aint_add(MPI_Aint base, MPI_Aint disp) { return base + disp; }
MPI_Aint Aint_diff(MPI_Aint addr1, MPI_Aint addr2) { return addr1 - addr2; }

}  // namespace api
}  // namespace mpisim::shim
