#pragma once

#include <cstdint>
#include <functional>
#include <queue>
#include <vector>

namespace mpisim {

template <class Item>
using MinHeap = std::priority_queue<Item, std::vector<Item>, std::greater<>>;

// Items with stable indices, which are used again.
template <class Item>
class IndexPool {
 public:
  std::uint32_t obtain() {
    if (spare_.empty()) grow();
    const std::uint32_t index = spare_.back();
    spare_.pop_back();
    return index;
  }
  void release(std::uint32_t index) { spare_.push_back(index); }
  Item& operator[](std::uint32_t index) { return items_[index]; }

 private:
  [[gnu::noinline]] void grow() {
    spare_.push_back(items_.size());
    items_.emplace_back();
  }

  std::vector<Item> items_;
  std::vector<std::uint32_t> spare_;
};

}  // namespace mpisim
