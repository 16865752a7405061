// Sends and receives: blocking, non-blocking and persistent.
#include "mpi_shim/api/p2p.hpp"
#include "mpi_shim/p2p/attached_buffer.hpp"

namespace mpisim::shim {
namespace {

[[gnu::always_inline]] inline void send(SendMode mode, const Buffer& data, PeerAndTag to,
                                        const Communicator& comm) {
  if (to.peer == MPI_PROC_NULL) return;
  check::buffer(data, Access::Reads, "buf");
  if (mode == SendMode::Buffered) return sendBuffered(comm, to, data, currentOrigin());
  const Packed packed(data);
  port::sendAndWait(sendTo(comm, to, mode, data, blockingRequest(), currentOrigin()), packed.bytes(),
                    packed.bytes().size() >= kLeastBytesLent);
  noteHearingFromOthers();
}

// Receives with what it is about to overwrite cleared, so that states which differ only there are equal.
[[gnu::noinline]] void receiveForgetting(const Receive& operation, const Buffer& existing, MPI_Count count,
                                         MPI_Status* status) {
  constexpr MPI_Count kMostBytes = 1 << 16;
  const bool isPlain = existing.isContiguous() && existing.bytes() > 0 && existing.bytes() <= kMostBytes;
  if (isPlain && port::mayForget(operation.origin.site)) std::memset(existing.data(), 0, existing.bytes());
  storeStatus(kEmptyStatus, status);
  const Completion& message = port::receiveAndWait(operation);
  noteHearingFromOthers();
  if (isPlain && std::ssize(message.data) < existing.bytes()) port::recall(operation.origin.site);
  deliver(message, existing, count, status);
}

class SendRequest final : public MessageRequest {
 public:
  SendRequest(SendMode mode, const Buffer& data, PeerAndTag to, Communicator& comm)
      : MessageRequest(comm, to), mode_(mode) {
    if (isVoid()) return;
    check::buffer(data, Access::Reads, "buf");
    watch(data, Access::Reads);
  }

  void start() override {
    recheckBuffer(Access::Reads);
    const Buffer& data = watches.buffer();
    if (!isVoid() && mode_ != SendMode::Buffered) {
      const bool lend = data.isContiguous() && static_cast<std::size_t>(data.bytes()) >= kLeastBytesLent;
      return port::send(sendTo(comm(), envelope(), mode_, data, id, origin()), Packed(data).bytes(), lend);
    }
    if (!isVoid()) sendBuffered(comm(), envelope(), data, origin());
    port::completed(id, origin());
  }

  bool complete(const Completion& completion, MPI_Status& status) override {
    setStatusCancelled(status, completion.cancelled);
    return true;
  }

  void cancel() override {
    if (mode_ != SendMode::Buffered) MessageRequest::cancel();
  }

  bool abandon() override {
    if (!isVoid() && mode_ != SendMode::Buffered) guardFreedSend(watches.buffer(), call);
    port::release(id);
    return true;
  }

 private:
  SendMode mode_;
};

class ReceiveRequest final : public MessageRequest {
 public:
  ReceiveRequest(const Buffer& into, PeerAndTag from, Communicator& comm)
      : MessageRequest(comm, from), count_(into.count) {
    if (!isVoid()) watch(check::receiveBuffer(into, "buf"), Access::Writes);
  }

  void start() override {
    recheckBuffer(Access::Writes);
    cancelled_ = false;
    isVoid() ? port::completed(id, origin()) : port::receive(receiveFrom(comm(), envelope(), id, origin()));
  }

  bool complete(const Completion& completion, MPI_Status& status) override {
    if (isVoid()) {
      status = kProcNullStatus;
    } else if (completion.cancelled) {
      setStatusCancelled(status, true);
    } else {
      deliver(completion, watches.buffer(), count_, &status, &call);
    }
    return true;
  }

  bool abandon() override {
    if (isVoid() || cancelled_) return false;
    reportWarning({.code = "request-not-completed",
                   .message = "a pending receive is freed, so nothing will tell when its data has arrived",
                   .fix = "Complete the request with MPI_Wait instead.",
                   .places = {here(), placeOf(call, "the request is made here")}});
    return false;
  }

  void cancel() override {
    cancelled_ = true;
    MessageRequest::cancel();
  }

