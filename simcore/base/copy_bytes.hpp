#pragma once

#include <cstring>

#include "simcore/base/ids.hpp"

namespace mpisim {

// For messages, most of which are too short to be worth a call. The two do not overlap.
[[gnu::always_inline]] inline void copyBytes(Bytes from, std::byte* to) {
  const auto bothEnds = [&](std::size_t piece) __attribute__((always_inline)) {
    std::memcpy(to, from.data(), piece);
    std::memcpy(to + from.size() - piece, from.data() + from.size() - piece, piece);
  };
  if (from.size() - 8 <= 8) {
    bothEnds(8);
  } else if (from.size() - 4 < 4) {
    bothEnds(4);
  } else if (!from.empty()) {
    std::memcpy(to, from.data(), from.size());
  }
}

}  // namespace mpisim
