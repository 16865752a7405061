// The arithmetic of Cartesian topologies. Ranks are numbered in row-major order.
#pragma once

#include <optional>
#include <vector>

namespace mpisim::shim {

struct Grid {
  struct Dimension {
    int size = 1;
    int periodic = 0;
  };
  std::vector<Dimension> dimensions;

  int dimensionCount() const { return static_cast<int>(dimensions.size()); }
  int coordinate(int rank, int dimension) const;
  // Brings a coordinate onto the grid. Nothing if it lies beyond an edge that does not wrap.
  std::optional<int> wrapped(long coordinate, int dimension) const;
  std::optional<int> neighbour(int rank, int dimension, long steps) const;

 private:
  int stride(int dimension) const;
};

// `count` factors of `product`, largest first, with the least difference between the largest and the
// smallest. Among those, the ones with the largest small factors.
std::vector<int> balancedFactors(int product, int count);

}  // namespace mpisim::shim
