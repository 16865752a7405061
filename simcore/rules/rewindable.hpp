#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "simcore/base/seldom.hpp"

namespace mpisim {

// An array that can go back to how it was at a mark, at a cost that grows with what has changed since.
// Marks are returned to latest first. An array that is not tracked is only an array.
template <class T>
class Rewindable {
 public:
  using Mark = std::size_t;

  Rewindable(std::size_t size, bool tracked) : values_(size), stamps_(tracked ? size : 0), now_(tracked) {}

  std::size_t size() const { return values_.size(); }
  const T& operator[](std::size_t index) const { return values_[index]; }
  T& edit(std::size_t index) {
    if (seldom(now_ != 0) && stamps_[index] != now_) noteChange(index);
    return values_[index];
  }
  // New values stay after a rewind, as T{}.
  [[gnu::noinline]] void grow(std::size_t size) {
    values_.resize(size);
    if (now_ != 0) stamps_.resize(size);
  }

  // What has been edited since forgetChanges() or rewind(); some may be listed twice.
  std::span<const std::uint32_t> changes() const { return changes_; }
  void forgetChanges() {
    changes_.clear();
    ++now_;
  }

  Mark mark() {
    markedAt_ = ++now_;
    return length_;
  }
  void rewind(Mark mark) {
    for (; length_ > mark; --length_)
      std::swap(values_[trail_[length_ - 1].index], trail_[length_ - 1].value);
    changes_.clear();
    markedAt_ = ++now_;
  }

 private:
  struct Earlier {
    std::uint32_t index = 0;
    T value;
  };

  [[gnu::noinline]] void noteChange(std::size_t index) {
    changes_.push_back(index);
    if (std::exchange(stamps_[index], now_) >= markedAt_) return;
    if (length_ == trail_.size()) trail_.emplace_back();
    trail_[length_].index = index;
    trail_[length_++].value = values_[index];
  }

  std::vector<T> values_;
  std::vector<std::uint64_t> stamps_;  // of each value's latest edit
  std::uint64_t now_;
  std::uint64_t markedAt_ = 0;
  std::vector<std::uint32_t> changes_;
  std::vector<Earlier> trail_;  // kept beyond length_ for its storage
  std::size_t length_ = 0;
};

}  // namespace mpisim
