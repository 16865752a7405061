// One execution in simulated time.
//
// A rank runs ahead of the event queue for as long as nothing that it learns depends on time. What it
// sends departs by an event at its own clock, and takes part in matching from when it arrives. Before a
// poll or a wait for any of several requests, it lets the queue catch up with it.
#pragma once

#include "simcore/choice/script.hpp"
#include "simcore/diagnosis/buffering_audit.hpp"
#include "simcore/diagnosis/finding_log.hpp"
#include "simcore/diagnosis/sleep_watch.hpp"
#include "simcore/diagnosis/standing.hpp"
#include "simcore/engine/engine.hpp"
#include "simcore/rules/driver.hpp"
#include "simcore/rules/line_buffers.hpp"
#include "simcore/rules/tracer.hpp"
#include "simcore/timing/collective_timer.hpp"
#include "simcore/timing/later.hpp"

namespace mpisim {

class TimedRun final : Driver, EventTarget {
 public:
  TimedRun(const Job& job, const Surroundings& surroundings);
  Outcome perform();

 private:
  static constexpr std::uint32_t kMostInFlight = 4096;  // before a sender lets the network catch up

  enum class State : std::uint8_t { Running, CatchingUp, Blocked, Parked, Sampling, Ended, Dead };
  enum class Event : std::uint8_t { Depart, Arrive, Transfer, Complete, Leave, Wake, WakePoller, Print };

  // Polls that found nothing, with no other operation between them.
  struct Streak {
    std::uint64_t misses = 0;
    std::uint64_t quietMisses = 0;  // since anything else last happened
    std::uint64_t quietWork = 0;
    std::uint64_t activitySeen = 0;
    std::uint32_t operation = 0;
    bool readsClock = false;
    bool hasEffects = false;
    Address sampledSite = 0;
    int samplesLeft = 0;
    std::optional<Fingerprint> sample;
    Standing standing;
  };

  struct Actor {
    Seconds clock = 0;
    Seconds secondsPerInstruction = 0;
    State state = State::Running;
    WaitFor mode = WaitFor::All;
    bool hasServiceMessage = false;
    std::uint32_t cursor = 0;  // the requests before it are complete

    std::uint32_t inFlight = 0;
    Origin origin;
    RequestId only = kNone;  // the one request of most waits; else they are listed
    std::vector<RequestId> awaited;
    std::unique_ptr<Streak> streak;
  };

  // A message's way through the network. Those in flight are linked in the order of sending, in lists
  // that each pair of ranks has one of, shared with few others.
  struct Transit {
    std::uint64_t bytes = 0;
    MessageId earlier = kNone;
    MessageId later = kNone;
    MessageId heldBehind = kNone;  // arrived first, but may not overtake this one
    bool rendezvous = false;
    bool delivered = false;
    bool matched = false;
    bool cancelled = false;
  };

  // A request that an event will complete, unless its id has been given to another by then.
  struct Ticket {
    RankId rank = 0;
    RequestId id = kNone;
    std::uint32_t operation = 0;
  };
  struct Handover {
    Ticket receive;
    Ticket send;
    std::uint64_t bytes = 0;
  };

  // timed_run.cpp: the main loop, clocks and output.
  void fire(std::uint64_t token) override;
  Callback callback(Event event, std::uint32_t subject);
  void resume(RankId rank);
  void retire(RankId rank, Stop stop);
  void runWoken();
  bool unparkForLastLook();
  void conclude();
  Scene scene();
  Actor& account();
  Actor& beginOperation(const Origin& origin);
  void emit(int stream, std::string_view lines);
  std::uint64_t luck(RankId rank, std::uint32_t operation, int salt) const;
  void record(RankId rank, std::uint32_t operation, ChoiceKind kind, const Origin& origin, int pick);
  const Decision* scripted(RankId rank, std::uint32_t operation, const Origin& origin);
  Seconds now() override;
  void sleep(Seconds duration) override;
  void compute(double instructions, Seconds duration) override;
  int nodeOf(RankId rank) override;
  std::string_view nodeName(int node) override;
  void write(int stream, std::string_view text) override;
  Bytes accessFiles(Bytes /*request*/) override { return {}; }
  void report(const Finding& finding) override;
  void fail(const Finding& finding, int status) override;
  void refuse(std::string_view message, const Origin& origin) override;

