#pragma once

#include <cstdint>
#include <vector>

namespace mpisim {

// Values that wait for an event, named by a number that fits in its token.
template <class T>
class Later {
 public:
  std::uint32_t keep(T value) {
    if (free_.empty()) {
      values_.push_back(std::move(value));
      return values_.size() - 1;
    }
    const std::uint32_t number = free_.back();
    free_.pop_back();
    values_[number] = std::move(value);
    return number;
  }
  T& operator[](std::uint32_t number) { return values_[number]; }
  const T& operator[](std::uint32_t number) const { return values_[number]; }
  // With those that have been taken.
  std::vector<T>& all() { return values_; }
  T take(std::uint32_t number) {
    free_.push_back(number);
    return std::move(values_[number]);
  }

 private:
  std::vector<T> values_;
  std::vector<std::uint32_t> free_;
};

}  // namespace mpisim
