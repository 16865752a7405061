#pragma once

#include <cstdint>

#include "simcore/base/ids.hpp"

namespace mpisim {

// A 128-bit digest. Equal fingerprints are taken for equal contents: among a billion states the
// chance of any collision is below 1e-20.
struct Fingerprint {
  std::uint64_t low = 0;
  std::uint64_t high = 0;

  static Fingerprint of(Bytes bytes);

  // Order matters: add(a).add(b) differs from add(b).add(a).
  Fingerprint& add(std::uint64_t value) {
    const std::uint64_t mixed = fold(low ^ value ^ 0x9e3779b97f4a7c15, 0xbf58476d1ce4e5b9) + high;
    high = fold(high + value + 0x2545f4914f6cdd1d, 0x94d049bb133111eb) ^ low;
    low = mixed;
    return *this;
  }
  Fingerprint& add(const Fingerprint& other) { return add(other.low).add(other.high); }

  bool operator==(const Fingerprint&) const = default;

  struct Hash {
    std::size_t operator()(const Fingerprint& print) const noexcept { return print.low; }
  };

 private:
  static std::uint64_t fold(std::uint64_t a, std::uint64_t b) {
    const __uint128_t product = static_cast<__uint128_t>(a) * b;
    return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64);
  }
};

}  // namespace mpisim
