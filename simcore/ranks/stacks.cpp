#include "simcore/ranks/stacks.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace mpisim {
namespace {

using machine::pageSize;

// The wrappers make large frames probe each page, so a small gap suffices, and that keeps page walks
// short. The odd pages keep the tops from competing for one set of the TLB.
constexpr std::size_t kSpacing = 10 * kMiB + 65 * machine::kSmallestPageSize;
// Clearing more than this is slower than having the kernel do it.
std::size_t mostCleared() { return 60 * kKiB + pageSize(); }

bool takeTurns(std::size_t ranks) { return ranks > 4096 || ranks > addressMap().stacks.size() / kSpacing; }

std::span<StackPacker::Word> wordsOf(Range stack) {
  return {reinterpret_cast<StackPacker::Word*>(stack.begin), stack.size() / sizeof(StackPacker::Word)};
}

}  // namespace

Stacks::Stacks(int ranks, bool lazily)
    : lazily_(lazily),
      slots_(takeTurns(ranks) ? 1 : ranks),
      pointers_(ranks),
      parked_(takeTurns(ranks) ? ranks : 0) {
  for (std::size_t index = 0; index < slots_.size(); ++index) {
    // Likewise for the caches, while leaving the first frames in one page.
    const std::size_t stagger = index * 7 % 47 * machine::kCacheLine;
    slots_[index].top = addressMap().stacks.begin + (index + 1) * kSpacing -
                        scatter(static_cast<RankId>(index), 512 * kKiB) - stagger;
  }
}

Address Stacks::bottomOf(const Slot& slot) { return roundDown(slot.top - kSize, pageSize()); }

void Stacks::moveIn(RankId rank) {
  Slot& slot = slotOf(rank);
  if (slot.floor == 0) {
    const Range mapped{bottomOf(slot), roundUp(slot.top, pageSize())};
    pages::map(mapped, lazily_ ? pages::Access::None : pages::Access::ReadWrite);
    slot.floor = lazily_ ? mapped.end : mapped.begin;
  }
  if (slot.tenant >= 0 && pointer(slot.tenant) != 0)
    parked_[slot.tenant] = packer_.pack(wordsOf(live(slot.tenant)));
  slot.tenant = rank;
  if (pointer(rank) != 0) {
    reach(slot, pointer(rank));
    StackPacker::unpack(std::exchange(parked_[rank], {}), wordsOf(live(rank)));
  }
}

void Stacks::renew(RankId rank, Address pointer) {
  discard(rank);
  if (slotOf(rank).tenant != rank) moveIn(rank);
  reach(slotOf(rank), pointer ? pointer : top(rank) - machine::kSmallestPageSize);
  setPointer(rank, pointer);
}

void Stacks::discard(RankId rank) {
  setPointer(rank, 0);
  if (shared()) parked_[rank] = {};
}

void Stacks::reach(Slot& slot, Address address) {
  if (address >= slot.floor) return;
  const std::size_t ahead = (slot.top - address) / 8;
  const Address floor = std::max(roundDown(address - ahead, pageSize()), bottomOf(slot));
  pages::protect({floor, slot.floor}, pages::Access::ReadWrite);
  slot.floor = floor;
}

void Stacks::zeroBelow(RankId rank, Address pointer) {
  Slot& slot = slotOf(rank);
  if (pointer - slot.floor <= mostCleared()) {
    std::memset(reinterpret_cast<void*>(slot.floor), 0, pointer - slot.floor);
    return;
  }
  pages::discard({slot.floor, pointer});
  if (lazily_) {
    const Address floor = roundDown(pointer - machine::kSmallestPageSize, pageSize());
    pages::protect({slot.floor, floor}, pages::Access::None);
    slot.floor = floor;
  }
}

bool Stacks::repair(Address address) {
  const std::size_t index = (address - addressMap().stacks.begin) / kSpacing;
  if (index >= slots_.size() || address < bottomOf(slots_[index]) || address >= slots_[index].floor)
    return false;
  reach(slots_[index], address);
  return true;
}

}  // namespace mpisim
