#pragma once

#include <vector>

#include "simcore/base/fingerprint.hpp"
#include "simcore/files/file_request.hpp"
#include "simcore/protocol/operations.hpp"

namespace mpisim {

// The ResourceAccess::kind of the bytes of a file. Writes of one value agree, whoever makes them.
constexpr std::uint32_t kFileAccess = 16;

// Adds accesses like `each` for the stretches; evenly spaced ones make one. `written` is empty for a read.
inline void addFileAccesses(ResourceAccess each, std::span<const FileStretch> stretches, Bytes written,
                            std::vector<ResourceAccess>& accesses) {
  each.kind = kFileAccess;
  each.writes = written.empty() ? 0 : 1;
  if (!written.empty())
    each.value = Fingerprint::of(written).add(Fingerprint::of(std::as_bytes(stretches))).low;
  for (std::size_t first = 0, last = 0; first < stretches.size(); first = ++last) {
    const auto [begin, width] = stretches[first];
    const bool gapFollows = first + 1 < stretches.size() && stretches[first + 1].offset > begin + width;
    const std::uint64_t period = gapFollows ? stretches[first + 1].offset - begin : 0;
    while (gapFollows && last + 1 < stretches.size() && stretches[last + 1].length == width &&
           stretches[last + 1].offset == stretches[last].offset + period)
      ++last;
    each.begin = begin;
    each.end = stretches[last].offset + width;
    each.period = last > first ? period : 0;
    each.width = last > first ? width : 0;
    accesses.push_back(each);
  }
}

}  // namespace mpisim
