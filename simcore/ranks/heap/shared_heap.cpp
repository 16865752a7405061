// Each size class has a region for the blocks of all ranks, so that an address tells the number of its block.
#include <algorithm>
#include <deque>

#include "simcore/base/engine_scope.hpp"
#include "simcore/base/prefetch.hpp"
#include "simcore/ranks/heap/class_regions.hpp"
#include "simcore/ranks/heap/large_blocks.hpp"
#include "simcore/ranks/heap/rank_heap.hpp"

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

// Or the part of it that lies in one region, or run of regions.
struct SizeClass {
  // The last two eighths of `extent` hold the tables.
  static SizeClass in(Range region, std::size_t extent, std::size_t size) {
    const std::size_t eighth = extent / 8;
    const auto table = [&](Address begin) {
      return GrowingRegion(
          {begin + kHugePage + roundDown(region.begin % kMiB, sizeof(Record)), begin + eighth - kHugePage});
    };
    return {.size = size,
            .blocks = GrowingRegion({region.begin, region.end - 2 * eighth}),
            .records = table(region.end - 2 * eighth),
            .sites = table(region.end - eighth),
            .extent = extent};
  }

  std::size_t size = 0;
  std::size_t firstFree = 0;  // blocks are numbered from 1
  bool latestIsDense = false;
  GrowingRegion blocks;
  GrowingRegion records;
  GrowingRegion sites;
  std::size_t extent = 0;
  SizeClass* sequel = nullptr;

  bool canGrow() const { return blocks.hasRoomFor(size) && records.hasRoomFor(sizeof(Record)); }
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
  Address& site() const { return reinterpret_cast<Address*>(sizeClass->sites.used().begin)[number - 1]; }
  Address begin() const { return sizeClass->block(number); }
  bool live() const { return sizeClass && record().owner != Record::kNobody; }
};

template <HeapUser kUser>
class SharedHeap final : public RankHeap {
 public:
  explicit SharedHeap(const HeapOptions& options) : bytesOwned_(options.ranks), large_(options.useFaults) {
    for (unsigned index = 0; index < size_classes::kCount; ++index) {
      classes_[index] = SizeClass::in(ClassRegions::firstOf(spaceOf(kUser), index),
                                      ClassRegions::regionSize(), size_classes::sizeOf(index));
    }
  }

  void* allocate(RankId owner, const BlockRequest& request) override {
    const std::size_t size = request.size;
    if (size > size_classes::kLargest - kSpare || request.alignment > size_classes::kLargest) return nullptr;
    SizeClass& first = classes_[size_classes::classFor(size + kSpare, request.alignment)];
    SizeClass& sizeClass = first.firstFree != 0 ? first : partWithRoom(first);
    const bool reused = sizeClass.firstFree != 0;
    const Located found{&sizeClass, reused ? sizeClass.firstFree : extend(sizeClass)};
    if (found.number == 0) return nullptr;
    if (reused) sizeClass.firstFree = found.record().value;
    if (sizeClass.firstFree != 0) prefetchLines<4>(sizeClass.block(sizeClass.firstFree));
    found.record() = {size, static_cast<std::uint64_t>(owner)};
    if (kForProgram) found.site() = request.site;
    bytesOwned_[owner] += size;
    const Range block{found.begin(), found.begin() + size};
    if (!byOwner_.empty()) addToIndex(owner, block.begin);
    if (reused && sizeClass.size < LargeBlocks::kDiscarded)
      return std::memset(block.data(), request.fill, size);
    if (kForProgram) large_.fill(block, request.fill, sizeClass.latestIsDense);
    return block.data();
  }

  bool release(RankId caller, Address block, Address) override {
    const Located found = locate(block);
    if (!found.live() || found.begin() != block) return false;
    if (kForProgram && caller >= 0 && caller != found.record().owner) return false;
    SizeClass& sizeClass = *found.sizeClass;
    bytesOwned_[found.record().owner] -= found.record().value;
    const Range whole{block, block + sizeClass.size};
    if (kForProgram && whole.size() > LargeBlocks::kLargestSmall) large_.cancelFill(whole);
    if (whole.size() >= LargeBlocks::kDiscarded) pages::discard(whole);
    found.record() = {sizeClass.firstFree, Record::kNobody};
    sizeClass.firstFree = found.number;
    return true;
  }

