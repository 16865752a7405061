#include "simcore/ranks/heap/swapped_heap.hpp"

#include <bit>
#include <cstring>

#include "simcore/base/engine_scope.hpp"
#include "simcore/base/prefetch.hpp"

namespace mpisim {
namespace {

std::uint64_t bitsFrom(unsigned first, unsigned count) { return ((std::uint64_t{1} << count) - 1) << first; }

}  // namespace

SwappedHeap::SwappedHeap(HeapOptions options) : parked_(options.ranks) {
  const RankId nobody = options.ranks++;
  others_ = makeSharedHeap(options);
  void* block = others_->allocate(nobody, {sizeof(Pocket), alignof(Pocket)});
  if (block == nullptr) runOutOfMemory();
  pocket_ = new (block) Pocket;
}

std::span<StackPacker::Word> SwappedHeap::wordsUpTo(unsigned units) const {
  return {&pocket_->used, (offsetof(Pocket, units) + units * kUnit) / sizeof(StackPacker::Word)};
}

void SwappedHeap::exchange(RankId owner) {
  const EngineScope scope;
  if (const unsigned units = std::bit_width(pocket_->used); units > 0)
    parked_[tenant_] = {packer_.pack(wordsUpTo(units)), units};
  tenant_ = owner;
  pocket_->used = pocket_->starts = 0;
  if (const auto [packed, units] = std::exchange(parked_[owner], {}); units > 0)
    StackPacker::unpack(packed, wordsUpTo(units));
}

void* SwappedHeap::allocate(RankId owner, const BlockRequest& request) {
  if (request.size > kLargestBlock || request.alignment > kUnit || owner != tenant_)
    return others_->allocate(owner, request);
  const unsigned length = std::max<unsigned>(roundUp(request.size, kUnit) / kUnit, 1);
  std::uint64_t places = ~pocket_->used;
  for (unsigned unit = 1; unit < length; ++unit) places &= places >> 1;
  if (places == 0) return others_->allocate(owner, request);
  const unsigned first = std::countr_zero(places);
  pocket_->used |= bitsFrom(first, length);
  pocket_->starts |= bitsFrom(first, 1);
  return std::memset(&pocket_->units[first], 0, length * kUnit);
}

// kUnits in front of the first.
unsigned SwappedHeap::unitAt(Address address) const {
  return std::min<Address>((address - reinterpret_cast<Address>(pocket_->units.data())) / kUnit, kUnits);
}

unsigned SwappedHeap::lengthOfBlockAt(unsigned unit) const {
  return 1 + std::countr_one((pocket_->used & ~pocket_->starts) >> unit >> 1);
}

bool SwappedHeap::release(RankId caller, Address block, Address site) {
  if (!isSwapped(block)) return others_->release(caller, block, site);
  const unsigned first = unitAt(block);
  if (first == kUnits || block % kUnit != 0 || (pocket_->starts >> first & 1) == 0) return false;
  const unsigned length = lengthOfBlockAt(first);
  // What is left in a gap would make equal states differ.
  std::memset(&pocket_->units[first], 0, length * kUnit);
  pocket_->used &= ~bitsFrom(first, length);
  pocket_->starts &= ~bitsFrom(first, 1);
  return true;
}

this_rank::Region SwappedHeap::regionAround(Address address) {
  if (!isSwapped(address)) return others_->regionAround(address);
  unsigned first = unitAt(address);
  if (first == kUnits || (pocket_->used >> first & 1) == 0) return {};
  while ((pocket_->starts >> first & 1) == 0) --first;
  const auto begin = reinterpret_cast<Address>(&pocket_->units[first]);
  return {this_rank::Storage::Heap, begin, begin + lengthOfBlockAt(first) * kUnit};
}

void SwappedHeap::prefetch(RankId owner) const {
  prefetchLines<6>(reinterpret_cast<Address>(parked_[owner].packed.words.get()));
}

std::size_t SwappedHeap::bytesToSave(RankId owner) const {
  return others_->bytesToSave(owner) + sizeof(Pocket);
}

void SwappedHeap::save(RankId owner, const HeapImage* previous, HeapImage& image, Fingerprint& fingerprint) {
  bringIn(owner);
  fingerprint.add(Fingerprint::of(std::as_bytes(wordsUpTo(std::bit_width(pocket_->used)))));
  others_->save(owner, previous, image, fingerprint);
}

void SwappedHeap::restore(RankId owner, const HeapImage& image) {
  parked_[owner] = {};
  if (owner == tenant_) pocket_->used = pocket_->starts = 0;
  others_->restore(owner, image);
}

}  // namespace mpisim
