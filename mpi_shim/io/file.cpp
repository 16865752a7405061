// Opening, closing, sizing and viewing files.
#include "mpi_shim/io/file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstring>
#include <utility>

#include "mpi_shim/api/io.hpp"
#include "mpi_shim/collectives/exchange.hpp"
#include "mpi_shim/collectives/internal.hpp"
#include "mpi_shim/communicators/creation.hpp"
#include "mpi_shim/communicators/groups.hpp"
#include "mpi_shim/core/rank_state.hpp"
#include "mpi_shim/errors/handlers.hpp"
#include "mpi_shim/errors/mistake.hpp"
#include "mpi_shim/libc/descriptors.hpp"
#include "mpi_shim/misuse/checks.hpp"
#include "simcore/protocol/port.hpp"

namespace mpisim::shim {
namespace {

constexpr int kAccessModes = MPI_MODE_RDONLY | MPI_MODE_WRONLY | MPI_MODE_RDWR;
constexpr int kAllModes = kAccessModes | MPI_MODE_CREATE | MPI_MODE_EXCL | MPI_MODE_DELETE_ON_CLOSE |
                          MPI_MODE_UNIQUE_OPEN | MPI_MODE_SEQUENTIAL | MPI_MODE_APPEND;
constexpr mode_t kPermissions = 0666;
// All ranks together have the descriptors of one process.
constexpr int kMostRanksKeepingOpen = 256;

int errorClassFor(int systemError) {
  // clang-format off
  switch (systemError) {
    case ENOENT: return MPI_ERR_NO_SUCH_FILE;
    case EEXIST: return MPI_ERR_FILE_EXISTS;
    case EACCES: case EPERM: return MPI_ERR_ACCESS;
    case EROFS: return MPI_ERR_READ_ONLY;
    case ENOSPC: return MPI_ERR_NO_SPACE;
    case EDQUOT: return MPI_ERR_QUOTA;
    case EBUSY: case ETXTBSY: return MPI_ERR_FILE_IN_USE;
    case ENAMETOOLONG: case ENOTDIR: case EISDIR: case ELOOP: return MPI_ERR_BAD_FILE;
    default: return MPI_ERR_IO;
  }
  // clang-format on
}

void checkMode(int mode) {
  if ((mode & ~kAllModes) != 0 || std::popcount(static_cast<unsigned>(mode & kAccessModes)) != 1) {
    rejectFileUse(MPI_ERR_AMODE,
                  "amode must have exactly one of MPI_MODE_RDONLY, MPI_MODE_WRONLY and MPI_MODE_RDWR",
                  "To write a new file, pass MPI_MODE_CREATE | MPI_MODE_WRONLY.");
  }
  if ((mode & MPI_MODE_RDONLY) != 0 && (mode & (MPI_MODE_CREATE | MPI_MODE_EXCL)) != 0) {
    rejectFileUse(MPI_ERR_AMODE, "MPI_MODE_RDONLY cannot go with MPI_MODE_CREATE or MPI_MODE_EXCL",
                  "Leave them out, or use MPI_MODE_RDWR.");
  }
  if ((mode & MPI_MODE_RDWR) != 0 && (mode & MPI_MODE_SEQUENTIAL) != 0) {
    rejectFileUse(MPI_ERR_AMODE, "MPI_MODE_RDWR cannot go with MPI_MODE_SEQUENTIAL",
                  "Use MPI_MODE_RDONLY or MPI_MODE_WRONLY.");
  }
}

struct Opened {
  std::int32_t descriptor = -1;
  std::int32_t error = 0;
  std::int64_t size = 0;
};

std::uint64_t identityOf(std::string_view path) {
  return Fingerprint::of(std::as_bytes(std::span(path.substr(path.rfind('/') + 1)))).low;
}

Opened openPath(const char* path, int mode) {
  int flags = (mode & MPI_MODE_RDONLY) != 0 ? O_RDONLY : (mode & MPI_MODE_WRONLY) != 0 ? O_WRONLY : O_RDWR;
  if ((mode & MPI_MODE_CREATE) != 0) flags |= (mode & MPI_MODE_EXCL) != 0 ? O_CREAT | O_EXCL : O_CREAT;
  const int descriptor = open(path, flags | O_CLOEXEC, kPermissions);
  if (descriptor < 0) return {.error = errno};
  // Asking for the size makes the order of other ranks' writes matter.
  if ((mode & (MPI_MODE_RDONLY | MPI_MODE_APPEND)) == 0) return {descriptor};
  struct stat status {};
  if (fstat(descriptor, &status) != 0 || S_ISDIR(status.st_mode)) {
    close(descriptor);
    return {.error = EISDIR};
  }
  return {descriptor, 0, status.st_size};
}

// Rank 0 goes first, so that it alone creates the file. Either all succeed or all fail.
Opened openTogether(Communicator& comm, const char* path, int mode) {
  Opened own = comm.rank == 0 ? openPath(path, mode) : Opened();
  const std::uint64_t identity = identityOf(path);
  if (readAs<std::uint64_t>(shareFromRoot(comm, 0, asBytes(identity))) != identity) {
    reportError({.code = "file-misuse",
                 .message = fmt::format(
                     "this rank opens \"{}\", but rank 0 names another file in the same call", path),
                 .fix = "All ranks of the communicator open one file together. For a file of its own, a rank "
                        "passes MPI_COMM_SELF."});
  }
  if (comm.rank != 0) own = openPath(path, mode & ~MPI_MODE_EXCL);
  if (own.error == 0 && port::worldSize() > kMostRanksKeepingOpen) close(std::exchange(own.descriptor, -1));
  const int error = readAs<int>(combineAll(comm, asBytes(own.error), Combiner::FirstError).data);
  if (error == 0) return own;
  if (own.descriptor >= 0) close(own.descriptor);
  failWith(error, path);
}

// Rank 0 acts once every rank has got here, and all learn its errno, or 0.
void actOnce(File& file, const std::function<int()>& act) {
  synchronise(*file.comm);
  const int own = file.comm->rank == 0 && act() != 0 ? errno : 0;
  const int error = readAs<int>(shareFromRoot(*file.comm, 0, asBytes(own)));
  if (error != 0) failWith(error, file.path);
}

void resize(MPI_File handle, MPI_Offset size, bool mayShrink) {
  File& file = fileOf(handle);
  check::notNegative(size, "size");
  file.requireNothingPending();
  file.requireWritable();
  file.requireRandomAccess();
  file.consistency.flush();
  agreeOn(*file.comm, asBytes(size), "size");
  actOnce(file,
          [&] { return mayShrink || file.size() < size ? ftruncate(Descriptor(file).get(), size) : 0; });
}

MPI_Offset sought(File& file, MPI_Offset current, MPI_Offset offset, int whence) {
  if (whence != MPI_SEEK_SET && whence != MPI_SEEK_CUR && whence != MPI_SEEK_END) {
    rejectArgument(
        MPI_ERR_ARG, fmt::format("whence is {}, which is none of MPI's constants for it", whence),
        "Pass MPI_SEEK_SET, MPI_SEEK_CUR or MPI_SEEK_END. They differ from SEEK_SET and its like.");
  }
  if (whence != MPI_SEEK_SET) offset += whence == MPI_SEEK_CUR ? current : file.view.endOffset(file.size());
  check::notNegative(offset, "the new position");
  return offset;
}

// MPI_File_get_info tells a program which of its hints are known. These are the ones that MPI reserves.
void takeHints(File& file, MPI_Info info) {
  static constexpr std::array<std::string_view, 15> kKnown = {
      "access_style", "cb_block_size", "cb_buffer_size",       "cb_nodes",        "chunked",
      "chunked_item", "chunked_size",  "collective_buffering", "file_perm",       "filename",
      "io_node_list", "nb_proc",       "num_io_nodes",         "striping_factor", "striping_unit"};
  const Hints given = hintsOf(info);
  for (const Hints::Entry& entry : given.entries()) {
    if (std::ranges::find(kKnown, entry.key) != kKnown.end()) file.hints.set(entry.key, entry.value);
  }
}

}  // namespace

Ref<Blob> firstError(std::span<const Bytes> errors, std::uint64_t /*argument*/) {
  const auto failed =
      std::find_if(errors.begin(), errors.end(), [](Bytes error) { return readAs<int>(error) != 0; });
  return Blob::copyOf(failed == errors.end() ? errors.front() : *failed);
}

Descriptor::Descriptor(const File& file) : value_(file.descriptor), owned_(value_ < 0) {
  if (!owned_) return;
  const Opened opened = openPath(file.path.c_str(), file.mode & kAccessModes);
  if (opened.error != 0) failWith(opened.error, file.path);
  value_ = opened.descriptor;
}

Descriptor::~Descriptor() {
  if (owned_) close(value_);
}

MPI_Count File::read(std::span<const FileStretch> stretches, std::span<std::byte> into) const {
  const long moved = libc::readStretches(*libc::fileOf(Descriptor(*this).get()), stretches, into);
  if (moved < 0) failWith(static_cast<int>(-moved), path);
  return moved;
}

void File::write(std::span<const FileStretch> stretches, Bytes data) const {
  const long moved = libc::writeStretches(*libc::fileOf(Descriptor(*this).get()), stretches, data);
  if (moved < std::ssize(data)) failWith(moved < 0 ? static_cast<int>(-moved) : ENOSPC, path);
}

void File::meet() const {
  Exchange meeting(*comm, CollectiveShape::Barrier, Needs::Nobody);
  launch(*comm, meeting);
}

void File::requireNothingPending() const {
  requireNoSplitCollective();
  if (pendingRequests == 0) return;
  reportError(
      {.code = "file-misuse",
       .message = fmt::format("{} is called while a non-blocking access to \"{}\" has not been completed",
                              currentCallName(), path),
       .fix = "Complete the request with MPI_Wait first."});
}

MPI_Offset File::size() {
  consistency.flush();
  struct stat status {};
  if (fstat(Descriptor(*this).get(), &status) != 0) failWith(errno, path);
  return status.st_size;
}

void File::requireNoSplitCollective() const {
  if (!splitCollective) return;
  reject(MPI_ERR_IO, {.code = "file-misuse",
                      .message = fmt::format("{} is called while the {} at {{@1}} has not been ended",
                                             currentCallName(), splitCollective->began.call()),
                      .fix = "Make the matching call that ends in _end first.",
                      .places = {here(), placeOf(port::rank(), splitCollective->began, "is still pending")}});
}

void File::requireRandomAccess() const {
  if (!has(MPI_MODE_SEQUENTIAL)) return;
  rejectFileUse(MPI_ERR_UNSUPPORTED_OPERATION,
                fmt::format("{} cannot be used on a file opened with MPI_MODE_SEQUENTIAL", currentCallName()),
                "Use the calls that end in _shared or _ordered, or leave that mode out.");
}

void File::requireWritable() const {
  if (!has(MPI_MODE_RDONLY)) return;
  rejectFileUse(
      MPI_ERR_READ_ONLY,
      fmt::format("{} cannot change \"{}\", which was opened with MPI_MODE_RDONLY", currentCallName(), path),
      "Open it with MPI_MODE_WRONLY or MPI_MODE_RDWR.");
}

void failWith(int systemError, const std::string& path) {
  if (!errorsAreFatal()) throw CallFailed{errorClassFor(systemError)};
  rejectFileUse(errorClassFor(systemError),
                fmt::format("{} failed on \"{}\": {}", currentCallName(), path, std::strerror(systemError)),
                "Check the name of the file and the mode in which it is opened.");
}

void rejectFileUse(int errorCode, std::string message, std::string fix) {
  reject(errorCode, {"file-misuse", std::move(message), std::move(fix)});
}

void api::File_open(Communicator& comm, const char* path, int mode, MPI_Info info, MPI_File& handle) {
  currentCall().errorSource = &defaultFileErrorSource();
  handle = MPI_FILE_NULL;
  requireIntra(comm);
  checkMode(mode);
  agreeOn(comm, asBytes(mode), "amode");
  const Opened opened = openTogether(comm, path, mode);

  const Ref<File> file = new File(copyOf(comm));
  file->inheritErrorHandler(defaultFileErrorSource());
  file->path = path;
  file->descriptor = opened.descriptor;
  file->mode = mode;
  takeHints(*file, info);
  file->position = file->has(MPI_MODE_APPEND) ? opened.size : 0;
  file->sharedPointer = std::make_unique<SharedPointer>(*file->comm, file->position);
  handle = publish<MPI_File>(*file);
}

void api::File_close(MPI_File& handle) {
  const Ref<File> file = &fileOf(handle);
  file->requireNothingPending();
  file->consistency.flush();
  synchronise(*file->comm);
  file->consistency.forgetAccesses();
  file->sharedPointer.reset();
  retire(*file);
  handle = MPI_FILE_NULL;
  if (file->descriptor >= 0) close(file->descriptor);
  if (file->has(MPI_MODE_DELETE_ON_CLOSE)) actOnce(*file, [&] { return unlink(file->path.c_str()); });
}

void api::File_delete(const char* path, MPI_Info /*info*/) {
  currentCall().errorSource = &defaultFileErrorSource();
  if (unlink(path) != 0) failWith(errno, path);
}

void api::File_set_size(MPI_File handle, MPI_Offset size) { resize(handle, size, true); }
void api::File_preallocate(MPI_File handle, MPI_Offset size) { resize(handle, size, false); }
void api::File_get_size(MPI_File handle, MPI_Offset& size) { size = fileOf(handle).size(); }
void api::File_get_group(MPI_File handle, MPI_Group& group) {
  group = publishGroup(fileOf(handle).comm->group);
}
void api::File_get_amode(MPI_File handle, int& mode) { mode = fileOf(handle).mode; }

void api::File_set_info(MPI_File handle, MPI_Info info) {
  File& file = fileOf(handle);
  file.meet();
  takeHints(file, info);
}

void api::File_get_info(MPI_File handle, MPI_Info& info) { info = publishInfo(fileOf(handle).hints); }

void api::File_set_atomicity(MPI_File handle, int flag) {
  File& file = fileOf(handle);
  file.consistency.flush();
  agreeOn(*file.comm, asBytes(static_cast<int>(flag != 0)), "flag");
  file.atomic = flag != 0;
}

void api::File_get_atomicity(MPI_File handle, int& flag) { flag = fileOf(handle).atomic; }

void api::File_sync(MPI_File handle) {
  File& file = fileOf(handle);
  file.requireNothingPending();
  file.consistency.flush();
  file.meet();
}

void api::File_set_view(MPI_File handle, MPI_Offset displacement, const Datatype& etype,
                        const Datatype& filetype, const char* datarep, MPI_Info info) {
  File& file = fileOf(handle);
  file.requireNothingPending();
  takeHints(file, info);
  const bool fromPointer = file.has(MPI_MODE_SEQUENTIAL);
  if (fromPointer != (displacement == MPI_DISPLACEMENT_CURRENT)) {
    rejectFileUse(MPI_ERR_ARG,
                  "disp must be MPI_DISPLACEMENT_CURRENT if, and only if, the file is sequential",
                  "Pass the number of bytes to skip, or open the file with MPI_MODE_SEQUENTIAL.");
  }
  if (!fromPointer) check::notNegative(displacement, "disp");
  View view(displacement, etype, filetype, datarep, !file.has(MPI_MODE_RDONLY));
  if (fromPointer) view.displacement = file.view.byteOffsetOf(file.sharedPointer->agreedValue());
  agreeOn(*file.comm, asBytes(static_cast<int>(view.external)), "datarep");
  file.view = std::move(view);
  file.position = 0;
  file.sharedPointer->reset(0);
}

void api::File_get_view(MPI_File handle, MPI_Offset& displacement, MPI_Datatype& etype,
                        MPI_Datatype& filetype, char* datarep) {
  const View& view = fileOf(handle).view;
  displacement = view.displacement;
  etype = publishCopy(*view.etype);
  filetype = publishCopy(*view.filetype);
  copyString(view.datarep, datarep, MPI_MAX_DATAREP_STRING);
}

void api::File_get_type_extent(MPI_File handle, const Datatype& type, MPI_Count& extent) {
  extent = fileOf(handle).view.extentOf(type);
}

void api::File_get_byte_offset(MPI_File handle, MPI_Offset offset, MPI_Offset& displacement) {
  check::notNegative(offset, "offset");
  displacement = fileOf(handle).view.byteOffsetOf(offset);
}

void api::File_seek(MPI_File handle, MPI_Offset offset, int whence) {
  File& file = fileOf(handle);
  file.requireRandomAccess();
  file.position = sought(file, file.position, offset, whence);
}

void api::File_seek_shared(MPI_File handle, MPI_Offset offset, int whence) {
  File& file = fileOf(handle);
  file.requireRandomAccess();
  agreeOn(*file.comm, asBytes(std::array<MPI_Offset, 2>{offset, whence}), "offset and whence");
  file.sharedPointer->reset(sought(file, file.sharedPointer->agreedValue(), offset, whence));
}

void api::File_get_position(MPI_File handle, MPI_Offset& offset) {
  fileOf(handle).requireRandomAccess();
  offset = fileOf(handle).position;
}

void api::File_get_position_shared(MPI_File handle, MPI_Offset& offset) {
  offset = fileOf(handle).sharedPointer->advance(0);
}

}  // namespace mpisim::shim
