#pragma once

#include <cstdint>
#include <vector>

#include "simcore/base/ids.hpp"

namespace mpisim {

// A 128-bit XXH3 digest. Equal fingerprints are taken for equal contents: among a billion states the
// chance of any collision is below 1e-20.
struct Fingerprint {
  std::uint64_t low = 0;
  std::uint64_t high = 0;

  static Fingerprint of(Bytes bytes);

  // Order matters: add(a).add(b) differs from add(b).add(a).
  Fingerprint& add(std::uint64_t value) { return add({value, 0}); }
  Fingerprint& add(const Fingerprint& other);

  // For a set: its members may come and go in any order.
  void include(const Fingerprint& member) {
    low += member.low;
    high += member.high;
  }
  void exclude(const Fingerprint& member) {
    low -= member.low;
    high -= member.high;
  }

  bool operator==(const Fingerprint&) const = default;

  struct Hash {
    std::size_t operator()(const Fingerprint& print) const noexcept { return print.low; }
  };
};

// Many values in a row, which are quicker to hash at once.
class FingerprintBuilder {
 public:
  FingerprintBuilder& add(std::uint64_t value) {
    words_.push_back(value);
    return *this;
  }
  FingerprintBuilder& add(std::int32_t high, std::int32_t low) {
    return add(static_cast<std::uint64_t>(high) << 32U | static_cast<std::uint32_t>(low));
  }
  FingerprintBuilder& add(const Fingerprint& print) { return add(print.low).add(print.high); }

  // Leaves the builder empty.
  Fingerprint take() {
    const Fingerprint print = Fingerprint::of(std::as_bytes(std::span(words_)));
    words_.clear();
    return print;
  }

 private:
  std::vector<std::uint64_t> words_;
};

}  // namespace mpisim
