#include "mpi_shim/rma/common_block.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include <cstdlib>

#include "mpi_shim/collectives/internal.hpp"
#include "mpi_shim/core/rank_state.hpp"
#include "simcore/protocol/port.hpp"
#include "simcore/ranks/machine.hpp"
#include "support/limits.hpp"

namespace mpisim::shim {

CommonBlock::CommonBlock(Communicator& comm, std::size_t size)
    : size_(std::max<std::size_t>(size, 1)), isOwner_(comm.rank == 0) {
  if (this_rank::hasOwnProcess) {
    mapInOwnProcess(comm);
    return;
  }
  if (isOwner_) base_ = static_cast<std::byte*>(std::calloc(size, 1));
  base_ = readAs<std::byte*>(shareFromRoot(comm, 0, asBytes(base_)));
}

// The others open the owner's descriptor.
void CommonBlock::mapInOwnProcess(Communicator& comm) {
  using machine::systemCall;
  if (isOwner_) {
    descriptor_ = systemCall(SYS_memfd_create, "mpisim-window", MFD_CLOEXEC);
    systemCall(SYS_ftruncate, descriptor_, size_);
  }
  const std::array own{static_cast<int>(systemCall(SYS_getpid)), static_cast<int>(descriptor_)};
  const auto [process, number] = readAs<std::array<int, 2>>(shareFromRoot(comm, 0, asBytes(own)));
  const std::string path = fmt::format("/proc/{}/fd/{}", process, number);
  if (!isOwner_) descriptor_ = systemCall(SYS_openat, AT_FDCWD, path.c_str(), O_RDWR | O_CLOEXEC);
  const long address =
      descriptor_ < 0 ? descriptor_
                      : systemCall(SYS_mmap, 0, size_, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor_, 0);
  if (machine::failed(address))
    port::refuse("cannot share memory between the ranks' processes: " + errorText(static_cast<int>(-address)),
                 currentOrigin());
  base_ = reinterpret_cast<std::byte*>(address);
  this_rank::mapsRealFile = true;
  ++this_rank::realFileUses;
}

CommonBlock::~CommonBlock() {
  if (descriptor_ >= 0) {
    machine::systemCall(SYS_munmap, base_, size_);
    machine::systemCall(SYS_close, descriptor_);
  } else if (isOwner_) {
    std::free(base_);
  }
}

}  // namespace mpisim::shim
