#include "mpi_shim/reductions/rounds.hpp"

#include "mpi_shim/core/request.hpp"
#include "simcore/protocol/port.hpp"

namespace mpisim::shim {

ReductionRounds::ReductionRounds(const Communicator& comm, const Operation& op, const Buffer& operand)
    : comm_(comm), op_(op), model_(operand), context_(deriveContext(comm.context, valueOf(MPI_OP_NULL))) {
  replaceBy(Packed(operand).bytes());
}

void ReductionRounds::send(int peer) const {
  port::send({.destination = comm_.group.worldRank(peer),
              .context = context_,
              .rankInCommunicator = comm_.rank,
              .mode = SendMode::Immediate,
              .ordersRanks = false,
              .origin = currentOrigin()},
             value_);
}

Bytes ReductionRounds::receive(int peer) const {
  return port::receiveAndWait({.request = blockingRequest(),
                               .source = comm_.group.worldRank(peer),
                               .context = context_,
                               .origin = currentOrigin()})
      .data;
}

void ReductionRounds::joinWith(int peer) {
  const Bytes theirs = receive(peer);
  value_ = peer < comm_.rank ? op_.joined(theirs, value_, model_) : op_.joined(value_, theirs, model_);
}

// A binomial tree towards rank 0, as only that keeps the order.
ReductionRounds::Value ReductionRounds::reduce(int root) {
  const int rank = comm_.rank;
  int distance = 1;
  for (; distance < comm_.size() && (rank & distance) == 0; distance *= 2) {
    if (rank + distance < comm_.size()) joinWith(rank + distance);
  }
  if (rank != 0 || root != 0) send(rank != 0 ? rank - distance : root);
  if (rank == root && root != 0) replaceBy(receive(0));
  return std::move(value_);
}

// Recursive doubling among a power of two of ranks. The even ones of the first 2 * extra sit out.
ReductionRounds::Value ReductionRounds::allreduce() {
  const int rank = comm_.rank;
  const auto players = static_cast<int>(std::bit_floor(static_cast<unsigned>(comm_.size())));
  const int extra = comm_.size() - players;
  const bool isPaired = rank < 2 * extra;
  if (isPaired && rank % 2 == 0) {
    send(rank + 1);
    replaceBy(receive(rank + 1));
    return std::move(value_);
  }
  if (isPaired) joinWith(rank - 1);
  for (int distance = 1; distance < players; distance *= 2) {
    const int place = (isPaired ? rank / 2 : rank - extra) ^ distance;
    const int peer = place < extra ? 2 * place + 1 : place + extra;
    send(peer);
    joinWith(peer);
  }
  if (isPaired) send(rank - 1);
  return std::move(value_);
}

ReductionRounds::Value ReductionRounds::scan(bool inclusive) {
  const int rank = comm_.rank;
  for (int distance = 1; distance < comm_.size(); distance *= 2) {
    if (rank + distance < comm_.size()) send(rank + distance);
    if (rank >= distance) joinWith(rank - distance);
  }
  if (!inclusive && rank + 1 < comm_.size()) send(rank + 1);
  if (!inclusive && rank > 0) replaceBy(receive(rank - 1));
  return std::move(value_);
}

}  // namespace mpisim::shim
