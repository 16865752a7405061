// Simulated time. Events fire by time, and in the order in which they were scheduled when times tie.
#pragma once

#include <limits>
#include <queue>
#include <vector>

#include "simcore/base/ids.hpp"

namespace mpisim {

class EventTarget {
 public:
  virtual void fire(std::uint64_t token) = 0;

 protected:
  ~EventTarget() = default;
};

struct Callback {
  EventTarget* target = nullptr;
  std::uint64_t token = 0;
};

class EventQueue {
 public:
  Seconds now() const { return now_; }
  bool empty() const { return events_.empty(); }
  Seconds nextTime() const { return empty() ? std::numeric_limits<Seconds>::infinity() : events_.top().time; }

  // `time` is not before now().
  void schedule(Seconds time, Callback callback) { events_.push({time, scheduled_++, callback}); }

  void fireNext() {
    const Event event = events_.top();
    events_.pop();
    now_ = event.time;
    event.callback.target->fire(event.callback.token);
  }

 private:
  struct Event {
    Seconds time;
    std::uint64_t order;
    Callback callback;
    bool operator<(const Event& other) const {
      return time != other.time ? time > other.time : order > other.order;
    }
  };

  std::priority_queue<Event> events_;
  Seconds now_ = 0;
  std::uint64_t scheduled_ = 0;
};

}  // namespace mpisim
