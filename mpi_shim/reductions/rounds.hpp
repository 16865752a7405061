// Reductions with an operation of the program, done as a real library does them: the ranks exchange partial
// results in a logarithmic number of rounds, and each runs the function at most once a round. Operands stay
// in rank order. All ranks must be in the call already, with operands of one size.
#pragma once

#include "mpi_shim/core/communicator.hpp"
#include "mpi_shim/reductions/operation.hpp"

namespace mpisim::shim {

class ReductionRounds {
 public:
  using Value = std::vector<std::byte>;  // packed

  ReductionRounds(const Communicator& comm, const Operation& op, const Buffer& operand);

  // Each returns this rank's result, if it has one.
  Value reduce(int root);
  Value allreduce();
  Value scan(bool inclusive);

 private:
  void send(int peer) const;
  // Lasts until the next.
  Bytes receive(int peer) const;
  void replaceBy(Bytes value) { value_.assign(value.begin(), value.end()); }
  void joinWith(int peer);

  const Communicator& comm_;
  const Operation& op_;
  Buffer model_;
  ContextId context_;
  Value value_;
};

}  // namespace mpisim::shim
