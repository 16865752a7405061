// The engine as a rank in another process sees it. Every call that may block suspends the rank, and the host
// then calls awaitTurn().
#pragma once

#include <deque>
#include <unordered_map>

#include "simcore/link/command_link.hpp"
#include "simcore/relay/engine_link.hpp"
#include "simcore/rules/group_table.hpp"

namespace mpisim::relay {

class RelayedEngine : public Engine, protected OrderTaker, command_link::Deputy {
 public:
  // Sends what the last rank has asked, and returns the next one to run. Its reply is then in place.
  RankId awaitTurn();
  void noteEnd(const Ending& ending);
  // For a rank that starts.
  void fetchFills();
  void fetchCore();

  template <auto kMethod, class... Arguments>
  ResultOf<kMethod> ask(const Arguments&... arguments) {
    const EngineScope scope;
    post<kMethod>(arguments...);
    link.deliverAndWait(*this, results_);
    return results_.reader().get<ResultOf<kMethod>>();
  }

  EngineLink link;

 protected:
  RelayedEngine(RankSeat& rankSeat, Channel& channel);
  ~RelayedEngine() = default;

  // Runs as the rank, before a call that blocks and has no Origin.
  virtual void noteWhereabouts() {}

  std::string describeCall(RankId rank, std::optional<RequestId> request) override;
  std::vector<Address> backtrace(RankId rank) override { return seat.backtrace(rank); }
  Address siteOf(RankId rank) override { return seat.siteOf(rank); }
  std::vector<ThreadStatus> threadsOf(RankId rank) override { return seat.threadsOf(rank); }
  std::optional<Thrown> exceptionOf(RankId rank) override { return seat.exceptionOf(rank); }

  Replied pauseInWork() override;

  bool isForkedFromRank_ = false;

 private:
  void send(const Send& operation, Bytes data, bool lend) override;
  void receive(const Receive& operation) override;
  void completed(RequestId request, const Origin& origin) override;
  void release(RequestId request) override;
  void compute(double instructions, Seconds duration) override;
  void access(std::span<const ResourceAccess> accesses) override;
  void order(const Ordering& ordering) override;
  Machine machineFor(Variation variation) override;
  bool mayForget(Address site) override;
  void recall(Address site) override;
  Seconds now() override;
  double coresOfRank() override;
  Lap lap(const LapReport& report) override;
  Replied waitAtMost(const Await& awaited, const TimeLimit& limit) override;
  int nodeOf(RankId rank) override;
  int nodeUnasked(RankId rank) override;
  std::string_view nodeName(int node) override;
  void defineGroup(std::uint64_t id, std::span<const RankId> members) override;
  GroupList groupList(std::uint64_t id) override;
  Replied wait(const Await& awaited) override;
  Replied sendAndWait(const Send& operation, Bytes data, bool lend) override;
  Replied receiveAndWait(const Receive& operation) override;
  Replied probe(const Probe& probe) override;
  Replied accessFiles(Bytes request) override;
  Replied chooseThread(std::span<const ThreadOption> options) override;
  void reachThreadBound() override;
  Replied collective(const Collective& operation, Bytes head, Bytes body,
                     const CollectiveLists& lists) override;
  Replied cancel(RequestId request) override;
  Replied sleep(Seconds duration) override;
  Replied write(Stream stream, std::string_view text) override;
  Replied report(const Finding& finding) override;
  Replied keepWaiting() override;
  Replied fail(const Finding& finding, int status) override;
  Replied refuse(std::string_view message, const Origin& origin) override;

  void answer() override { link.endWait(); }
  void resume(const Resumption& how) override;

  std::string askCommand(std::string_view question) override;
  std::size_t readInput(std::uint64_t offset, std::span<std::byte> into) override;

  // Adds a call to the batch.
  template <auto kMethod, class... Arguments>
  Replied post(const Arguments&... arguments) {
    const EngineScope scope;
    if constexpr (kIsOneOf<Method<kMethod>, &Engine::send, &Engine::receive, &Engine::sendAndWait,
                           &Engine::receiveAndWait, &Engine::probe, &Engine::collective,
                           &HostCalls::sendAhead>) {
      if (isForkedFromRank_)
        link.lookUp<&LookupService::refuseJob>(
            "a process that a rank has made by fork communicates through MPI, which only the rank itself may "
            "do; end the child with _exit");
    }
    // Taking the work ends a sample of the processor model, so it happens just where the timed engine does
    // it.
    if (exploring || !kIsOneOf<Method<kMethod>, &Engine::access, &Engine::order, &Engine::machineFor,
                               &Engine::recall, &Engine::nodeOf, &Engine::nodeUnasked, &Engine::nodeName,
                               &Engine::coresOfRank, &Engine::defineGroup, &HostCalls::handOver>)
      noteSurroundings();
    if constexpr (kIsOneOf<Method<kMethod>, &Engine::write>) link.markPrintedText();
    Calls::write<kMethod>(link.batch, arguments...);
    return Replied::OnceResumed;
  }
  void noteSurroundings();

  struct KeptReply {
    std::unique_ptr<Inbox> inbox = std::make_unique<Inbox>();
    Reply reply;
  };

  const std::uint64_t sendsAheadBelow_;
  bool hasServiceHandler_ = false;
  Inbox results_;
  std::unique_ptr<Inbox> next_ = std::make_unique<Inbox>();
  std::unordered_map<RankId, KeptReply> replies_;
  bool keepsReply_ = false;
  GroupTable groups_;
  std::string nodeName_;
  std::optional<Machine> clocksOfRun_;
  this_rank::FillExperiment experiment_;
  std::size_t experimentTold_ = 0;
  std::deque<Core> cores_;
};

}  // namespace mpisim::relay
