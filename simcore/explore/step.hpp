// What a rank does between two points at which it needs an answer.
#pragma once

#include <variant>

#include "simcore/protocol/thread_choice.hpp"
#include "simcore/ranks/rank_host.hpp"
#include "simcore/rules/records.hpp"

namespace mpisim {

struct SharedFinding : Shared<SharedFinding> {
  explicit SharedFinding(Finding value) : finding(std::move(value)) {}
  Finding finding;
};

namespace action {

struct Sends {
  Send operation;
  Payload data;
};
struct Enters {
  Collective operation;
  Ref<Blob> data;
  std::vector<int> needed;
};
struct Completes {
  RequestId request;
  Origin origin;
};
struct Releases {
  RequestId request;
};
struct Writes {
  int stream;
  std::string text;
  Address site = 0;  // only while events are recorded
};
struct Accesses {
  std::vector<ResourceAccess> accesses;
};
// A receive at this site had need of what its buffer held before.
struct Recalls {
  Address site;
};
struct Lingers {
  Seconds duration;
};

}  // namespace action

using Action =
    std::variant<action::Sends, Receive, action::Enters, action::Completes, action::Releases, action::Writes,
                 action::Recalls, action::Lingers, action::Accesses, Ordering, Ref<SharedFinding>>;

// Why a rank stopped.
struct Block : Shared<Block> {
  enum class Kind : std::uint8_t { Wait, Probe, Cancel, Files, Ended, Dead, Refused };

  Kind kind = Kind::Wait;
  WaitFor mode = WaitFor::All;
  bool poll = false;
  bool take = false;
  bool isWait = false;  // see Probe
  int status = 0;
  Origin origin;
  std::uint64_t pollKey = 0;  // equal for polls from one place for the same things
  std::vector<RequestId> requests;
  std::vector<ThreadOption>
      threads;  // of a wait for any that chooses a thread; they begin as `requests` does
  Receive pattern;
  Ref<Blob> data;             // a request for the files, or the text of a refusal
  mutable Fingerprint print;  // once it has been asked for

  bool isFinal() const { return kind >= Kind::Ended; }
  bool takesServiceMessages() const { return kind <= Kind::Probe; }
  Probe probe() const { return {pattern, poll, take, isWait}; }
  std::span<const ThreadOption> readyThreads() const {
    return std::span(threads).subspan(std::min(threads.size(), requests.size()));
  }
};

// A rank's clock under `check`. Ranks that wait for it see the shared part go by. The first readings of the
// clock count apart, or no two schedules of a program that times itself would meet in one state.
struct RankTime {
  Seconds shared = 0;
  Seconds own = 0;

  Seconds total() const { return shared + own; }
};

// A state of one rank in the StepGraph; 0 for none.
using NodeId = std::uint32_t;

struct Step : Shared<Step> {
  std::vector<Action> actions;
  Ref<Block> block;
  Ref<Snapshot> after;    // null while the rank exists only in the host, and once it has ended
  Fingerprint state;      // of `after`, the rank and its own time
  Fingerprint cause;      // of the state before and the prompt, until the step can be remembered
  std::uint32_t era = 0;  // of the memory that `cause` is for
  NodeId node = 0;
  bool communicates = false;
  bool readsClock = false;
  bool reachedThreadBound = false;
  std::uint32_t variationsUsed = 0;  // a bit for each
  Seconds lingers = 0;
  Seconds ownTime = 0;     // after the step; see RankTime
  std::uint64_t cost = 0;  // see PollBudget

  // Of a step that misses many polls.
  std::uint64_t misses = 0;
  bool outOfPatience = false;
  bool allPollsRecur = false;

  bool onlyPollsAgain() const { return !communicates && block->poll; }
};

// How long further polls find nothing without the rank being stopped.
struct Patience {
  std::span<const std::uint64_t> keys;  // of those polls, ascending
  std::uint64_t mostMisses = 0;
  std::uint64_t mostCost = 0;
  Seconds until = 0;  // they go on beyond both limits while the rank's clock is moving towards this time
};

// Where one completion of a reply comes from.
struct AnswerPart {
  RankId source = kAnySource;  // of a message
  Needs needs = Needs::Nobody;
  Ref<Gathering> gathering;
};

// What a step begins with.
struct Prompt {
  Reply reply;
  std::span<const AnswerPart> parts;  // by completion
  Patience patience;
  Seconds time = 0;         // the shared part of the rank's clock
  Fingerprint content;      // of all but the sources
  Fingerprint fingerprint;  // of all

  void seal() {
    fingerprint = content;
    for (const AnswerPart& part : parts) {
      if (part.source != kAnySource) fingerprint.add(part.source);
    }
  }
  bool isServiceMessage() const { return reply.interruption == Reply::Interruption::Service; }
};

inline Fingerprint fingerprintOf(const Payload& payload) {
  return payload.isInPlace() ? Fingerprint::of(payload.bytes()) : payload.blob()->fingerprint();
}

}  // namespace mpisim
