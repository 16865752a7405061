#include "mpi_shim/p2p/attached_buffer.hpp"

#include <fmt/core.h>

#include <map>

#include "mpi_shim/abi/dialect.hpp"
#include "mpi_shim/api/p2p.hpp"
#include "mpi_shim/errors/mistake.hpp"
#include "mpi_shim/misuse/freed_buffers.hpp"

namespace mpisim::shim {
namespace {

// The process's own buffer serves the communicators that have none.
constexpr ContextId kWholeProcess = 0;

// What MPICH takes for each message. Buffers of a fixed size were usually chosen with such a library.
constexpr MPI_Count kLeanOverhead = 96;

struct AttachedBuffer {
  void* address = nullptr;
  MPI_Count size = 0;
  Origin attached;
  std::uint32_t variable = 0;  // from localVariableAt
  std::unique_ptr<BufferGuard> guard;
  bool warned = false;
  MPI_Count used = 0;
  std::vector<RequestId> sends;  // that may still be in it
  std::vector<MPI_Count> sizes;  // in step with `sends`

  bool isAutomatic() const { return address == MPI_BUFFER_AUTOMATIC; }

  Buffer memory() const { return {address, size, &predefinedType(MPI_BYTE)}; }

  void checkAlive() const {
    const Fate fate = size > 0 ? fateOf(address, variable) : Fate::Alive;
    if (fate == Fate::Alive) return;
    reportError(
        withFreeingPlace({.code = "buffer-released",
                          .message = fmt::format("the buffer for buffered sends {} while it is attached",
                                                 fate == Fate::Freed ? "was freed" : "went out of scope"),
                          .fix = "Keep the buffer until MPI_Buffer_detach has returned.",
                          .places = {placeOf(port::rank(), attached, "the buffer belongs to MPI from here"),
                                     here("and is needed here")}},
                         address));
  }

  bool hasRoomFor(MPI_Count bytes) const {
    return isAutomatic() || used + bytes + abi::bsendOverhead() <= size;
  }

  // Whether the message would fit with a leaner library. It would not if the size was computed from
  // MPI_BSEND_OVERHEAD, since the size would then shrink too.
  bool fitsElsewhere(MPI_Count bytes) const {
    const MPI_Count payload = used - std::ssize(sends) * abi::bsendOverhead() + bytes;
    for (MPI_Count messages = 1; messages <= std::ssize(sends) && bytes > 0; ++messages) {
      const MPI_Count rest = size - messages * abi::bsendOverhead();
      if (rest > 0 && rest <= payload && rest % bytes == 0) return false;
    }
    return payload + (std::ssize(sends) + 1) * kLeanOverhead <= size;
  }

  void reclaimFinished() {
    for (const Completion& completion : port::wait(WaitFor::Finished, sends, currentOrigin())) {
      freeRequestId(completion.request);
      used -= sizes[completion.position];
      sends[completion.position] = blockingRequest();
      sizes[completion.position] = 0;
    }
    std::erase(sends, blockingRequest());
    std::erase(sizes, 0);
  }

  std::vector<RequestId> takeSends() {
    used = 0;
    sizes = std::vector<MPI_Count>();
    return std::exchange(sends, {});
  }

  void flush() {
    const std::vector<RequestId> taken = takeSends();
    if (taken.empty()) return;
    checkAlive();
    port::wait(WaitFor::All, taken, currentOrigin());
    noteHearingFromOthers();
    for (const RequestId id : taken) freeRequestId(id);
  }
};

struct AttachedBuffers {
  std::map<ContextId, AttachedBuffer> byContext;
};

AttachedBuffer* findBuffer(ContextId context) {
  auto& byContext = rankLocal<AttachedBuffers>().byContext;
  const auto found = byContext.find(context);
  return found != byContext.end() ? &found->second : nullptr;
}

Mistake lackOfRoom(const AttachedBuffer* buffer, MPI_Count bytes) {
  Mistake mistake{.code = "bsend-buffer-too-small",
                  .message = "a buffered send needs a buffer, and none is attached",
                  .fix =
                      "Give MPI_Buffer_attach room for all messages that can be on their way at once: for "
                      "each, its MPI_Pack_size plus MPI_BSEND_OVERHEAD."};
  if (buffer != nullptr) {
    mistake.message =
        fmt::format("the message needs {} bytes plus MPI_BSEND_OVERHEAD ({}), but the attached buffer has {}",
                    bytes, abi::bsendOverhead(), std::max<MPI_Count>(buffer->size - buffer->used, 0));
    if (buffer->used > 0) {
      mistake.message += " left";
      mistake.notes.push_back(
          fmt::format("Earlier messages that have not been received may hold {} of its {} bytes.",
                      std::min(buffer->used, buffer->size), buffer->size));
    }
    mistake.places = {here(), placeOf(port::rank(), buffer->attached, "the buffer is attached here")};
  }
  return mistake;
}

void attach(ContextId context, void* address, MPI_Count size) {
  if (const AttachedBuffer* earlier = findBuffer(context)) {
    reject(MPI_ERR_BUFFER,
           {.code = "invalid-argument",
            .message = "a buffer is already attached",
            .fix = "Detach the first buffer before attaching another, or attach a larger one once.",
            .places = {here(), placeOf(port::rank(), earlier->attached, "it is attached here")}});
  }
  if (address == MPI_BUFFER_AUTOMATIC) size = 0;
  const Buffer memory{address, size, &predefinedType(MPI_BYTE)};
  check::buffer(memory, Access::Writes, "buffer");
  rankLocal<AttachedBuffers>().byContext[context] = {
      address, size, currentOrigin(), localVariableAt(address),
      guardBuffer(memory, Access::Reads, BufferGuard::Holder::AttachedBuffer, currentCall().record)};
}

void detach(ContextId context, void*& address, MPI_Count& size) {
  check::roomForPointer(&address, "buffer_addr");
  AttachedBuffer* buffer = findBuffer(context);
  if (buffer != nullptr) buffer->flush();
  address = buffer != nullptr ? buffer->address : nullptr;
  size = buffer != nullptr ? buffer->size : 0;
  rankLocal<AttachedBuffers>().byContext.erase(context);
}

void flush(ContextId context) {
  if (AttachedBuffer* buffer = findBuffer(context)) buffer->flush();
}

// Waits for the sends one after another.
class FlushRequest final : public Request {
 public:
  FlushRequest(ErrorSource* source, ContextId context) : Request(source) {
    if (AttachedBuffer* buffer = findBuffer(context)) sends_ = buffer->takeSends();
  }

