// Reading and writing files. The calls differ in three ways: where they start, whether they are
// collective, and how they complete.
#include <fmt/core.h>

#include "mpi_shim/api/io.hpp"
#include "mpi_shim/collectives/exchange.hpp"
#include "mpi_shim/core/rank_state.hpp"
#include "mpi_shim/core/request.hpp"
#include "mpi_shim/core/status.hpp"
#include "mpi_shim/errors/mistake.hpp"
#include "mpi_shim/io/file.hpp"
#include "mpi_shim/misuse/checks.hpp"
#include "simcore/protocol/port.hpp"

namespace mpisim::shim {
namespace {

enum class From : std::uint8_t { Offset, OwnPointer, SharedPointer, SharedInOrder };

struct Job {
  MPI_File handle;
  Buffer buffer;
  bool reads;
  From from;
  bool collective;
  MPI_Offset offset;
};

constexpr bool kAlone = false;
constexpr bool kTogether = true;

Job reading(MPI_File handle, const Buffer& buffer, From from, bool collective, MPI_Offset offset = 0) {
  return {handle, buffer, true, from, collective, offset};
}

Job writing(MPI_File handle, const Buffer& buffer, From from, bool collective, MPI_Offset offset = 0) {
  return {handle, buffer, false, from, collective, offset};
}

void checkAgainstView(const Buffer& buffer, const View& view) {
  const MPI_Count bytes = buffer.count * view.sizeOf(*buffer.type);
  if (bytes == 0 || view.isEmpty()) return;
  const Datatype& etype = *view.etype;
  const bool whole = bytes % view.elementSize == 0;
  const auto isBytes = [](const Datatype& type) { return type.sequence.basicType == valueOf(MPI_BYTE); };
  if (whole && (isBytes(etype) || isBytes(*buffer.type) ||
                check::typesMatch(buffer.signature(), buffer.bytes(), etype))) {
    return;
  }
  Mistake mistake{"type-mismatch",
                  fmt::format("{} moves {}, but each element of the file's view is {}", currentCallName(),
                              check::describeData(buffer.signature(), buffer.bytes()),
                              check::describeData(etype.signatureOf(etype.size), etype.size)),
                  "Give MPI_File_set_view an etype that matches the data."};
  if (!whole) reject(MPI_ERR_TYPE, std::move(mistake));
  check::reportTypeMismatch(std::move(mistake), buffer.signature(), etype.signatureOf(etype.size));
}

void checkJob(const Job& job, const File& file) {
  if (job.collective) file.requireNoSplitCollective();
  if (job.from == From::Offset || job.from == From::OwnPointer) file.requireRandomAccess();
  if (!job.reads) file.requireWritable();
  if (job.reads && file.has(MPI_MODE_WRONLY)) {
    rejectFileUse(MPI_ERR_ACCESS,
                  fmt::format("{} cannot read \"{}\", which was opened with MPI_MODE_WRONLY",
                              currentCallName(), file.path),
                  "Open it with MPI_MODE_RDONLY or MPI_MODE_RDWR.");
  }
  check::notNegative(job.offset, "offset");
  check::buffer(job.buffer, job.reads ? Access::Writes : Access::Reads, "buf");
  checkAgainstView(job.buffer, file.view);
}

// Moves the pointer that the job uses.
MPI_Offset claim(const Job& job, File& file, MPI_Count bytes) {
  const MPI_Offset step = file.view.isEmpty() ? 0 : bytes / file.view.elementSize;
  switch (job.from) {
    case From::Offset:
      return job.offset;
    case From::OwnPointer:
      return std::exchange(file.position, file.position + step);
    case From::SharedPointer:
      return step == 0 ? 0 : file.sharedPointer->advance(step);
    default:
      return file.sharedPointer->advanceInOrder(step);
  }
}

std::vector<FileStretch> stretchesOf(const View& view, MPI_Offset offset, MPI_Count bytes) {
  std::vector<FileStretch> stretches;
  view.forEachStretch(offset, bytes, [&](MPI_Offset at, MPI_Count length) {
    stretches.push_back({static_cast<std::uint64_t>(at), static_cast<std::uint64_t>(length)});
    return true;
  });
  return stretches;
}

// Names a non-blocking access among those of all ranks.
std::uint64_t batchOf(RequestId request) {
  return static_cast<std::uint64_t>(port::rank() + 1) << 32U | request;
}
constexpr std::uint64_t kOverAtOnce = 0;

MPI_Count readThroughView(File& file, MPI_Offset offset, std::span<std::byte> into, std::uint64_t batch) {
  const std::vector<FileStretch> stretches = stretchesOf(file.view, offset, std::ssize(into));
  if (stretches.empty()) return 0;
  file.consistency.noteAccess(stretches, {}, batch);
  file.consistency.flush();
  return file.read(stretches, into);
}

MPI_Count writeThroughView(File& file, MPI_Offset offset, Bytes data, std::uint64_t batch) {
  const std::vector<FileStretch> stretches = stretchesOf(file.view, offset, std::ssize(data));
  if (stretches.empty()) return 0;
  file.consistency.noteAccess(stretches, data, batch);
  if (!file.consistency.caches(stretches, data)) file.write(stretches, data);
  return std::ssize(data);
}

// What `fileBytes` of the buffer's data come to in memory.
MPI_Count bytesInMemory(const Buffer& buffer, const View& view, MPI_Count fileBytes) {
  const MPI_Count each = view.sizeOf(*buffer.type);
  return each == buffer.type->size ? fileBytes : fileBytes / each * buffer.type->size;
}

MPI_Count writeData(File& file, MPI_Offset offset, const Buffer& buffer, MPI_Count fileBytes,
                    std::uint64_t batch) {
  if (!file.view.external) return writeThroughView(file, offset, Packed(buffer).bytes(), batch);
  Message converted(fileBytes);
  packExternal(buffer, converted.data());
  return writeThroughView(file, offset, converted, batch);
}

FileTransfer carryOut(const Job& job, std::uint64_t batch) {
  File& file = fileOf(job.handle);
  const Buffer& buffer = job.buffer;
  const MPI_Count wanted = buffer.count * file.view.sizeOf(*buffer.type);
  const MPI_Offset offset = claim(job, file, wanted);
  FileTransfer transfer{.buffer = buffer, .type = buffer.type, .began = currentOrigin()};
  MPI_Count moved = 0;
  if (!job.reads) {
    moved = writeData(file, offset, buffer, wanted, batch);
  } else if (batch == kOverAtOnce && buffer.isContiguous() && !file.view.external) {
    moved = readThroughView(file, offset, std::span(buffer.data(), wanted), batch);
  } else {
    transfer.read.resize(wanted);
    moved = readThroughView(file, offset, std::span(transfer.read), batch);
    transfer.read.resize(moved);
    transfer.external = file.view.external;
  }
  transfer.bytes = bytesInMemory(buffer, file.view, moved);
  return transfer;
}

void land(const FileTransfer& transfer, MPI_Status* status) {
  if (transfer.external && transfer.bytes > 0) {
    unpackExternal(transfer.read.data(), transfer.buffer.slice(0, transfer.bytes / transfer.type->size));
  } else if (!transfer.external && !transfer.read.empty()) {
    unpack(transfer.read, transfer.buffer);
  }
  MPI_Status result = kEmptyStatus;
  setStatusBytes(result, transfer.bytes);
  storeStatus(result, status);
}

// The ranks meet before they read and after they write, even if the write fails.
FileTransfer carryOutBlocking(const Job& job, std::uint64_t batch) {
  const File& file = fileOf(job.handle);
  checkJob(job, file);
  if (!job.collective) return carryOut(job, batch);
  if (job.reads) file.meet();
  FileTransfer transfer;
  try {
    transfer = carryOut(job, batch);
  } catch (const CallFailed&) {
    if (!job.reads) file.meet();
    throw;
  }
  if (!job.reads) file.meet();
  return transfer;
}

void finish(const Job& job, MPI_Status* status) { land(carryOutBlocking(job, kOverAtOnce), status); }

class FileRequest final : public Request {
 public:
  FileRequest(File& file, const Job& job)
      : Request(&file),
        file_(file),
        comm_(job.collective ? file.comm : nullptr),
        transfer_(carryOut(job, batchOf(id))) {
    ++file.pendingRequests;
    watch(job.buffer, job.reads ? Access::Writes : Access::Reads);
  }

