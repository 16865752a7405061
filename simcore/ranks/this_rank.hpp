// What the shim can ask about the memory of the running rank.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "simcore/findings/thrown.hpp"

namespace mpisim::this_rank {

// One pointer that is private to each rank and starts as null: the root of the shim's MPI state.
// It is also in place during describeCall.
inline void* mpiState = nullptr;

// Set once by the shim. Runs as the rank, after its exit handlers and destructors.
inline void (*atExit)(int status) = nullptr;
// Likewise. Answers RankHost::describeCall, with the rank's memory in place, and only reads.
inline std::string (*describeCall)(std::optional<RequestId> request) = nullptr;
// Likewise for RankHost::exceptionOf. Null unless the program has a C++ runtime.
inline std::optional<Thrown> (*pendingException)() = nullptr;

// Likewise. The counts by which a suspended rank numbers its collectives, each once.
inline std::vector<std::uint64_t*> (*talliesOf)(RankId rank) = nullptr;
// They are zero while this exists.
class HiddenTallies {
 public:
  explicit HiddenTallies(RankId rank) {
    for (std::uint64_t* tally : talliesOf != nullptr ? talliesOf(rank) : std::vector<std::uint64_t*>())
      hidden_.emplace_back(tally, std::exchange(*tally, 0));
  }
  ~HiddenTallies() {
    for (const auto& [tally, count] : hidden_) *tally = count;
  }
  HiddenTallies(const HiddenTallies&) = delete;
  HiddenTallies& operator=(const HiddenTallies&) = delete;

 private:
  std::vector<std::pair<std::uint64_t*, std::uint64_t>> hidden_;
};
// Only while no rank runs.
void* mpiStateOf(RankId rank);

// Under `run`, what lies outside the job may change: the uses of real files, and whether one is mapped.
inline std::uint64_t realFileUses = 0;
inline bool mapsRealFile = false;
// See RankHost::seal.
inline bool sealed = false;

// True on a host that was made for exploring, and while a run is watched for a state that repeats.
inline bool scrubbing = false;
void scrubDeadStack();
// Zeroes the stack just below the caller, and the scratch registers. What the engine left there
// would otherwise end up in uninitialised variables, where it makes equal states look different.
[[gnu::always_inline]] inline void scrub() {
  if (scrubbing) scrubDeadStack();
}

// Return addresses, innermost first, without mpisim's own.
std::vector<Address> backtrace();

// True in the processes of a rank that does not share one with other ranks.
inline bool hasOwnProcess = false;
// And in those that hold an interpreter, where a call's site is a line of the script.
inline bool runsScript = false;
// There, files may lie anywhere, and a *site* is the name that all ranks have for an address in one.
// Elsewhere the two are the same. Both leave alone what is already of the kind that they return.
Address siteFor(Address address);
Address addressOfSite(Address site);
// With hasOwnProcess, of the MPI call that returns to this address: in an interpreter, the script's line.
Address siteOfCall(Address returnAddress);

enum class Storage : std::uint8_t { Unknown, Heap, FreedHeap, Stack, Global, ReadOnly };

// A heap block with the size that was asked for, the rank's whole stack, or a segment of a program file.
// An address in the red zone of a block gets that block, and lies outside it.
struct Region {
  Storage storage = Storage::Unknown;
  Address begin = 0;
  Address end = 0;
  // The return addresses of the calls, or 0 if they are not known. Only an exploring host knows them for a
  // freed block, and only for the rank's latest. They may then come from another way to the same state.
  Address allocatedAt = 0;
  Address freedAt = 0;
};
Region regionAround(const void* address);

// If set, an exploring host calls this before it resumes a rank, which may be in any state.
inline void (*onTurn)() = nullptr;
// If set, an exploring host tells these when the running rank's program gains or loses bytes of its heap.
inline void (*onBlockMade)(Address begin, Address end) = nullptr;
inline void (*onBlockGone)(Address begin, Address end) = nullptr;

}  // namespace mpisim::this_rank
