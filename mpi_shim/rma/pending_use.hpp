#pragma once

#include <vector>

#include "mpi_shim/datatypes/buffer.hpp"
#include "mpi_shim/watch/watch.hpp"

namespace mpisim::shim {

// A buffer that belongs to a pending call. Where it lies in a window, it races with other ranks' accesses for
// as long as this exists.
class PendingUse {
 public:
  PendingUse() = default;
  ~PendingUse();
  PendingUse(const PendingUse&) = delete;
  PendingUse& operator=(const PendingUse&) = delete;

  void begin(const Buffer& buffer, Access access, const Origin& call);

 private:
  std::uint64_t batch() const;

  std::vector<std::uint64_t> resources_;  // of the log
};

}  // namespace mpisim::shim
