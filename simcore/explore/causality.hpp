// Which operations of other ranks a rank can be sure have happened: vector clocks, for ready and buffered
// sends.
#pragma once

#include "simcore/base/blob.hpp"

namespace mpisim::causality {

// A null blob knows nothing.
inline std::uint32_t known(const Ref<Blob>& knowledge, RankId rank) {
  return knowledge ? reinterpret_cast<const std::uint32_t*>(knowledge->bytes().data())[rank] : 0;
}

// What either knows, and that `rank` has reached `operation`.
inline Ref<Blob> joined(const Ref<Blob>& one, const Ref<Blob>& other, int ranks, RankId rank,
                        std::uint32_t operation) {
  Ref<Blob> both = Blob::uninitialised(ranks * sizeof(std::uint32_t));
  auto* counts = reinterpret_cast<std::uint32_t*>(both->storage());
  for (RankId each = 0; each < ranks; ++each) counts[each] = std::max(known(one, each), known(other, each));
  counts[rank] = operation;
  return both;
}

}  // namespace mpisim::causality
