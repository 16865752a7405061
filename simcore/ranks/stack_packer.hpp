// Stores the stacks that wait for their turn. Ranks that stand in the same call have nearly the same
// stack, so one is kept as the words that differ from the first stack of its depth.
#pragma once

#include <memory>
#include <vector>

#include "simcore/base/ids.hpp"

namespace mpisim {

class StackPacker {
 public:
  using Word = std::uint64_t;
  // A bit for each word, then the words whose bits are set. A deep stack is kept whole.
  using Packed = std::unique_ptr<Word[]>;

  Packed pack(std::span<const Word> stack);
  void unpack(const Packed& packed, std::span<Word> stack) const;

 private:
  static constexpr std::size_t kDeepest = 1024;
  static constexpr std::size_t kWordBits = 64;

  static std::size_t maskSize(std::size_t depth) { return (depth + kWordBits - 1) / kWordBits; }

  std::vector<std::vector<Word>> patterns_{kDeepest + 1};  // by depth
  std::vector<Word> scratch_ = std::vector<Word>(maskSize(kDeepest) + kDeepest + 1);
};

}  // namespace mpisim
