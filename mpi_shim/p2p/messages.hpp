// The steps that all sends and receives are made of.
#pragma once

#include "mpi_shim/core/request.hpp"
#include "mpi_shim/core/status.hpp"
#include "mpi_shim/misuse/checks.hpp"
#include "simcore/protocol/port.hpp"

namespace mpisim::shim {

// From this size on, a send saves the copy that the core would make.
constexpr std::size_t kLeastBytesLent = 8192;

// A rank of a communicator, and a tag.
struct PeerAndTag {
  int peer = 0;
  int tag = 0;
};

inline Send sendTo(const Communicator& comm, PeerAndTag to, SendMode mode, const Buffer& data, RequestId id,
                   const Origin& origin) {
  return {.request = id,
          .destination = comm.peers.worldRank(to.peer),
          .context = comm.context,
          .tag = to.tag,
          .rankInCommunicator = comm.rank,
          .mode = mode,
          .isOvertaken = comm.messagesOvertake,
          .signature = check::sentSignature(data),
          .origin = origin};
}

inline Receive receiveFrom(const Communicator& comm, PeerAndTag from, RequestId id, const Origin& origin) {
  return {.request = id,
          .source = from.peer == MPI_ANY_SOURCE ? kAnySource : comm.peers.worldRank(from.peer),
          .context = comm.context,
          .tag = from.tag,
          .senders = comm.peers,
          .origin = origin};
}

inline void storeStatus(const Completion& message, MPI_Count bytes, MPI_Status& status) {
  status.MPI_SOURCE = message.rankInCommunicator;
  status.MPI_TAG = message.tag;
  setStatusBytes(status, bytes);
  setStatusCancelled(status, false);
}

// Puts a message into a receive's buffer, of whose `count` elements `existing` are really there.
// `status` may be null, and `receiver` is null for the current call.
inline void deliver(const Completion& message, const Buffer& existing, MPI_Count count, MPI_Status* status,
                    const CallRecord* receiver = nullptr) {
  const Buffer into = existing.slice(0, count);
  const auto bytes = static_cast<MPI_Count>(message.data.size());
  unpack(message.data, existing);
  if (status != nullptr) storeStatus(message, std::min(bytes, into.bytes()), *status);
  if (rankState().thorough) [[unlikely]]
    return check::arrivalThoroughly({message.signature, bytes, message.source, message.sender}, message.data,
                                    into, receiver);
  const std::uint64_t basicType = into.type->sequence.basicType;
  if (basicType != 0 && basicType == message.signature.basicType && bytes <= into.bytes()) return;
  check::arrival({message.signature, bytes, message.source, message.sender}, into, receiver);
}

// A request of one communicator that the program may cancel and free.
class MessageRequest : public Request {
 public:
  MessageRequest(Communicator& comm, PeerAndTag envelope) : Request(&comm), envelope_(envelope) {}

  void cancel() override {
    if (!isVoid()) port::cancel(id);
  }
  PeerAndTag envelope() const { return envelope_; }

 protected:
  Communicator& comm() const { return static_cast<Communicator&>(*errorSource); }
  bool isVoid() const { return envelope_.peer == MPI_PROC_NULL; }
  // The program may have given the memory to another request since it made this persistent one.
  void recheckBuffer(Access access) const {
    if (persistent && !isVoid()) checkNotInUse(watches.buffer(), access, "the buffer of a request");
  }

 private:
  PeerAndTag envelope_;
};

}  // namespace mpisim::shim
