#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace mpisim::shim {

// Gives out the lowest free id, so that its contents do not depend on the order in which ids were freed.
template <class T>
class IdTable {
 public:
  std::uint32_t add(T* item) {
    while (firstOpenWord_ < laterWords_.size() + 1 && word(firstOpenWord_) == kFull) ++firstOpenWord_;
    if (firstOpenWord_ > laterWords_.size()) laterWords_.push_back(0);
    std::uint64_t& used = word(firstOpenWord_);
    const std::uint32_t id = firstOpenWord_ * kWordBits + __builtin_ctzll(~used);
    used |= used + 1;
    if (id == items_.size()) grow();
    items_[id] = item;
    return id;
  }

  void remove(std::uint32_t id) {
    items_[id] = nullptr;
    word(id / kWordBits) &= ~(std::uint64_t{1} << id % kWordBits);
    firstOpenWord_ = std::min(firstOpenWord_, id / kWordBits);
  }

  T* find(std::uintptr_t id) const { return id < items_.size() ? items_[id] : nullptr; }
  // By id, with null for those that are free.
  const std::vector<T*>& items() const { return items_; }

 private:
  static constexpr std::uint32_t kWordBits = 64;
  static constexpr std::uint64_t kFull = ~std::uint64_t{0};

  std::uint64_t& word(std::uint32_t index) { return index == 0 ? firstWord_ : laterWords_[index - 1]; }
  [[gnu::noinline]] void grow() { items_.resize(std::max<std::size_t>(8, 2 * items_.size())); }

  std::vector<T*> items_;
  std::uint64_t firstWord_ = 0;
  std::vector<std::uint64_t> laterWords_;
  std::uint32_t firstOpenWord_ = 0;
};

}  // namespace mpisim::shim
