#include <algorithm>

#include "simcore/base/engine_scope.hpp"
#include "simcore/ranks/rank_heap.hpp"
#include "simcore/ranks/size_classes.hpp"

namespace mpisim {
namespace {

using this_rank::Region;
using this_rank::Storage;

// Kept apart from the blocks, where a stray write of the program cannot reach it.
struct Record {
  static constexpr unsigned kNobody = (1 << 24) - 1;

  std::uint64_t value : 40;  // the size that was asked for; in a free block, the number of the next
  std::uint64_t owner : 24;
};

struct SizeClass {
  std::size_t size = 0;
  std::size_t firstFree = 0;  // blocks are numbered from 1
  GrowingRegion blocks;
  GrowingRegion records;

  std::size_t count() const { return records.used().size() / sizeof(Record); }
  Record& record(std::size_t number) const {
    return reinterpret_cast<Record*>(records.used().begin)[number - 1];
  }
  Address block(std::size_t number) const { return blocks.used().begin + (number - 1) * size; }
};

struct Located {
  SizeClass* sizeClass = nullptr;
  std::size_t number = 0;

  Record& record() const { return sizeClass->record(number); }
  Address begin() const { return sizeClass->block(number); }
  bool live() const { return sizeClass && record().owner != Record::kNobody; }
};

class SharedHeap final : public RankHeap {
 public:
  explicit SharedHeap(int ranks) : bytesOwned_(ranks) {
    for (unsigned index = 0; index < size_classes::kCount; ++index) {
      const Range region = size_classes::regionOf(kRankHeapSpace, index);
      const Address split = region.end - size_classes::kRegionSize / 4;
      classes_[index] = {
          .size = size_classes::sizeOf(index),
          .blocks = GrowingRegion({region.begin, split}),
          .records = GrowingRegion({split + roundDown(region.begin % kMiB, sizeof(Record)), region.end})};
    }
  }

  void* allocate(RankId owner, std::size_t size, std::size_t alignment) override {
    if (size > size_classes::kLargest - kPadding || alignment > size_classes::kLargest) return nullptr;
    SizeClass& sizeClass = classes_[size_classes::classFor(size + kPadding, alignment)];
    Located found{&sizeClass, sizeClass.firstFree};
    if (found.number != 0) {
      sizeClass.firstFree = found.record().value;
      if (sizeClass.size < kDiscarded)
        std::memset(reinterpret_cast<void*>(found.begin()), 0, size + kPadding);
    } else {
      if (!sizeClass.blocks.take(sizeClass.size, expectDenseUse(sizeClass.size))) return nullptr;
      if (!sizeClass.records.take(sizeof(Record), true)) runOutOfMemory();
      found.number = sizeClass.count();
    }
    found.record() = {size, static_cast<std::uint64_t>(owner)};
    bytesOwned_[owner] += size;
    if (!byOwner_.empty()) addToIndex(owner, found.begin());
    return reinterpret_cast<void*>(found.begin());
  }

  bool release(void* block) override {
    const Located found = locate(reinterpret_cast<Address>(block));
    if (!found.live() || found.begin() != reinterpret_cast<Address>(block)) return false;
    SizeClass& sizeClass = *found.sizeClass;
    bytesOwned_[found.record().owner] -= found.record().value;
    if (sizeClass.size >= kDiscarded) pages::discard({found.begin(), found.begin() + sizeClass.size});
    found.record() = {sizeClass.firstFree, Record::kNobody};
    sizeClass.firstFree = found.number;
    return true;
  }

  bool resize(void* block, std::size_t size) override {
    const Located found = locate(reinterpret_cast<Address>(block));
    if (size > found.sizeClass->size - kPadding || size < found.sizeClass->size / 4) return false;
    Record& record = found.record();
    if (size > record.value)
      std::memset(static_cast<std::byte*>(block) + record.value, 0, size - record.value);
    bytesOwned_[record.owner] += size - record.value;
    record.value = size;
    return true;
  }

  Region regionAround(Address address) override {
    const Located found = locate(address);
    if (!found.sizeClass) return {};
    if (!found.live()) return {Storage::FreedHeap, found.begin(), found.begin() + found.sizeClass->size};
    return {Storage::Heap, found.begin(), found.begin() + found.record().value};
  }

  std::size_t bytesToSave(RankId owner) const override { return bytesOwned_[owner]; }

  void save(RankId owner, const HeapImage*, HeapImage&, Fingerprint& fingerprint) override {
    for (const Address block : blocksOf(owner)) {
      const Region region = regionAround(block);
      fingerprint.add(block).add(Fingerprint::of(Range{region.begin, region.end}.bytes()));
    }
  }

  void restore(RankId owner, const HeapImage&) override {
    for (const Address block : blocksOf(owner)) release(reinterpret_cast<void*>(block));
  }

 private:
  // Blocks this large go back to the kernel when they are freed; the others are cleared when reused.
  static constexpr std::size_t kDiscarded = 4 * kMiB;

  // Huge pages make filling a buffer much faster, but would multiply the cost of a sparsely used one.
  bool expectDenseUse(std::size_t size) {
    if (size <= 16 * kKiB) return true;
    if (size > hugePageAllowance_) return false;
    hugePageAllowance_ -= size;
    return true;
  }

  Located locate(Address address) {
    const std::size_t index = (address - kRankHeapSpace.begin) / size_classes::kRegionSize;
    if (index >= classes_.size()) return {};
    SizeClass& sizeClass = classes_[index];
    const Range used = sizeClass.blocks.used();
    if (!used.contains(address)) return {};
    return {&sizeClass, (address - used.begin) / sizeClass.size + 1};
  }

  // Few runs ever ask for the blocks of one rank. So the index is built on demand, and is dropped again
  // once keeping it has cost as much as building it.
  const std::vector<Address>& blocksOf(RankId owner) {
    if (byOwner_.empty()) buildIndex();
    std::vector<Address>& blocks = byOwner_[owner];
    std::erase_if(blocks, [&](Address block) { return locate(block).record().owner != owner; });
    std::sort(blocks.begin(), blocks.end());
    blocks.erase(std::unique(blocks.begin(), blocks.end()), blocks.end());
    return blocks;
  }

  void buildIndex() {
    byOwner_.resize(bytesOwned_.size());
    indexCredit_ = byOwner_.size();
    for (const SizeClass& sizeClass : classes_) {
      indexCredit_ += sizeClass.count();
      for (std::size_t number = 1; number <= sizeClass.count(); ++number) {
        const unsigned owner = sizeClass.record(number).owner;
        if (owner != Record::kNobody) byOwner_[owner].push_back(sizeClass.block(number));
      }
    }
  }

  [[gnu::noinline]] void addToIndex(RankId owner, Address block) {
    const EngineScope scope;
    byOwner_[owner].push_back(block);
    if (--indexCredit_ == 0) byOwner_.clear();
  }

  std::array<SizeClass, size_classes::kCount> classes_;
  std::vector<std::size_t> bytesOwned_;
  std::vector<std::vector<Address>> byOwner_;
  std::size_t indexCredit_ = 0;
  std::size_t hugePageAllowance_ = 512 * kMiB;
};

}  // namespace

std::unique_ptr<RankHeap> makeSharedHeap(int ranks) { return std::make_unique<SharedHeap>(ranks); }

}  // namespace mpisim