  void start() override {
    if (!comm_) return port::completed(id, origin());
    Exchange barrier(*comm_, CollectiveShape::Barrier, Needs::Nobody);
    barrier.operation.request = id;
    barrier.takeTurn(*comm_);
    barrier.post();
  }
  bool complete(const Completion& /*completion*/, MPI_Status& status) override {
    land(transfer_, &status);
    if (!abandoned) endAccess();
    return true;
  }
  void cancel() override {
    if (comm_) Request::cancel();
  }
  bool abandon() override {
    if (comm_) return Request::abandon();
    endAccess();
    return false;
  }

 private:
  void endAccess() {
    --file_.pendingRequests;
    file_.consistency.complete(batchOf(id));
  }

  File& file_;              // kept alive as the source of errors
  Ref<Communicator> comm_;  // if it is collective
  FileTransfer transfer_;
};

void start(const Job& job, MPI_Request& request) {
  checkJob(job, fileOf(job.handle));
  startRequest(std::make_unique<FileRequest>(fileOf(job.handle), job), request);
}

void begin(const Job& job) {
  File& file = fileOf(job.handle);
  file.splitCollective = carryOutBlocking(job, batchOf(blockingRequest()));
  file.splitGuard = guardBuffer(job.buffer, job.reads ? Access::Writes : Access::Reads,
                                BufferGuard::Holder::SplitCollective, currentCall().record);
}

void end(MPI_File handle, MPI_Status* status) {
  std::optional<FileTransfer>& pending = fileOf(handle).splitCollective;
  const std::string_view call = currentCallName();
  const std::string opener = std::string(call.substr(0, call.rfind('_'))) + "_begin";
  if (!pending || !std::string_view(pending->began.call()).starts_with(opener)) {
    rejectFileUse(MPI_ERR_IO, fmt::format("{} is called with no {} to end", call, opener),
                  "End each split collective with the call of the same name, before the next begins.");
  }
  fileOf(handle).splitGuard = nullptr;
  land(*pending, status);
  pending.reset();
  fileOf(handle).consistency.complete(batchOf(blockingRequest()));
}

}  // namespace

void api::File_read(MPI_File file, void* buf, MPI_Count count, const Datatype& type, MPI_Status* status) {
  finish(reading(file, {buf, count, &type}, From::OwnPointer, kAlone), status);
}
void api::File_iread(MPI_File file, void* buf, MPI_Count count, const Datatype& type, MPI_Request& request) {
  start(reading(file, {buf, count, &type}, From::OwnPointer, kAlone), request);
}
void api::File_read_all(MPI_File file, void* buf, MPI_Count count, const Datatype& type, MPI_Status* status) {
  finish(reading(file, {buf, count, &type}, From::OwnPointer, kTogether), status);
}
void api::File_iread_all(MPI_File file, void* buf, MPI_Count count, const Datatype& type,
                         MPI_Request& request) {
  start(reading(file, {buf, count, &type}, From::OwnPointer, kTogether), request);
}
void api::File_read_all_begin(MPI_File file, void* buf, MPI_Count count, const Datatype& type) {
  begin(reading(file, {buf, count, &type}, From::OwnPointer, kTogether));
}
void api::File_read_at(MPI_File file, MPI_Offset offset, void* buf, MPI_Count count, const Datatype& type,
                       MPI_Status* status) {
  finish(reading(file, {buf, count, &type}, From::Offset, kAlone, offset), status);
}
void api::File_iread_at(MPI_File file, MPI_Offset offset, void* buf, MPI_Count count, const Datatype& type,
                        MPI_Request& request) {
  start(reading(file, {buf, count, &type}, From::Offset, kAlone, offset), request);
}
void api::File_read_at_all(MPI_File file, MPI_Offset offset, void* buf, MPI_Count count, const Datatype& type,
                           MPI_Status* status) {
  finish(reading(file, {buf, count, &type}, From::Offset, kTogether, offset), status);
}
void api::File_iread_at_all(MPI_File file, MPI_Offset offset, void* buf, MPI_Count count,
                            const Datatype& type, MPI_Request& request) {
  start(reading(file, {buf, count, &type}, From::Offset, kTogether, offset), request);
}
void api::File_read_at_all_begin(MPI_File file, MPI_Offset offset, void* buf, MPI_Count count,
                                 const Datatype& type) {
  begin(reading(file, {buf, count, &type}, From::Offset, kTogether, offset));
}
void api::File_read_shared(MPI_File file, void* buf, MPI_Count count, const Datatype& type,
                           MPI_Status* status) {
  finish(reading(file, {buf, count, &type}, From::SharedPointer, kAlone), status);
}
void api::File_iread_shared(MPI_File file, void* buf, MPI_Count count, const Datatype& type,
                            MPI_Request& request) {
  start(reading(file, {buf, count, &type}, From::SharedPointer, kAlone), request);
}
void api::File_read_ordered(MPI_File file, void* buf, MPI_Count count, const Datatype& type,
                            MPI_Status* status) {
  finish(reading(file, {buf, count, &type}, From::SharedInOrder, kTogether), status);
}
void api::File_read_ordered_begin(MPI_File file, void* buf, MPI_Count count, const Datatype& type) {
  begin(reading(file, {buf, count, &type}, From::SharedInOrder, kTogether));
}
void api::File_read_all_end(MPI_File file, void* /*buf*/, MPI_Status* status) { end(file, status); }

void api::File_write(MPI_File file, const void* buf, MPI_Count count, const Datatype& type,
                     MPI_Status* status) {
  finish(writing(file, {buf, count, &type}, From::OwnPointer, kAlone), status);
}
void api::File_iwrite(MPI_File file, const void* buf, MPI_Count count, const Datatype& type,
                      MPI_Request& request) {
  start(writing(file, {buf, count, &type}, From::OwnPointer, kAlone), request);
}
void api::File_write_all(MPI_File file, const void* buf, MPI_Count count, const Datatype& type,
                         MPI_Status* status) {
  finish(writing(file, {buf, count, &type}, From::OwnPointer, kTogether), status);
}
void api::File_iwrite_all(MPI_File file, const void* buf, MPI_Count count, const Datatype& type,
                          MPI_Request& request) {
  start(writing(file, {buf, count, &type}, From::OwnPointer, kTogether), request);
}
void api::File_write_all_begin(MPI_File file, const void* buf, MPI_Count count, const Datatype& type) {
  begin(writing(file, {buf, count, &type}, From::OwnPointer, kTogether));
}
void api::File_write_at(MPI_File file, MPI_Offset offset, const void* buf, MPI_Count count,
                        const Datatype& type, MPI_Status* status) {
  finish(writing(file, {buf, count, &type}, From::Offset, kAlone, offset), status);
}
void api::File_iwrite_at(MPI_File file, MPI_Offset offset, const void* buf, MPI_Count count,
                         const Datatype& type, MPI_Request& request) {
  start(writing(file, {buf, count, &type}, From::Offset, kAlone, offset), request);
}
void api::File_write_at_all(MPI_File file, MPI_Offset offset, const void* buf, MPI_Count count,
                            const Datatype& type, MPI_Status* status) {
  finish(writing(file, {buf, count, &type}, From::Offset, kTogether, offset), status);
}
void api::File_iwrite_at_all(MPI_File file, MPI_Offset offset, const void* buf, MPI_Count count,
                             const Datatype& type, MPI_Request& request) {
  start(writing(file, {buf, count, &type}, From::Offset, kTogether, offset), request);
}
void api::File_write_at_all_begin(MPI_File file, MPI_Offset offset, const void* buf, MPI_Count count,
                                  const Datatype& type) {
  begin(writing(file, {buf, count, &type}, From::Offset, kTogether, offset));
}
void api::File_write_shared(MPI_File file, const void* buf, MPI_Count count, const Datatype& type,
                            MPI_Status* status) {
  finish(writing(file, {buf, count, &type}, From::SharedPointer, kAlone), status);
}
void api::File_iwrite_shared(MPI_File file, const void* buf, MPI_Count count, const Datatype& type,
                             MPI_Request& request) {
  start(writing(file, {buf, count, &type}, From::SharedPointer, kAlone), request);
}
void api::File_write_ordered(MPI_File file, const void* buf, MPI_Count count, const Datatype& type,
                             MPI_Status* status) {
  finish(writing(file, {buf, count, &type}, From::SharedInOrder, kTogether), status);
}
void api::File_write_ordered_begin(MPI_File file, const void* buf, MPI_Count count, const Datatype& type) {
  begin(writing(file, {buf, count, &type}, From::SharedInOrder, kTogether));
}
void api::File_write_all_end(MPI_File file, const void* /*buf*/, MPI_Status* status) { end(file, status); }

}  // namespace mpisim::shim
