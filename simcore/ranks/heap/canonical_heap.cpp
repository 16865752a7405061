// A block goes to the first gap that fits, free memory is zero, and the only bookkeeping is a BlockTree.
// So ranks that hold the same blocks have the same bytes, and `check` can merge them.
#include <algorithm>

#include "simcore/ranks/heap/arena_memory.hpp"
#include "simcore/ranks/heap/block_tree.hpp"
#include "simcore/ranks/heap/freed_blocks.hpp"
#include "simcore/ranks/rank_process.hpp"

namespace mpisim {
namespace {

using this_rank::Region;
using this_rank::Storage;

constexpr std::size_t kLargestArena = 32 * kGiB;
// Memory is saved this far beyond the blocks, to include what a small overrun would write.
constexpr std::size_t kArenaMargin = 256;

constexpr std::uint64_t kRedWord = 0xA5A5'A5A5'A5A5'A5A5;
constexpr std::array kRedZone{kRedWord, kRedWord};

struct alignas(kGranule) ShimHeader : BlockLinks {
  static constexpr bool kGuarded = false;
  std::uint64_t size = 0;

  void seal(Granules) {}
  static bool intact(Granules) { return true; }
  static void reportDamage() {}
};

struct ProgramHeader : BlockLinks {
  static constexpr bool kGuarded = true;
  std::uint64_t size = 0;
  Address site = 0;
  std::uint64_t checksum = 0;
  std::uint64_t redZone = kRedWord;

  std::uint64_t sumFor(Granules at) const {
    const auto pair = [](Granules low, Granules high) { return low | std::uint64_t{high} << 32; };
    return (pair(left, right) + at) * 0x9e3779b97f4a7c15 +
           std::rotl(pair(gap, widestGap) * 0xbf58476d1ce4e5b9, 21) +
           std::rotl(size * 0x94d049bb133111eb, 43) + site;
  }
  void seal(Granules at) { checksum = sumFor(at); }
  bool intact(Granules at) const { return checksum == sumFor(at); }
  [[noreturn]] static void reportDamage() {
    this_rank::verifyHeap();  // it may know which block was overrun
    this_rank::crash(CrashCause::HeapDamage, SIGABRT);
  }
};

template <class Header>
class Arena {
 public:
  Arena(ArenaMemory memory, bool downwards) : memory_(std::move(memory)), downwards_(downwards) {}

  void* allocate(const BlockRequest& request) {
    const std::size_t most = memory_.space().size() / 8 * 7;
    if (request.size > most || request.alignment > most / 4 || capacityFor(request.size) > most)
      return nullptr;
    const std::size_t capacity = capacityFor(request.size);
    const Granules length = (sizeof(Header) + capacity) / kGranule;
    const Gap gap = gapFor(length + std::max(request.alignment, kGranule) / kGranule - 1);
    const Address block = downwards_ ? roundDown(addressOf(gap.end) - capacity, request.alignment)
                                     : roundUp(addressOf(gap.begin) + sizeof(Header), request.alignment);
    if (!gap.before && !memory_.extendTo(block + capacity)) return nullptr;

    const Granules at = positionOf(block - sizeof(Header));
    if (gap.before) {
      tree().setGap(gap.before, gap.before - (at + length));
    } else {
      root_.end = at + length;
    }
    if (!root_.tree || at < root_.first) root_.first = at;
    memory_.fill({block, block + request.size}, request.fill);
    Header& header = *new (&tree().unchecked(at)) Header{};
    header.gap = at - gap.begin;
    describe(at, request);
    tree().insert(at);
    return reinterpret_cast<void*>(block);
  }

  bool release(Address block, Address site) {
    const auto around = tree().neighboursOf(block);
    if (around.damaged) Header::reportDamage();
    const Granules at = around.atOrBelow;
    if (!at || addressOf(at) + sizeof(Header) != block) return false;
    const Region region = regionOf(at);
    if constexpr (Header::kGuarded) {
      verifyRedZones(at);
      freed_.add(region, site);
      if (this_rank::onBlockGone) this_rank::onBlockGone(region.begin, region.end);
    }
    const Granules start = at - tree().unchecked(at).gap;
    if (around.above) {
      tree().setGap(around.above, around.above - start);
    } else {
      root_.end = start;
    }
    if (at == root_.first) root_.first = around.above;
    tree().remove(at);
    if (!root_.tree) root_ = {};
    memory_.fill({addressOf(at), block + capacityFor(region.end - block)}, 0);
    return true;
  }

