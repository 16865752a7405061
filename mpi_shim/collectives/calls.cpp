// The collectives that move data: who sends which blocks to whom.
#include "mpi_shim/api/collectives.hpp"
#include "mpi_shim/collectives/mistakes.hpp"
#include "mpi_shim/collectives/transfer.hpp"
#include "mpi_shim/misuse/checks.hpp"

namespace mpisim::shim {
namespace {

using Arguments = BufferArguments;
using Sending = Transfer::Sending;

void checkAndLaunch(Communicator& comm, Transfer& transfer, const Launch& how) {
  const Blocks none;
  checkBuffers(transfer.sendsInPlace ? none : transfer.sends, transfer.receives, transfer.operation.shape);
  const Blocks& priced = transfer.sends.size() > 0 ? transfer.sends : transfer.receives;
  if (priced.areEven()) transfer.operation.bytes = priced[0].bytes();
  transfer.findSources(comm);
  launch(comm, transfer, how);
}

// The one block that a rank gives to a gather. `receives` is set already.
void sendOwnBlock(Transfer& transfer, const Arguments& send, const Communicator& comm) {
  transfer.sendsInPlace = meansInPlace(send.address, comm);
  transfer.sends = transfer.sendsInPlace ? Blocks(transfer.receives[comm.rank]) : send.divide(1, kSendNames);
}

void gather(const Arguments& send, const Arguments& receive, int root, Communicator& comm,
            const Launch& how) {
  Transfer transfer(comm, CollectiveShape::Gather, Sending::Common);
  transfer.setRoot(root);
  if (isRoot(comm, root)) {
    transfer.receives = receive.divide(comm.peers.size(), kReceiveNames);
  } else {
    transfer.operation.needs = Needs::Nobody;
    if (facesRoot(root) && meansInPlace(send.address, comm)) rejectInPlaceAwayFromRoot("sendbuf", root);
  }
  if (facesRoot(root)) sendOwnBlock(transfer, send, comm);
  checkAndLaunch(comm, transfer, how);
}

void scatter(const Arguments& send, const Arguments& receive, int root, Communicator& comm,
             const Launch& how) {
  Transfer transfer(comm, CollectiveShape::Scatter, Sending::Personal);
  transfer.setRoot(root);
  transfer.operation.needs = Needs::Nobody;
  if (isRoot(comm, root)) transfer.sends = send.divide(comm.peers.size(), kSendNames);
  if (facesRoot(root) && !meansInPlace(receive.address, comm)) {
    transfer.operation.needs = Needs::Root;
    transfer.receives = receive.divide(1, kReceiveNames);
  } else if (facesRoot(root) && !isRoot(comm, root)) {
    rejectInPlaceAwayFromRoot("recvbuf", root);
  }
  checkAndLaunch(comm, transfer, how);
}

void allgather(const Arguments& send, const Arguments& receive, Communicator& comm, const Launch& how) {
  Transfer transfer(comm, CollectiveShape::Allgather, Sending::Common);
  transfer.receives = receive.divide(comm.peers.size(), kReceiveNames);
  sendOwnBlock(transfer, send, comm);
  transfer.operation.agreement.inPlace = transfer.sendsInPlace;
  if (transfer.receives.areEven() && !comm.isInter) transfer.joinBlocks();
  checkAndLaunch(comm, transfer, how);
}

void alltoall(const Arguments& send, const Arguments& receive, Communicator& comm, const Launch& how) {
  Transfer transfer(comm, CollectiveShape::Alltoall, Sending::Personal);
  transfer.receives = receive.divide(comm.peers.size(), kReceiveNames);
  transfer.operation.agreement.inPlace = transfer.sendsInPlace = meansInPlace(send.address, comm);
  transfer.sends = transfer.sendsInPlace ? transfer.receives : send.divide(comm.peers.size(), kSendNames);
  checkAndLaunch(comm, transfer, how);
}

Blocks blocksFor(const std::vector<Neighbour>& neighbours, const Arguments& arguments,
                 const BufferNames& names) {
  Blocks blocks = arguments.divide(static_cast<int>(neighbours.size()), names);
  for (int i = 0; i < blocks.size(); ++i) {
    if (neighbours[i].rank == MPI_PROC_NULL) blocks.leaveOut(i);
  }
  return blocks;
}

void exchangeWithNeighbours(Sending sending, const Arguments& send, const Arguments& receive,
                            Communicator& comm, const Launch& how) {
  const Topology& topology = topologyOf(comm);
  Transfer transfer(comm, CollectiveShape::Neighbours, sending);
  transfer.operation.needs = Needs::Listed;
  transfer.topology = &topology;
  transfer.sends = sending == Sending::Personal
                       ? blocksFor(topology.destinations, send, kSendNames)
                       : send.divide(topology.destinations.empty() ? 0 : 1, kSendNames);
  transfer.receives = blocksFor(topology.sources, receive, kReceiveNames);
  checkAndLaunch(comm, transfer, how);
}

}  // namespace

void api::Barrier(Communicator& comm, Launch how) {
  Exchange barrier(comm, CollectiveShape::Barrier);
  if (comm.isInter) barrier.needOnlySources(comm, [](int /*peer*/) { return true; });
  launch(comm, barrier, how);
}

void api::Bcast(void* buffer, MPI_Count count, const Datatype& datatype, int root, Communicator& comm,
                Launch how) {
  Transfer transfer(comm, CollectiveShape::Broadcast, Sending::Common);
  transfer.setRoot(root);
  transfer.operation.needs = Needs::Nobody;
  if (root != MPI_PROC_NULL) {
    if (buffer == MPI_IN_PLACE) rejectInPlace("its buffer");
    const Buffer data{buffer, count, &datatype};
    const bool sends = isRoot(comm, root);
    check::buffer(data, sends ? Access::Reads : Access::Writes, "buffer");
    (sends ? transfer.sends : transfer.receives) = Blocks(data);
    if (!sends) transfer.operation.needs = Needs::Root;
    transfer.operation.bytes = data.bytes();
    if (data.bytes() == 0) transfer.findSources(comm);
  }
  launch(comm, transfer, how);
}

void api::Gather(const void* sendbuf, MPI_Count sendcount, MPI_Datatype sendtype, void* recvbuf,
                 MPI_Count recvcount, MPI_Datatype recvtype, int root, Communicator& comm, Launch how) {
  gather({sendbuf, sendcount, sendtype}, {recvbuf, recvcount, recvtype}, root, comm, how);
}

void api::Gatherv(const void* sendbuf, MPI_Count sendcount, MPI_Datatype sendtype, void* recvbuf,
                  Numbers recvcounts, Numbers displs, MPI_Datatype recvtype, int root, Communicator& comm,
                  Launch how) {
  gather({sendbuf, sendcount, sendtype}, Arguments::varying(recvbuf, recvcounts, displs, recvtype), root,
         comm, how);
}

void api::Scatter(const void* sendbuf, MPI_Count sendcount, MPI_Datatype sendtype, void* recvbuf,
                  MPI_Count recvcount, MPI_Datatype recvtype, int root, Communicator& comm, Launch how) {
  scatter({sendbuf, sendcount, sendtype}, {recvbuf, recvcount, recvtype}, root, comm, how);
}

void api::Scatterv(const void* sendbuf, Numbers sendcounts, Numbers displs, MPI_Datatype sendtype,
                   void* recvbuf, MPI_Count recvcount, MPI_Datatype recvtype, int root, Communicator& comm,
                   Launch how) {
  scatter(Arguments::varying(sendbuf, sendcounts, displs, sendtype), {recvbuf, recvcount, recvtype}, root,
          comm, how);
}

void api::Allgather(const void* sendbuf, MPI_Count sendcount, MPI_Datatype sendtype, void* recvbuf,
                    MPI_Count recvcount, MPI_Datatype recvtype, Communicator& comm, Launch how) {
  allgather({sendbuf, sendcount, sendtype}, {recvbuf, recvcount, recvtype}, comm, how);
}

void api::Allgatherv(const void* sendbuf, MPI_Count sendcount, MPI_Datatype sendtype, void* recvbuf,
                     Numbers recvcounts, Numbers displs, MPI_Datatype recvtype, Communicator& comm,
                     Launch how) {
  allgather({sendbuf, sendcount, sendtype}, Arguments::varying(recvbuf, recvcounts, displs, recvtype), comm,
            how);
}

void api::Alltoall(const void* sendbuf, MPI_Count sendcount, MPI_Datatype sendtype, void* recvbuf,
                   MPI_Count recvcount, MPI_Datatype recvtype, Communicator& comm, Launch how) {
  alltoall({sendbuf, sendcount, sendtype}, {recvbuf, recvcount, recvtype}, comm, how);
}

void api::Alltoallv(const void* sendbuf, Numbers sendcounts, Numbers sdispls, MPI_Datatype sendtype,
                    void* recvbuf, Numbers recvcounts, Numbers rdispls, MPI_Datatype recvtype,
                    Communicator& comm, Launch how) {
  alltoall(Arguments::varying(sendbuf, sendcounts, sdispls, sendtype),
           Arguments::varying(recvbuf, recvcounts, rdispls, recvtype), comm, how);
}

void api::Alltoallw(const void* sendbuf, Numbers sendcounts, Numbers sdispls, const MPI_Datatype* sendtypes,
                    void* recvbuf, Numbers recvcounts, Numbers rdispls, const MPI_Datatype* recvtypes,
                    Communicator& comm, Launch how) {
  alltoall(Arguments::typed(sendbuf, sendcounts, sdispls, sendtypes),
           Arguments::typed(recvbuf, recvcounts, rdispls, recvtypes), comm, how);
}

void api::Neighbor_allgather(const void* sendbuf, MPI_Count sendcount, MPI_Datatype sendtype, void* recvbuf,
                             MPI_Count recvcount, MPI_Datatype recvtype, Communicator& comm, Launch how) {
  exchangeWithNeighbours(Sending::Common, {sendbuf, sendcount, sendtype}, {recvbuf, recvcount, recvtype},
                         comm, how);
}

void api::Neighbor_allgatherv(const void* sendbuf, MPI_Count sendcount, MPI_Datatype sendtype, void* recvbuf,
                              Numbers recvcounts, Numbers displs, MPI_Datatype recvtype, Communicator& comm,
                              Launch how) {
  exchangeWithNeighbours(Sending::Common, {sendbuf, sendcount, sendtype},
                         Arguments::varying(recvbuf, recvcounts, displs, recvtype), comm, how);
}

void api::Neighbor_alltoall(const void* sendbuf, MPI_Count sendcount, MPI_Datatype sendtype, void* recvbuf,
                            MPI_Count recvcount, MPI_Datatype recvtype, Communicator& comm, Launch how) {
  exchangeWithNeighbours(Sending::Personal, {sendbuf, sendcount, sendtype}, {recvbuf, recvcount, recvtype},
                         comm, how);
}

void api::Neighbor_alltoallv(const void* sendbuf, Numbers sendcounts, Numbers sdispls, MPI_Datatype sendtype,
                             void* recvbuf, Numbers recvcounts, Numbers rdispls, MPI_Datatype recvtype,
                             Communicator& comm, Launch how) {
  exchangeWithNeighbours(Sending::Personal, Arguments::varying(sendbuf, sendcounts, sdispls, sendtype),
                         Arguments::varying(recvbuf, recvcounts, rdispls, recvtype), comm, how);
}

void api::Neighbor_alltoallw(const void* sendbuf, Numbers sendcounts, const MPI_Aint* sdispls,
                             const MPI_Datatype* sendtypes, void* recvbuf, Numbers recvcounts,
                             const MPI_Aint* rdispls, const MPI_Datatype* recvtypes, Communicator& comm,
                             Launch how) {
  exchangeWithNeighbours(Sending::Personal, Arguments::typed(sendbuf, sendcounts, sdispls, sendtypes),
                         Arguments::typed(recvbuf, recvcounts, rdispls, recvtypes), comm, how);
}

}  // namespace mpisim::shim
