// The events of an execution that lie latest in time. Ranks run ahead of each other, so those are not simply
// the last to be recorded.
#pragma once

#include <functional>
#include <vector>

#include "simcore/trace/trace_event.hpp"

namespace mpisim {

// The order of recording only breaks ties in time.
using Moment = std::pair<Seconds, std::uint64_t>;

struct NumberedEvent {
  std::uint64_t index = 0;  // in the order of recording
  TraceEvent event;

  Moment moment() const { return {event.time, index}; }
};

class LatestEvents {
 public:
  using Visit = std::function<void(const NumberedEvent&)>;

  void add(const NumberedEvent& event);
  std::size_t size() const { return size_; }

  // When about the last `count` begin, by a sample. There must be more than `count`.
  Moment startOfLast(std::size_t count) const;
  // These two visit in the order of recording.
  void removeBefore(Moment start, const Visit& removed);
  void forEach(const Visit& visit) const;

 private:
  // Removing passes over most blocks, and frees the others whole.
  struct Block {
    Moment earliest;
    std::vector<NumberedEvent> events;
  };

  std::vector<Block> blocks_;
  std::size_t size_ = 0;
};

}  // namespace mpisim
