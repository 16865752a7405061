#pragma once

#include "mpi_shim/core/call.hpp"
#include "mpi_shim/datatypes/datatype.hpp"

namespace mpisim::shim {

// A measured type that has no handle. Rejects the call if its size or extent overflows.
Ref<Datatype> typeOf(std::vector<Block> blocks);
// Rejects the call if the product overflows.
MPI_Aint scaled(MPI_Count count, MPI_Aint extent);

// Notes a constructor's arguments, in order, where MPI_Type_get_contents is to return them.
class TypeBuilder {
 public:
  explicit TypeBuilder(int combiner);

  // An argument that is an int in both forms of the call.
  TypeBuilder& integer(int value);
  TypeBuilder& integers(const int* values, int count);
  // An int, or in the large-count form an MPI_Count.
  TypeBuilder& number(MPI_Count value);
  TypeBuilder& numbers(Numbers values, MPI_Count count);
  // An MPI_Aint, or in the large-count form an MPI_Count.
  TypeBuilder& address(MPI_Count value);
  TypeBuilder& addresses(Numbers values, MPI_Count count);
  TypeBuilder& type(const Datatype& value);

  // Gives the type these arguments and a handle.
  MPI_Datatype finish(const Ref<Datatype>& result);

 private:
  std::unique_ptr<Recipe> recipe_;
  bool large_;
};

}  // namespace mpisim::shim
