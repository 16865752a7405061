// Simulated time. Events fire by time, and in the order in which they were scheduled when times tie.
//
// Events are scheduled nearly in order, so they are dealt into a few sorted lanes as in patience sorting:
// each joins the first lane whose last event is no later. The lanes' last times then strictly decrease,
// so only the final lane can run empty, and of two tied events the older is never in a later lane.
#pragma once

#include <bit>
#include <limits>
#include <memory>
#include <vector>

#include "simcore/base/ids.hpp"
#include "simcore/base/prefetch.hpp"
#include "simcore/base/seldom.hpp"

namespace mpisim {

constexpr Seconds kNever = std::numeric_limits<Seconds>::infinity();

// With many ranks, nearly all that an event looks at has left the cache. It is fetched ahead, in stages that
// each follow one more pointer.
enum class Foresight : std::uint8_t { Far, Middle, Near };

class EventTarget {
 public:
  virtual void fire(std::uint64_t token) = 0;
  virtual void foresee(std::uint64_t /*token*/, Foresight /*stage*/) const {}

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
  bool empty() const { return active_ == 0; }
  std::size_t size() const { return size_; }
  Seconds nextTime() const { return empty() ? kNever : heads_[0].time; }

  Seconds lastTime() const { return empty() ? now_ : lastTimes_[0]; }

  // `time` is not before now().
  void schedule(Seconds time, Callback callback) {
    const std::size_t lane = laneFor(time);
    if (lane == active_) openLane(time);
    lastTimes_[lane] = time;
    ++size_;
    if (lanes_[lane].isFull()) grow(lanes_[lane]);
    Event& event = lanes_[lane].append();
    event.target = callback.target;
    event.time = time;
    event.token = callback.token;
  }

  // Moves the present on, if no event comes first.
  bool skipTo(Seconds time) {
    if (time >= nextTime()) return false;
    now_ = time;
    return true;
  }

  void fireNext() {
    const std::size_t index = heads_[0].lane;
    Lane& lane = lanes_[index];
    if (seldom(lane.size() > kLongLane)) foresee(lane);
    const Event& event = lane.pop();
    if (lane.empty()) {
      if (--active_ > 0) replaceEarliest(heads_[active_]);
    } else if (lane.front().time != event.time) {
      replaceEarliest({lane.front().time, index});
    }
    now_ = event.time;
    --size_;
    event.target->fire(event.token);
  }

 private:
  static constexpr std::size_t kLongLane = 8192;

  struct Event {
    EventTarget* target;
    Seconds time;
    std::uint64_t token;
  };

  // A ring whose capacity is a power of two.
  class Lane {
   public:
    bool empty() const { return begin_ == end_; }
    const Event& front() const { return ring_[begin_ & (capacity_ - 1)]; }
    const Event& at(std::size_t index) const { return ring_[(begin_ + index) & (capacity_ - 1)]; }
    const Event& pop() { return ring_[begin_++ & (capacity_ - 1)]; }
    Event& append() { return ring_[end_++ & (capacity_ - 1)]; }
    std::size_t size() const { return end_ - begin_; }
    std::size_t capacity() const { return capacity_; }
    bool isFull() const { return size() == capacity_; }
    // Keeps a lane that is seldom long within a few cache lines.
    void rewind() { begin_ = end_ = 0; }
    // To the least capacity that has room.
    void refit() {
      const std::size_t events = size();
      const std::size_t capacity = std::bit_ceil(events + 2);
      auto ring = std::make_unique_for_overwrite<Event[]>(capacity);
      for (std::size_t i = 0; i < events; ++i) ring[i] = pop();
      begin_ = 0;
      end_ = events;
      capacity_ = capacity;
      ring_ = std::move(ring);
    }

   private:
    std::unique_ptr<Event[]> ring_;
    std::size_t capacity_ = 0;
    std::size_t begin_ = 0;
    std::size_t end_ = 0;
  };

  struct Head {
    Seconds time = 0;
    std::size_t lane = 0;
    bool before(const Head& other) const {
      return (time < other.time) | ((time == other.time) & (lane < other.lane));
    }
  };

  [[gnu::noinline]] static void foresee(const Lane& lane) {
    const auto tell = [&](std::size_t ahead, Foresight stage) {
      lane.at(ahead).target->foresee(lane.at(ahead).token, stage);
    };
    prefetchObject(lane.at(32));
    tell(18, Foresight::Far);
    tell(10, Foresight::Middle);
    tell(4, Foresight::Near);
  }

  // With millions of events, the memory of lanes that have drained is worth giving back.
  [[gnu::noinline]] void grow(Lane& full) {
    constexpr std::size_t kLarge = 1 << 16;
    if (full.capacity() >= kLarge) {
      for (Lane& lane : lanes_) {
        if (lane.capacity() > kLarge && lane.size() <= lane.capacity() / 4) lane.refit();
      }
    }
    full.refit();
  }

  std::size_t laneFor(Seconds time) const {
    if (active_ == 0 || lastTimes_[0] <= time) return 0;
    std::size_t later = 0;  // a lane that ends after `time`
    for (std::size_t span = active_; span > 1; span -= span / 2) {
      later += lastTimes_[later + span / 2] > time ? span / 2 : 0;
    }
    return later + 1;
  }

  void openLane(Seconds time) {
    if (active_ == lastTimes_.size()) addLane();
    lanes_[active_].rewind();
    const Head head{time, active_};
    std::size_t at = active_++;
    for (; at > 0 && time < heads_[(at - 1) / 2].time; at = (at - 1) / 2) heads_[at] = heads_[(at - 1) / 2];
    heads_[at] = head;
  }

  [[gnu::noinline]] void addLane() {
    lanes_.emplace_back();
    lastTimes_.emplace_back();
    heads_.emplace_back();
  }

  void replaceEarliest(Head head) {
    std::size_t at = 0;
    for (std::size_t child = 1; child < active_; child = 2 * at + 1) {
      if (child + 1 < active_) child += heads_[child + 1].before(heads_[child]) ? 1 : 0;
      if (head.before(heads_[child])) break;
      heads_[at] = heads_[child];
      at = child;
    }
    heads_[at] = head;
  }

  std::vector<Lane> lanes_;
  std::vector<Seconds> lastTimes_;  // by lane
  std::vector<Head> heads_;         // a binary heap of the active lanes' first events
  std::size_t active_ = 0;          // lanes beyond these are empty, and kept for their storage
  std::size_t size_ = 0;
  Seconds now_ = 0;
};

}  // namespace mpisim
