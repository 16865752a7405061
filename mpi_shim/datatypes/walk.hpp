// Visits the memory of a datatype in the order in which it is packed.
#pragma once

#include "mpi_shim/datatypes/datatype.hpp"

namespace mpisim::shim {

// `visit` takes a Run, and returns false to stop. The result is false if it did.
template <class Visit>
bool walk(const Datatype& type, MPI_Aint offset, MPI_Count count, Visit& visit);

template <class Visit>
bool walkBlock(const Block& block, MPI_Aint offset, Visit& visit) {
  const Datatype& type = *block.type;
  offset += block.offset;
  if (type.size == 0 || block.length == 0 || block.repeat == 0) return true;
  if (type.dense || (type.solid && block.length == 1)) {
    return visit(Run{offset + type.trueLowerBound, block.length * type.size, block.repeat, block.stride});
  }
  for (MPI_Count i = 0; i < block.repeat; ++i) {
    if (!walk(type, offset + i * block.stride, block.length, visit)) return false;
  }
  return true;
}

template <class Visit>
bool walk(const Datatype& type, MPI_Aint offset, MPI_Count count, Visit& visit) {
  if (type.size == 0 || count == 0) return true;
  if (type.dense) return visit(Run{offset + type.trueLowerBound, count * type.size});
  if (type.solid) return visit(Run{offset + type.trueLowerBound, type.size, count, type.extent});
  for (MPI_Count i = 0; i < count; ++i, offset += type.extent) {
    for (const Run& run : type.runs) {
      if (!visit(Run{offset + run.offset, run.bytes, run.repeat, run.stride})) return false;
    }
    if (!type.runs.empty()) continue;
    for (const Block& block : type.blocks) {
      if (!walkBlock(block, offset, visit)) return false;
    }
  }
  return true;
}

struct Stretch {
  MPI_Aint begin;
  MPI_Aint end;
};

// The unbroken pieces of `count` elements at `offset`, by address. Empty if there are too many to be
// worth a check.
std::vector<Stretch> sortedStretches(const Datatype& type, MPI_Aint offset, MPI_Count count);
// Whether `count` elements are known to name a byte twice.
bool namesAByteTwice(const Datatype& type, MPI_Count count);

}  // namespace mpisim::shim
