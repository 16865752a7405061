#pragma once

#include "mpi_shim/rma/messages.hpp"

namespace mpisim::shim {

// The file pointer that all ranks share, in etypes. Rank 0 keeps it, and `check` tries every order in which
// the ranks can ask for it.
class SharedPointer final : Service {
 public:
  SharedPointer(Communicator& comm, MPI_Offset start);

  // Returns where it was.
  MPI_Offset advance(MPI_Offset step);
  // These are collective. Each rank steps in turn.
  MPI_Offset advanceInOrder(MPI_Offset step);
  MPI_Offset agreedValue() { return advanceInOrder(0); }
  // All ranks call it with the same value, straight after a collective.
  void reset(MPI_Offset value);

 private:
  void serve(int peer, Bytes step) override;

  Communicator& comm_;
  MPI_Offset value_;
};

}  // namespace mpisim::shim
