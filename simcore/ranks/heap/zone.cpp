#include "simcore/ranks/heap/zone.hpp"

#include <algorithm>
#include <limits>

#include "simcore/base/engine_scope.hpp"

namespace mpisim {

Zone::Zone(RankId owner, Range room, bool downwards, bool large)
    : large_(large), downwards_(downwards), owner_(owner), room_(room) {
  used_.begin = used_.end = downwards ? room.end : room.begin;
  mapped_.begin = mapped_.end =
      downwards ? roundUp(room.end, kHugePage) : roundDown(room.begin - sizeof(Number), kHugePage);
}

Zone::Block* Zone::extend(unsigned list) {
  const std::size_t capacity = size_classes::sizeOf(list / 2);
  const std::size_t alignment =
      list % 2 ? std::size_t{1} << std::countr_zero(capacity) : size_classes::kAlignment;
  const Address begin = (downwards_ ? used_.begin - capacity : used_.end + alignment - 1) & -alignment;
  const Range whole{begin, begin + capacity};
  if (whole.begin < room_.begin || whole.end > room_.end ||
      blocks_.size() == std::numeric_limits<Number>::max())
    return nullptr;
  if ((begin - sizeof(Number) < mapped_.begin || whole.end > mapped_.end) && !mapAround(whole))
    return nullptr;
  used_ = {std::min(used_.begin, whole.begin), std::max(used_.end, whole.end)};

  const Number number = blocks_.size();
  if (!large_) std::memcpy(whole.data() - sizeof number, &number, sizeof number);
  const EngineScope scope;
  return &blocks_.emplace_back(Block{.begin = begin, .list = list});
}

bool Zone::mapAround(Range range) {
  const std::size_t ahead = std::min(used_.size() / 4, 64 * kMiB);
  const Range fresh = downwards_
                          ? Range{roundDown(range.begin - sizeof(Number) - ahead, kHugePage), mapped_.begin}
                          : Range{mapped_.end, roundUp(range.end + ahead, kHugePage)};
  if (!pages::tryMap(fresh)) return false;
  if (!large_ && used_.size() > kMiB) pages::preferHuge(fresh);
  mapped_ = {std::min(mapped_.begin, fresh.begin), std::max(mapped_.end, fresh.end)};
  return true;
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
  lastFound_ = index;
  return &blocks_[index];
}

void Zone::addLists(std::size_t count) {
  const EngineScope scope;
  firstFree_.resize(count);
}

}  // namespace mpisim
