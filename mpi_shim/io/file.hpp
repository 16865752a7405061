#pragma once

#include <optional>

#include "mpi_shim/info/info.hpp"
#include "mpi_shim/io/consistency.hpp"
#include "mpi_shim/io/shared_pointer.hpp"
#include "mpi_shim/io/view.hpp"
#include "mpi_shim/misuse/buffer_guard.hpp"

namespace mpisim::shim {

// A read or write whose work on the file is done. What was read lands when the program completes it.
struct FileTransfer {
  Buffer buffer;
  Ref<const Datatype> type;
  Message read;  // packed
  bool external = false;
  MPI_Count bytes = 0;
  Origin began;
};

struct File final : ErrorSource {
  explicit File(Ref<Communicator> own) : ErrorSource(HandleKind::File), comm(std::move(own)) {}

  bool has(int flag) const { return (mode & flag) != 0; }
  MPI_Offset size();
  // Each is one access, as atomic mode demands. A read returns fewer bytes at the end of the file.
  MPI_Count read(std::span<const FileStretch> stretches, std::span<std::byte> into) const;
  void write(std::span<const FileStretch> stretches, Bytes data) const;
  // For a collective call that need not wait for the other ranks.
  void meet() const;
  void requireNothingPending() const;
  void requireNoSplitCollective() const;
  void requireRandomAccess() const;
  void requireWritable() const;

  const Ref<Communicator> comm;
  std::string path;
  int descriptor = -1;  // stays -1 if so many ranks share the file that each use must open it
  int mode = 0;
  bool atomic = false;
  Hints hints;
  View view;
  MPI_Offset position = 0;  // in etypes
  std::unique_ptr<SharedPointer> sharedPointer;
  std::optional<FileTransfer> splitCollective;
  std::unique_ptr<BufferGuard> splitGuard;
  int pendingRequests = 0;
  Consistency consistency{*this};
};

// The file's descriptor, for the length of one use.
class Descriptor {
 public:
  explicit Descriptor(const File& file);
  ~Descriptor();
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;

  int get() const { return value_; }

 private:
  int value_;
  bool owned_;
};

inline File& fileOf(MPI_File handle) { return objectOf<File>(handle); }

// Ends the call for an error of the operating system. That is no mistake of the program, unless it has made
// errors fatal.
[[noreturn]] void failWith(int systemError, const std::string& path);
[[noreturn]] void rejectFileUse(int errorCode, std::string message, std::string fix);

}  // namespace mpisim::shim
