#include "simcore/ranks/stack_packer.hpp"

#include <algorithm>
#include <bit>

#include "simcore/ranks/address_space.hpp"

namespace mpisim {
namespace {

// Few sizes, or each phase of a program would leave free blocks behind that the next cannot use.
constexpr std::size_t kWordsInUnit = 48;

std::unique_ptr<StackPacker::Word[]> copyOf(std::span<const StackPacker::Word> words) {
  auto copy = std::make_unique_for_overwrite<StackPacker::Word[]>(roundUp(words.size(), kWordsInUnit));
  std::copy(words.begin(), words.end(), copy.get());
  return copy;
}

}  // namespace

StackPacker::Packed StackPacker::pack(std::span<const Word> stack) {
  if (stack.size() > kDeepest) return {nullptr, copyOf(stack)};
  // The ranks have then gone on to another call, of the same depth.
  constexpr int kMostMisfits = 64;
  Pattern& current = patterns_[stack.size()];
  if (!current.words || current.misfits == kMostMisfits) current = {Blob::copyOf(std::as_bytes(stack))};
  const auto* pattern = reinterpret_cast<const Word*>(current.words->storage());

  Word* next = &scratch_[maskSize(stack.size())];
  for (std::size_t first = 0; first < stack.size(); first += kWordBits) {
    const std::size_t count = std::min(kWordBits, stack.size() - first);
    Word mask = 0;
#pragma GCC unroll 8
    for (std::size_t bit = 0; bit < count; ++bit) {
      const Word word = stack[first + bit];
      const Word differs = word != pattern[first + bit];
      *next = word;
      next += differs;
      mask |= differs << bit;
    }
    scratch_[first / kWordBits] = mask;
  }
  const std::span<const Word> packed(scratch_.data(), next);
  current.misfits = packed.size() > kWordsInUnit ? current.misfits + 1 : 0;
  return {current.words, copyOf(packed)};
}

void StackPacker::unpack(const Packed& packed, std::span<Word> stack) {
  const Word* masks = packed.words.get();
  std::memcpy(stack.data(), packed.pattern ? packed.pattern->storage() : static_cast<const void*>(masks),
              stack.size_bytes());
  if (!packed.pattern) return;
  const Word* next = masks + maskSize(stack.size());
  for (std::size_t first = 0; first < stack.size(); first += kWordBits) {
    for (Word mask = masks[first / kWordBits]; mask != 0; mask &= mask - 1) {
      stack[first + std::countr_zero(mask)] = *next++;
    }
  }
}

}  // namespace mpisim
