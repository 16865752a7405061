// Prices collectives by sending the messages of real algorithms, without their data.
#pragma once

#include <memory>

#include "simcore/protocol/operations.hpp"
#include "simcore/timing/critical_path.hpp"
#include "simcore/timing/hardware.hpp"

namespace mpisim {

struct Traffic {
  std::uint64_t messages = 0;
  std::uint64_t bytes = 0;
};

class CollectiveTimer {
 public:
  CollectiveTimer(EventQueue& events, Hardware& hardware);
  ~CollectiveTimer();

  // A member enters at `time`, which is not before the queue's present. `left` fires from the queue
  // when its part of the algorithm is over. Members agree on shape and root, but not always on bytes.
  void enter(const Collective& operation, const CollectiveLists& lists, Seconds time, PathMark chain,
             Callback left);
  // While `left` fires: the last entry that the member has heard of.
  const Cause& causeOfLeaving() const;
  void visitMarks(const MarkVisitor& visit);
  Traffic traffic() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace mpisim