 private:
  MPI_Count count_;
  bool cancelled_ = false;
};

std::unique_ptr<Request> sendRequest(SendMode mode, const Buffer& data, PeerAndTag to, Communicator& comm) {
  return std::make_unique<SendRequest>(mode, data, to, comm);
}

std::unique_ptr<Request> receiveRequest(const Buffer& into, PeerAndTag from, Communicator& comm) {
  return std::make_unique<ReceiveRequest>(into, from, comm);
}

}  // namespace

namespace api {

void Send(const void* buf, MPI_Count count, const Datatype& datatype, int dest, int tag, Communicator& comm) {
  send(SendMode::Standard, {buf, count, &datatype}, {dest, tag}, comm);
}
void Isend(const void* buf, MPI_Count count, const Datatype& datatype, int dest, int tag, Communicator& comm,
           MPI_Request& request) {
  startRequest(sendRequest(SendMode::Standard, {buf, count, &datatype}, {dest, tag}, comm), request);
}
void Send_init(const void* buf, MPI_Count count, const Datatype& datatype, int dest, int tag,
               Communicator& comm, MPI_Request& request) {
  keepPersistentRequest(sendRequest(SendMode::Standard, {buf, count, &datatype}, {dest, tag}, comm), request);
}

void Ssend(const void* buf, MPI_Count count, const Datatype& datatype, int dest, int tag,
           Communicator& comm) {
  send(SendMode::Synchronous, {buf, count, &datatype}, {dest, tag}, comm);
}
void Issend(const void* buf, MPI_Count count, const Datatype& datatype, int dest, int tag, Communicator& comm,
            MPI_Request& request) {
  startRequest(sendRequest(SendMode::Synchronous, {buf, count, &datatype}, {dest, tag}, comm), request);
}
void Ssend_init(const void* buf, MPI_Count count, const Datatype& datatype, int dest, int tag,
                Communicator& comm, MPI_Request& request) {
  keepPersistentRequest(sendRequest(SendMode::Synchronous, {buf, count, &datatype}, {dest, tag}, comm),
                        request);
}

void Rsend(const void* buf, MPI_Count count, const Datatype& datatype, int dest, int tag,
           Communicator& comm) {
  send(SendMode::Ready, {buf, count, &datatype}, {dest, tag}, comm);
}
void Irsend(const void* buf, MPI_Count count, const Datatype& datatype, int dest, int tag, Communicator& comm,
            MPI_Request& request) {
  startRequest(sendRequest(SendMode::Ready, {buf, count, &datatype}, {dest, tag}, comm), request);
}
void Rsend_init(const void* buf, MPI_Count count, const Datatype& datatype, int dest, int tag,
                Communicator& comm, MPI_Request& request) {
  keepPersistentRequest(sendRequest(SendMode::Ready, {buf, count, &datatype}, {dest, tag}, comm), request);
}

void Bsend(const void* buf, MPI_Count count, const Datatype& datatype, int dest, int tag,
           Communicator& comm) {
  send(SendMode::Buffered, {buf, count, &datatype}, {dest, tag}, comm);
}
void Ibsend(const void* buf, MPI_Count count, const Datatype& datatype, int dest, int tag, Communicator& comm,
            MPI_Request& request) {
  startRequest(sendRequest(SendMode::Buffered, {buf, count, &datatype}, {dest, tag}, comm), request);
}
void Bsend_init(const void* buf, MPI_Count count, const Datatype& datatype, int dest, int tag,
                Communicator& comm, MPI_Request& request) {
  keepPersistentRequest(sendRequest(SendMode::Buffered, {buf, count, &datatype}, {dest, tag}, comm), request);
}

void Recv(void* buf, MPI_Count count, const Datatype& datatype, int source, int tag, Communicator& comm,
          MPI_Status* status) {
  if (source == MPI_PROC_NULL) return storeStatus(kProcNullStatus, status);
  const Buffer existing = check::receiveBuffer({buf, count, &datatype}, "buf");
  if (rankState().thorough)
    return receiveForgetting(receiveFrom(comm, {source, tag}, blockingRequest(), currentOrigin()), existing,
                             count, status);
  const Completion& message =
      port::receiveAndWait(receiveFrom(comm, {source, tag}, blockingRequest(), currentOrigin()));
  noteHearingFromOthers();
  deliver(message, existing, count, status);
}
void Irecv(void* buf, MPI_Count count, const Datatype& datatype, int source, int tag, Communicator& comm,
           MPI_Request& request) {
  startRequest(receiveRequest({buf, count, &datatype}, {source, tag}, comm), request);
}
void Recv_init(void* buf, MPI_Count count, const Datatype& datatype, int source, int tag, Communicator& comm,
               MPI_Request& request) {
  keepPersistentRequest(receiveRequest({buf, count, &datatype}, {source, tag}, comm), request);
}

}  // namespace api
}  // namespace mpisim::shim
