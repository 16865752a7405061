// Stores the stacks that wait for their turn. Ranks that stand in the same call have nearly the same
// stack, so one is kept as the words that differ from a pattern: an earlier stack of its depth.
#pragma once

#include <memory>
#include <vector>

#include "simcore/base/blob.hpp"

namespace mpisim {

class StackPacker {
 public:
  using Word = std::uint64_t;
  struct Packed {
    Ref<Blob> pattern;  // null for a deep stack, which is kept whole
    // A bit for each word, then the words whose bits are set.
    std::unique_ptr<Word[]> words;
  };

  Packed pack(std::span<const Word> stack);
  static void unpack(const Packed& packed, std::span<Word> stack);

 private:
  static constexpr std::size_t kDeepest = 1024;
  static constexpr std::size_t kWordBits = 64;

  struct Pattern {
    Ref<Blob> words;
    int misfits = 0;  // in a row
  };

  static std::size_t maskSize(std::size_t depth) { return (depth + kWordBits - 1) / kWordBits; }

  std::vector<Pattern> patterns_{kDeepest + 1};  // by depth
  std::vector<Word> scratch_ = std::vector<Word>(maskSize(kDeepest) + kDeepest + 1);
};

}  // namespace mpisim
