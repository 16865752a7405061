#include "simcore/choice/machine_table.hpp"

#include <algorithm>
#include <array>

namespace mpisim {
namespace {

using enum Aspect::Kind;

constexpr Aspect kClocks{
    "clocks", "clocks", Hardware,
    "Ranks' clocks never agree. Let one rank read its clock and decide, and broadcast what it decided."};
constexpr Aspect kNodes{
    "nodes", "node layouts", Hardware,
    "Nodes may hold any number of ranks, and any ranks. Ask MPI_Comm_split_type who shares "
    "a node, and make a communicator of the nodes' first ranks with MPI_Comm_split."};
constexpr Aspect kReductionOrder{
    "reduction-order", "orders of reduction", UsedFreedom,
    "MPI may regroup a reduction, and reorder a commutative one. Compare floating-point results with a "
    "tolerance, or gather the operands and combine them yourself."};
constexpr Aspect kUnsetMemory{
    "unset-memory", "unset memory", Hardware,
    "Give memory a value before you read it: use calloc, memset or an initialiser."};
constexpr Aspect kReordering{"reorder", "reordered ranks", UnusedFreedom,
                             "Ask the new communicator for the rank with MPI_Comm_rank and use only that "
                             "with it, or pass 0 as reorder."};
constexpr Aspect kFreeing{
    "freeing-waits", "waiting to free", UnusedFreedom,
    "Freeing is collective: have all ranks free the same things in the same order, when "
    "none of them waits for a message from another."};
constexpr Aspect kOvertaking{"overtaking", "overtaking messages", UnusedFreedom,
                             "Leave out the hint mpi_assert_allow_overtaking, or give each message a tag of "
                             "its own and receive it by that tag."};
constexpr Aspect kPartitions{
    "partitions", "partitions that travel alone", UsedFreedom,
    "MPI_Parrived speaks for one partition only. Ask about each, or complete the request with MPI_Wait."};
constexpr Aspect kMatchedData{
    "matched-data", "matched messages that are slow to arrive", UsedFreedom,
    "A matched probe finds only the envelope. Complete the request of MPI_Imrecv with MPI_Wait."};
constexpr Aspect kNeighbourOrder{
    "neighbour-order", "orders of neighbours", UnusedFreedom,
    "Ask MPI_Dist_graph_neighbors for the order, or fix it with MPI_Dist_graph_create_adjacent."};
constexpr Aspect kStartOrder{
    "start-order", "orders within MPI_Startall", UnusedFreedom,
    "Give the messages different tags, or start the requests one by one with MPI_Start."};
constexpr Aspect kMergeOrder{"merge-order", "orders of merged groups", UnusedFreedom,
                             "Pass 0 as high in the group that is to come first, and 1 in the other."};
constexpr Aspect kExscanResult{
    "exscan-result", "what MPI_Exscan gives rank 0", UnusedFreedom,
    "The result of MPI_Exscan is undefined on rank 0. Set it there after the call."};
constexpr Aspect kEarlyCollectives{"early-collectives", "collectives that return early", UnusedFreedom,
                                   "Only MPI_Barrier on an intracommunicator is sure to wait for all ranks. "
                                   "Call it where the program needs that."};
constexpr Aspect kFlushing{"flush-waits", "waiting for buffered sends", UnusedFreedom,
                           "Detach or flush the buffer only when its messages can be received without this "
                           "rank's help."};
constexpr Aspect kLazyLocks{
    "lazy-locks", "lazy locks", UnusedFreedom,
    "A lock or MPI_Win_start orders only the accesses to the window that it encloses. Complete an access "
    "with MPI_Win_flush before you rely on holding a lock."};
constexpr Aspect kEagerLockAll{
    "eager-lock-all", "MPI_Win_lock_all taking every lock at once", UsedFreedom,
    "MPI_Win_lock_all may hold a shared lock on every rank's window, which keeps exclusive locks out. Call "
    "MPI_Win_unlock_all before you wait for a rank that needs one."};
constexpr Aspect kLazyFences{"lazy-fences", "fences that do not wait", UnusedFreedom,
                             "A fence is no barrier. Call MPI_Barrier where the program needs one."};
constexpr Aspect kCachedFiles{"cached-files", "cached files", UnusedFreedom,
                              "Between a write and another rank's access put MPI_File_sync, MPI_Barrier and "
                              "MPI_File_sync; or close the file and open it again."};

constexpr std::array kMachines = std::to_array<MachineRow>({
    {{Variation::OtherUnsetMemory, kFillOfZeros},
     "unset-zeros",
     &kUnsetMemory,
     1,
     "unset memory holds zeros"},
    {{Variation::SkewedClocks, 0},
     "odd-clocks-ahead",
     &kClocks,
     2,
     "the clocks of odd ranks are ahead, and run a little faster"},
    {{Variation::SkewedClocks, 1},
     "even-clocks-ahead",
     &kClocks,
     2,
     "the clocks of even ranks are ahead, and run a little faster"},
    {{Variation::NodeEach}, "node-each", &kNodes, 2, "each rank has a node of its own"},
    {{Variation::UnevenNodes, kLastNodeSmaller},
     "last-rank-apart",
     &kNodes,
     3,
     "the last rank has a node of its own, and the others share one"},
    {{Variation::UnevenNodes, kFirstNodeSmaller},
     "first-rank-apart",
     &kNodes,
     3,
     "rank 0 has a node of its own, and the others share one"},
    {{Variation::UnevenNodes, kTwoRanksANode}, "two-ranks-a-node", &kNodes, 4, "each node holds two ranks"},
    {{Variation::UnevenNodes, kDealtToTwoNodes},
     "alternating-nodes",
     &kNodes,
     3,
     "even ranks share one node, and odd ranks another"},
    {{Variation::OtherReductionOrder, 0},
     "reduction-from-last",
     &kReductionOrder,
     2,
     "a reduction starts from its last operand, as in a + (b + (c + d))"},
    {{Variation::OtherReductionOrder, 1},
     "reduction-in-pairs",
     &kReductionOrder,
     4,
     "a reduction combines its operands in pairs, as in (a + b) + (c + d)"},
    {{Variation::ReorderedRanks},
     "reordered-ranks",
     &kReordering,
     2,
     "MPI renumbers the ranks of a new topology, as the argument reorder allows"},
    {{Variation::FreeingWaits},
     "freeing-waits",
     &kFreeing,
     2,
     "MPI_Comm_free or MPI_Comm_set_info waits until all ranks have called it"},
    {{Variation::MessagesOvertake},
     "messages-overtake",
     &kOvertaking,
     1,
     "messages overtake each other, as the hint mpi_assert_allow_overtaking allows"},
    {{Variation::PartitionsTravelAlone},
     "partitions-travel-alone",
     &kPartitions,
     1,
     "each partition is sent as soon as it is ready"},
    {{Variation::MatchedDataLags},
     "matched-data-lags",
     &kMatchedData,
     1,
     "the data of a matched message is still on its way at MPI_Imrecv"},
    {{Variation::NeighboursInOtherOrder},
     "neighbours-backwards",
     &kNeighbourOrder,
     2,
     "MPI_Dist_graph_create lists a rank's neighbours in another order"},
    {{Variation::StartsInOtherOrder},
     "startall-backwards",
     &kStartOrder,
     1,
     "MPI_Startall starts its last request first"},
    {{Variation::MergesOtherWay},
     "merge-other-way",
     &kMergeOrder,
     2,
     "MPI_Intercomm_merge puts the other group first when both give the same high"},
    {{Variation::ExscanWritesFirstRank},
     "exscan-writes-rank-0",
     &kExscanResult,
     1,
     "MPI_Exscan leaves rubbish in the receive buffer of rank 0"},
    {{Variation::CollectivesLeaveEarly},
     "collectives-leave-early",
     &kEarlyCollectives,
     2,
     "a collective call returns as soon as its rank has what it needs"},
    {{Variation::FlushWaitsForReceives},
     "flush-waits",
     &kFlushing,
     1,
     "detaching or flushing a buffer waits until its messages are received"},
    {{Variation::LocksAreLazy},
     "lazy-locks",
     &kLazyLocks,
     2,
     "MPI_Win_lock returns before it has the lock, or MPI_Win_start before its targets have posted"},
    {{Variation::LockAllIsEager},
     "eager-lock-all",
     &kEagerLockAll,
     2,
     "MPI_Win_lock_all takes every lock at once"},
    {{Variation::FencesAreLazy},
     "lazy-fences",
     &kLazyFences,
     2,
     "MPI_Win_fence returns before all ranks have called it"},
    {{Variation::FilesAreCached},
     "cached-files",
     &kCachedFiles,
     1,
     "what a rank writes to a file stays in its own cache until it syncs or closes the file"},
    {{Variation::OtherUnsetMemory, kFillOfOnes},
     "unset-ones",
     &kUnsetMemory,
     1,
     "unset memory has all its bits set, which makes an int -1"},
});

template <class Fits>
const MachineRow* firstRow(Fits fits) {
  const auto* found = std::ranges::find_if(kMachines, fits);
  return found == kMachines.end() ? nullptr : found;
}

}  // namespace

std::span<const MachineRow> contrastingMachines() { return kMachines; }

const MachineRow* rowOf(Machine machine) {
  return firstRow([&](const MachineRow& row) { return row.machine == machine; });
}

const MachineRow* machineNamed(std::string_view name) {
  return firstRow([&](const MachineRow& row) { return row.name == name; });
}

const Aspect* aspectNamed(std::string_view name) {
  const MachineRow* found = firstRow([&](const MachineRow& row) { return row.aspect->name == name; });
  return found != nullptr ? found->aspect : nullptr;
}

std::string describe(const MachineRow& row) { return "it ran on a machine where " + std::string(row.clause); }

int nodeOf(int rank, int ranks, int ranksPerNode, Machine machine) {
  if (machine.variation == Variation::NodeEach) return rank;
  if (machine.variation != Variation::UnevenNodes) return ranksPerNode > 0 ? rank / ranksPerNode : 0;
  switch (machine.version) {
    case kLastNodeSmaller:
      return rank == ranks - 1 ? 1 : 0;
    case kFirstNodeSmaller:
      return rank == 0 ? 0 : 1;
    case kDealtToTwoNodes:
      return rank % 2;
    default:
      return rank / 2;
  }
}

}  // namespace mpisim
