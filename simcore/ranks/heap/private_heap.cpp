// Each rank has a zone for its small blocks and one for its large ones, and gets more when those are full.
#include <algorithm>
#include <deque>

#include "simcore/base/engine_scope.hpp"
#include "simcore/base/prefetch.hpp"
#include "simcore/ranks/heap/large_blocks.hpp"
#include "simcore/ranks/heap/page_stock.hpp"
#include "simcore/ranks/heap/rank_heap.hpp"
#include "simcore/ranks/heap/zone.hpp"

namespace mpisim {
namespace {

class PrivateHeap final : public RankHeap {
 public:
  explicit PrivateHeap(const HeapOptions& options)
      : slotBits_(std::bit_width(
                      std::min(addressMap().rankHeap.size() / 4 / std::max(options.ranks, 4), 64 * kGiB)) -
                  1),
        layouts_(options.layouts != 0 ? options.layouts : options.ranks),
        owners_(options.ranks),
        large_(options.useFaults) {
    const std::size_t firstZones = roundUp(options.ranks, 2) << slotBits_;
    unused_ = {addressMap().rankHeap.begin + firstZones, addressMap().rankHeap.end - firstZones};
  }

  void* allocate(RankId owner, const BlockRequest& request) override {
    if (request.size > LargeBlocks::kLargestSmall - kPadding ||
        request.alignment > LargeBlocks::kLargestSmall) {
      return allocateLarge(owner, request);
    }
    const unsigned list = Zone::listFor(request.size + kPadding, request.alignment);
    Zone* zone = owners_[owner].zones[kSmall];
    Zone::Block* block = zone ? zone->reuse(list) : nullptr;
    if (!block) [[unlikely]]
      block = findSmall(owner, list);
    return block ? std::memset(handOut(owner, *block, request), request.fill, request.size + kPadding)
                 : nullptr;
  }

  bool release(RankId caller, Address address, Address) override {
    const auto [zone, block] = locate(address);
    if (!block || !block->live || block->begin != address || (caller >= 0 && caller != zone->owner()))
      return false;
    owners_[zone->owner()].bytes -= block->size;
    zone->retire(*block);
    if (zone->isLarge()) releasePages(*block);
    return true;
  }

  bool resize(RankId caller, Address address, const BlockRequest& request) override {
    const auto [zone, block] = locate(address);
    if (caller != zone->owner()) return false;
    if (request.size > block->capacity() - kPadding || request.size < block->capacity() / 4) return false;
    if (request.size > block->size)
      large_.refill({address + block->size, address + request.size}, request.fill);
    owners_[zone->owner()].bytes -= block->size;
    handOut(zone->owner(), *block, request);
    return true;
  }

  this_rank::Region regionAround(Address address) override {
    const Zone::Block* block = locate(address).block;
    if (!block) return {};
    if (!block->live) return {this_rank::Storage::FreedHeap, block->begin, block->whole().end};
    return {this_rank::Storage::Heap, block->begin, block->used().end, block->site};
  }

  // Each page of a rank takes a walk through the page tables, and several of those go as fast as one.
  void prefetch(RankId owner) const override {
    const Owner& entry = owners_[owner];
    if (!entry.zones[kSmall]) return;
    prefetchLines<4>(reinterpret_cast<Address>(entry.zones[kSmall]));
    for (Address page = entry.firstPages.begin; page < entry.firstPages.end; page += machine::pageSize())
      prefetchLines(page);
  }

  Range lastingMemory(RankId owner) const override {
    const Zone* zone = owners_[owner].zones[kSmall];
    return zone != nullptr ? zone->used() : Range{};
  }

  std::size_t bytesToSave(RankId owner) const override { return owners_[owner].bytes; }

  void save(RankId owner, const HeapImage*, HeapImage&, Fingerprint& fingerprint) override {
    forEachLiveBlock(owner, [&](const Zone::Block& block) { large_.addContents(block.used(), fingerprint); });
  }

  void restore(RankId owner, const HeapImage&) override {
    forEachLiveBlock(owner, [&](const Zone::Block& block) { release(owner, block.begin, 0); });
  }

  bool repair(Address address) override { return large_.repair(address); }

 private:
  // Large free blocks keep their pages up to this total, so that they do not fault again when reused.
  static constexpr std::size_t kMostRetained = 512 * kMiB;

  enum Kind : std::uint8_t { kSmall, kLarge };
  struct Owner {
    std::array<Zone*, 2> zones{};  // the newest of each kind
    std::size_t bytes = 0;
    Range firstPages;  // of its small blocks
  };
  struct ZoneAndBlock {
    Zone* zone = nullptr;
    Zone::Block* block = nullptr;
  };

  void* handOut(RankId owner, Zone::Block& block, const BlockRequest& request) {
    block.size = request.size;
    block.live = true;
    block.site = request.site;
    owners_[owner].bytes += request.size;
    return block.used().data();
  }

