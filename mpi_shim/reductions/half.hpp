// IEEE 754's numbers of 16 bits, as in numpy's float16. Our compilers share no type for them. A double holds
// the exact sum or product of two, so each result is rounded once.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace mpisim::shim {

class [[gnu::packed]] Half {
 public:
  Half(double value) {  // NOLINT(google-explicit-constructor)
    const double size = std::fabs(value);
    int bits = std::isnan(size) ? kInfinity | kOne / 2 : kInfinity;
    if (std::isfinite(size)) {
      const int exponent = std::ilogb(std::max(size, std::ldexp(1.0, kLeastExponent)));
      // Digits that round up to the next power of two carry into the exponent.
      const auto digits = static_cast<int>(std::nearbyint(std::ldexp(size, kDigits - exponent)));
      bits = std::min((exponent - kLeastExponent) * kOne + digits, kInfinity);
    }
    bits_ = static_cast<std::uint16_t>(bits | (std::signbit(value) ? kSign : 0));
  }

  operator double() const {  // NOLINT(google-explicit-constructor)
    const int bits = bits_ & ~kSign;
    const int steps = std::max(bits / kOne - 1, 0);
    const double finite = std::ldexp(bits - steps * kOne, steps + kLeastExponent - kDigits);
    const double size = bits < kInfinity ? finite : bits == kInfinity ? INFINITY : NAN;
    return (bits_ & kSign) != 0 ? -size : size;
  }

 private:
  static constexpr int kDigits = 10;
  static constexpr int kOne = 1 << kDigits;
  static constexpr int kLeastExponent = -14;
  static constexpr int kInfinity = 0x7c00;
  static constexpr int kSign = 0x8000;

  std::uint16_t bits_;
};

}  // namespace mpisim::shim