  bool resize(Address block, const BlockRequest& request) {
    const Granules at = positionOf(block - sizeof(Header));
    const std::size_t size = tree().node(at).size;
    if (request.size > memory_.space().size() || capacityFor(request.size) != capacityFor(size)) return false;
    if constexpr (Header::kGuarded) {
      verifyRedZones(at);
      if (this_rank::onBlockGone) this_rank::onBlockGone(block, block + size);
    }
    memory_.fill({block + std::min(size, request.size), block + size + kBehind}, 0);
    if (request.size > size) memory_.fill({block + size, block + request.size}, request.fill);
    describe(at, request);
    return true;
  }

  Region regionAround(Address address) {
    const auto around = tree().neighboursOf(address);
    if (around.damaged) return {};
    Address gapBegin = memory_.space().begin;
    if (around.atOrBelow) {
      const Region block = regionOf(around.atOrBelow);
      gapBegin = block.begin + capacityFor(block.end - block.begin);
      if (address < gapBegin) return block;
    }
    if (address < gapBegin || address >= memory_.space().end) return {};
    return freed_.around(address).value_or(
        Region{Storage::FreedHeap, gapBegin, around.above ? addressOf(around.above) : memory_.space().end});
  }

  void verify() {
    if constexpr (Header::kGuarded) {
      if (!tree().visitAll([&](Granules at) { verifyRedZones(at); }))
        this_rank::crash(CrashCause::HeapDamage, SIGABRT);
    }
  }

  std::size_t bytesToSave() const { return memory_.bytesToSave(usedWith(root_)); }

  void save(const HeapImage* previous, HeapImage& image, Fingerprint& fingerprint) {
    image.latestFreed = freed_.save();
    image.root = std::bit_cast<decltype(image.root)>(root_);
    fingerprint.add(root_.first);
    if (!root_.tree) return;
    memory_.save(usedWith(root_), downwards_ ? Image::Anchor::End : Image::Anchor::Start, previous, image);
    addChunks(fingerprint.add(image.head->fingerprint()), image.chunks);
  }

  void restore(const HeapImage& image) {
    const Root old = std::exchange(root_, std::bit_cast<Root>(image.root));
    memory_.restore(usedWith(old), usedWith(root_), image);
    freed_.restore(image.latestFreed);
  }

  bool repair(Address address) { return memory_.repair(address); }

 private:
  static constexpr std::size_t kBehind = Header::kGuarded ? sizeof kRedZone : 0;
  static constexpr Granules kLowest = kArenaMargin / kGranule;
  // Where a rank that allocates downwards starts.
  static constexpr Granules kHighestInHead = (ArenaMemory::kHeadSize - kArenaMargin) / kGranule;

  // All zeros in an empty arena.
  struct Root {
    Granules tree;
    Granules first;
    Granules end;
  };
  struct Gap {
    Granules begin;
    Granules end;
    Granules before;  // the block that follows, if any
  };

  static std::size_t capacityFor(std::size_t size) {
    return size_classes::sizeOf(size_classes::classFor(size + kBehind));
  }

  BlockTree<Header> tree() { return {memory_.space().begin, root_.tree}; }
  Address addressOf(Granules at) const { return memory_.space().begin + at * kGranule; }
  Granules positionOf(Address address) const { return (address - memory_.space().begin) / kGranule; }
  Range usedWith(const Root& root) const {
    if (!root.tree) return {addressOf(0), addressOf(0)};
    return {addressOf(root.first) - kArenaMargin, addressOf(root.end) + kArenaMargin};
  }

  Gap gapFor(Granules length) {
    const Granules end = std::max(root_.end, kLowest);
    if (downwards_ && end + length <= kHighestInHead) return {end, kHighestInHead, 0};
    if (const Granules next = tree().findGap(length, downwards_))
      return {next - tree().unchecked(next).gap, next, next};
    // Room for one more below, so that large blocks change their order too.
    const bool twice = downwards_ && length * kGranule <= memory_.space().size() / 32;
    return {end, end + (twice ? 2 : 1) * length, 0};
  }

