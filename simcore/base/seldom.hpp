#pragma once

namespace mpisim {

// As [[unlikely]], for a condition that many places ask about.
[[gnu::always_inline]] inline bool seldom(bool condition) {
  return __builtin_expect(static_cast<long>(condition), 0) != 0;
}

}  // namespace mpisim
