#include "simcore/ranks/heap/arena_memory.hpp"

#include <algorithm>

#include "simcore/base/engine_scope.hpp"

namespace mpisim {

ArenaMemory::ArenaMemory(Range space, bool headIsMapped, bool useFaults)
    : space_(space),
      headIsMapped_(headIsMapped),
      rest_(space.begin + kHeadSize,
            useFaults ? ChunkedMemory::Tracking::Guarded : ChunkedMemory::Tracking::None) {}

bool ArenaMemory::grow(Address end) {
  if (!std::exchange(headIsMapped_, true)) pages::map({space_.begin, space_.begin + kHeadSize});
  if (end <= rest_.range().end) return true;
  const Range fresh{rest_.range().end, space_.begin + roundUp(end - space_.begin, ChunkedMemory::kChunkSize)};
  if (fresh.end > space_.end || !pages::tryMap(fresh)) return false;
  const EngineScope scope;
  rest_.growTo(fresh.end);
  return true;
}

Range ArenaMemory::headOf(Range range) const {
  const Address end = space_.begin + kHeadSize;
  return {std::min(range.begin, end), std::min(range.end, end)};
}

void ArenaMemory::fill(Range range, std::uint8_t byte) {
  const Range head = headOf(range);
  std::memset(head.data(), byte, head.size());
  if (range.end > head.end) rest_.fill({std::max(range.begin, head.end), range.end}, byte);
}

void ArenaMemory::save(Range used, Image::Anchor anchor, const HeapImage* previous, HeapImage& image) {
  if (used.size() == 0) return;
  image.head = Image::capture(headOf(used).bytes(), previous ? previous->head.get() : nullptr, anchor);
  rest_.capture(std::min(used.end, rest_.range().end), image.chunks);
}

void ArenaMemory::restore(Range usedNow, Range usedThen, const HeapImage& image) {
  const Range now = headOf(usedNow);
  const Range then = headOf(usedThen);
  if (now != then) {
    fill({now.begin, std::clamp(then.begin, now.begin, now.end)}, 0);
    fill({std::clamp(then.end, now.begin, now.end), now.end}, 0);
  }
  if (image.head) image.head->restore(then.data());
  rest_.restore(image.chunks);
}

}  // namespace mpisim