  // timed_transfers.cpp: messages and collectives.
  void send(const Send& operation, Bytes data, bool lend) override;
  bool sendAtOnce(const Send& operation, Bytes data) override;
  void transmit(const Send& operation, Bytes data, bool lend, bool withRequest);
  void receive(const Receive& operation) override;
  void collective(const Collective& operation, Bytes head, Bytes body, const CollectiveLists& lists) override;
  void completed(RequestId request, const Origin& origin) override;
  void cancel(RequestId id) override;
  void release(RequestId id) override;
  void post(const Receive& operation, RequestKind kind);
  MessageId& lastInFlight(RankId source, RankId destination);
  void depart(MessageId id);
  void arrive(MessageId id);
  void handleMatches();
  void transfer(std::uint32_t handover);
  void leave(const Ticket& ticket);
  Request* requestFor(const Ticket& ticket);
  void complete(RankId rank, Request& request);

  // timed_waits.cpp: waits and polls.
  std::span<const Completion> wait(WaitFor mode, std::span<const RequestId> requests, bool poll,
                                   const Origin& origin) override;
  const Completion* probe(const Receive& pattern, bool poll, bool take) override;
  void suspendAs(State state);
  void catchUp();
  void catchUpKeepingAnswer();
  void serve();
  void wake(RankId rank);
  bool satisfied(RankId rank);
  void block(WaitFor mode, std::span<const RequestId> requests);
  // True if a wait of the running rank has nothing to do but wait.
  bool isUnobserved() const {
    const Actor& actor = actors_[mpisim_current_rank];
    return !tracer_ && !audit_.recording() && !actor.hasServiceMessage && actor.inFlight < kMostInFlight;
  }
  std::span<const Completion> awaitOne(RequestId id, const Origin& origin);
  std::span<const Completion> waitInFull(WaitFor mode, std::span<const RequestId> requests, bool poll,
                                         const Origin& origin);
  void await(WaitFor mode, std::span<const RequestId> requests, const Origin& origin);
  void collect(WaitFor mode, std::span<const RequestId> requests, int pick);
  int pickComplete(std::span<const RequestId> requests, std::uint32_t operation) const;
  Streak& beginPoll(const Origin& origin);
  bool tryTest(WaitFor mode, std::span<const RequestId> requests, const Origin& origin);
  bool tryProbe(const Receive& pattern, bool take);
  bool unlucky(const Streak& streak) const;
  void miss();
  void disturb(RankId rank);
  void sampleIfAsked();
  void compareSample(RankId rank);

  const Job& job_;
  const Surroundings& surroundings_;
  RankHost& host_;
  Outcome outcome_;
  EventQueue events_;
  std::unique_ptr<Hardware> hardware_;
  CollectiveTimer collectives_;
  World world_;
  Script script_;
  FindingLog findings_;
  Tracer tracer_;
  BufferingAudit audit_;
  LineBuffers lines_;
  LineBuffers::Emit emit_;

  std::vector<Actor> actors_;
  std::vector<Transit> transits_;
  std::vector<MessageId> lastInFlight_;
  std::vector<RankId> woken_;
  std::vector<Taking> takings_;  // the latest
  std::multimap<RankId, RequestId> serviceMessages_;
  std::multimap<const Gathering*, Ticket>
      heldInCollectives_;  // done with the algorithm, but lacking a member
  Later<Handover> handovers_;
  Later<Ticket> tickets_;
  Later<std::tuple<RankId, int, std::string>> texts_;
  Answer answer_;

  bool othersCanRun_ = true;    // without an event, so that the queue's next time is no guide
  std::size_t idleEvents_ = 0;  // pending events of polling ranks and of output
  std::uint64_t activity_ = 0;  // counts operations other than missed polls
  std::uint64_t activityAtClockRead_ = 0;
  std::uint64_t idleClockReads_ = 0;
  std::uint64_t activityAtSleep_ = 0;
  std::map<RankId, SleepWatch> sleepers_;  // since then
  std::uint64_t pollers_ = 0;
  std::uint64_t unprinted_ = 0;
  std::uint64_t instructionsAtResume_ = 0;
  Seconds deadline_ = kNever;
  bool anyDead_ = false;
  bool showingFault_ = false;
};

}  // namespace mpisim
