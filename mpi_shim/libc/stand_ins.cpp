// A stand-in for a stored file holds its OpenFile, and has the file's position as its own.
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <climits>
#include <cstring>

#include "mpi_shim/libc/own_process_calls.hpp"
#include "simcore/protocol/port.hpp"

namespace mpisim::libc {
namespace {

using machine::systemCall;

constexpr std::int64_t kPositionAtEnd = std::int64_t{1} << 60;

struct StandInRecord {
  std::int64_t flags = 0;
  std::int64_t file = 0;
  std::array<char, PATH_MAX> path{};
};

void storeRecord(int descriptor, const OpenFile& file) {
  StandInRecord record{file.flags, file.file};
  const std::size_t length = file.path.copy(record.path.data(), record.path.size() - 1);
  systemCall(SYS_pwrite64, descriptor, &record, offsetof(StandInRecord, path) + length, 0);
}

std::optional<OpenFile> fileBehind(int descriptor) {
  struct stat status {};
  const std::optional<FileKind> kind =
      systemCall(SYS_fstat, descriptor, &status) == 0 ? stand_in::kindOf(status) : std::nullopt;
  if (!kind) return std::nullopt;
  if (kind == FileKind::Output || kind == FileKind::ErrorOutput) return OpenFile{*kind, O_WRONLY};
  const std::int64_t position = systemCall(SYS_lseek, descriptor, 0, SEEK_CUR);
  if (kind != FileKind::Stored)
    return OpenFile{*kind, kind == FileKind::Input ? O_RDONLY : O_RDWR, 0, position};
  StandInRecord record;
  systemCall(SYS_pread64, descriptor, &record, sizeof record - 1, 0);
  return OpenFile{*kind, static_cast<int>(record.flags), record.file,
                  position == kPositionAtEnd ? OpenFile::kAtEnd : position, record.path.data()};
}

long mapStandIn(const SystemCall& call, OpenFile& file) {
  const int protection = call.at<int>(2);
  const int flags = call.at<int>(3);
  if (file.kind == FileKind::Stored && flags & MAP_SHARED && protection & PROT_WRITE) refuseSharedMapping();
  ++pages::layoutChanges;
  const int sharing = file.kind == FileKind::Zero ? flags & (MAP_SHARED | MAP_PRIVATE) : MAP_PRIVATE;
  const long address =
      systemCall(SYS_mmap, call.at<void*>(0), call.at<std::size_t>(1), PROT_READ | PROT_WRITE,
                 (flags & MAP_FIXED) | sharing | MAP_ANONYMOUS, -1, 0);
  if (machine::failed(address)) return address;
  if (file.kind == FileKind::Stored)
    readAt(file, {reinterpret_cast<std::byte*>(address), call.at<std::size_t>(1)}, call.at<off_t>(5));
  systemCall(SYS_mprotect, address, call.at<std::size_t>(1), protection);
  return address;
}

bool isKernelsBusiness(const SystemCall& call) {
  const long number = call.number();
  const int command = call.at<int>(1);
  return number == SYS_close || number == SYS_dup || number == SYS_dup3 ||
         (number == SYS_fcntl &&
          (command == F_DUPFD || command == F_DUPFD_CLOEXEC || command == F_GETFD || command == F_SETFD)) ||
         (number == SYS_ioctl && (command == FIOCLEX || command == FIONCLEX));
}

}  // namespace

long addStandIn(const OpenFile& file) {
  const EngineScope scope;
  // These must lead to where the engine looks for output.
  if (file.kind == FileKind::Output || file.kind == FileKind::ErrorOutput) {
    const int stream = file.kind == FileKind::Output ? STDOUT_FILENO : STDERR_FILENO;
    return systemCall(SYS_fcntl, stream, file.flags & O_CLOEXEC ? F_DUPFD_CLOEXEC : F_DUPFD, 0);
  }
  const int descriptor = stand_in::make(file.kind, file.flags);
  if (descriptor >= 0 && file.kind == FileKind::Stored) storeRecord(descriptor, file);
  return descriptor;
}

OpenFile* ownFileOf(int descriptor) {
  if (systemCall(SYS_fcntl, descriptor, F_GETFD) < 0) return nullptr;
  OpenFile& file = *(process().descriptors = {std::make_shared<OpenFile>()}).front();
  if (std::optional<OpenFile> simulated = fileBehind(descriptor)) return &(file = std::move(*simulated));
  std::string path(PATH_MAX, '\0');
  const std::string link = "/proc/self/fd/" + std::to_string(descriptor);
  path.resize(std::max(systemCall(SYS_readlinkat, AT_FDCWD, link.c_str(), path.data(), path.size()), 0L));
  return &(file = {FileKind::Stored, static_cast<int>(systemCall(SYS_fcntl, descriptor, F_GETFL)), descriptor,
                   0, path});
}

std::optional<long> standInCall(const SystemCall& call) {
  const long number = call.number();
  const auto isStandIn = [&](int index) { return fileBehind(call.at<int>(index)).has_value(); };
  if (number == SYS_mmap) {
    std::optional<OpenFile> file =
        call.at<int>(3) & MAP_ANONYMOUS ? std::nullopt : fileBehind(call.at<int>(4));
    return file ? std::optional(mapStandIn(call, *file)) : std::nullopt;
  }
  // Their callers fall back on reading and writing.
  if (number == SYS_sendfile && (isStandIn(0) || isStandIn(1))) return -EINVAL;
  if ((number == SYS_copy_file_range || number == SYS_splice) && (isStandIn(0) || isStandIn(2)))
    return -EINVAL;

  if ((number != SYS_write && !takesDescriptor(number)) || isKernelsBusiness(call)) return std::nullopt;
  const int descriptor = call.at<int>(0);
  std::optional<OpenFile> file = fileBehind(descriptor);
  if (!file) return std::nullopt;
  const std::pair before(file->position, file->flags);
  const long result = fileCall(*file, call);
  if (file->position != before.first)
    systemCall(SYS_lseek, descriptor, file->position == OpenFile::kAtEnd ? kPositionAtEnd : file->position,
               SEEK_SET);
  if (file->flags != before.second && file->kind == FileKind::Stored) storeRecord(descriptor, *file);
  return result;
}

}  // namespace mpisim::libc
