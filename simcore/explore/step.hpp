// What a rank does between two points at which it needs an answer.
#pragma once

#include <variant>

#include "simcore/ranks/rank_host.hpp"
#include "simcore/rules/operations.hpp"

namespace mpisim {

struct SharedFinding : Shared<SharedFinding> {
  explicit SharedFinding(Finding value) : finding(std::move(value)) {}
  Finding finding;
};

namespace action {

struct Sends {
  Send operation;
  Ref<Blob> data;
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
};

}  // namespace action

using Action = std::variant<action::Sends, Receive, action::Enters, action::Completes, action::Releases,
                            action::Writes, Ref<SharedFinding>>;

// Why a rank stopped.
struct Block : Shared<Block> {
  enum class Kind : std::uint8_t { Wait, Probe, Cancel, Files, Ended, Dead, Refused };

  Kind kind = Kind::Wait;
  WaitFor mode = WaitFor::All;
  bool poll = false;
  bool take = false;
  int status = 0;
  Origin origin;
  std::uint64_t pollKey = 0;  // equal for polls from one place for the same things
  std::vector<RequestId> requests;
  Receive pattern;
  Ref<Blob> data;  // a request for the files, or the text of a refusal

  bool isFinal() const { return kind >= Kind::Ended; }
};

struct Step : Shared<Step> {
  std::vector<Action> actions;
  Ref<Block> block;
  Ref<Snapshot> after;  // null while the rank exists only in the host, and once it has ended
  bool communicates = false;
  bool readsClock = false;
  Seconds clock = 0;  // the time after the step if it reads the clock, else the time that it takes

  // Of a step that misses many polls.
  std::uint64_t misses = 0;
  bool outOfPatience = false;
  bool allPollsRecur = false;

  Seconds clockAfter(Seconds before) const { return readsClock ? clock : before + clock; }
  bool onlyPollsAgain() const { return !communicates && block->poll; }
};

}  // namespace mpisim