  [[gnu::noinline]] void* allocateLarge(RankId owner, const BlockRequest& request) {
    if (request.size > size_classes::kLargest - kPadding || request.alignment > size_classes::kLargest)
      return nullptr;
    const unsigned list = Zone::listFor(request.size + kPadding, request.alignment);
    const auto [zone, block] = find(owner, kLarge, list);
    if (!block) return nullptr;
    if (!block->dense && large_.expectDenseUse(block->capacity())) {
      block->dense = true;
      // A large page may also hold part of another block.
      const Range ownPages{roundUp(block->begin, machine::pageSize()),
                           roundDown(block->whole().end, machine::pageSize())};
      if (!stock_.supply({ownPages.begin,
                          std::min(roundUp(block->begin + request.size, machine::pageSize()), ownPages.end)}))
        zone->preferHugePages(block->whole());
    }
    void* memory = handOut(owner, *block, request);
    if (block->resident) {
      retained_ -= block->capacity();
      return std::memset(memory, request.fill, request.size);
    }
    large_.fill(block->used(), request.fill, block->dense);
    return memory;
  }

  [[gnu::noinline]] void releasePages(Zone::Block& block) {
    const bool sparse = large_.cancelFill(block.whole());
    block.resident = !sparse && block.capacity() < LargeBlocks::kDiscarded &&
                     retained_ + block.capacity() <= kMostRetained;
    if (block.resident) {
      retained_ += block.capacity();
    } else {
      pages::discard(block.whole());
    }
  }

  [[gnu::noinline]] Zone::Block* findSmall(RankId owner, unsigned list) {
    const auto [zone, block] = find(owner, kSmall, list);
    if (zone && zone->used().size() <= 4 * machine::pageSize())
      owners_[owner].firstPages = widened(zone->used());
    return block;
  }

  [[gnu::noinline]] ZoneAndBlock find(RankId owner, Kind kind, unsigned list) {
    for (const auto take : {&Zone::reuse, &Zone::extend}) {
      for (Zone* zone = owners_[owner].zones[kind]; zone; zone = zone->older()) {
        if (Zone::Block* block = (zone->*take)(list)) return {zone, block};
      }
    }
    return extendInNewZone(owner, kind, list);
  }

  // A zone takes whole slots, and leaves more than an eighth of one unmapped at each end.
  ZoneAndBlock extendInNewZone(RankId owner, Kind kind, unsigned list) {
    const std::size_t slot = std::size_t{1} << slotBits_;
    const std::size_t size = roundUp(2 * size_classes::sizeOf(list / 2) + slot / 2 + 2 * kHugePage, slot);
    const bool isFirst = size == slot && owners_[owner].zones[kind] == nullptr;
    if (!isFirst && size > unused_.size()) return {};
    const RankId layout = owner % layouts_;
    const bool fromTop = allocatesDownwards(layout);
    // Where a rank's first zones lie does not depend on the other ranks, which may be in other processes.
    const Range room = isFirst ? addressMap().rankHeap : unused_;
    const std::size_t skipped = isFirst ? (layout / 2 * 2 + kind) * slot : 0;
    const Range slots = fromTop ? Range{room.end - skipped - size, room.end - skipped}
                                : Range{room.begin + skipped, room.begin + skipped + size};
    // Large blocks start near the edge of a huge page, so that the first one is well used.
    const std::size_t margin = slot / 8 + roundDown(scatter(layout, slot / 8), kHugePage) +
                               scatter(layout, kind == kLarge ? kHugePage / 8 : kHugePage) +
                               machine::pageSize();

    const EngineScope scope;
    // As with libc, large blocks go the other way.
    Zone& zone = zones_.emplace_back(owner, Range{slots.begin + margin, slots.end - margin},
                                     fromTop == (kind == kSmall), kind == kLarge, owners_[owner].zones[kind]);
    Zone::Block* block = zone.extend(list);
    if (!block) {
      zones_.pop_back();
      return {};
    }
    if (!isFirst) unused_ = fromTop ? Range{unused_.begin, slots.begin} : Range{slots.end, unused_.end};
    owners_[owner].zones[kind] = &zone;
    zoneAt_.resize(addressMap().rankHeap.size() >> slotBits_);
    std::fill_n(&zoneAt_[slotOf(slots.begin)], size / slot, &zone);
    return {&zone, block};
  }

  std::size_t slotOf(Address address) const { return (address - addressMap().rankHeap.begin) >> slotBits_; }

  ZoneAndBlock locate(Address address) {
    Zone* zone = slotOf(address) < zoneAt_.size() ? zoneAt_[slotOf(address)] : nullptr;
    return {zone, zone ? zone->blockAround(address) : nullptr};
  }

  template <class Visit>
  void forEachLiveBlock(RankId owner, Visit visit) {
    for (Zone* newest : owners_[owner].zones) {
      for (Zone* zone = newest; zone; zone = zone->older()) {
        for (const Zone::Block& block : zone->blocks()) {
          if (block.live) visit(block);
        }
      }
    }
  }

  unsigned slotBits_;
  int layouts_;
  std::vector<Zone*> zoneAt_;  // by slot
  std::vector<Owner> owners_;
  std::deque<Zone> zones_;
  Range unused_;
  LargeBlocks large_;
  PageStock stock_;
  std::size_t retained_ = 0;
};

}  // namespace

std::unique_ptr<RankHeap> makePrivateHeap(const HeapOptions& options) {
  return std::make_unique<PrivateHeap>(options);
}

}  // namespace mpisim
