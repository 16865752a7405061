// Each rank has its own table of descriptors and its own working directory. Results are as from a
// system call.
#pragma once

#include <sys/stat.h>

#include "mpi_shim/libc/process.hpp"
#include "simcore/files/file_request.hpp"
#include "simcore/files/stand_in.hpp"

namespace mpisim::libc {

// Shared by the descriptors that dup makes.
struct OpenFile {
  // After appending, the position is wherever the end is.
  static constexpr std::int64_t kAtEnd = -1;

  FileKind kind = FileKind::Stored;
  int flags = 0;
  std::int64_t file = 0;
  std::int64_t position = 0;
  std::string path;
  std::string listing;  // of a folder that is being read
};

// To the real files, or when exploring to those of the schedule.
std::int64_t askFiles(const FileRequest& request, std::span<std::byte> reply = {});
long askStatus(const FileRequest& request, struct stat& status);

// Null if the descriptor is not open.
OpenFile* fileOf(int descriptor);
long addDescriptor(std::shared_ptr<OpenFile> file, std::size_t lowest = 0);
long closeDescriptor(int descriptor);
void closeAllDescriptors();

// A system call on an open file, other than those that only change the table of descriptors.
bool takesDescriptor(long number);
long fileCall(OpenFile& file, const SystemCall& call);
// Without dots.
std::string absolutePathOf(int folder, const char* name);

long statusOf(const OpenFile& file, struct stat& status);
long readAt(OpenFile& file, std::span<std::byte> into, std::int64_t offset);
long writeTo(int descriptor, Bytes data);
// No other rank gets in between the stretches.
long readStretches(OpenFile& file, std::span<const FileStretch> stretches, std::span<std::byte> into);
long writeStretches(OpenFile& file, std::span<const FileStretch> stretches, Bytes data);

}  // namespace mpisim::libc
