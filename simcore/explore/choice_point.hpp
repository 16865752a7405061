#pragma once

#include "simcore/choice/choice.hpp"

namespace mpisim {

struct ChoicePoint {
  enum class Kind : std::uint8_t {
    Receive,   // which message a deferred receive takes
    Hold,      // whether a send stays unmatched until it is cancelled
    Block,     // how the rank's wait, poll or cancel ends, or which of its threads goes on
    Services,  // which of the rank's service receives gets a message
    File,      // whether the rank's request to the files gives way to another rank's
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
  std::uint32_t poll = 0;  // its position in the run of polls
  Origin origin;
  const char* otherCall = nullptr;  // if it is none of MPI's
  std::uint32_t position = 0;       // among the options of threads

  const char* call() const { return otherCall != nullptr ? otherCall : origin.call(); }
};

}  // namespace mpisim
