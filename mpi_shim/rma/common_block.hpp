#pragma once

#include "mpi_shim/core/communicator.hpp"

namespace mpisim::shim {

// Zeroed memory that all the ranks of a communicator really share.
class CommonBlock {
 public:
  // Collective.
  CommonBlock(Communicator& comm, std::size_t size);
  // Only after all ranks have stopped using it.
  ~CommonBlock();
  CommonBlock(const CommonBlock&) = delete;
  CommonBlock& operator=(const CommonBlock&) = delete;

  std::byte* base() const { return base_; }

 private:
  void mapInOwnProcess(Communicator& comm);

  std::byte* base_ = nullptr;
  std::size_t size_;
  bool isOwner_;
  long descriptor_ = -1;
};

}  // namespace mpisim::shim
