// The heaps on their own. Each takes over the fixed addresses of the one before.
#include <gtest/gtest.h>

#include <cstring>
#include <map>
#include <random>

#include "simcore/ranks/heap/rank_heap.hpp"
#include "simcore/ranks/unset_memory.hpp"

namespace mpisim {
namespace {

using this_rank::Storage;

constexpr HeapOptions kTwoRanks{.ranks = 2, .useFaults = false};

Address take(RankHeap& heap, RankId rank, std::size_t size, Address site = 1, std::size_t alignment = 16) {
  return reinterpret_cast<Address>(heap.allocate(rank, {size, alignment, 0x7E, site}));
}

Fingerprint printOf(RankHeap& heap, RankId rank, HeapImage& image) {
  Fingerprint fingerprint;
  heap.save(rank, nullptr, image, fingerprint);
  return fingerprint;
}

void churn(RankHeap& heap, RankId rank, unsigned seed) {
  std::mt19937 random(seed);
  std::map<Address, this_rank::Region> live;
  for (Address site = 1; site <= 3000; ++site) {
    if (live.size() > random() % 100) {
      const auto chosen = std::next(live.begin(), static_cast<long>(random() % live.size()));
      const this_rank::Region wanted = chosen->second;
      const this_rank::Region found =
          heap.regionAround(wanted.begin + random() % (wanted.end - wanted.begin));
      ASSERT_TRUE(found.storage == Storage::Heap && found.begin == wanted.begin && found.end == wanted.end &&
                  found.allocatedAt == wanted.allocatedAt);
      ASSERT_FALSE(heap.resize(1 - rank, wanted.begin, {wanted.end - wanted.begin}));
      ASSERT_FALSE(heap.release(1 - rank, wanted.begin, site));
      ASSERT_TRUE(heap.release(rank, wanted.begin, site));
      ASSERT_EQ(heap.regionAround(wanted.begin).storage, Storage::FreedHeap);
      ASSERT_FALSE(heap.release(rank, wanted.begin, site));
      live.erase(chosen);
    } else {
      const std::size_t size = 1 + random() % (site % 50 ? 500 : 300'000);
      const std::size_t alignment = site % 7 ? 16 : 16 << random() % 12;
      const Address block = take(heap, rank, size, site, alignment);
      ASSERT_TRUE(block != 0 && block % alignment == 0);
      const auto above = live.lower_bound(block);
      ASSERT_TRUE(above == live.end() || above->first >= block + size + RankHeap::kPadding);
      ASSERT_TRUE(above == live.begin() || std::prev(above)->second.end + RankHeap::kPadding <= block);
      live[block] = {Storage::Heap, block, block + size, site};
    }
  }
  for (const auto& [block, region] : live) ASSERT_TRUE(heap.release(rank, block, 1));
}

TEST(RankHeaps, KeepBlocksApartAndKnowTheirSites) {
  for (const auto make : {makePrivateHeap, makeSharedHeap, makeCanonicalHeap}) {
    const std::unique_ptr<RankHeap> heap = make(kTwoRanks);
    for (const RankId rank : {0, 1}) churn(*heap, rank, 7 + rank);
  }
}

TEST(CanonicalHeap, ForgetsHowItsBlocksCameToBe) {
  const std::unique_ptr<RankHeap> heap = makeCanonicalHeap(kTwoRanks);
  for (const RankId rank : {0, 1}) {
    for (const std::size_t size : {10, 700, 400'000}) take(*heap, rank, size);
    HeapImage before;
    HeapImage after;
    const Fingerprint wanted = printOf(*heap, rank, before);
    churn(*heap, rank, 1);
    EXPECT_EQ(printOf(*heap, rank, after), wanted);
  }
}

TEST(CanonicalHeap, RestoresWhereABlockWasFreed) {
  const std::unique_ptr<RankHeap> heap = makeCanonicalHeap(kTwoRanks);
  const Address block = take(*heap, 0, 40, 111);
  heap->release(0, block, 222);
  HeapImage image;
  printOf(*heap, 0, image);
  heap->release(0, take(*heap, 0, 40, 333), 444);
  EXPECT_EQ(heap->regionAround(block + 39).freedAt, 444);
  heap->restore(0, image);
  EXPECT_EQ(heap->regionAround(block + 39).allocatedAt, 111);
  EXPECT_EQ(heap->regionAround(block + 39).freedAt, 222);
}

TEST(UnsetMemory, AnExperimentChangesOnlyTheChosenSites) {
  this_rank::FillExperiment experiment{.fill = 0x11, .chosenSites = {5}};
  this_rank::fillExperiment = &experiment;
  EXPECT_EQ(this_rank::unsetFillFor(5), 0x11);
  EXPECT_EQ(this_rank::unsetFillFor(6), this_rank::unsetFill);
  this_rank::fillExperiment = nullptr;
  EXPECT_EQ(experiment.seenSites, (std::set<Address>{5, 6}));
  EXPECT_EQ(this_rank::unsetFillFor(5), this_rank::unsetFill);
}

}  // namespace
}  // namespace mpisim
