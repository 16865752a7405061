// The few operations that every MPI call is built from. All are plain data: they hold no address that
// the other side would follow, and spans stand for their contents.
#pragma once

#include "simcore/base/thread_activity.hpp"
#include "simcore/protocol/group.hpp"

namespace mpisim {

// The sequence of basic types in a message. The core only carries it from sender to receiver.
struct Signature {
  std::uint64_t hash = 0;
  std::uint64_t basicType = 0;  // the handle of the only basic type, or 0 for a mixture
  bool operator==(const Signature&) const = default;
};

enum class SendMode : std::uint16_t {
  Standard,     // may complete before it is received, or not
  Synchronous,  // completes once it is received
  Ready,        // as Standard, and an error unless its receive is already posted
  Buffered,     // completes when it leaves the attached buffer, which may be as late as its receive
  Immediate,    // complete from the start, with no request: for the shim's own protocols
};

struct Send {
  RequestId request = 0;
  RankId destination = 0;
  ContextId context = 0;
  int tag = 0;
  int rankInCommunicator = 0;  // what the receiver's status reports
  SendMode mode = SendMode::Standard;
  bool ordersRanks = true;   // false in the shim's protocols where MPI promises no such order
  bool isOvertaken = false;  // under `check`, by the rank's further sends until it next waits
  Signature signature;
  Origin origin;
  std::uint64_t extraBytes = 0;  // priced on top of the data
};

enum class ReceiveRole : std::uint32_t {
  Plain,
  // Never waited for. Its message interrupts whatever the rank is blocked in and goes to the rank's
  // service handler, which is how a passive target takes part in one-sided communication.
  Service,
  // Its message comes from the source's service handler, not from the source's main line.
  ServiceReply,
  // The rank sends the message to itself, to declare a request complete.
  Latch,
};

struct Receive {
  RequestId request = 0;
  RankId source = 0;  // a world rank or kAnySource
  ContextId context = 0;
  int tag = 0;  // or kAnyTag
  ReceiveRole role = ReceiveRole::Plain;
  Group senders;  // who kAnySource stands for
  Origin origin;
};

// The algorithm family whose cost a collective has.
enum class CollectiveShape : std::uint32_t {
  Barrier,
  Broadcast,
  Reduce,
  Allreduce,
  Gather,
  Scatter,
  Allgather,
  Alltoall,
  ReduceScatter,
  Scan,
  Neighbours,
  Finalize,  // a barrier that costs nothing
};

// Whose contributions a member must have before it can leave. It may always wait for everyone.
enum class Needs : std::uint32_t { Nobody, Root, Earlier, Listed, Everyone };

// Names a pure function that makes, once for all members, a result from their contributions. 0 for none.
using CombinerId = std::uint32_t;

// What all members of one collective must say alike. The core reports a difference.
struct Agreement {
  std::uint64_t call = 0;  // equal for calls that may match each other
  std::int64_t root = -1;  // an index into `members`, or -1, which agrees with any
  std::uint64_t operation = 0;
  bool inPlace = false;  // in calls where either all members or none may be
};

struct PeerBytes {
  std::int64_t member = 0;
  std::uint64_t bytes = 0;
};

struct Collective {
  RequestId request = 0;
  int member = 0;  // this rank's index in `members`
  ContextId context = 0;
  std::uint64_t sequence = 0;  // how many collectives this rank has begun on the context before
  Group members;               // both sides of an intercommunicator
  CollectiveShape shape = CollectiveShape::Barrier;
  Needs needs = Needs::Everyone;
  Agreement agreement;
  // For the cost only: the whole vector of a broadcast, reduction or scan, else one member's block.
  std::uint64_t bytes = 0;
  CombinerId combiner = 0;  // only with Needs::Everyone
  std::uint64_t combinerArgument = 0;
  Origin origin;

  bool namesSameCall(const Collective& other) const {
    return agreement.call == other.agreement.call && members == other.members;
  }
  bool namesSameRoot(const Collective& other) const {
    return agreement.root == other.agreement.root || agreement.root < 0 || other.agreement.root < 0;
  }
  bool agreesWith(const Collective& other) const {
    return namesSameCall(other) && namesSameRoot(other) && agreement.operation == other.agreement.operation &&
           agreement.inPlace == other.agreement.inPlace;
  }
};

// The parts of a collective that grow with its size.
struct CollectiveLists {
  std::span<const int> needed;       // members, for Needs::Listed; also who sends in Neighbours
  std::span<const PeerBytes> sends;  // for the cost of Neighbours, and of uneven Alltoall and Scatter
};

struct Contribution {
  Bytes data;
  Origin origin;
  bool present = false;
};

struct Completion {
  RequestId request = 0;
  std::uint32_t position = 0;  // in the list that was waited for
  bool cancelled = false;
  // Which of the fields below mean anything.
  enum class Holds : std::uint8_t {
    Nothing,
    Message,
    Contributions,  // and any result
    OriginsOnly,    // of the contributions, and any result
  } holds = Holds::Nothing;

