#include "simcore/ranks/heap/zone.hpp"

#include <algorithm>
#include <limits>

#include "simcore/base/engine_scope.hpp"

namespace mpisim {

Zone::Zone(RankId owner, Range room, bool downwards, bool large, Zone* older)
    : large_(large), downwards_(downwards), owner_(owner), older_(older), room_(room) {
  used_.begin = used_.end = downwards ? room.end : room.begin;
  mapped_.begin = mapped_.end = downwards ? roundUp(room.end, kHugePage) : roundDown(room.begin, kHugePage);
}

Zone::Block* Zone::extend(unsigned list) {
  const std::size_t capacity = size_classes::sizeOf(list / 2);
  // Slabs grow with the zone, so a rank that allocates little touches few pages.
  const std::size_t wanted = large_ ? 0 : std::clamp(used_.size() / 16, kUnit, kLargestSlab);
  const std::size_t size = roundUp(std::max(wanted / capacity, std::size_t{1}) * capacity, kUnit);
  const std::size_t count = size / capacity;
  const std::size_t first = blocks_.size();
  if (first + count >= std::numeric_limits<Number>::max()) return nullptr;
  const Range slab = take(size, list % 2 ? std::size_t{1} << std::countr_zero(capacity) : kUnit);
  if (slab.size() == 0) return nullptr;

  const EngineScope scope;
  if (list >= firstFree_.size()) firstFree_.resize(list + 1);
  for (std::size_t index = 0; index < count; ++index)
    blocks_.push_back({.begin = slab.begin + index * capacity, .list = list});
  for (std::size_t index = 0; index < count; ++index)
    retire(blocks_[first + (downwards_ ? index : count - 1 - index)]);
  if (!large_) {
    units_.resize(used_.size() / kUnit);
    for (std::size_t offset = 0; offset < size; offset += kUnit) {
      units_[unitOf(slab.begin + offset)] = {
          static_cast<Number>(first), static_cast<std::uint32_t>(UINT32_MAX / capacity + 1),
          static_cast<std::uint16_t>(count), static_cast<std::uint16_t>(offset)};
    }
  }
  return reuse(list);
}

Range Zone::take(std::size_t size, std::size_t alignment) {
  const Address begin = roundDown(downwards_ ? used_.begin - size : used_.end + alignment - 1, alignment);
  const Range taken{begin, begin + size};
  if (taken.begin < room_.begin || taken.end > room_.end) return {};
  if (taken.begin < mapped_.begin || taken.end > mapped_.end) {
    const std::size_t ahead = std::min(used_.size() / 4, 64 * kMiB);
    const Range fresh = downwards_ ? Range{roundDown(taken.begin - ahead, kHugePage), mapped_.begin}
                                   : Range{mapped_.end, roundUp(taken.end + ahead, kHugePage)};
    if (!pages::tryMap(fresh)) return {};
    if (!large_ && used_.size() > kMiB) {
      pages::preferHuge(fresh);
    } else if (used_.size() == 0) {
      // Some kernels use huge pages unasked, which would cost each rank one for its first few bytes.
      pages::avoidHuge(fresh);
    }
    mapped_ = {std::min(mapped_.begin, fresh.begin), std::max(mapped_.end, fresh.end)};
  }
  used_ = {std::min(used_.begin, taken.begin), std::max(used_.end, taken.end)};
  return taken;
}

void Zone::preferHugePages(Range range) {
  // A rank with little memory must not pay for clearing a huge page.
  if (used_.size() <= kMiB || (range.begin >= latestHuge_.begin && range.end <= latestHuge_.end)) return;
  latestHuge_ = widened(range, kHugePage);
  pages::preferHuge(latestHuge_);
}

Zone::Block* Zone::search(Address address) {
  const auto found = std::ranges::partition_point(blocks_, [&](const Block& block) {
    return downwards_ ? block.begin > address : block.begin <= address;
  });
  const std::size_t index = found - blocks_.begin() - (downwards_ ? 0 : 1);
  if (index >= blocks_.size() || !blocks_[index].whole().contains(address)) return nullptr;
  return &blocks_[index];
}

}  // namespace mpisim
