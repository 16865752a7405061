#include "simcore/ranks/small_data.hpp"

#include <algorithm>

namespace mpisim {
namespace {

// Widened to whole units, and joined where they then meet.
std::vector<Range> joined(std::vector<Range> ranges, std::size_t unit) {
  std::ranges::sort(ranges, {}, &Range::begin);
  std::vector<Range> result;
  for (const Range& range : ranges) {
    if (range.size() == 0) continue;
    const Range wide = widened(range, unit);
    if (!result.empty() && wide.begin <= result.back().end) {
      result.back().end = wide.end;
    } else {
      result.push_back(wide);
    }
  }
  return result;
}

}  // namespace

SmallData::SmallData(std::vector<Range> ranges, int ranks, Range& parking) {
  for (Range range : joined(std::move(ranges), kWord)) {
    rowSize_ += range.size();
    if (range.size() > kLongRange) {
      longRanges_.push_back(range);
      continue;
    }
    for (; range.size() >= kPiece; range.begin += kPiece) pieces_.push_back(range.data());
    for (; range.size() > 0; range.begin += kWord) words_.push_back(range.data());
  }
  rowSize_ = roundUp(rowSize_, machine::kCacheLine);

  initial_.resize(rowSize_);
  copy<true, false>({initial_.data(), nullptr});

  const Range table = widened({parking.begin, parking.begin + ranks * rowSize_});
  if (table.end > parking.end) runOutOfMemory();
  pages::map(table);
  pages::preferHuge(table);
  parking.begin = table.end;
  rows_ = table.begin;
}

}  // namespace mpisim
