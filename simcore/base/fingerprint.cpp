#include "simcore/base/fingerprint.hpp"

#include <array>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace mpisim {

Fingerprint Fingerprint::of(Bytes bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return {hash.low64, hash.high64};
}

[[gnu::flatten]] Fingerprint& Fingerprint::add(const Fingerprint& other) {
  const std::array words{low, high, other.low, other.high};
  const XXH128_hash_t hash = XXH3_128bits(words.data(), sizeof words);
  return *this = {hash.low64, hash.high64};
}

}  // namespace mpisim
