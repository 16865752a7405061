// Moves a situation from choice to choice.
//
// No send is buffered and every collective synchronises until a choice demands otherwise, so a situation
// in which nothing can move is a deadlock that MPI allows. An option that is not ready yet is a promise:
// the executor follows who waits for whom, and buffers or releases only what the promise cannot be kept
// without. If that leads in a circle, no such execution exists.
#pragma once

#include <deque>
#include <set>

#include "simcore/diagnosis/finding_log.hpp"
#include "simcore/diagnosis/standing.hpp"
#include "simcore/explore/send_record.hpp"
#include "simcore/explore/situation.hpp"
#include "simcore/rules/tracer.hpp"

namespace mpisim {

class Script;

struct ChoicePoint {
  enum class Kind : std::uint8_t {
    Receive,   // which message a deferred receive takes
    Hold,      // whether a send stays unmatched until it is cancelled
    Block,     // how the rank's wait, poll or cancel ends
    Services,  // which of the rank's service receives gets a message
    Stuck,     // which send is buffered after all, to look behind a deadlock
  };
  Kind kind = Kind::Stuck;
  RankId rank = 0;
  RequestId id = kNone;

  bool operator==(const ChoicePoint&) const = default;
};

struct Option {
  ChoicePoint point;
  ChoiceKey key;
  int pick = 0;
  std::uint32_t poll = 0;  // its position in the streak
  Origin origin;
};

// What the search has found out about the program. When it learns more, it starts again.
struct Lore {
  std::set<Address> cancelledSites;
  bool needsCausality = false;
  bool readsClock = false;

  std::size_t size() const { return cancelledSites.size() + (needsCausality ? 1 : 0) + (readsClock ? 1 : 0); }
};

// What each rank prints in the natural schedule, by rank and stream.
using Printout = std::vector<std::array<std::string, 2>>;

class Executor {
 public:
  enum class Halt : std::uint8_t {
    Choice,
    Stuck,  // at the ChoicePoint::Kind::Stuck
    Finished,
    Impossible,
    Stopped,  // by shouldStop or a refusal
  };

  struct Settings {
    const Script* script = nullptr;  // of a single execution, which uses no lore
    bool savesSteps = false;
    bool trustsSendRecord = false;
    std::uint32_t pollBound = kFirstPollBound;
    const Printout* reference = nullptr;
    std::function<void(RankId, int stream, std::string_view)> print;
    std::function<void(RankId, const Request&)> onBuffering;  // for a promise's sake
    Tracer tracer{nullptr};
  };

  Executor(const Job& job, RankHost& host, Heartbeat& heartbeat, const FindingLog& known);

  void restart();
  Halt proceed();
  const ChoicePoint& choice() const { return choice_; }
  // The natural option comes first among the ready ones.
  void addReadyOptions(const ChoicePoint& point, std::vector<Option>& options);
  void addPromises(const ChoicePoint& point, std::vector<Option>& options);
  void take(const Option& option);

  // Both make the situation fit to be copied and returned to.
  void saveRanks();
  Fingerprint fingerprint();
  Scene scene();

  Situation now;
  Settings settings;
  Stepper stepper;
  Lore lore;
  SendRecord sends;
  std::function<bool()> shouldStop;
  bool keepsOutput = false;  // in the situation
  bool reachedPollBound = false;
  Ref<Block> refusal;

 private:
  // A link in the chain of who waits for whom, or one of its ends.
  struct Need {
    enum class Kind : std::uint8_t { Request, Rank, Service, Buffer, Choose, Impossible };
    Kind kind = Kind::Impossible;
    ChoicePoint about;
    bool operator==(const Need&) const = default;
  };

  // executor.cpp: all that happens without a choice.
  bool settle();
  void enqueue(RankId rank);
  bool tryToAdvance(RankId rank);
  bool canReturn(RankId rank);
  void collect(RankId rank, RequestId id, std::uint32_t position, Prompt& prompt);
  void advance(RankId rank, Prompt& prompt);
  void apply(RankId rank, const Ref<Step>& step);
  void arriveAtBlock(RankId rank);
  void arriveAtCancel(RankId rank, RequestId id);
  void withdraw(RankId rank, RequestId id);
  bool knowsToBeComplete(RankId rank, const Request& request);
  Seconds tick() { return static_cast<double>(++ticks_) * 1e-6; }

  // actions.cpp
  void perform(RankId rank, const action::Sends& sending);
  void perform(RankId rank, const Receive& operation);
  void perform(RankId rank, const action::Enters& entering);
  void perform(RankId rank, const action::Completes& completing);
  void perform(RankId rank, const action::Releases& releasing);
  void perform(RankId rank, const action::Writes& writing);
  void perform(RankId rank, const Ref<SharedFinding>& finding);
  void postProbe(RankId rank, int promise);
  void handleMatches();
  void complete(RankId rank, Request& request);
  void completeEarly(RankId rank, RequestId id);
  bool mayBeCancelled(RankId rank, const Request& request) const;
  void note(Finding finding);
  void compareOutput(RankId rank, int stream, std::string_view text, bool atEnd);

  // demand.cpp: what a promise needs.
  Need trace(Need need) const;
  Need needOfRequest(RankId rank, RequestId id) const;
  Need needOfMessage(MessageId id) const;
  Need needOfSource(RankId rank, const Envelope& pattern, ReceiveRole role) const;
  Need needOfRank(RankId rank) const;
  Need needOfService(RankId rank) const;
  bool canBeKept(const Need& need, const ChoicePoint& point) const;
  bool outstanding(const Promise& promise) const;

  // options.cpp: the choices.
  enum class Wanted : std::uint8_t { Ready, Promised };
  bool selectChoice();
  bool selectFor(RankId rank, int urgency);
  bool cancelIsOpen(RankId rank) const;
  bool hasReadySource(RankId rank, RequestId id, const Envelope& pattern) const;
  void addOptions(const ChoicePoint& point, Wanted wanted, std::vector<Option>& options);
  void addSources(Option option, RequestId id, const Envelope& pattern, const Group& senders, Wanted wanted,
                  std::vector<Option>& options);
  void addRequests(Option option, const Block& block, Wanted wanted, std::vector<Option>& options) const;
  void addBlockOptions(const ChoicePoint& point, Wanted wanted, std::vector<Option>& options);
  void addServiceOptions(const ChoicePoint& point, std::vector<Option>& options);
  std::vector<RequestRef> bufferable() const;
  void addStuckOptions(std::vector<Option>& options) const;
  void promise(RankId rank, RequestId id);
  void takeBlockOption(const Option& option);

  // polling.cpp
  const Streak& streakOf(RankId rank);
  bool cannotMiss(RankId rank, const Block& poll) const;
  void addPollHits(const ChoicePoint& point, Wanted wanted, std::vector<Option>& options);
  void addPollOptions(const ChoicePoint& point, Wanted wanted, std::vector<Option>& options);
  std::vector<std::uint16_t*> missCountsOf(RankId rank, std::span<const Option> hits);
  void missPolls(RankId rank, std::size_t count);
  void leaveStreak(const Option& option);
  bool waitForPollers();

  const Job& job_;
  RankHost& host_;
  const FindingLog& known_;
  ChoicePoint choice_;
  std::deque<RankId> movable_;
  std::vector<bool> queued_;
  Answer answer_;
  std::vector<Taking> takings_;  // along the path to the situation
  std::vector<Option> scratch_;
  std::vector<bool> listed_;  // by rank; all false between uses
  bool tracksCausality_ = false;
  std::uint64_t ticks_ = 0;
  std::uint64_t nextLook_ = 0;
};

}  // namespace mpisim
