// The machine and MPI library that an execution under `check` has. What cannot be enumerated, such as clocks
// and node layouts, is varied by a few contrasting machines, each of which differs from the plain one in one
// way.
#pragma once

#include <cstdint>

namespace mpisim {

enum class Variation : std::uint8_t {
  None,
  NodeEach,
  UnevenNodes,
  SkewedClocks,
  OtherUnsetMemory,
  OtherReductionOrder,
  ReorderedRanks,
  FreeingWaits,
  MessagesOvertake,
  CollectivesLeaveEarly,
  FlushWaitsForReceives,
  PartitionsTravelAlone,
  StartsInOtherOrder,
  MergesOtherWay,
  ExscanWritesFirstRank,
  MatchedDataLags,
  NeighboursInOtherOrder,
  LocksAreLazy,
  FencesAreLazy,
  FilesAreCached,
  LockAllIsEager,
};

struct Machine {
  Variation variation = Variation::None;
  std::uint32_t version = 0;  // tells apart the machines of one variation
};

}  // namespace mpisim
