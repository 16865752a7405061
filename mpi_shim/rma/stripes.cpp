#include "mpi_shim/rma/stripes.hpp"

#include <algorithm>
#include <cstdlib>

namespace mpisim::shim {
namespace {

// Extends `stripe` by one that touches it: end to end, or side by side as the columns of a grid.
bool absorb(Stripe& stripe, const Stripe& next) {
  if (stripe.period != next.period || next.begin < stripe.begin) return false;
  if (stripe.period == 0) {
    if (next.begin > stripe.end) return false;
    stripe.end = std::max(stripe.end, next.end);
    return true;
  }
  const bool equallyLong = stripe.end - stripe.width - stripe.begin == next.end - next.width - next.begin;
  if (!equallyLong || next.begin > stripe.begin + stripe.width) return false;
  stripe.end = std::max(stripe.end, next.end);
  stripe.width = std::max(stripe.width, next.begin + next.width - stripe.begin);
  if (stripe.width >= stripe.period) stripe.period = stripe.width = 0;
  return true;
}

// How many at the front are unbroken, equally long and evenly spaced.
std::size_t rowsAtFront(std::span<const Stripe> stripes) {
  std::size_t rows = 1;
  while (rows < stripes.size() && stripes[rows].period == 0 && stripes[0].period == 0 &&
         stripes[rows].end - stripes[rows].begin == stripes[0].end - stripes[0].begin &&
         stripes[rows].begin - stripes[rows - 1].begin == stripes[1].begin - stripes[0].begin)
    ++rows;
  return rows;
}

}  // namespace

Stripe Stripe::of(Address first, std::size_t size, std::ptrdiff_t stride, std::size_t count) {
  const std::size_t period = std::abs(stride);
  const std::size_t travel = (count - 1) * period;
  const Address begin = stride < 0 ? first - travel : first;
  if (count == 1 || period <= size) return {.begin = begin, .end = begin + travel + size};
  return {period, begin, begin + travel + size, size};
}

void forEachStripe(std::span<const Run> runs, Address base, MPI_Count bytes,
                   const std::function<void(const Stripe&)>& visit) {
  for (const Run& run : runs) {
    if (run.bytes == 0) continue;
    const MPI_Count whole = std::min(run.repeat, bytes / run.bytes);
    if (whole > 0) visit(Stripe::of(base + run.offset, run.bytes, run.stride, whole));
    bytes -= whole * run.bytes;
    if (whole == run.repeat) continue;
    if (bytes > 0) visit(Stripe::of(base + run.offset + whole * run.stride, bytes, 0, 1));
    return;
  }
}

void StripeSet::add(const Stripe& stripe) {
  constexpr std::size_t kFewestUnsorted = 1024;
  if (stripes_.size() > sorted_ && absorb(stripes_.back(), stripe)) return;
  stripes_.push_back(stripe);
  if (stripes_.size() > 2 * sorted_ + kFewestUnsorted) compact();
}

void StripeSet::compact() {
  const auto unsorted = stripes_.begin() + static_cast<std::ptrdiff_t>(sorted_);
  std::sort(unsorted, stripes_.end());
  std::inplace_merge(stripes_.begin(), unsorted, stripes_.end());
  sorted_ = 0;
  for (const Stripe& stripe : stripes_) {
    if (sorted_ == 0 || !absorb(stripes_[sorted_ - 1], stripe)) stripes_[sorted_++] = stripe;
  }
  stripes_.resize(sorted_);
  // Columns that have filled their rows belong in front now.
  if (!std::is_sorted(stripes_.begin(), stripes_.end())) sorted_ = 0;
}

std::vector<Stripe> StripeSet::take() {
  constexpr std::size_t kFewestRows = 4;
  compact();
  std::vector<Stripe> fewer;
  for (std::span<const Stripe> rest = stripes_; !rest.empty();) {
    const std::size_t rows = rowsAtFront(rest);
    const Stripe& first = rest[0];
    fewer.push_back(rows < kFewestRows
                        ? first
                        : Stripe::of(first.begin, first.end - first.begin,
                                     static_cast<std::ptrdiff_t>(rest[1].begin - first.begin), rows));
    rest = rest.subspan(rows < kFewestRows ? 1 : rows);
  }
  *this = {};
  return fewer;
}

}  // namespace mpisim::shim
