#pragma once

#include <cstddef>

namespace mpisim {

template <class T>
[[gnu::always_inline]] inline void prefetchObject(const T& object) {
  constexpr std::size_t kLine = 64;
  const auto* bytes = reinterpret_cast<const char*>(&object);
#pragma GCC unroll 8
  for (std::size_t offset = 0; offset < sizeof(T); offset += kLine) __builtin_prefetch(bytes + offset);
  __builtin_prefetch(bytes + sizeof(T) - 1);
  // Or compilers would take a function that only prefetches for one without effect, and drop its calls.
  asm volatile("");
}

}  // namespace mpisim