  // Receives and probes.
  int rankInCommunicator = 0;
  RankId source = 0;
  int tag = 0;
  Signature signature;
  Origin sender;

  // The message, or the combiner's result.
  Bytes data;
  // By member. A rank may read only those that it said it needs; with Needs::Listed outside neighbourhood
  // collectives, all that are present, to make sure that the others send it nothing.
  std::span<const Contribution> contributions;
};

enum class WaitFor : std::uint32_t {
  All,
  Any,
  Some,
  Finished,  // returns at once with those that are sure to be complete; never a choice
};

struct Await {
  WaitFor mode = WaitFor::All;
  bool poll = false;  // it may end with nothing
  Origin origin;
  std::span<const RequestId> requests;
};

struct Probe {
  Receive pattern;
  bool poll = false;
  // The message is taken out of matching. The request `pattern.request` then stands for it, and releasing
  // that lets its send complete.
  bool take = false;
  bool isWait = false;  // a thread that blocks in a probe polls: it cannot miss a message that is there
};

// The resources of windows: each rank's memory, by address, and then what the ranks of a window share.
constexpr std::uint64_t kFirstRankMemory = 1ULL << 62U;
constexpr std::uint64_t kFirstSharedWindow = kFirstRankMemory + (1ULL << 32U);

// The values of ResourceAccess::kind for the memory of windows.
enum class WindowUse : std::uint32_t {
  OneSided,
  Atomic,
  LoadOrStore,
  Buffer,            // of any MPI call
  Lock,              // its byte is the target; it writes if it is exclusive
  UncheckedPosting,  // a post or start with MPI_MODE_NOCHECK
};

// A use of some bytes of a window, a file or the like, which must be ordered with those that it conflicts
// with.
struct ResourceAccess {
  std::uint64_t resource = 0;
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
  std::uint64_t batch = 0;        // it lasts until Ordering::Complete names this; with 0, it is over at once
  std::uint64_t atomicClass = 0;  // accesses of one class other than 0 do not conflict
  Origin origin;
  std::uint32_t writes = 0;
  std::uint32_t kind = 0;    // for the words of a report
  std::uint64_t zero = 0;    // where a report counts bytes from
  std::uint64_t period = 0;  // unless 0, it uses only `width` bytes of each period from `begin` on
  std::uint64_t width = 0;
  std::uint64_t value = 0;  // unless 0, a hash of what it writes: one rank may write the same twice

  // An access that arrives from another rank began when that rank said Ordering::Begin with the key `begun`,
  // and comes after all that is published under `after`. The accesses of one call share both. 0 for none.
  std::uint64_t begun = 0;
  std::uint64_t after = 0;
  RankId rank = -1;  // whose access it is, if not the caller's

  std::uint8_t operation = 0;  // within a class, different ranks' operations other than 0 must be equal
  bool signals = false;        // whoever observes it learns that it is over, and all that came before it
  bool observes = false;       // the signals that the bytes have had
  bool polls = false;          // it may meet any access that signals
};

// The order that MPI promises besides that of messages and collectives.
struct Ordering {
  enum class Kind : std::uint64_t {
    Complete,  // the accesses of batch `key` are over, whoever began them
    Publish,   // adds what this rank knows to `key`
    Acquire,   // this rank learns all that `key` has been given
    Begin,     // an access begins, which another rank will log. Those of one key arrive in order
    Forget,    // the resource is gone, with its accesses and keys
  };
  Kind kind = Kind::Complete;
  std::uint64_t resource = 0;
  std::uint64_t key = 0;
  std::int64_t rank = -1;  // for whom it is said, if not for the caller
};

// Under `run`, a rank with several threads keeps the accounts of their computing itself.
struct LapReport {
  Seconds computed =
      0;  // by its threads side by side since the last report; the rank's clock moves on by this
  std::uint32_t thread = 0;                             // that has been running
  ThreadActivity activity = ThreadActivity::Computing;  // of that thread, from now on
  bool lackedCores = false;                             // more threads computed than the rank has cores
  bool sharesClock = false;  // until the next report, computing does not move the clock
  bool idled = false;        // the thread was waiting in a loop
};

struct Lap {
  Seconds worked = 0;   // by the running thread since the last report, on a core of its own
  Seconds elapsed = 0;  // on the rank's clock since then
};

struct TimeLimit {
  Seconds duration = 0;
  bool computing = false;  // other threads of the rank compute meanwhile
};

enum class Stream : std::uint8_t { Out = 1, Error = 2 };

// What a rank is told when it goes on.
struct Reply {
  enum class Interruption : std::uint8_t {
    None,
    Service,   // `completions` holds a message for its service handler
    Debugger,  // it is at fault, and calls mpisim_fault
    LastLook,  // likewise, and it never goes on
  };

  Interruption interruption = Interruption::None;
  std::span<const Completion> completions;
  Bytes data;
};

}  // namespace mpisim
