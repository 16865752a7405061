#include "simcore/ranks/heap/large_blocks.hpp"

#include <algorithm>
#include <cstring>

#include "simcore/base/engine_scope.hpp"

namespace mpisim {
namespace {

// Each takes up to two of the kernel's 65,530 mappings. Beyond these, parts of blocks stay zero.
constexpr std::size_t kMostStretches = 12288;

std::size_t firstStride() { return std::max(16 * kKiB, 2 * machine::pageSize()); }

void setBytes(Range range, std::uint8_t byte) { std::memset(range.data(), byte, range.size()); }

}  // namespace

bool LargeBlocks::expectDenseUse(std::size_t size) {
  if (size > denseAllowance_) return false;
  denseAllowance_ -= size;
  return true;
}

void LargeBlocks::fill(Range range, std::uint8_t byte, bool dense) {
  if (byte == 0) return;
  if (range.size() <= firstStride() || (dense && (range.size() <= kHugePage || !useFaults_))) {
    return setBytes(range, byte);
  }
  // Writing first also lets the kernel join the parts of the mapping again.
  const Range later{roundUp(range.begin + 1, machine::pageSize()), roundDown(range.end, machine::pageSize())};
  setBytes({range.begin, later.begin}, byte);
  if (!useFaults_ || stretches_.size() >= kMostStretches) return;
  setBytes({later.end, range.end}, byte);
  pages::protect(later, pages::Access::None);
  const EngineScope scope;
  stretches_[later.end] = {later, byte, dense ? kHugePage : firstStride()};
}

void LargeBlocks::refill(Range range, std::uint8_t byte) {
  if (range.size() < kDiscarded) return setBytes(range, byte);
  cancelFill({roundUp(range.begin, machine::pageSize()), roundDown(range.end, machine::pageSize())});
  pages::discard(range);
  fill(range, byte, false);
}

bool LargeBlocks::cancelFill(Range range) {
  const EngineScope scope;
  bool found = false;
  for (auto next = stretches_.upper_bound(range.begin);
       next != stretches_.end() && next->second.range.begin < range.end; found = true) {
    const Stretch whole = next->second;
    next = stretches_.erase(next);
    const Range cut{std::max(whole.range.begin, range.begin), std::min(whole.range.end, range.end)};
    pages::protect(cut, pages::Access::ReadWrite);
    for (const Range rest : {Range{whole.range.begin, cut.begin}, Range{cut.end, whole.range.end}}) {
      if (rest.size() > 0) stretches_[rest.end] = {rest, whole.byte, whole.stride};
    }
  }
  return found;
}

bool LargeBlocks::repair(Address address) {
  const auto found = stretches_.upper_bound(address);
  if (found == stretches_.end() || !found->second.range.contains(address)) return false;
  Stretch& stretch = found->second;
  const Range whole = stretch.range;
  const std::uint8_t byte = stretch.byte;
  const std::size_t before = address - whole.begin;
  const std::size_t after = whole.end - address;

  // A program that works its way in from an end gets more each time.
  const bool nearEnd = std::min(before, after) <= stretch.stride / 2;
  const std::size_t size = nearEnd || stretch.stride == kHugePage ? stretch.stride : firstStride();
  stretch.stride = nearEnd ? std::min(2 * size, kHugePage) : size;
  const Range window = widened({address, address + 1}, size);
  const Range filled{std::max(window.begin, whole.begin), std::min(window.end, whole.end)};

  Range opened = filled;
  if (stretches_.size() >= kMostStretches)
    opened = before < after ? Range{whole.begin, filled.end} : Range{filled.begin, whole.end};
  cancelFill(opened);
  setBytes(filled, byte);
  return true;
}

void LargeBlocks::addContents(Range range, Fingerprint& fingerprint) const {
  fingerprint.add(range.begin);
  for (auto next = stretches_.upper_bound(range.begin);
       next != stretches_.end() && next->second.range.begin < range.end; ++next) {
    const Range unfilled = next->second.range;
    fingerprint.add(Fingerprint::of(Range{range.begin, std::max(range.begin, unfilled.begin)}.bytes()));
    range.begin = std::min(unfilled.end, range.end);
  }
  fingerprint.add(Fingerprint::of(range.bytes()));
}

}  // namespace mpisim
