// MPI_Sendrecv and its relatives.
#include "mpi_shim/api/p2p.hpp"
#include "mpi_shim/errors/mistake.hpp"
#include "mpi_shim/p2p/messages.hpp"

namespace mpisim::shim {
namespace {

struct Exchange {
  Buffer data;
  PeerAndTag to;
  Buffer into;
  PeerAndTag from;
  bool replaces = false;

  bool sends() const { return to.peer != MPI_PROC_NULL; }
  bool receives() const { return from.peer != MPI_PROC_NULL; }

  // Returns the part of `into` that exists.
  Buffer checkBuffers() const {
    if (replaces) {
      if (sends() || receives()) check::buffer(into, receives() ? Access::Writes : Access::Reads, "buf");
      return into;
    }
    if (sends()) check::buffer(data, Access::Reads, "sendbuf");
    if (!receives()) return into;
    const Buffer existing = check::receiveBuffer(into, "recvbuf");
    if (sends() && check::overlap(data, existing)) {
      reportError({.code = "aliased-buffers",
                   .message = "sendbuf and recvbuf overlap",
                   .fix = "Receive into other memory, or call MPI_Sendrecv_replace."});
    }
    return existing;
  }
};

void exchange(const Exchange& call, const Communicator& comm, MPI_Status* status) {
  const Buffer existing = call.checkBuffers();
  const Origin origin = currentOrigin();
  const Packed packed(call.data.slice(0, call.sends() ? call.data.count : 0));
  if (call.receives()) port::receive(receiveFrom(comm, call.from, blockingRequest(), origin));
  if (call.sends()) {
    port::send(sendTo(comm, call.to, SendMode::Standard, call.data, secondBlockingRequest(), origin),
               packed.bytes(), packed.bytes().size() >= kLeastBytesLent && !call.replaces);
  }
  if (!call.receives()) {
    if (call.sends()) awaitCompletion(secondBlockingRequest());
    return storeStatus(kProcNullStatus, status);
  }
  const std::array both = rankState().blockingRequests;
  const auto completions = port::wait(WaitFor::All, std::span(both).first(call.sends() ? 2 : 1), origin);
  noteHearingFromOthers();
  deliver(completions[completions[0].request == blockingRequest() ? 0 : 1], existing, call.into.count,
          status);
}

// Waits for its send, and then for its receive.
class ExchangeRequest final : public Request {
 public:
  ExchangeRequest(const Exchange& exchange, Communicator& comm)
      : Request(&comm), exchange_(exchange), existing_(exchange.checkBuffers()) {
    if (exchange.receives()) watch(existing_, Access::Writes);
    if (exchange.sends() && !(exchange.replaces && exchange.receives())) watch(exchange.data, Access::Reads);
  }

  void start() override {
    const auto& comm = static_cast<const Communicator&>(*errorSource);
    exchange_.receives() ? port::receive(receiveFrom(comm, exchange_.from, id, origin()))
                         : port::completed(id, origin());
    if (!exchange_.sends()) return;
    awaited = reserveRequestId();
    port::send(sendTo(comm, exchange_.to, SendMode::Standard, exchange_.data, awaited, origin()),
               Packed(exchange_.data).bytes());
  }

  bool complete(const Completion& completion, MPI_Status& status) override {
    if (awaited != id) {
      freeRequestId(std::exchange(awaited, id));
      return false;
    }
    status = kProcNullStatus;
    if (exchange_.receives()) deliver(completion, existing_, exchange_.into.count, &status, &call);
    return true;
  }

  bool abandon() override { return false; }

 private:
  Exchange exchange_;
  Buffer existing_;
};

}  // namespace

namespace api {

void Sendrecv(const void* sendbuf, MPI_Count sendcount, const Datatype& sendtype, int dest, int sendtag,
              void* recvbuf, MPI_Count recvcount, const Datatype& recvtype, int source, int recvtag,
              Communicator& comm, MPI_Status* status) {
  exchange(
      {{sendbuf, sendcount, &sendtype}, {dest, sendtag}, {recvbuf, recvcount, &recvtype}, {source, recvtag}},
      comm, status);
}

void Isendrecv(const void* sendbuf, MPI_Count sendcount, const Datatype& sendtype, int dest, int sendtag,
               void* recvbuf, MPI_Count recvcount, const Datatype& recvtype, int source, int recvtag,
               Communicator& comm, MPI_Request& request) {
  const Exchange call{
      {sendbuf, sendcount, &sendtype}, {dest, sendtag}, {recvbuf, recvcount, &recvtype}, {source, recvtag}};
  startRequest(std::make_unique<ExchangeRequest>(call, comm), request);
}

void Sendrecv_replace(void* buf, MPI_Count count, const Datatype& datatype, int dest, int sendtag, int source,
                      int recvtag, Communicator& comm, MPI_Status* status) {
  const Buffer buffer{buf, count, &datatype};
  exchange({buffer, {dest, sendtag}, buffer, {source, recvtag}, true}, comm, status);
}

void Isendrecv_replace(void* buf, MPI_Count count, const Datatype& datatype, int dest, int sendtag,
                       int source, int recvtag, Communicator& comm, MPI_Request& request) {
  const Buffer buffer{buf, count, &datatype};
  const Exchange call{buffer, {dest, sendtag}, buffer, {source, recvtag}, true};
  startRequest(std::make_unique<ExchangeRequest>(call, comm), request);
}

}  // namespace api
}  // namespace mpisim::shim
