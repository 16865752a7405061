#include "mpi_shim/io/shared_pointer.hpp"

#include "mpi_shim/collectives/internal.hpp"
#include "mpi_shim/core/rank_state.hpp"
#include "mpi_shim/core/request.hpp"

namespace mpisim::shim {

// The sum of the steps before each member, then that of all.
Ref<Blob> sumSteps(std::span<const Bytes> steps, std::uint64_t /*argument*/) {
  std::vector<MPI_Offset> sums = {0};
  for (const Bytes step : steps) sums.push_back(sums.back() + readAs<MPI_Offset>(step));
  return Blob::copyOf(std::as_bytes(std::span(sums)));
}

SharedPointer::SharedPointer(Communicator& comm, MPI_Offset start)
    : Service(comm, Topic::FilePointer), comm_(comm), value_(start) {
  if (comm.rank == 0) listen(MPI_ANY_SOURCE);
}

MPI_Offset SharedPointer::advance(MPI_Offset step) {
  tell(comm_, 0, Topic::FilePointer, asBytes(step), currentOrigin());
  expect(blockingRequest(), comm_, 0, Topic::Reply, ReceiveRole::ServiceReply);
  return readAs<MPI_Offset>(awaitCompletion().data);
}

MPI_Offset SharedPointer::advanceInOrder(MPI_Offset step) {
  const Bytes sums = combineAll(comm_, asBytes(step), Combiner::SumSteps).data;
  const auto before = readAs<MPI_Offset>(sums, comm_.rank);
  const MPI_Offset start = value_;
  if (comm_.rank == 0) value_ += readAs<MPI_Offset>(sums, comm_.size());
  return readAs<MPI_Offset>(shareFromRoot(comm_, 0, asBytes(start))) + before;
}

void SharedPointer::reset(MPI_Offset value) {
  value_ = value;
  synchronise(comm_);
}

void SharedPointer::serve(int peer, Bytes step) {
  tell(comm_, peer, Topic::Reply, asBytes(value_), origin());
  value_ += readAs<MPI_Offset>(step);
  listen(MPI_ANY_SOURCE);
}

}  // namespace mpisim::shim
