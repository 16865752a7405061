// Datatypes for parts of arrays of several dimensions.
#include <fmt/core.h>

#include "mpi_shim/abi/dialect.hpp"
#include "mpi_shim/api/datatypes.hpp"
#include "mpi_shim/datatypes/builder.hpp"
#include "mpi_shim/datatypes/layout.hpp"
#include "mpi_shim/errors/mistake.hpp"

namespace mpisim::shim {
namespace {

// Nests one type for each dimension, from the one whose elements are adjacent outwards.
// `blocksOf(dimension, inner)` chooses among that dimension's elements, which have the type `inner`.
template <class BlocksOf>
Ref<Datatype> partOfArray(int dimensions, Numbers sizes, int order, const Datatype& element,
                          BlocksOf blocksOf) {
  if (order != MPI_ORDER_C && order != MPI_ORDER_FORTRAN) {
    rejectArgument(MPI_ERR_ARG, fmt::format("order is {}", order), "Pass MPI_ORDER_C or MPI_ORDER_FORTRAN.");
  }
  if (dimensions == 0) rejectArgument(MPI_ERR_ARG, "ndims is 0", "An array has at least one dimension.");
  Ref<Datatype> type;
  for (int i = 0; i < dimensions; ++i) {
    const int dimension = order == MPI_ORDER_C ? dimensions - 1 - i : i;
    if (sizes[dimension] < 1) {
      rejectArgument(MPI_ERR_ARG,
                     fmt::format("dimension {} of the array has size {}", dimension, sizes[dimension]),
                     "Give the size of the whole array, which is at least 1 in each dimension.");
    }
    const Datatype& inner = type ? *type : element;
    const MPI_Aint extent = scaled(sizes[dimension], inner.extent);
    type = typeOf(blocksOf(dimension, inner));
    resize(*type, 0, extent);
  }
  return type;
}

struct Distribution {
  MPI_Count size;
  int method;
  int argument;
  int processes;
  int coordinate;
};

MPI_Count blockSizeOf(const Distribution& d) {
  if (d.method == MPI_DISTRIBUTE_NONE) {
    if (d.processes == 1) return d.size;
    rejectArgument(MPI_ERR_ARG,
                   fmt::format("a dimension that is not distributed has {} processes", d.processes),
                   "Give 1 in array_of_psizes where the distribution is MPI_DISTRIBUTE_NONE.");
  }
  if (d.method != MPI_DISTRIBUTE_BLOCK && d.method != MPI_DISTRIBUTE_CYCLIC) {
    rejectArgument(MPI_ERR_ARG, fmt::format("{} is not a distribution", d.method),
                   "Pass MPI_DISTRIBUTE_BLOCK, MPI_DISTRIBUTE_CYCLIC or MPI_DISTRIBUTE_NONE.");
  }
  const MPI_Count least = d.method == MPI_DISTRIBUTE_BLOCK ? (d.size + d.processes - 1) / d.processes : 1;
  if (d.argument == MPI_DISTRIBUTE_DFLT_DARG) return least;
  const int size = d.argument == abi::kBlocksOfNineteen ? MPI_DISTRIBUTE_DFLT_DARG : d.argument;
  if (size >= least) return size;
  rejectArgument(MPI_ERR_ARG, fmt::format("blocks of {} elements do not cover the array", size),
                 fmt::format("Pass at least {} in array_of_dargs, or MPI_DISTRIBUTE_DFLT_DARG.", least));
}

// Every distribution is cyclic, with some size of block.
std::vector<Block> shareOf(const Distribution& d, const Datatype& inner) {
  const MPI_Count block = blockSizeOf(d);
  const MPI_Count cycle = block * d.processes;
  const MPI_Count first = block * d.coordinate;
  const MPI_Count whole = first + block <= d.size ? (d.size - first - block) / cycle + 1 : 0;
  const MPI_Count last = first + whole * cycle;
  return {{&inner, first * inner.extent, block, whole, cycle * inner.extent},
          {&inner, last * inner.extent, std::max<MPI_Count>(d.size - last, 0)}};
}

// The grid of processes is in row-major order, whatever the array's order.
std::vector<int> coordinatesOf(int rank, int size, std::span<const int> grid) {
  std::vector<int> coordinates;
  int left = rank < size ? size : 0;
  for (const int processes : grid) {
    left = processes > 0 && left % processes == 0 ? left / processes : 0;
    if (left > 0) coordinates.push_back(rank / left % processes);
  }
  if (left != 1) {
    rejectArgument(MPI_ERR_ARG,
                   fmt::format("rank {} of {} has no place in this grid of processes", rank, size),
                   "Make the product of array_of_psizes equal to size, and rank less than size.");
  }
  return coordinates;
}

}  // namespace

void api::Type_create_subarray(int ndims, Numbers sizes, Numbers subsizes, Numbers starts, int order,
                               const Datatype& oldtype, MPI_Datatype& newtype) {
  const auto type = partOfArray(ndims, sizes, order, oldtype, [&](int d, const Datatype& inner) {
    if (subsizes[d] < 0 || starts[d] < 0 || starts[d] > sizes[d] - subsizes[d]) {
      rejectArgument(MPI_ERR_ARG,
                     fmt::format("in dimension {}, {} elements from index {} do not lie in an array of {}", d,
                                 subsizes[d], starts[d], sizes[d]),
                     "Keep start + subsize within the size. Starts count from 0, in Fortran too.");
    }
    return std::vector<Block>{{&inner, starts[d] * inner.extent, subsizes[d]}};
  });
  TypeBuilder builder(MPI_COMBINER_SUBARRAY);
  builder.integer(ndims).numbers(sizes, ndims).numbers(subsizes, ndims).numbers(starts, ndims);
  newtype = builder.integer(order).type(oldtype).finish(type);
}

void api::Type_create_darray(int size, int rank, int ndims, Numbers gsizes, const int distribs[],
                             const int dargs[], const int psizes[], int order, const Datatype& oldtype,
                             MPI_Datatype& newtype) {
  const std::vector<int> coordinates = coordinatesOf(rank, size, std::span(psizes, ndims));
  const auto type = partOfArray(ndims, gsizes, order, oldtype, [&](int d, const Datatype& inner) {
    return shareOf({gsizes[d], distribs[d], dargs[d], psizes[d], coordinates[d]}, inner);
  });
  TypeBuilder builder(MPI_COMBINER_DARRAY);
  builder.integer(size).integer(rank).integer(ndims).numbers(gsizes, ndims);
  builder.integers(distribs, ndims).integers(dargs, ndims).integers(psizes, ndims);
  newtype = builder.integer(order).type(oldtype).finish(type);
}

}  // namespace mpisim::shim
