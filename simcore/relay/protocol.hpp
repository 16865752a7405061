// What a rank in another process and the engine say to each other.
//
// The rank sends a batch of Calls, of which only the last needs an answer, and then carries out Orders until
// one brings that answer. Calls and their answers are all that a rank's behaviour may depend on. Lookups and
// Orders stand outside that: how many there are depends on what each side has cached.
#pragma once

#include <memory>

#include "simcore/files/real_changes.hpp"
#include "simcore/job/outcome.hpp"
#include "simcore/protocol/engine.hpp"
#include "simcore/ranks/unset_memory.hpp"
#include "simcore/relay/methods.hpp"

namespace mpisim::relay {

// What unset memory holds for a rank that starts.
struct Fills {
  std::uint8_t plain = 0;
  std::optional<this_rank::FillExperiment> experiment;
};

struct PlaceOnNode {
  int rank = 0;
  int ranks = 1;
};

struct Ending {
  Stop stop = Stop::Exited;
  int status = 0;
  Finding crash;
  std::vector<Address> stack;
};

// The calls that a host takes from the rank, besides the engine's.
class HostCalls {
 public:
  virtual Fills fills() = 0;
  virtual void experimented(const this_rank::FillExperiment& seen) = 0;
  virtual Core core() = 0;
  virtual PlaceOnNode placeOnNode() = 0;
  virtual void executed(const Work& work) = 0;
  virtual void usedRealFiles(std::uint64_t uses, bool mapsOne) = 0;
  // Engine::sendAndWait, by a rank that has not waited.
  virtual Replied sendAhead(const Send& operation, Bytes data) = 0;
  // Delivers the batch, from a process that is about to leave or to start another program.
  virtual bool handOver() = 0;
  virtual bool end(const Ending& ending) = 0;

 protected:
  ~HostCalls() = default;
};

using Calls =
    MethodList<&Engine::send, &Engine::receive, &Engine::completed, &Engine::release, &Engine::compute,
               &Engine::access, &Engine::order, &Engine::machineFor, &Engine::mayForget, &Engine::recall,
               &Engine::now, &Engine::coresOfRank, &Engine::lap, &Engine::waitAtMost, &Engine::nodeOf,
               &Engine::nodeUnasked, &Engine::nodeName, &Engine::defineGroup, &Engine::wait,
               &Engine::sendAndWait, &Engine::receiveAndWait, &Engine::probe, &Engine::accessFiles,
               &Engine::chooseThread, &Engine::reachThreadBound, &Engine::collective, &Engine::cancel,
               &Engine::sleep, &Engine::write, &Engine::report, &Engine::keepWaiting, &Engine::fail,
               &Engine::refuse, &Engine::pauseInWork, &HostCalls::fills, &HostCalls::experimented,
               &HostCalls::placeOnNode, &HostCalls::executed, &HostCalls::usedRealFiles, &HostCalls::handOver,
               &HostCalls::end, &HostCalls::core, &HostCalls::sendAhead>;

// Whether a call that blocks leaves the data of the last reply as it is.
template <class Called, auto... kMethods>
constexpr bool kIsOneOf = (std::is_same_v<Called, Method<kMethods>> || ...);
template <class Called>
constexpr bool kKeepsReply =
    kIsOneOf<Called, &Engine::pauseInWork, &Engine::collective, &Engine::cancel, &Engine::sleep,
             &Engine::write, &Engine::report, &Engine::fail, &Engine::refuse, &HostCalls::sendAhead>;

class LookupService {
 public:
  virtual std::vector<RankId> membersOf(std::uint64_t group) = 0;
  virtual std::string askCommand(std::string_view question) = 0;
  virtual std::string readInput(std::uint64_t offset, std::uint64_t most) = 0;
  // Returns the bias by which all ranks know each of these files. Unless they keep their own, it is
  // counted from the start of a shared stretch.
  virtual std::vector<Address> placeModules(const std::vector<Module>& modules, bool keepBiases) = 0;
  virtual Address placeScriptLine(std::string_view file, const ScriptLine& line) = 0;
  // None of these returns. The rank's side cannot go on.
  virtual bool refuseJob(std::string_view reason) = 0;
  virtual bool lackMemory() = 0;
  // Nor does this, unless files have been changed.
  virtual bool needProcesses() = 0;
  virtual bool noteChangeOfFiles(const FileChange& change) = 0;
  // Of a socket, by any rank.
  virtual bool noteListening() = 0;
  virtual bool hasListened() = 0;

