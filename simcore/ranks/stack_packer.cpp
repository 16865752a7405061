#include "simcore/ranks/stack_packer.hpp"

#include <algorithm>
#include <bit>

#include "simcore/ranks/address_space.hpp"

namespace mpisim {
namespace {

StackPacker::Packed copyOf(std::span<const StackPacker::Word> words) {
  // Few sizes, or each phase of a program would leave free blocks behind that the next cannot use.
  constexpr std::size_t kUnit = 48;
  auto copy = std::make_unique_for_overwrite<StackPacker::Word[]>(roundUp(words.size(), kUnit));
  std::copy(words.begin(), words.end(), copy.get());
  return copy;
}

}  // namespace

StackPacker::Packed StackPacker::pack(std::span<const Word> stack) {
  if (stack.size() > kDeepest) return copyOf(stack);
  if (patterns_[stack.size()].empty()) patterns_[stack.size()].assign(stack.begin(), stack.end());
  const Word* pattern = patterns_[stack.size()].data();

  Word* next = &scratch_[maskSize(stack.size())];
  for (std::size_t first = 0; first < stack.size(); first += kWordBits) {
    const std::size_t count = std::min(kWordBits, stack.size() - first);
    Word mask = 0;
    for (std::size_t bit = 0; bit < count; ++bit) {
      const Word word = stack[first + bit];
      const Word differs = word != pattern[first + bit];
      *next = word;
      next += differs;
      mask |= differs << bit;
    }
    scratch_[first / kWordBits] = mask;
  }
  return copyOf({scratch_.data(), next});
}

void StackPacker::unpack(const Packed& packed, std::span<Word> stack) const {
  const bool whole = stack.size() > kDeepest;
  std::copy_n(whole ? packed.get() : patterns_[stack.size()].data(), stack.size(), stack.data());
  if (whole) return;
  const Word* next = packed.get() + maskSize(stack.size());
  for (std::size_t first = 0; first < stack.size(); first += kWordBits) {
    for (Word mask = packed[first / kWordBits]; mask != 0; mask &= mask - 1) {
      stack[first + std::countr_zero(mask)] = *next++;
    }
  }
}

}  // namespace mpisim
