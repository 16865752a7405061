#include "mpi_shim/topologies/grid.hpp"

#include <algorithm>

namespace mpisim::shim {
namespace {

// An int has at most this many factors above 1.
constexpr int kMostFactors = 31;

// Tries factors in ascending order of position, and each position from its largest candidate down, so
// that good answers come first and bound the rest of the search.
class FactorSearch {
 public:
  FactorSearch(int product, int count) : trial_(count) {
    for (int divisor = 1; divisor <= product / divisor; ++divisor) {
      if (product % divisor == 0) divisors_.push_back(divisor);
    }
    extend(0, product);
  }

  const std::vector<int>& ascending() const { return best_; }

 private:
  static bool powerExceeds(long base, std::size_t exponent, long limit) {
    long power = 1;
    while (exponent-- > 0 && power <= limit) power *= base;
    return power > limit;
  }

  void extend(std::size_t position, int remaining) {
    const std::size_t open = trial_.size() - position;
    if (open == 1) {
      trial_.back() = remaining;
      if (best_.empty() || remaining - trial_.front() < best_.back() - best_.front()) best_ = trial_;
      return;
    }
    const int least = position == 0 ? 1 : trial_[position - 1];
    for (auto divisor = divisors_.rbegin(); divisor != divisors_.rend() && *divisor >= least; ++divisor) {
      if (remaining % *divisor != 0 || powerExceeds(*divisor, open, remaining)) continue;
      trial_[position] = *divisor;
      const int rest = remaining / *divisor;
      if (!best_.empty()) {
        const long largestWorthHaving = long{trial_.front()} + (best_.back() - best_.front()) - 1;
        if (!powerExceeds(largestWorthHaving, open - 1, rest - 1)) return;
      }
      extend(position + 1, rest);
    }
  }

  std::vector<int> divisors_;  // up to the square root: only the last factor can be larger
  std::vector<int> trial_;
  std::vector<int> best_;
};

}  // namespace

int Grid::stride(int dimension) const {
  int ranks = 1;
  for (int inner = dimension + 1; inner < dimensionCount(); ++inner) ranks *= dimensions[inner].size;
  return ranks;
}

int Grid::coordinate(int rank, int dimension) const {
  return rank / stride(dimension) % dimensions[dimension].size;
}

std::optional<int> Grid::wrapped(long coordinate, int dimension) const {
  const int size = dimensions[dimension].size;
  if (!dimensions[dimension].periodic && (coordinate < 0 || coordinate >= size)) return std::nullopt;
  return static_cast<int>((coordinate % size + size) % size);
}

std::optional<int> Grid::neighbour(int rank, int dimension, long steps) const {
  const int from = coordinate(rank, dimension);
  const std::optional<int> to = wrapped(from + steps, dimension);
  if (!to) return std::nullopt;
  return rank + (*to - from) * stride(dimension);
}

std::vector<int> balancedFactors(int product, int count) {
  if (count == 0) return {};
  const FactorSearch search(product, std::min(count, kMostFactors));
  std::vector<int> factors(search.ascending().rbegin(), search.ascending().rend());
  factors.resize(count, 1);
  return factors;
}

}  // namespace mpisim::shim
