// All that MPI remembers for one rank. It lives in the rank's heap, which `check` hashes to merge equal
// states, so it holds no history: no counters of calls, and nothing stale in freed places.
#pragma once

#include "mpi_shim/core/call.hpp"
#include "mpi_shim/core/communicator.hpp"
#include "mpi_shim/core/id_table.hpp"
#include "simcore/ranks/address_space.hpp"
#include "simcore/ranks/this_rank.hpp"

namespace mpisim::shim {

class Request;
struct Buffer;
struct BufferWatch;
enum class Access : std::uint8_t;

enum class Phase : std::uint8_t { BeforeInit, Running, Finalized };

struct RankLocalSlot {
  const void* key;
  void* value;
};

struct RankState {
  Call* call = nullptr;
  std::array<RequestId, 2> blockingRequests{};  // like `call`, those of the running thread
  Phase phase = Phase::BeforeInit;
  bool thorough = false;           // costly checks are on
  bool buffersConflicted = false;  // reported already, and the cause of any buffer that changes later
  // For one-sided communication. Set whenever a wait or probe returns anything.
  bool heardFromOthers = false;
  void (*beforeCommunicating)() = nullptr;  // runs as each call begins, but for those in callbacks
  std::uint32_t abandonedRequests = 0;      // freed by the program, and not yet complete
  IdTable<Request> requests;
  BufferWatch* pendingWrites = nullptr;
  BufferWatch* pendingReads = nullptr;  // only if thorough
  Range plainStack;                     // once a buffer has been found there, unless thorough
  Communicator world{valueOf(MPI_COMM_WORLD)};
  IdTable<Object> objects;
  Ref<Communicator> self;             // made on first use
  Origin phaseBegan;                  // MPI_Init or MPI_Finalize
  void (*afterFinalize)() = nullptr;  // runs once every rank has entered MPI_Finalize
  // Told when a call reads a buffer, or has data for its first `bytes` bytes. Only if thorough.
  void (*onBufferUsed)(const Buffer& buffer, MPI_Count bytes, Access access) = nullptr;
  Address blamedSite = 0;  // the latest call whose buffer was at fault
  int threadLevel = MPI_THREAD_SINGLE;
  std::uint32_t mainThread = 0;  // that started MPI
  std::vector<RankLocalSlot> locals;
};

// These need an MPI call to have begun on this rank.
inline RankState& rankState() { return *static_cast<RankState*>(this_rank::mpiState); }
inline Call& currentCall() { return *rankState().call; }
inline Origin currentOrigin() { return currentCall().record.origin(); }
inline const char* currentCallName() { return currentCall().record.info->name; }
// Whether a prebuilt library makes the call, such as HDF5 or mpi4py, and not the user's own code.
inline bool libraryIsCalling() {
  const ForeignCall* foreign = currentCall().foreign;
  return foreign != nullptr && (this_rank::runsScript || foreign->site != foreign->frame->returnAddress);
}
inline void noteHearingFromOthers() { rankState().heardFromOthers = currentCall().heardFromOthers = true; }

// The rank's own T, or null if rankLocal has not made it yet.
template <class T>
inline constexpr char kRankLocalKey = 0;
template <class T>
T* findRankLocal() {
  for (const RankLocalSlot& slot : rankState().locals) {
    if (slot.key == &kRankLocalKey<T>) return static_cast<T*>(slot.value);
  }
  return nullptr;
}

// The rank's own T, made on first use: where a family of calls keeps what a static would hold.
template <class T>
T& rankLocal() {
  if (T* found = findRankLocal<T>()) return *found;
  T* made = new T();
  rankState().locals.push_back({&kRankLocalKey<T>, made});
  return *made;
}

}  // namespace mpisim::shim
