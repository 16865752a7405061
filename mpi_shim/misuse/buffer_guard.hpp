// Names the line at which the program uses a buffer that belongs to MPI. Only `check` makes guards.
#pragma once

#include "mpi_shim/core/call.hpp"
#include "mpi_shim/errors/mistake.hpp"
#include "mpi_shim/misuse/footprint.hpp"
#include "mpi_shim/rma/pending_use.hpp"
#include "mpi_shim/watch/watch.hpp"

namespace mpisim::shim {

class BufferGuard final : public Watch {
 public:
  enum class Holder : std::uint8_t {
    Request,
    FreedSend,
    SplitCollective,
    Partition,
    AttachedBuffer,
    OneSidedCall,
    AtomicCall
  };

  // Guards a buffer that has bytes, which `call` reads or writes.
  BufferGuard(const Buffer& buffer, Access access, Holder holder, const CallRecord& call);

  // Whether it has reported something that explains any change to the buffer.
  bool explainsChanges() const { return explainsChanges_; }
  // Reports the current call, and returns true, if it uses any of the same bytes.
  bool forbids(const Footprint& used, Access access);

  void accessed(const Accesses& accesses) override;
  Range gapAround(Range touched) const override;

 private:
  Mistake mistakeAt(Place place, Access access) const;

  Footprint footprint_;
  CallRecord call_;
  PendingUse windowUse_;
  std::uint64_t owner_;
  Holder holder_;
  Access access_;
  bool explainsChanges_ = false;
};

// Null under `run`, and for an empty buffer.
std::unique_ptr<BufferGuard> guardBuffer(const Buffer& buffer, Access access, BufferGuard::Holder holder,
                                         const CallRecord& call);

// Reports a guard that forbids what the current call does with a buffer, unless it is a request's.
void checkNotGuarded(const Buffer& buffer, Access access);

// Guards the buffer of a send whose request the program frees, until the rank next hears from any other.
void guardFreedSend(const Buffer& buffer, const CallRecord& call);
void releaseFreedSends();

}  // namespace mpisim::shim
