// The one boundary between a rank and all that lies outside it. The port is its rank's side.
//
// Only plain data crosses, and no method suspends its caller or calls back, so a host may relay these calls
// from anywhere. They are about the running rank, and mean what the port's functions of the same name do.
#pragma once

#include <string_view>

#include "simcore/choice/machine.hpp"
#include "simcore/findings/finding.hpp"
#include "simcore/protocol/operations.hpp"
#include "simcore/protocol/thread_choice.hpp"
#include "simcore/ranks/rank_host.hpp"

// Exported for debuggers.
extern "C" [[gnu::visibility("default")]] int mpisim_current_rank;
// Called on the stack of a rank that is at fault, for a breakpoint.
extern "C" [[gnu::visibility("default"), gnu::noinline]] void mpisim_fault();

namespace mpisim {

// When a rank may read Engine::reply.
enum class Replied : bool { OnceResumed, Now };

class Engine {
 public:
  static inline Engine* active = nullptr;

  RankSeat& seat;
  const int worldSize;
  const bool exploring;
  Reply reply;

  virtual void send(const Send& operation, Bytes data, bool lend) = 0;
  virtual void receive(const Receive& operation) = 0;
  virtual void completed(RequestId request, const Origin& origin) = 0;
  virtual void release(RequestId request) = 0;
  virtual void compute(double instructions, Seconds duration) = 0;
  virtual void access(std::span<const ResourceAccess> accesses) = 0;
  virtual void order(const Ordering& ordering) = 0;

  virtual Machine machineFor(Variation variation) = 0;
  virtual bool mayForget(Address /*site*/) { return false; }
  virtual void recall(Address /*site*/) {}
  virtual Seconds now() = 0;
  // Two threads are enough for `check` to see them race.
  virtual double coresOfRank() { return 2; }
  virtual Lap lap(const LapReport& /*report*/) { return {}; }
  virtual int nodeOf(RankId rank) = 0;
  // For a launcher's variables, which few programs read: `check` tries no other layout for its sake.
  virtual int nodeUnasked(RankId rank) { return nodeOf(rank); }
  virtual std::string_view nodeName(int node) = 0;
  virtual void defineGroup(std::uint64_t id, std::span<const RankId> members) = 0;
  virtual GroupList groupList(std::uint64_t id) = 0;

  virtual Replied wait(const Await& awaited) = 0;
  virtual Replied waitAtMost(const Await& awaited, const TimeLimit& /*limit*/) { return wait(awaited); }
  virtual Replied sendAndWait(const Send& operation, Bytes data, bool lend) {
    send(operation, data, lend);
    return wait({.origin = operation.origin, .requests = {&operation.request, 1}});
  }
  virtual Replied receiveAndWait(const Receive& operation) {
    receive(operation);
    return wait({.origin = operation.origin, .requests = {&operation.request, 1}});
  }
  virtual Replied probe(const Probe& probe) = 0;
  virtual Replied accessFiles(Bytes request) = 0;
  // These two only while exploring.
  virtual Replied chooseThread(std::span<const ThreadOption> /*options*/) { return Replied::Now; }
  virtual void reachThreadBound() {}
  // These leave the data of the last reply as it is.
  virtual Replied collective(const Collective& operation, Bytes head, Bytes body,
                             const CollectiveLists& lists) = 0;
  virtual Replied cancel(RequestId request) = 0;
  virtual Replied sleep(Seconds duration) = 0;
  // In the middle of a long computation under `run`, so that other ranks can begin theirs beside it.
  virtual Replied pauseInWork() { return Replied::Now; }
  virtual Replied write(Stream stream, std::string_view text) = 0;
  virtual Replied report(const Finding& finding) = 0;
  // The question that a service message interrupted, once more.
  virtual Replied keepWaiting() = 0;
  // The rank is resumed after these only for a debugger.
  virtual Replied fail(const Finding& finding, int status) = 0;
  virtual Replied refuse(std::string_view message, const Origin& origin) = 0;

 protected:
  Engine(RankSeat& rankSeat, int ranks, bool isExploring)
      : seat(rankSeat), worldSize(ranks), exploring(isExploring) {
    active = this;
  }
  ~Engine() { active = nullptr; }
};

}  // namespace mpisim
