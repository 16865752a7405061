#include "simcore/base/fingerprint.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace mpisim {

Fingerprint Fingerprint::of(Bytes bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return {hash.low64, hash.high64};
}

}  // namespace mpisim
