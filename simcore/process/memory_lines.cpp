#include "simcore/process/memory_lines.hpp"

#include <cstring>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace mpisim::own_process {
namespace {

using Words [[gnu::vector_size(16), gnu::may_alias]] = std::uint64_t;
constexpr std::size_t kWordsInLine = kLineSize / sizeof(Words);

bool differ(const std::byte* line, const std::byte* other) {
  Words difference{};
  for (std::size_t index = 0; index < kWordsInLine; ++index)
    difference |= reinterpret_cast<const Words*>(line)[index] ^ reinterpret_cast<const Words*>(other)[index];
  return (difference[0] | difference[1]) != 0;
}

}  // namespace

LineSet linesThatDiffer(const std::byte* sheet, const std::byte* other) {
  LineSet lines = 0;
  for (std::size_t offset = 0; offset < kSheetSize; offset += kLineSize)
    lines |= LineSet{differ(sheet + offset, other + offset)} << offset / kLineSize;
  return lines;
}

[[gnu::flatten]] Fingerprint printOfLines(const std::byte* sheet, Address address, LineSet lines) {
  alignas(Words) static constexpr std::array<std::byte, kLineSize> kZeros{};
  // Seeds that differ in a few bits could be offset by contents that do.
  constexpr std::uint64_t kSpread = 0x9e3779b97f4a7c15;
  Fingerprint print;
  forEachLine(lines, [&](std::size_t offset) {
    if (!differ(sheet + offset, kZeros.data())) return;
    const XXH128_hash_t hash = XXH3_128bits_withSeed(sheet + offset, kLineSize, (address + offset) * kSpread);
    print.include({hash.low64, hash.high64});
  });
  return print;
}

}  // namespace mpisim::own_process
