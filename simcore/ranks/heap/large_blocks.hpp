// The pages of large blocks under `run`, of which a program may use all or next to nothing.
//
// Up to an allowance they are taken to be used densely, and get huge pages. Apart from the smaller of those,
// a block is filled only where it is touched: the rest is inaccessible until it faults.
#pragma once

#include <map>

#include "simcore/ranks/address_space.hpp"

namespace mpisim {

class LargeBlocks {
 public:
  // Blocks above this size are large.
  static constexpr std::size_t kLargestSmall = 16 * kKiB;
  // Blocks of this size go back to the kernel when they are freed.
  static constexpr std::size_t kDiscarded = 4 * kMiB;

  explicit LargeBlocks(bool useFaults) : useFaults_(useFaults) {}

  // Huge pages make filling a buffer much faster, but would multiply the cost of a sparsely used one.
  bool expectDenseUse(std::size_t size);

  // The range must hold zeros.
  void fill(Range range, std::uint8_t byte, bool dense);
  // Whatever the range held.
  void refill(Range range, std::uint8_t byte);
  // Leaves zeros where the range was yet to be filled. True if there was such a place.
  bool cancelFill(Range range);
  bool repair(Address address);

  // Without touching what is yet to be filled.
  void addContents(Range range, Fingerprint& fingerprint) const;

 private:
  // Whole pages that are yet to be filled.
  struct Stretch {
    Range range;
    std::uint8_t byte;
    std::size_t stride;  // how much a fault near one of its ends fills
  };

  bool useFaults_;
  std::size_t denseAllowance_ = 512 * kMiB;
  std::map<Address, Stretch> stretches_;  // by their ends
};

}  // namespace mpisim
