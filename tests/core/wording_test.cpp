#include "simcore/diagnosis/wording.hpp"

#include <gtest/gtest.h>

#include <array>

namespace mpisim {
namespace {

TEST(Wording, ListsRanksAsRangesAndCountsInOrdinals) {
  EXPECT_EQ(rankList(std::array{3}), "rank 3");
  EXPECT_EQ(rankList(std::array{0, 1}), "ranks 0 and 1");
  EXPECT_EQ(rankList(std::array{0, 1, 2, 3, 5, 9}), "ranks 0-3, 5 and 9");
  EXPECT_EQ(ordinal(11) + ordinal(21) + ordinal(102), "11th21st102nd");
}

}  // namespace
}  // namespace mpisim
