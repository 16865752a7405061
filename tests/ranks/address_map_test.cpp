#include "simcore/ranks/address_map.hpp"

#include <gtest/gtest.h>

#include "simcore/ranks/heap/class_regions.hpp"
#include "tests/support/command.hpp"

namespace mpisim::test {
namespace {

TEST(AddressMaps, KeepClearOfWhereTheKernelPutsFiles) {
  for (unsigned bits = kFewestAddressBits; bits <= 48; ++bits) {
    const AddressMap map = bits >= kWideMap.bits ? kWideMap : narrowMap(bits);
    const Address top = Address{1} << bits;
    const Range executable{top / 3 * 2, top / 3 * 2 + top / 8 + kGiB};
    Address end = 8 * kGiB;  // of a program that is linked for fixed addresses
    for (const Range range : {map.pageStock, map.bootHeap, map.stacks, map.engineHeap, map.shimHeap,
                              map.rankHeap, map.parking, map.folded, map.mappedFiles, map.threadStacks}) {
      EXPECT_GE(range.begin, std::exchange(end, range.end)) << bits;
      EXPECT_TRUE(range.end <= executable.begin || range.begin >= executable.end) << bits;
    }
    EXPECT_LE(end, top - top / 8 - kGiB) << bits;
  }
}

TEST(ClassRegions, HandOutAlignedRunsUntilTheHeapIsFull) {
  const Range heap = addressMap().rankHeap;
  const std::size_t block = 2 * ClassRegions::regionSize();
  ClassRegions regions;
  Address end = ClassRegions::firstOf(heap, size_classes::kCount - 1).end;
  for (std::uint16_t label = 1;; ++label) {
    const Range run = regions.takeRun(heap, block, block, label * block, label);
    if (run.size() == 0) break;
    ASSERT_TRUE(run.begin >= std::exchange(end, run.end) && run.begin % block == 0 && run.size() >= block);
    for (const Address address : {run.begin, run.end - 1})
      EXPECT_EQ(regions.labelOf(ClassRegions::indexAt(heap, address)), label);
    EXPECT_EQ(regions.labelOf(ClassRegions::indexAt(heap, run.end)), 0);
  }
  EXPECT_LT(heap.end - end, 2 * block);
}

TEST(AddressMaps, ANarrowOneRunsWhatFitsAndRefusesTheRest) {
  if (machine::kAddressesAreWide) GTEST_SKIP() << "this processor has no narrow address spaces";
  const Workspace folder;
  const std::string programs = sourcePath("tests/ranks/programs");
  ASSERT_EQ(folder
                .run("cc '" + programs + "/narrow_addresses.c' -o narrow && mpicc '" + programs +
                     "/passes_blocks.c' -o blocks")
                .status,
            0);
  if (folder.run("./narrow 39").status != 0) GTEST_SKIP() << "this kernel has no seccomp filters";
  // The first has blocks larger than a region, and the second more blocks of one size than a region holds.
  for (const char* job :
       {"39 mpisim run -n 2 ./blocks 70000000", "39 mpisim run -n 1500 ./blocks 50000",
        "39 mpisim check -n 3 ./blocks 1000", "42 mpisim run -n 3 --processes ./blocks 1000"}) {
    const CommandResult result = folder.run(std::string("./narrow ") + job);
    EXPECT_EQ(result.status, 0) << job << result.errors;
  }
  for (const char* job : {"39 mpisim check -n 2000 ./blocks 70000000", "36 ./blocks 1"}) {
    const CommandResult result = folder.run(std::string("./narrow ") + job);
    EXPECT_EQ(result.status, 2) << job;
    EXPECT_CONTAINS(result.errors, "addresses");
  }
}

}  // namespace
}  // namespace mpisim::test
