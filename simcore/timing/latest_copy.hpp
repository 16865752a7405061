#pragma once

#include "simcore/base/blob.hpp"

namespace mpisim {

// One buffer is often sent to several ranks in a row. Their messages share one copy, which stays in the
// cache.
class LatestCopy {
 public:
  [[gnu::noinline]] Ref<Blob> of(RankId rank, Bytes data) {
    const bool same = rank == rank_ && data.data() == original_ && data.size() == copy_->size() &&
                      std::memcmp(data.data(), copy_->storage(), data.size()) == 0;
    if (!same) copy_ = Blob::copyOf(data);
    rank_ = rank;
    original_ = data.data();
    return copy_;
  }

 private:
  RankId rank_ = -1;
  const std::byte* original_ = nullptr;
  Ref<Blob> copy_;
};

}  // namespace mpisim
