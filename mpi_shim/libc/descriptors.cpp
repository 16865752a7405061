#include "mpi_shim/libc/descriptors.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>

#include "mpi_shim/libc/boot_memory.hpp"
#include "mpi_shim/libc/own_process_calls.hpp"
#include "mpi_shim/libc/stdio_queries.hpp"
#include "mpi_shim/watch/watch.hpp"
#include "simcore/link/command_link.hpp"
#include "simcore/process/own_process.hpp"
#include "simcore/protocol/port.hpp"
#include "support/limits.hpp"

namespace mpisim::libc {
namespace {

constexpr std::size_t kMostDescriptors = 65536;

std::vector<std::shared_ptr<OpenFile>>& table() {
  auto& descriptors = process().descriptors;
  if (descriptors.empty()) {
    descriptors = {std::make_shared<OpenFile>(OpenFile{FileKind::Input, O_RDONLY}),
                   std::make_shared<OpenFile>(OpenFile{FileKind::Output, O_WRONLY}),
                   std::make_shared<OpenFile>(OpenFile{FileKind::ErrorOutput, O_WRONLY})};
  }
  return descriptors;
}

bool hasTable() {
  return this_rank::hasOwnProcess || (processIfAny() && !processIfAny()->descriptors.empty());
}

// The host supplies globals and unset blocks when they fault, but the kernel would only answer EFAULT.
void faultIn(Bytes memory, bool forWriting) {
  if (this_rank::hasOwnProcess) return;
  const auto begin = reinterpret_cast<Address>(memory.data());
  const this_rank::Region region = this_rank::regionAround(memory.data());
  const bool mayFault =
      region.storage == this_rank::Storage::Global || region.storage == this_rank::Storage::Heap;
  const Address limit = mayFault ? region.end : boot_memory::endAround(begin);
  const Address end = std::min(limit, begin + memory.size());
  for (Address at = begin; at < end; at = roundUp(at + 1, machine::pageSize())) {
    auto* place = reinterpret_cast<volatile char*>(at);
    const char value = *place;
    if (forWriting) *place = value;
  }
}

long print(port::Stream stream, Bytes text) {
  if (text.size() > machine::kSmallestPageSize) faultIn(text, false);  // a short text is copied on its way
  own_process::chargeMeasuredWork();
  if (!text.empty()) port::write(stream, text);
  this_rank::scrub();
  // An unbuffered stream still keeps its last character, which would make equal states differ.
  FILE* file = stream == port::Stream::Out ? stdout : stderr;
  if (static_cast<const void*>(text.data()) == file->_shortbuf) file->_shortbuf[0] = 0;
  return static_cast<long>(text.size());
}

long readInput(std::span<std::byte> into, std::int64_t offset) {
  if (this_rank::id() != 0) return 0;
  reachOutside();
  port::write(port::Stream::Out, {});  // shows a prompt that has no line end
  std::size_t size = 0;
  {
    const EngineScope scope;
    // The kernel cannot write to memory that the host is guarding.
    std::vector<std::byte> buffer(std::min(into.size(), kMiB));
    size = command_link::readStandardInput(offset, buffer);
    std::copy_n(buffer.begin(), size, into.begin());
  }
  this_rank::scrub();
  return static_cast<long>(size);
}

long writeAt(OpenFile& file, Bytes data, std::int64_t offset) {
  if ((file.flags & O_ACCMODE) == O_RDONLY) return -EBADF;
  if (file.kind == FileKind::Output) return print(port::Stream::Out, data);
  if (file.kind == FileKind::ErrorOutput) return print(port::Stream::Error, data);
  if (file.kind != FileKind::Stored) return static_cast<long>(data.size());
  return askFiles({.action = FileAction::Write,
                   .flags = file.flags & O_APPEND,
                   .file = file.file,
                   .offset = file.flags & O_APPEND ? 0 : offset,
                   .path = file.path,
                   .data = {reinterpret_cast<const char*>(data.data()), data.size()}});
}

std::int64_t sizeOf(const OpenFile& file) {
  struct stat status {};
  statusOf(file, status);
  return status.st_size;
}

std::int64_t positionOf(OpenFile& file) {
  if (file.position == OpenFile::kAtEnd) file.position = sizeOf(file);
  return file.position;
}

long readOn(OpenFile& file, std::span<std::byte> into) {
  const long result = readAt(file, into, positionOf(file));
  if (result > 0) file.position += result;
  return result;
}

long writeOn(OpenFile& file, Bytes data) {
  const bool appends = file.flags & O_APPEND;
  const long result = writeAt(file, data, appends ? 0 : positionOf(file));
  if (result > 0 && file.kind == FileKind::Stored)
    file.position = appends ? OpenFile::kAtEnd : file.position + result;
  return result;
}

long transferPieces(OpenFile& file, std::span<const iovec> pieces, bool reading) {
  long total = 0;
  for (const iovec& piece : pieces) {
    const std::span bytes{static_cast<std::byte*>(piece.iov_base), piece.iov_len};
    const long result = reading ? readOn(file, bytes) : writeOn(file, bytes);
    if (result < 0) return total > 0 ? total : result;
    total += result;
    if (static_cast<std::size_t>(result) < bytes.size()) break;
  }
  return total;
}

long seek(OpenFile& file, std::int64_t offset, int whence) {
  if (file.kind == FileKind::Input || file.kind == FileKind::Output || file.kind == FileKind::ErrorOutput) {
    return -ESPIPE;
  }
  if (whence == SEEK_END && file.flags & O_APPEND && port::exploring() && stdioOpensForAppending()) {
    file.position = OpenFile::kAtEnd;
    return 0;
  }
  if (whence == SEEK_CUR) offset += positionOf(file);
  if (whence == SEEK_END) offset += sizeOf(file);
  if (offset < 0 || whence < SEEK_SET || whence > SEEK_END) return -EINVAL;
  return file.position = offset;
}

// Names come in alphabetical order, so that they are the same on every file system.
long readFolder(OpenFile& folder, std::span<std::byte> into) {
  if (folder.position == 0 || folder.listing.empty()) {
    const FileRequest request{.action = FileAction::List, .path = folder.path};
    for (std::int64_t size = -1; size != static_cast<std::int64_t>(folder.listing.size());) {
      folder.listing.resize(std::max<std::int64_t>(size, 0));
      size = askFiles(request, std::as_writable_bytes(std::span(folder.listing)));
      if (size < 0) return size;
    }
  }
  std::size_t filled = 0;
  while (static_cast<std::size_t>(folder.position) < folder.listing.size()) {
    const std::string_view name = &folder.listing[folder.position + 1];
    const std::size_t size = roundUp(offsetof(dirent64, d_name) + name.size() + 1, alignof(dirent64));
    if (filled + size > into.size()) break;
    dirent64 entry{.d_ino = static_cast<ino64_t>(folder.position + 1),
                   .d_reclen = static_cast<unsigned short>(size),
                   .d_type = static_cast<unsigned char>(folder.listing[folder.position])};
    name.copy(entry.d_name, sizeof entry.d_name - 1);
    entry.d_off = folder.position += static_cast<std::int64_t>(name.size()) + 2;
    std::memcpy(&into[filled], &entry, size);
    filled += size;
  }
  return static_cast<long>(filled);
}

long duplicateOnto(int descriptor, int target) {
  if (static_cast<std::size_t>(target) >= kMostDescriptors) return -EBADF;
  if (target == descriptor) return target;
  closeDescriptor(target);
  return addDescriptor(table()[descriptor], target);
}

// Under `run`, no other rank runs between two MPI calls of this one, so a lock is always free.
long lock() {
  if (port::exploring())
    refuse("locking a file (flock, fcntl) is not supported by `check`; order the ranks with MPI");
  return 0;
}

long control(OpenFile& file, int command, long argument) {
  switch (command) {
    case F_GETFD:
    case F_SETFD:
      return 0;
    case F_GETFL:
      return file.flags;
    case F_SETFL:
      file.flags =
          (file.flags & ~(O_APPEND | O_NONBLOCK)) | (static_cast<int>(argument) & (O_APPEND | O_NONBLOCK));
      return 0;
    case F_SETLK:
    case F_SETLKW:
      return lock();
    default:
      return -EINVAL;
  }
}

// A real rank has a limit of its own, so the program is not to blame.
std::int64_t unlessOutOfDescriptors(std::int64_t result) {
  if (result == -EMFILE)
    refuse("cannot open another file: " + errorText(EMFILE) + ", for all ranks together");
  return result;
}

long transferPiecesAt(OpenFile file, const SystemCall& call) {
  file.position = call.at<off_t>(3);
  return transferPieces(file, {call.at<const iovec*>(1), call.at<unsigned>(2)}, call.number() == SYS_preadv);
}

// True if the stream leads to the job's output, which stays unbuffered whatever the program asks.
bool isJobOutput(FILE* stream) {
  if (!runningAsRank || (stream != stdout && stream != stderr)) return false;
  const OpenFile* file = hasTable() ? fileOf(fileno(stream)) : nullptr;
  return !file || file->kind != FileKind::Stored;
}

}  // namespace

std::int64_t askFiles(const FileRequest& request, std::span<std::byte> reply) {
  if (!port::exploring()) {
    reachOutside();
    ++this_rank::realFileUses;
    const int error = errno;
    if (const auto change = (EngineScope(), FileChange::madeBy(request))) aboutToChangeFiles(*change);
    faultIn(reply, true);
    faultIn(std::as_bytes(std::span(request.data)), false);
    const std::int64_t result = (EngineScope(), applyToRealFiles(request, reply));
    errno = error;
    return unlessOutOfDescriptors(result);
  }
  if (request.action == FileAction::Close) return 0;
  shim::deliverOpenRuns();
  const std::string encoded = encodeFileRequest(request, reply.size());
  const Bytes answer = port::accessFiles(std::as_bytes(std::span(encoded)));
  std::int64_t result = 0;
  std::memcpy(&result, answer.data(), sizeof result);
  std::copy(answer.begin() + sizeof result, answer.end(), reply.begin());
  return unlessOutOfDescriptors(result);
}

long askStatus(const FileRequest& request, struct stat& status) {
  struct stat found {};
  const long result = askFiles(request, std::as_writable_bytes(std::span(&found, 1)));
  found.st_blksize = machine::kSmallestPageSize;  // it decides when stdio flushes
  if (result == 0) status = found;
  return result;
}

OpenFile* fileOf(int descriptor) {
  if (this_rank::hasOwnProcess) return ownFileOf(descriptor);
  return static_cast<std::size_t>(descriptor) < table().size() ? table()[descriptor].get() : nullptr;
}

long addDescriptor(std::shared_ptr<OpenFile> file, std::size_t lowest) {
  if (this_rank::hasOwnProcess) return addStandIn(*file);
  auto& descriptors = table();
  while (lowest < descriptors.size() && descriptors[lowest]) ++lowest;
  if (lowest >= kMostDescriptors) return -EMFILE;
  if (lowest >= descriptors.size()) descriptors.resize(lowest + 1);
  descriptors[lowest] = std::move(file);
  return static_cast<long>(lowest);
}

long closeDescriptor(int descriptor) {
  if (!fileOf(descriptor)) return -EBADF;
  const std::shared_ptr<OpenFile> file = std::move(table()[descriptor]);
  if (file.use_count() > 1 || file->kind != FileKind::Stored) return 0;
  return askFiles({.action = FileAction::Close, .file = file->file});
}

void closeAllDescriptors() {
  for (std::size_t descriptor = 0; hasTable() && descriptor < table().size(); ++descriptor) {
    closeDescriptor(static_cast<int>(descriptor));
  }
}

long statusOf(const OpenFile& file, struct stat& status) {
  const bool stored = file.kind == FileKind::Stored;
  if (stored && !(port::exploring() && stdioSizesBuffer()))
    return askStatus({.action = FileAction::StatusOfFile, .file = file.file, .path = file.path}, status);
  const mode_t type = stored ? S_IFREG : file.kind < FileKind::Null ? S_IFIFO : S_IFCHR;
  status = {};
  status.st_ino = static_cast<ino_t>(file.kind);
  status.st_nlink = 1;
  status.st_mode = type | 0666;
  status.st_blksize = machine::kSmallestPageSize;
  return 0;
}

long readAt(OpenFile& file, std::span<std::byte> into, std::int64_t offset) {
  if ((file.flags & O_ACCMODE) == O_WRONLY) return -EBADF;
  switch (file.kind) {
    case FileKind::Stored:
      // All of the buffer is made ready for the kernel, so a huge one is cut to what the file can fill.
      if (const std::int64_t size = into.size() > 16 * kMiB && !port::exploring() ? sizeOf(file) : 0;
          size > 0) {
        into = into.first(std::min<std::size_t>(into.size(), size));
      }
      return askFiles({.action = FileAction::Read, .file = file.file, .offset = offset, .path = file.path},
                      into);
    case FileKind::Input:
      return readInput(into, offset);
    case FileKind::Zero:
      std::fill(into.begin(), into.end(), std::byte{});
      return static_cast<long>(into.size());
    case FileKind::Random:
      fillWithRandomBytes(into);
      return static_cast<long>(into.size());
    default:
      return 0;
  }
}

long readStretches(OpenFile& file, std::span<const FileStretch> stretches, std::span<std::byte> into) {
  if (file.kind != FileKind::Stored) return readAt(file, into, 0);
  return askFiles({.action = FileAction::Read, .file = file.file, .path = file.path, .stretches = stretches},
                  into);
}

long writeStretches(OpenFile& file, std::span<const FileStretch> stretches, Bytes data) {
  if (file.kind != FileKind::Stored) return writeAt(file, data, 0);
  return askFiles({.action = FileAction::Write,
                   .file = file.file,
                   .path = file.path,
                   .data = {reinterpret_cast<const char*>(data.data()), data.size()},
                   .stretches = stretches});
}

long writeTo(int descriptor, Bytes data) {
  if (!hasTable() && (descriptor == STDOUT_FILENO || descriptor == STDERR_FILENO)) {
    return print(static_cast<port::Stream>(descriptor), data);
  }
  OpenFile* file = fileOf(descriptor);
  return file ? writeOn(*file, data) : -EBADF;
}

bool takesDescriptor(long number) {
  constexpr std::array kCalls{
      SYS_read,   SYS_pread64,   SYS_pwrite64,  SYS_readv,      SYS_writev, SYS_lseek,
      SYS_close,  SYS_dup,       SYS_dup3,      SYS_fcntl,      SYS_ioctl,  SYS_fstat,
      SYS_fsync,  SYS_fdatasync, SYS_ftruncate, SYS_getdents64, SYS_flock,  SYS_fchmod,
      SYS_fchown, SYS_fadvise64, SYS_fallocate, SYS_readahead,  SYS_syncfs, SYS_sync_file_range,
      SYS_preadv, SYS_pwritev};
  return std::find(kCalls.begin(), kCalls.end(), number) != kCalls.end();
}

long fileCall(OpenFile& file, const SystemCall& call) {
  const auto buffer = [&] { return std::span{call.at<std::byte*>(1), call.at<std::size_t>(2)}; };
  switch (call.number()) {
    case SYS_write:
      return writeOn(file, buffer());
    case SYS_read:
      return readOn(file, buffer());
    case SYS_pread64:
      return call.at<off_t>(3) < 0 ? -EINVAL : readAt(file, buffer(), call.at<off_t>(3));
    case SYS_pwrite64:
      return call.at<off_t>(3) < 0 ? -EINVAL : writeAt(file, buffer(), call.at<off_t>(3));
    case SYS_readv:
    case SYS_writev:
      return transferPieces(file, {call.at<const iovec*>(1), call.at<unsigned>(2)},
                            call.number() == SYS_readv);
    case SYS_lseek:
      return seek(file, call.at<off_t>(1), call.at<int>(2));
    case SYS_preadv:
    case SYS_pwritev:
      return transferPiecesAt(file, call);
    case SYS_fcntl:
      return control(file, call.at<int>(1), call.at<long>(2));
    case SYS_flock:
      return lock();
    case SYS_ioctl:
      return -ENOTTY;
    case SYS_fstat:
      return statusOf(file, *call.at<struct stat*>(1));
    case SYS_ftruncate:
      if (file.kind != FileKind::Stored || (file.flags & O_ACCMODE) == O_RDONLY) return -EINVAL;
      return askFiles({.action = FileAction::Truncate,
                       .file = file.file,
                       .offset = call.at<off_t>(1),
                       .path = file.path});
    case SYS_getdents64:
      return readFolder(file, buffer());
    case SYS_fallocate:
      return -EOPNOTSUPP;  // libc then writes zeros
    case SYS_fchmod:
      if (port::exploring() || file.kind != FileKind::Stored) return 0;
      reachOutside();
      return machine::systemCall(SYS_fchmod, file.file, call.at<mode_t>(1));
    default:
      return 0;
  }
}

std::optional<long> descriptorCall(const SystemCall& call) {
  const long number = call.number();
  const int descriptor = call.at<int>(0);
  if (number == SYS_write) return writeTo(descriptor, {call.at<std::byte*>(1), call.at<std::size_t>(2)});
  if (!takesDescriptor(number)) return std::nullopt;
  OpenFile* file = fileOf(descriptor);
  if (!file) return -EBADF;
  if (number == SYS_close) return closeDescriptor(descriptor);
  if (number == SYS_dup) return addDescriptor(table()[descriptor]);
  if (number == SYS_dup3) return duplicateOnto(descriptor, call.at<int>(1));
  if (number == SYS_fcntl && (call.at<int>(1) == F_DUPFD || call.at<int>(1) == F_DUPFD_CLOEXEC))
    return addDescriptor(table()[descriptor], call.at<unsigned>(2));
  return fileCall(*file, call);
}

MPISIM_INTERPOSE int setvbuf(FILE* stream, char* buffer, int mode, std::size_t size) noexcept {
  static auto* const real = original<int(FILE*, char*, int, std::size_t)>("setvbuf");
  return isJobOutput(stream) ? 0 : real(stream, buffer, mode, size);
}

MPISIM_INTERPOSE void setbuffer(FILE* stream, char* buffer, std::size_t size) noexcept {
  setvbuf(stream, buffer, buffer ? _IOFBF : _IONBF, size);
}

MPISIM_INTERPOSE void setbuf(FILE* stream, char* buffer) noexcept { setbuffer(stream, buffer, BUFSIZ); }

MPISIM_INTERPOSE void setlinebuf(FILE* stream) noexcept { setvbuf(stream, nullptr, _IOLBF, 0); }

}  // namespace mpisim::libc
