#include "mpi_shim/topologies/grid.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <climits>
#include <numeric>

namespace mpisim::shim {
namespace {

// By trying every factorisation.
int leastSpread(int product, int count, int smallest = INT_MAX, int largest = 0) {
  if (count == 0) return product == 1 ? largest - smallest : INT_MAX;
  int least = INT_MAX;
  for (int factor = 1; factor <= product; ++factor) {
    if (product % factor != 0) continue;
    least = std::min(least, leastSpread(product / factor, count - 1, std::min(smallest, factor),
                                        std::max(largest, factor)));
  }
  return least;
}

TEST(BalancedFactors, AreAsCloseAsAnyFactorisation) {
  for (int count = 1; count <= 5; ++count) {
    for (int product = 1; product <= 600; ++product) {
      const std::vector<int> factors = balancedFactors(product, count);
      ASSERT_EQ(std::accumulate(factors.begin(), factors.end(), 1, std::multiplies()), product);
      ASSERT_TRUE(std::is_sorted(factors.rbegin(), factors.rend()));
      ASSERT_EQ(factors.front() - factors.back(), leastSpread(product, count)) << product << " in " << count;
    }
  }
}

TEST(BalancedFactors, CopeWithTheLargestInputs) {
  EXPECT_EQ(balancedFactors(INT_MAX, 2), (std::vector{INT_MAX, 1}));
  EXPECT_EQ(balancedFactors(1 << 30, 3), (std::vector{1024, 1024, 1024}));
  EXPECT_EQ(balancedFactors(2095133040, 1000).front(), 19);
}

}  // namespace
}  // namespace mpisim::shim
