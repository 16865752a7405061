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
  ranges = joined(std::move(ranges), kWord);
  for (Range& range : ranges) {
    if (range.size() <= kLongRange) continue;
    rowSize_ += range.size();
    longRanges_.push_back(std::exchange(range, {}));
  }
  for (const auto& [pieces, size] : {std::pair(&lines_, kLine), {&pairs_, kPair}, {&words_, kWord}}) {
    for (Range& range : ranges) {
      for (; range.size() >= size; range.begin += size)
        pieces->push_back({range.data(), std::exchange(rowSize_, rowSize_ + size)});
    }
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
