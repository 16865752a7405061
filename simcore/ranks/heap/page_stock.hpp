// Supplies the pages of blocks that are too small for a huge page of their own, by cutting them from one.
// That takes one system call, where small pages would fault one by one.
#pragma once

#include <algorithm>

#include "simcore/ranks/address_space.hpp"

namespace mpisim {

class PageStock {
 public:
  // Puts zeroed pages in place of the whole pages `range`. False if that would not pay.
  bool supply(Range range) {
    if (range.size() < kSmallest || range.size() > kHugePage || blocksLeft_ == 0) return false;
    --blocksLeft_;
    while (range.size() > 0) {
      if (stock_.size() == 0) restock();
      const std::size_t size = std::min(range.size(), stock_.size());
      pages::move({stock_.begin, stock_.begin + size}, range.begin);
      stock_.begin += size;
      range.begin += size;
    }
    return true;
  }

 private:
  static constexpr std::size_t kSmallest = 64 * kKiB;
  // Each takes about two of the kernel's 65,530 mappings.
  static constexpr std::size_t kMostBlocks = 2048;
  static_assert(kMostBlocks * kHugePage <= narrowMap(kFewestAddressBits).pageStock.size());

  void restock() {
    stock_.end += kHugePage;
    pages::map(stock_);
    pages::preferHuge(stock_);
    *static_cast<volatile std::byte*>(stock_.data()) = {};
  }

  Range stock_{addressMap().pageStock.begin, addressMap().pageStock.begin};
  std::size_t blocksLeft_ = kMostBlocks;
};

}  // namespace mpisim
