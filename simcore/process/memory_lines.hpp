// Memory as lines of 64 bytes. An interpreter writes a few in each of many pages, so states are compared,
// saved and hashed by the line.
#pragma once

#include <bit>

#include "simcore/base/fingerprint.hpp"
#include "simcore/ranks/address_space.hpp"

namespace mpisim::own_process {

constexpr std::size_t kLineSize = 64;
// A bit for each line of a sheet. A page is one sheet or several.
using LineSet = std::uint64_t;
constexpr LineSet kAllLines = ~LineSet{};
constexpr std::size_t kSheetSize = 64 * kLineSize;

// Passes the offset of each.
template <class Visit>
void forEachLine(LineSet lines, Visit visit) {
  for (; lines != 0; lines &= lines - 1) visit(std::countr_zero(lines) * kLineSize);
}

LineSet linesThatDiffer(const std::byte* sheet, const std::byte* other);
// Of the set of these lines, if the sheet lay at `address`. A line of zeros counts as none.
Fingerprint printOfLines(const std::byte* sheet, Address address, LineSet lines);

}  // namespace mpisim::own_process
