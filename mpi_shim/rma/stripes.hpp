// Sets of bytes in a form whose size does not grow with the rows or columns of a grid.
#pragma once

#include <functional>

#include "mpi_shim/datatypes/datatype.hpp"
#include "simcore/ranks/address_space.hpp"

namespace mpisim::shim {

struct Stripe {
  // `count` pieces of `size` bytes, which may overlap or descend.
  static Stripe of(Address first, std::size_t size, std::ptrdiff_t stride, std::size_t count);

  void forEachPiece(auto visit) const {
    if (period == 0) return visit(Range{begin, end});
    for (Address at = begin; at < end; at += period) visit(Range{at, at + width});
  }
  auto operator<=>(const Stripe&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm

  std::size_t period = 0;  // unless 0, it has only the first `width` bytes of each
  Address begin = 0;
  Address end = 0;
  std::size_t width = 0;
};

// The first `bytes` bytes of the runs, which count from `base`.
void forEachStripe(std::span<const Run> runs, Address base, MPI_Count bytes,
                   const std::function<void(const Stripe&)>& visit);

class StripeSet {
 public:
  void add(const Stripe& stripe);
  // As few as it readily finds. The set is left empty.
  std::vector<Stripe> take();

 private:
  void compact();

  std::vector<Stripe> stripes_;
  std::size_t sorted_ = 0;  // how many of them
};

}  // namespace mpisim::shim
