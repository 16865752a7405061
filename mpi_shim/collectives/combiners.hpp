// The functions that the engine runs on a collective's contributions, once for all members. Each is a pure
// function of its arguments, and is defined beside the call that uses it.
#pragma once

#include <array>

#include "simcore/base/blob.hpp"
#include "simcore/protocol/operations.hpp"

namespace mpisim::shim {

using CombineFunction = Ref<Blob>(std::span<const Bytes> contributions, std::uint64_t argument);

// By CombinerId.
enum class Combiner : CombinerId {
  None,
  FindDissenter,
  Concatenate,
  FindConflict,
  FormTeams,
  FirstError,
  SumSteps,
  FoldAll,
  FoldPrefixes,
  ListOrigins,
  ListShapes,
  RouteEdges,
  FindOneSidedEdge
};
CombineFunction findDissenter, concatenate, findConflict, formTeams, firstError, sumSteps, foldAll,
    foldPrefixes, listOrigins, listShapes, routeEdges, findOneSidedEdge;

inline Ref<Blob> combine(CombinerId id, std::span<const Bytes> contributions, std::uint64_t argument) {
  static constexpr std::array kFunctions{findDissenter, concatenate, findConflict, formTeams,
                                         firstError,    sumSteps,    foldAll,      foldPrefixes,
                                         listOrigins,   listShapes,  routeEdges,   findOneSidedEdge};
  return kFunctions.at(id - 1)(contributions, argument);
}

constexpr CombinerId idOf(Combiner combiner) { return static_cast<CombinerId>(combiner); }

}  // namespace mpisim::shim
