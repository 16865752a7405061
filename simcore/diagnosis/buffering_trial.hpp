// Finds out whether buffering would end a deadlock, by letting the ranks go on with their sends buffered.
#pragma once

#include "simcore/diagnosis/rank_status.hpp"

namespace mpisim {

// How a scheduler lets its ranks go on behind a deadlock, with nothing of that to be seen.
class Sequel {
 public:
  // Completes the sends, and moves the ranks until none can move. False if it stopped before that: because
  // `enough` said so, at a limit, or as a rank failed.
  virtual bool goOn(std::span<const RequestRef> sends, const std::function<bool()>& enough) = 0;

 protected:
  ~Sequel() = default;
};

struct BufferingTrial {
  enum class Verdict : std::uint8_t { Unknown, EndsDeadlock, NeverReceived, StuckAgain };
  Verdict verdict = Verdict::Unknown;
  RankId rank = 0;      // the sender of what is never received, or one that is stuck again
  RankId receiver = 0;  // these two are of that message
  int tag = 0;
};

// Buffering ends the deadlock if every rank of the cycle gets out of its call, and the messages that they
// were sending are received. Afterwards the scene shows where the ranks have got to.
BufferingTrial tryBuffering(const Scene& scene, std::span<const RankId> cycle, Sequel& sequel);

}  // namespace mpisim