  void start() override {
    if (!awaitNext()) port::completed(id, origin());
  }
  bool complete(const Completion& /*completion*/, MPI_Status& /*status*/) override {
    if (awaited != id) freeRequestId(awaited);
    return !awaitNext();
  }
  bool abandon() override { return false; }

 private:
  bool awaitNext() {
    if (sends_.empty()) return false;
    awaited = sends_.back();
    sends_.pop_back();
    return true;
  }

  std::vector<RequestId> sends_;
};

}  // namespace

void sendBuffered(const Communicator& comm, PeerAndTag to, const Buffer& data, const Origin& origin) {
  AttachedBuffer* buffer = findBuffer(comm.context);
  if (buffer == nullptr) buffer = findBuffer(kWholeProcess);
  const MPI_Count bytes = data.bytes();
  if (buffer == nullptr) reject(MPI_ERR_BUFFER, lackOfRoom(buffer, bytes));
  buffer->checkAlive();
  if (check::overlap(data, buffer->memory())) {
    reportError(
        {.code = "aliased-buffers",
         .message = "the data of a buffered send lies in the attached buffer, which MPI overwrites",
         .fix = "Attach separate memory, which the program does not use until it is detached.",
         .places = {here(), placeOf(port::rank(), buffer->attached, "the memory belongs to MPI from here")}});
  }
  if ((buffer->isAutomatic() || !buffer->hasRoomFor(bytes)) && !buffer->sends.empty())
    buffer->reclaimFinished();
  if (!buffer->hasRoomFor(bytes)) {
    if (!buffer->fitsElsewhere(bytes)) reject(MPI_ERR_BUFFER, lackOfRoom(buffer, bytes));
    if (!std::exchange(buffer->warned, true)) reportWarning(lackOfRoom(buffer, bytes));
  }

  const RequestId id = reserveRequestId();
  port::send(sendTo(comm, to, SendMode::Buffered, data, id, origin), Packed(data).bytes());
  if (buffer->isAutomatic() && !port::machineHas(Variation::FlushWaitsForReceives)) {
    port::release(id);
    return freeRequestId(id);
  }
  buffer->sends.push_back(id);
  buffer->sizes.push_back(bytes + abi::bsendOverhead());
  buffer->used += buffer->sizes.back();
}

void releaseAttachedBuffer(ContextId context) {
  AttachedBuffer* buffer = findRankLocal<AttachedBuffers>() != nullptr ? findBuffer(context) : nullptr;
  if (buffer == nullptr) return;
  if (!buffer->sends.empty()) buffer->checkAlive();
  for (const RequestId id : buffer->sends) {
    port::release(id);
    freeRequestId(id);
  }
  rankLocal<AttachedBuffers>().byContext.erase(context);
}

void releaseAttachedBuffers() {
  const auto* buffers = findRankLocal<AttachedBuffers>();
  while (buffers != nullptr && !buffers->byContext.empty())
    releaseAttachedBuffer(buffers->byContext.begin()->first);
}

namespace api {

void Buffer_attach(void* buffer, MPI_Count size) { attach(kWholeProcess, buffer, size); }
void Buffer_detach(void*& buffer_addr, MPI_Count& size) { detach(kWholeProcess, buffer_addr, size); }
void Buffer_flush() { flush(kWholeProcess); }
void Buffer_iflush(MPI_Request& request) {
  startRequest(std::make_unique<FlushRequest>(nullptr, kWholeProcess), request);
}

void Comm_attach_buffer(Communicator& comm, void* buffer, MPI_Count size) {
  attach(comm.context, buffer, size);
}
void Comm_detach_buffer(Communicator& comm, void*& buffer_addr, MPI_Count& size) {
  detach(comm.context, buffer_addr, size);
}
void Comm_flush_buffer(Communicator& comm) { flush(comm.context); }
void Comm_iflush_buffer(Communicator& comm, MPI_Request& request) {
  startRequest(std::make_unique<FlushRequest>(&comm, comm.context), request);
}

}  // namespace api
}  // namespace mpisim::shim
