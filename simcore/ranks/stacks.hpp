// The ranks' stacks. Nothing is mapped between them, so an overflow faults.
// Many ranks would run out of mappings, so they take turns on one stack, by copying.
#pragma once

#include <vector>

#include "simcore/base/prefetch.hpp"
#include "simcore/ranks/address_space.hpp"
#include "simcore/ranks/stack_packer.hpp"

namespace mpisim {

class Stacks {
 public:
  // With `lazily`, a stack becomes accessible by faults, which tell how much of it needs clearing.
  Stacks(int ranks, bool lazily);

  Address top(RankId rank) const { return slotOf(rank).top; }
  Range whole(RankId rank) const { return {top(rank) - kSize, top(rank)}; }
  bool shared() const { return !parked_.empty(); }

  // The stack pointer of a suspended rank; 0 if it has no stack.
  Address pointer(RankId rank) const { return pointers_[rank]; }
  void setPointer(RankId rank, Address pointer) { pointers_[rank] = pointer; }

  // The rank must have had a stack from renew().
  void bringIn(RankId rank) {
    if (shared() && slots_[0].tenant != rank) moveIn(rank);
  }
  // Brings in an empty stack that is accessible down to `pointer`, or to near its top if that is 0.
  void renew(RankId rank, Address pointer);
  void discard(RankId rank);

  // The rank must be in.
  Range live(RankId rank) const { return {pointer(rank), top(rank)}; }
  Address floor(RankId rank) const { return slotOf(rank).floor; }
  void zeroBelow(RankId rank, Address pointer);

  bool repair(Address address);
  void prefetchTables(RankId rank) const {
    prefetchObject(pointers_[rank]);
    prefetchObject(parked_[rank]);
  }
  void prefetch(RankId rank) const {
    if (shared()) return prefetchLines<6>(reinterpret_cast<Address>(parked_[rank].words.get()));
    prefetchLines<14>(pointer(rank) - 4 * machine::kCacheLine);
  }

 private:
  // mpisim's own calls run on the same stack.
  static constexpr std::size_t kSize = 8 * kMiB + 256 * kKiB;

  struct Slot {
    Address top = 0;
    Address floor = 0;  // the lowest accessible address; 0 while unmapped
    RankId tenant = -1;
  };

  Slot& slotOf(RankId rank) { return slots_[shared() ? 0 : rank]; }
  const Slot& slotOf(RankId rank) const { return slots_[shared() ? 0 : rank]; }
  static Address bottomOf(const Slot& slot);
  void moveIn(RankId rank);
  static void reach(Slot& slot, Address address);

  bool lazily_;
  std::vector<Slot> slots_;
  std::vector<Address> pointers_;
  StackPacker packer_;
  std::vector<StackPacker::Packed> parked_;
};

}  // namespace mpisim
