// How ranks execute, as the engine sees it.
#pragma once

#include <optional>

#include "simcore/base/fingerprint.hpp"
#include "simcore/base/shared.hpp"
#include "simcore/computing/processor.hpp"
#include "simcore/findings/thread_status.hpp"
#include "simcore/findings/thrown.hpp"
#include "simcore/ranks/this_rank.hpp"

namespace mpisim {

// All the memory and registers of one suspended rank.
class Snapshot : public Shared<Snapshot> {
 public:
  virtual ~Snapshot() = default;

  // Equal for ranks that will behave alike, and the same in every process forked from the worker.
  Fingerprint fingerprint;
};

enum class Stop : std::uint8_t {
  Suspended,
  Exited,   // see exitStatus()
  Crashed,  // by a signal, an assertion, an exception or an endless loop; see crash()
};

// Says which rank runs next, or -1 for none.
class TurnOrder {
 public:
  virtual RankId after(RankId rank, Stop stop) = 0;

 protected:
  ~TurnOrder() = default;
};

// The part of a host that is in the process of its ranks.
class RankSeat {
 public:
  // Called by the running rank; returns when it is resumed.
  virtual void suspend() = 0;
  // A call of a suspended rank with its arguments, or empty: the one that made `request`, else the one that
  // the rank is in. Such as "MPI_Recv(count=100, MPI_FLOAT, source=1, tag=0, MPI_COMM_WORLD)".
  virtual std::string describeCall(RankId rank, std::optional<RequestId> request) = 0;
  // Return addresses of a suspended rank, innermost first, without mpisim's own.
  virtual std::vector<Address> backtrace(RankId rank) = 0;
  // The innermost of them in the user's code, or 0.
  virtual Address siteOf(RankId rank) = 0;
  // Empty unless the rank has several, or its only one waits outside MPI.
  virtual std::vector<ThreadStatus> threadsOf(RankId /*rank*/) { return {}; }
  // Of a rank that has not ended, if the host can tell.
  virtual std::optional<Thrown> exceptionOf(RankId /*rank*/) { return std::nullopt; }
  // Instructions that the running rank, or the one that just stopped, executed since the last call.
  virtual std::uint64_t takeInstructions() = 0;
  // Before the program starts: has its computation priced on this core, which outlives the run.
  virtual void setCore(RankId /*rank*/, const Core& /*core*/) {}
  // Instead of takeInstructions, for a rank that has a core.
  virtual Work takeWork() { return Work::typical(takeInstructions()); }

 protected:
  ~RankSeat() = default;
};

class RankHost : public RankSeat {
 public:
  virtual ~RankHost() = default;

  // Starts or continues a rank, until it suspends itself or ends.
  virtual Stop resume(RankId rank) = 0;
  // Resumes one rank after another, which a host may do more quickly than one at a time.
  virtual void resumeInTurn(RankId first, TurnOrder& order) {
    for (RankId rank = first; rank >= 0;) rank = order.after(rank, resume(rank));
  }
  // About the rank that stopped last. After a crash the status is 128 plus the signal.
  virtual int exitStatus() const = 0;
  virtual Finding crash() const = 0;

  // For the end of a run: from now on, a rank that turns to anything outside the job, such as a real file, is
  // refused. False if the host cannot promise that.
  virtual bool seal() { return false; }

  // Puts a rank back to before its first instruction.
  virtual void reset(RankId rank) = 0;
  // Works in every mode. `previous`, an earlier snapshot of the rank or null, lends its unchanged parts.
  virtual Ref<Snapshot> save(RankId rank, const Snapshot* previous) = 0;
  // The fingerprint of a suspended rank, but for the counts that only tell its collectives apart.
  virtual Fingerprint printWithoutTallies(RankId rank) {
    const this_rank::HiddenTallies hidden(rank);
    return save(rank, nullptr)->fingerprint;
  }
  // Only on a host that was made for exploring.
  virtual void restore(RankId rank, const Snapshot& snapshot) = 0;
  // Roughly how many bytes save() would have to read. Cheap.
  virtual std::size_t stateSize(RankId rank) const = 0;

  // True if this memory of the running rank stays where it is while other ranks run.
  virtual bool staysInPlace(Bytes memory) const = 0;
  // True if a process that is forked from the engine's can go on with the ranks by itself.
  virtual bool survivesFork() const { return true; }
  // Bytes that the engine has allocated and not freed, snapshots included.
  virtual std::size_t engineMemory() const = 0;
};

}  // namespace mpisim
