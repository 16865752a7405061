// Probes, and the receives of matched messages.
#include "mpi_shim/api/p2p.hpp"
#include "mpi_shim/p2p/messages.hpp"

namespace mpisim::shim {
namespace {

struct MatchedMessage final : Object {
  MatchedMessage(const Completion& message, Communicator& from, RequestId id)
      : Object(HandleKind::Message), claim(id), comm(&from), bytes(message.data.begin(), message.data.end()) {
    arrival.rankInCommunicator = message.rankInCommunicator;
    arrival.source = message.source;
    arrival.tag = message.tag;
    arrival.signature = message.signature;
    arrival.sender = message.sender;
    arrival.data = bytes;
  }

  RequestId claim;
  Ref<Communicator> comm;
  std::vector<std::byte> bytes;
  Completion arrival;
};

// Whether there is a message. With `matched`, takes it out of the reach of other receives.
bool probe(PeerAndTag from, Communicator& comm, bool poll, MPI_Message* matched, MPI_Status* status) {
  if (from.peer == MPI_PROC_NULL) {
    if (matched != nullptr) *matched = MPI_MESSAGE_NO_PROC;
    storeStatus(kProcNullStatus, status);
    return true;
  }
  const RequestId claim = matched != nullptr ? reserveRequestId() : blockingRequest();
  const Completion* message =
      port::probe(receiveFrom(comm, from, claim, currentOrigin()), poll, matched != nullptr);
  if (matched != nullptr) {
    *matched = message != nullptr ? publish<MPI_Message>(*new MatchedMessage(*message, comm, claim))
                                  : MPI_MESSAGE_NULL;
    if (message == nullptr) freeRequestId(claim);
  }
  if (message == nullptr) return false;
  noteHearingFromOthers();
  if (status != nullptr) storeStatus(*message, std::ssize(message->data), *status);
  return true;
}

// Null for MPI_MESSAGE_NO_PROC.
Ref<MatchedMessage> take(MPI_Message& handle) {
  Ref<MatchedMessage> message = handle == MPI_MESSAGE_NO_PROC ? nullptr : &objectOf<MatchedMessage>(handle);
  handle = MPI_MESSAGE_NULL;
  if (message) {
    currentCall().errorSource = message->comm;
    retire(*message);
    port::release(message->claim);
    freeRequestId(message->claim);
  }
  return message;
}

class MatchedReceive final : public Request {
 public:
  MatchedReceive(Ref<MatchedMessage> message, const Buffer& into)
      : Request(message->comm.get()), message_(std::move(message)), count_(into.count) {
    watch(check::receiveBuffer(into, "buf"), Access::Writes);
  }

  void start() override {
    if (!port::machineHas(Variation::MatchedDataLags)) return port::completed(id, origin());
    // A test may miss a message, even one from the rank itself.
    const ContextId context = deriveContext(0, valueOf(MPI_MESSAGE_NULL), id);
    port::receive({.request = id, .source = port::rank(), .context = context, .origin = origin()});
    port::send(
        {.destination = port::rank(), .context = context, .mode = SendMode::Immediate, .origin = origin()},
        {});
  }
  bool complete(const Completion& /*completion*/, MPI_Status& status) override {
    deliver(message_->arrival, watches.buffer(), count_, &status, &call);
    return true;
  }
  void cancel() override {}
  bool abandon() override { return false; }

 private:
  Ref<MatchedMessage> message_;
  MPI_Count count_;
};

}  // namespace

namespace api {

void Probe(int source, int tag, Communicator& comm, MPI_Status* status) {
  probe({source, tag}, comm, false, nullptr, status);
}

void Iprobe(int source, int tag, Communicator& comm, int& flag, MPI_Status* status) {
  flag = probe({source, tag}, comm, true, nullptr, status);
}

void Mprobe(int source, int tag, Communicator& comm, MPI_Message& message, MPI_Status* status) {
  probe({source, tag}, comm, false, &message, status);
}

void Improbe(int source, int tag, Communicator& comm, int& flag, MPI_Message& message, MPI_Status* status) {
  flag = probe({source, tag}, comm, true, &message, status);
}

void Mrecv(void* buf, MPI_Count count, const Datatype& datatype, MPI_Message& message, MPI_Status* status) {
  const Ref<MatchedMessage> taken = take(message);
  if (!taken) return storeStatus(kProcNullStatus, status);
  deliver(taken->arrival, check::receiveBuffer({buf, count, &datatype}, "buf"), count, status);
}

void Imrecv(void* buf, MPI_Count count, const Datatype& datatype, MPI_Message& message,
            MPI_Request& request) {
  const Ref<MatchedMessage> taken = take(message);
  if (!taken) return startFinishedRequest(nullptr, &kProcNullStatus, request);
  startRequest(std::make_unique<MatchedReceive>(taken, Buffer{buf, count, &datatype}), request);
}

}  // namespace api
}  // namespace mpisim::shim