  bool resize(RankId caller, Address block, const BlockRequest& request) override {
    const Located found = locate(block);
    if (caller != found.record().owner) return false;
    if (request.size > found.sizeClass->size - kSpare || request.size < found.sizeClass->size / 4)
      return false;
    Record& record = found.record();
    if (request.size > record.value)
      large_.refill({block + record.value, block + request.size}, request.fill);
    bytesOwned_[record.owner] += request.size - record.value;
    record.value = request.size;
    if (kForProgram) found.site() = request.site;
    return true;
  }

  Region regionAround(Address address) override {
    const Located found = locate(address);
    if (!found.sizeClass) return {};
    if (!found.live()) return {Storage::FreedHeap, found.begin(), found.begin() + found.sizeClass->size};
    return {Storage::Heap, found.begin(), found.begin() + found.record().value,
            kForProgram ? found.site() : 0};
  }

  std::size_t bytesToSave(RankId owner) const override { return bytesOwned_[owner]; }

  void save(RankId owner, const HeapImage*, HeapImage&, Fingerprint& fingerprint) override {
    for (const Address block : blocksOf(owner))
      large_.addContents({block, regionAround(block).end}, fingerprint);
  }

  void restore(RankId owner, const HeapImage&) override {
    for (const Address block : blocksOf(owner)) release(owner, block, 0);
  }

  bool repair(Address address) override { return large_.repair(address); }

 private:
  static constexpr bool kForProgram = kUser == HeapUser::Program;
  static constexpr std::size_t kSpare = kForProgram ? kPadding : 0;

  // The last part, if none has room.
  [[gnu::noinline]] SizeClass& partWithRoom(SizeClass& first) {
    SizeClass* part = &first;
    while (part->firstFree == 0 && part->sequel != nullptr) part = part->sequel;
    if (part->firstFree != 0 || part->canGrow()) return *part;
    const Range run = regions_.takeRun(spaceOf(kUser), part->size, part->size + part->size / 2,
                                       2 * part->extent, sequels_.size() + 1);
    if (run.size() == 0) return *part;
    const EngineScope scope;
    return *(part->sequel = &sequels_.emplace_back(SizeClass::in(run, run.size(), part->size)));
  }

  // The number of a new block of zeros, or 0.
  [[gnu::noinline]] std::size_t extend(SizeClass& sizeClass) {
    if (!sizeClass.canGrow()) return 0;
    sizeClass.latestIsDense =
        sizeClass.size <= LargeBlocks::kLargestSmall || large_.expectDenseUse(sizeClass.size);
    if (!sizeClass.blocks.take(sizeClass.size, sizeClass.latestIsDense)) return 0;
    if (!sizeClass.records.take(sizeof(Record), true)) runOutOfMemory();
    if (kForProgram && !sizeClass.sites.take(sizeof(Address), true)) runOutOfMemory();
    return sizeClass.count();
  }

  Located locate(Address address) {
    const std::size_t index = ClassRegions::indexAt(spaceOf(kUser), address);
    if (index < classes_.size()) [[likely]]
      return locateIn(classes_[index], address);
    return locateInSequel(index, address);
  }

  [[gnu::noinline]] Located locateInSequel(std::size_t index, Address address) {
    const std::size_t label = regions_.labelOf(index);
    return label != 0 ? locateIn(sequels_[label - 1], address) : Located{};
  }

  static Located locateIn(SizeClass& sizeClass, Address address) {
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
    const auto addBlocks = [this](const SizeClass& sizeClass) {
      indexCredit_ += sizeClass.count();
      for (std::size_t number = 1; number <= sizeClass.count(); ++number) {
        const unsigned owner = sizeClass.record(number).owner;
        if (owner != Record::kNobody) byOwner_[owner].push_back(sizeClass.block(number));
      }
    };
    std::ranges::for_each(classes_, addBlocks);
    std::ranges::for_each(sequels_, addBlocks);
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
  LargeBlocks large_;
  std::deque<SizeClass> sequels_;  // by their labels, from 1
  ClassRegions regions_;
};

}  // namespace

std::unique_ptr<RankHeap> makeSharedHeap(const HeapOptions& options) {
  if (options.user == HeapUser::Shim) return std::make_unique<SharedHeap<HeapUser::Shim>>(options);
  return std::make_unique<SharedHeap<HeapUser::Program>>(options);
}

}  // namespace mpisim
