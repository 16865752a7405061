#pragma once

#include <cstdint>
#include <initializer_list>

namespace mpisim {

// Random bits that depend on nothing but `keys`. Saved schedules replay only while this gives the same.
inline std::uint64_t randomBits(std::initializer_list<std::int64_t> keys) {
  const auto fold = [](std::uint64_t a, std::uint64_t b) {
    const __uint128_t product = static_cast<__uint128_t>(a) * b;
    return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64U);
  };
  std::uint64_t low = 0;
  std::uint64_t high = 0;
  const auto stir = [&](std::uint64_t key) {
    const std::uint64_t mixed = fold(low ^ key ^ 0x9e3779b97f4a7c15, 0xbf58476d1ce4e5b9) + high;
    high = fold(high + key + 0x2545f4914f6cdd1d, 0x94d049bb133111eb) ^ low;
    low = mixed;
  };
  for (const std::int64_t key : keys) stir(key);
  stir(0);
  return low;
}

}  // namespace mpisim