 protected:
  ~LookupService() = default;
};

using Lookups =
    MethodList<&LookupService::membersOf, &LookupService::askCommand, &LookupService::readInput,
               &LookupService::placeModules, &LookupService::placeScriptLine, &LookupService::refuseJob,
               &LookupService::lackMemory, &LookupService::needProcesses, &LookupService::noteChangeOfFiles,
               &LookupService::noteListening, &LookupService::hasListened>;

using SnapshotId = std::uint64_t;  // 0 for none

struct Saved {
  SnapshotId id = 0;
  Fingerprint fingerprint;
};

struct Resumption {
  RankId rank = 0;
  bool keepsReply = false;
  bool scrubbing = false;  // these two as in this_rank
  bool sealed = false;
};

// A state that a rank's process can take up again.
struct Copy {
  int process = 0;  // asleep in an earlier state; 0 for none
  std::uint64_t image = 0;
  std::uint64_t bytes =
      0;  // that `process` adds to the memory in use; 0 unless it is new, and asleep in this state
};

// Interpreters of ranks that are so far apart have the same hash seed and addresses, and so nearly the same
// memory. No common pattern of communication has a prime for its stride.
constexpr int kKindsOfStart = 31;

// Most are RankHost's.
class OrderTaker {
 public:
  // These two end the wait. The rest of the message is the call's result, or a Reply.
  virtual void answer() = 0;
  virtual void resume(const Resumption& how) = 0;

  virtual std::string describeCall(RankId rank, std::optional<RequestId> request) = 0;
  virtual std::vector<Address> backtrace(RankId rank) = 0;
  virtual Address siteOf(RankId rank) = 0;
  virtual std::vector<ThreadStatus> threadsOf(RankId rank) = 0;
  virtual std::optional<Thrown> exceptionOf(RankId rank) = 0;

  // For a process that runs all ranks.
  virtual Fingerprint printWithoutTallies(RankId /*rank*/) { rejectMessage(); }
  virtual void reset(RankId /*rank*/) { rejectMessage(); }
  virtual Saved save(RankId /*rank*/, SnapshotId /*previous*/) { rejectMessage(); }
  virtual void restore(RankId /*rank*/, SnapshotId /*snapshot*/) { rejectMessage(); }
  virtual void drop(SnapshotId /*snapshot*/) { rejectMessage(); }
  virtual std::uint64_t stateSize(RankId /*rank*/) { rejectMessage(); }

  // For a process that is one rank. Nothing unless its memory is all of its state.
  virtual std::optional<Fingerprint> printMemory(bool /*withoutTallies*/) { rejectMessage(); }
  // SIGUSR1 has the copy's process make a successor, which answers with its own id as the process.
  virtual Copy leaveCopy() { rejectMessage(); }
  // Likewise answers with its own id, or with none if it is too unlike the image.
  virtual Copy takeUp(std::uint64_t /*image*/) { rejectMessage(); }
  // Shares its memory with one of these processes, which have started alike. Returns its id if it lends
  // instead.
  virtual int shareStart(const std::vector<int>& /*lenders*/) { rejectMessage(); }

 protected:
  ~OrderTaker() = default;
};

using Orders =
    MethodList<&OrderTaker::answer, &OrderTaker::resume, &OrderTaker::describeCall, &OrderTaker::backtrace,
               &OrderTaker::siteOf, &OrderTaker::threadsOf, &OrderTaker::exceptionOf,
               &OrderTaker::printWithoutTallies, &OrderTaker::reset, &OrderTaker::save, &OrderTaker::restore,
               &OrderTaker::drop, &OrderTaker::stateSize, &OrderTaker::printMemory, &OrderTaker::leaveCopy,
               &OrderTaker::takeUp, &OrderTaker::shareStart>;

// The last byte of each message from a rank.
enum class Speech : std::uint8_t {
  Batch,
  BatchEndingInText,  // before this byte is the number of bytes before the printed text, in 64 bits
  BatchBeforeWork,    // it ends in a pause, and the rank goes on as soon as that has been received
  Lookup,
  Result,
};

}  // namespace mpisim::relay
