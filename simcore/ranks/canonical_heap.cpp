// Blocks go to the lowest gap that fits, and free memory is zero. The only bookkeeping is a treap of
// the live blocks, by address, with priorities hashed from the addresses; a set of blocks has exactly
// one such treap. So ranks that hold the same blocks have the same bytes, and `check` can merge them.
#include <algorithm>

#include "simcore/base/engine_scope.hpp"
#include "simcore/ranks/rank_heap.hpp"
#include "simcore/ranks/size_classes.hpp"

namespace mpisim {
namespace {

using this_rank::Region;
using this_rank::Storage;

// Positions and lengths in an arena count granules. No block is at position 0.
using Granules = std::uint32_t;
constexpr std::size_t kGranule = size_classes::kAlignment;
constexpr std::size_t kLargestArena = 32 * kGiB;
// The start of an arena is always writable, and is saved only as far as it is used.
constexpr std::size_t kHeadSize = ChunkedMemory::kChunkSize;

struct Header {
  std::uint64_t seal;  // first, so that an overrun of the block before breaks it
  std::uint64_t size;
  Granules left;
  Granules right;
  Granules gap;        // free granules before this header
  Granules widestGap;  // in this subtree
};

// At the start of an arena. All zeros is an empty one.
struct Root {
  Granules tree;
  Granules used;  // after this first granule
};

std::size_t capacityFor(std::size_t size) {
  return size_classes::sizeOf(size_classes::classFor(size + RankHeap::kPadding));
}
Granules lengthFor(std::size_t size) { return (sizeof(Header) + capacityFor(size)) / kGranule; }

std::uint64_t sealFor(Granules at) { return Fingerprint{}.add(at).low; }

class Arena {
 public:
  Arena(Range space, ChunkedMemory::Tracking tracking, void (*onDamage)())
      : space_(space), rest_(space.begin + kHeadSize, tracking), onDamage_(onDamage) {}

  void* allocate(std::size_t size, std::size_t alignment) {
    if (size > space_.size() / 2 || alignment > space_.size() / 4) return nullptr;
    const Granules length = lengthFor(size);
    const Granules next = lowestWithGap(length + std::max(alignment, kGranule) / kGranule - 1);
    const Granules start = next ? next - node(next).gap : top();
    const Address block = roundUp(addressOf(start) + sizeof(Header), alignment);
    const Address end = block + capacityFor(size);
    if (!next && !extendTo(end)) return nullptr;

    const Granules at = positionOf(block - sizeof(Header));
    if (next) {
      node(next).gap = next - (at + length);
    } else {
      root().used = at + length - 1;
    }
    zero({block, end});  // in case the program wrote to freed memory
    *reinterpret_cast<Header*>(addressOf(at)) = {sealFor(at), size, 0, 0, at - start, at - start};
    root().tree = insert(root().tree, at);
    return reinterpret_cast<void*>(block);
  }

  bool release(Address block) {
    const Neighbours around = neighboursOf(block);
    const Granules at = around.atOrBelow;
    if (!at || addressOf(at) + sizeof(Header) != block) return false;
    const Granules start = at - node(at).gap;
    const Range whole{addressOf(at), block + capacityFor(node(at).size)};
    if (around.above) {
      node(around.above).gap = around.above - start;
    } else {
      root().used = start - 1;
    }
    root().tree = remove(root().tree, at);
    zero(whole);
    return true;
  }

  bool resize(Address block, std::size_t size) {
    Header& header = node(positionOf(block - sizeof(Header)));
    if (size > space_.size() || capacityFor(size) != capacityFor(header.size)) return false;
    if (size < header.size) zero({block + size, block + header.size});
    header.size = size;
    return true;
  }

  Region regionAround(Address address) {
    const Neighbours around = neighboursOf(address);
    Address gapBegin = addressOf(1);
    if (around.atOrBelow) {
      const Address block = addressOf(around.atOrBelow) + sizeof(Header);
      const std::size_t size = node(around.atOrBelow).size;
      gapBegin = block + capacityFor(size);
      if (address < block) return {};
      if (address < gapBegin) return {Storage::Heap, block, block + size};
    }
    if (address < gapBegin) return {};
    return {Storage::FreedHeap, gapBegin, around.above ? addressOf(around.above) : space_.end};
  }

  std::size_t bytesToSave() const { return usedHead().size() + rest_.touchedBytes(); }

  void save(const HeapImage* previous, HeapImage& image) {
    image.head = Image::capture(usedHead().bytes(), previous ? previous->head.get() : nullptr);
    rest_.capture(addressOf(top()), image.chunks);
  }

  void restore(const HeapImage& image) {
    const std::size_t kept = image.head ? image.head->size() : 0;
    const Range head = usedHead();
    if (head.size() > kept) std::memset(head.data() + kept, 0, head.size() - kept);
    if (image.head) image.head->restore(head.data());
    rest_.restore(image.chunks);
  }

  bool repair(Address address) {
    return rest_.range().contains(address) && rest_.touch({address, address + 1});
  }

 private:
  struct Halves {
    Granules below = 0;
    Granules from = 0;
  };
  struct Neighbours {
    Granules atOrBelow = 0;
    Granules above = 0;
  };

  Root& root() const { return *reinterpret_cast<Root*>(space_.begin); }
  Granules top() const { return root().used + 1; }
  Address addressOf(Granules at) const { return space_.begin + at * kGranule; }
  Granules positionOf(Address address) const { return (address - space_.begin) / kGranule; }

  // Includes what a small overrun of the last block would write.
  Range usedHead() const {
    return {space_.begin, std::min(addressOf(top()) + 256, space_.begin + kHeadSize)};
  }