  void describe(Granules at, const BlockRequest& request) {
    Header& header = tree().unchecked(at);
    header.size = request.size;
    if constexpr (Header::kGuarded) {
      header.site = request.site;
      header.seal(at);
      const Region block = regionOf(at);
      std::memcpy(reinterpret_cast<void*>(block.end), &kRedZone, sizeof kRedZone);
      if (this_rank::onBlockMade) this_rank::onBlockMade(block.begin, block.end);
    }
  }

  Region regionOf(Granules at) {
    const Header& header = tree().unchecked(at);
    Region block{Storage::Heap, addressOf(at) + sizeof header, addressOf(at) + sizeof header + header.size};
    if constexpr (Header::kGuarded) block.allocatedAt = header.site;
    return block;
  }

  void verifyRedZones(Granules at) {
    const Region block = regionOf(at);
    if (std::memcmp(reinterpret_cast<const void*>(block.end), &kRedZone, sizeof kRedZone) != 0) {
      this_rank::crash(CrashCause::BlockOverrun, SIGABRT, {}, block);
    }
    if (tree().unchecked(at).redZone != kRedWord)
      this_rank::crash(CrashCause::BlockUnderrun, SIGABRT, {}, block);
  }

  Root root_{};
  ArenaMemory memory_;
  FreedBlocks freed_;
  bool downwards_;
};

template <class Header>
class CanonicalHeap final : public RankHeap {
 public:
  explicit CanonicalHeap(const HeapOptions& options)
      : space_(spaceOf(options.user)),
        spacingBits_(std::bit_width(std::min(space_.size() / options.ranks, kLargestArena)) - 1) {
    const std::size_t spacing = std::size_t{1} << spacingBits_;
    if (spacing < 2 * ArenaMemory::kHeadSize) refuseIfMapIsTooNarrow();
    // The kernel allows only so many mappings, but does not mind a huge one.
    const bool oneMapping = options.ranks > 8192;
    if (oneMapping) pages::map({space_.begin, space_.begin + options.ranks * spacing});
    arenas_.reserve(options.ranks);
    for (RankId rank = 0; rank < options.ranks; ++rank) {
      const Address slot = space_.begin + rank * spacing;
      const Range space{slot + roundUp(spacing / 32, machine::pageSize()) + scatter(rank, spacing / 32),
                        slot + spacing};
      arenas_.emplace_back(ArenaMemory(space, oneMapping, options.useFaults),
                           Header::kGuarded && allocatesDownwards(rank));
    }
  }

  void* allocate(RankId owner, const BlockRequest& request) override {
    return arenas_[owner].allocate(request);
  }
  bool release(RankId caller, Address block, Address site) override {
    Arena<Header>* arena = arenaAt(block);
    return arena && (caller < 0 || arena == &arenas_[caller]) && arena->release(block, site);
  }
  bool resize(RankId caller, Address block, const BlockRequest& request) override {
    return caller >= 0 && arenaAt(block) == &arenas_[caller] && arenas_[caller].resize(block, request);
  }
  Region regionAround(Address address) override {
    Arena<Header>* arena = arenaAt(address);
    return arena ? arena->regionAround(address) : Region{};
  }
  void verify(RankId owner) override { arenas_[owner].verify(); }

  std::size_t bytesToSave(RankId owner) const override { return arenas_[owner].bytesToSave(); }
  void save(RankId owner, const HeapImage* previous, HeapImage& image, Fingerprint& fingerprint) override {
    arenas_[owner].save(previous, image, fingerprint);
  }
  void restore(RankId owner, const HeapImage& image) override { arenas_[owner].restore(image); }
  bool repair(Address address) override {
    Arena<Header>* arena = arenaAt(address);
    return arena && arena->repair(address);
  }

 private:
  Arena<Header>* arenaAt(Address address) {
    const std::size_t index = (address - space_.begin) >> spacingBits_;
    return index < arenas_.size() ? &arenas_[index] : nullptr;
  }

  Range space_;
  unsigned spacingBits_;
  std::vector<Arena<Header>> arenas_;
};

}  // namespace

std::unique_ptr<RankHeap> makeCanonicalHeap(const HeapOptions& options) {
  if (options.user == HeapUser::Shim) return std::make_unique<CanonicalHeap<ShimHeader>>(options);
  return std::make_unique<CanonicalHeap<ProgramHeader>>(options);
}

}  // namespace mpisim
