#pragma once

#include "simcore/base/ids.hpp"

namespace mpisim {

constexpr std::size_t kPrefetchedLine = 64;

template <std::size_t kLines = 1>
[[gnu::always_inline]] inline void prefetchLines(Address begin) {
#pragma GCC unroll 16
  for (std::size_t line = 0; line < kLines; ++line)
    __builtin_prefetch(reinterpret_cast<const void*>(begin + line * kPrefetchedLine));
  // Or compilers would take a function that only prefetches for one without effect, and drop its calls.
  asm volatile("");
}

template <class T>
[[gnu::always_inline]] inline void prefetchObject(const T& object) {
  const auto begin = reinterpret_cast<Address>(&object);
  prefetchLines<(sizeof(T) - 1) / kPrefetchedLine + 1>(begin);
  prefetchLines(begin + sizeof(T) - 1);
}

}  // namespace mpisim
