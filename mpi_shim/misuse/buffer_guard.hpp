// Names the line at which the program uses a buffer that belongs to MPI. Only `check` makes guards.
#pragma once

#include "mpi_shim/core/call.hpp"
#include "mpi_shim/misuse/footprint.hpp"
#include "mpi_shim/watch/watch.hpp"

namespace mpisim::shim {

class BufferGuard final : public Watch {
 public:
  enum class Holder : std::uint8_t { Request, FreedSend, Partition, OneSidedCall };

  // Guards a buffer that has bytes, which `call` reads or writes.
  BufferGuard(const Buffer& buffer, Access access, Holder holder, const CallRecord& call);

  // Whether it has reported a store, which then explains any change to the buffer.
  bool sawStore() const { return sawStore_; }

  void accessed(const Accesses& accesses) override;
  Range gapAround(Range touched) const override;

 private:
  void report(const Accesses& accesses) const;

  Footprint footprint_;
  CallRecord call_;
  std::uint64_t owner_;
  Holder holder_;
  Access access_;
  bool sawStore_ = false;
};

// Guards the buffer of a send whose request the program frees, until the rank next hears from any other.
void guardFreedSend(const Buffer& buffer, const CallRecord& call);
void releaseFreedSends();

}  // namespace mpisim::shim
