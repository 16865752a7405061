// Under `check`: where a thread has been since it last communicated. This is what bounds the orders of
// threads.
#pragma once

#include <vector>

#include "simcore/base/ids.hpp"

namespace mpisim::threads {

class Laps {
 public:
  enum class Lap : std::uint8_t {
    Early,   // others may go first
    Rushed,  // it is in a loop, and goes on for now
    Worn,    // it is in a loop, and goes on only when no other thread can
  };

  // The running thread has come to a place where another might go first.
  Lap arrive(Address site, std::uint32_t mostEarlyLaps);
  // Whether it has been at this place before. It is then taken to be waiting for something.
  bool waitsAgain(Address site);
  void noteWaiting() {
    isWaiting_ = true;
    rushLeft_ = 0;
  }
  // It has had a long turn. True if that has happened often in a row.
  bool takesLong() { return slices_ == kMostSlices || ++slices_ == kMostSlices; }
  void endLongTurn() { slices_ = 0; }
  void beginTurn() { rushLeft_ = isWaiting_ ? 0 : kLongestRush; }
  bool isInLoop() const { return isInLoop_; }
  bool isWaiting() const { return isWaiting_; }

 private:
  static constexpr std::uint32_t kLongestRush = 100;
  static constexpr std::uint32_t kMostSlices = 16;
  static constexpr std::size_t kMostPlaces = 32;

  struct Place {
    std::uint64_t frame = 0;    // the site and the stack pointer, which are quick to get
    std::uint64_t callers = 0;  // they tell apart the uses of a function such as std::mutex::lock
    std::uint64_t laps = 0;
  };

  // False if the place has had that many.
  bool addLap(Address site, std::uint32_t most);

  std::vector<Place> places_;
  std::uint32_t rushLeft_ = 0;
  std::uint16_t slices_ = 0;
  bool isWaiting_ = false;  // it has polled, slept or yielded since it was last at a new place
  bool isInLoop_ = false;
};

}  // namespace mpisim::threads