  Header& node(Granules at) const {
    auto& header = *reinterpret_cast<Header*>(addressOf(at));
    if (header.seal != sealFor(at)) onDamage_();
    return header;
  }
  Granules widestGap(Granules tree) const { return tree ? node(tree).widestGap : 0; }

  Granules refreshed(Granules tree) {
    Header& header = node(tree);
    header.widestGap = std::max({header.gap, widestGap(header.left), widestGap(header.right)});
    return tree;
  }

  // These three also refresh the block that follows `at`, whose gap has changed.
  Granules insert(Granules tree, Granules at) {
    if (!tree || node(at).seal > node(tree).seal) {
      const Halves halves = split(tree, at);
      node(at).left = halves.below;
      node(at).right = halves.from;
      return refreshed(at);
    }
    Granules& child = at < tree ? node(tree).left : node(tree).right;
    child = insert(child, at);
    return refreshed(tree);
  }

  Granules remove(Granules tree, Granules at) {
    Header& header = node(tree);
    if (tree == at) return join(header.left, split(header.right, at).from);
    Granules& child = at < tree ? header.left : header.right;
    child = remove(child, at);
    return refreshed(tree);
  }

  Halves split(Granules tree, Granules at) {
    if (!tree) return {};
    Header& header = node(tree);
    if (tree < at) {
      const Halves halves = split(header.right, at);
      header.right = halves.below;
      return {refreshed(tree), halves.from};
    }
    const Halves halves = split(header.left, at);
    header.left = halves.from;
    return {halves.below, refreshed(tree)};
  }

  Granules join(Granules low, Granules high) {
    if (!low || !high) return low | high;
    if (node(low).seal > node(high).seal) {
      node(low).right = join(node(low).right, high);
      return refreshed(low);
    }
    node(high).left = join(low, node(high).left);
    return refreshed(high);
  }

  Granules lowestWithGap(Granules length) const {
    Granules tree = root().tree;
    if (widestGap(tree) < length) return 0;
    for (;;) {
      const Header& header = node(tree);
      if (widestGap(header.left) >= length) {
        tree = header.left;
      } else if (header.gap >= length) {
        return tree;
      } else {
        tree = header.right;
      }
    }
  }

  Neighbours neighboursOf(Address address) const {
    Neighbours around;
    for (Granules tree = root().tree; tree;) {
      const bool below = addressOf(tree) <= address;
      (below ? around.atOrBelow : around.above) = tree;
      tree = below ? node(tree).right : node(tree).left;
    }
    return around;
  }

  bool extendTo(Address end) {
    if (end <= rest_.range().end) return true;
    if (end > space_.end) return false;
    const EngineScope scope;
    const Range fresh{rest_.range().end, roundUp(end, ChunkedMemory::kChunkSize)};
    if (!pages::tryMap(fresh)) return false;
    rest_.growTo(fresh.end);
    return true;
  }

  void zero(Range range) {
    const Address split = std::clamp(rest_.range().begin, range.begin, range.end);
    std::memset(range.data(), 0, split - range.begin);
    rest_.zero({split, range.end});
  }

  Range space_;
  ChunkedMemory rest_;
  void (*onDamage_)();
};

class CanonicalHeap final : public RankHeap {
 public:
  CanonicalHeap(int ranks, ChunkedMemory::Tracking tracking, void (*onDamage)())
      : spacing_(std::min(std::bit_floor(kRankHeapSpace.size() / ranks), kLargestArena)) {
    // The kernel allows only so many mappings, but does not mind a huge one.
    const bool oneMapping = ranks > 8192;
    if (oneMapping) pages::map({kRankHeapSpace.begin, kRankHeapSpace.begin + ranks * spacing_});
    arenas_.reserve(ranks);
    for (int rank = 0; rank < ranks; ++rank) {
      const Address begin = kRankHeapSpace.begin + rank * spacing_;
      if (!oneMapping) pages::map({begin, begin + kHeadSize});
      arenas_.emplace_back(Range{begin, begin + spacing_}, tracking, onDamage);
    }
  }

  void* allocate(RankId owner, std::size_t size, std::size_t alignment) override {
    return arenas_[owner].allocate(size, alignment);
  }
  bool release(void* block) override {
    Arena* arena = arenaAt(reinterpret_cast<Address>(block));
    return arena && arena->release(reinterpret_cast<Address>(block));
  }
  bool resize(void* block, std::size_t size) override {
    return arenaAt(reinterpret_cast<Address>(block))->resize(reinterpret_cast<Address>(block), size);
  }
  Region regionAround(Address address) override {
    Arena* arena = arenaAt(address);
    return arena ? arena->regionAround(address) : Region{};
  }

  std::size_t bytesToSave(RankId owner) const override { return arenas_[owner].bytesToSave(); }
  void save(RankId owner, const HeapImage* previous, HeapImage& image, Fingerprint& fingerprint) override {
    arenas_[owner].save(previous, image);
    addChunks(fingerprint.add(image.head->fingerprint()), image.chunks);
  }
  void restore(RankId owner, const HeapImage& image) override { arenas_[owner].restore(image); }
  bool repair(Address address) override {
    Arena* arena = arenaAt(address);
    return arena && arena->repair(address);
  }

 private:
  Arena* arenaAt(Address address) {
    const std::size_t index = (address - kRankHeapSpace.begin) / spacing_;
    return index < arenas_.size() ? &arenas_[index] : nullptr;
  }

  std::size_t spacing_;
  std::vector<Arena> arenas_;
};

}  // namespace

std::unique_ptr<RankHeap> makeCanonicalHeap(int ranks, ChunkedMemory::Tracking tracking, void (*onDamage)()) {
  return std::make_unique<CanonicalHeap>(ranks, tracking, onDamage);
}

}  // namespace mpisim
