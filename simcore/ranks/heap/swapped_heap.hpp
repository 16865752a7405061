// The shim's heap for very many ranks. Their small blocks take turns in one pocket, as their stacks do.
//
// The shims of ranks that stand in the same call hold nearly the same bytes at the same addresses. So a
// waiting rank keeps a tenth of them, and in one piece, which spares it a cache miss for each block.
#pragma once

#include "simcore/base/prefetch.hpp"
#include "simcore/ranks/heap/rank_heap.hpp"
#include "simcore/ranks/stack_packer.hpp"

namespace mpisim {

class SwappedHeap final : public RankHeap {
 public:
  explicit SwappedHeap(HeapOptions options);

  // All else needs the owner's blocks to be in.
  void bringIn(RankId owner) {
    if (owner != tenant_) exchange(owner);
  }
  bool isSwapped(Address address) const {
    return address - reinterpret_cast<Address>(pocket_) < sizeof(Pocket);
  }

  void* allocate(RankId owner, const BlockRequest& request) override;
  bool release(RankId caller, Address block, Address site) override;
  bool resize(RankId caller, Address block, const BlockRequest& request) override {
    return !isSwapped(block) && others_->resize(caller, block, request);
  }
  this_rank::Region regionAround(Address address) override;
  void prefetchTables(RankId owner) const { prefetchObject(parked_[owner]); }
  void prefetch(RankId owner) const override;
  std::size_t bytesToSave(RankId owner) const override;
  void save(RankId owner, const HeapImage* previous, HeapImage& image, Fingerprint& fingerprint) override;
  void restore(RankId owner, const HeapImage& image) override;
  bool repair(Address address) override { return others_->repair(address); }

 private:
  static constexpr std::size_t kUnit = 64;
  static constexpr unsigned kUnits = 64;
  static constexpr std::size_t kLargestBlock = 8 * kUnit;

  // The bits stand for units.
  struct Pocket {
    std::uint64_t used = 0;
    std::uint64_t starts = 0;  // of blocks
    alignas(kUnit) std::array<std::array<std::byte, kUnit>, kUnits> units{};
  };

  struct Parked {
    StackPacker::Packed packed;
    unsigned units = 0;
  };

  void exchange(RankId owner);
  std::span<StackPacker::Word> wordsUpTo(unsigned units) const;
  unsigned unitAt(Address address) const;
  unsigned lengthOfBlockAt(unsigned unit) const;

  std::unique_ptr<RankHeap> others_;
  Pocket* pocket_;
  RankId tenant_ = -1;
  StackPacker packer_;
  std::vector<Parked> parked_;
};

}  // namespace mpisim
