// MPI's rules for accesses through the handles of one MPI_File_open (MPI 4.1, 14.6.1). Outside atomic mode,
// two that overlap, of which one writes, must be in order; and another rank need not see a write before a
// sync.
#pragma once

#include <vector>

#include "simcore/files/file_request.hpp"

namespace mpisim::shim {

struct File;

// Does its work only under `check`.
class Consistency {
 public:
  explicit Consistency(const File& file) : file_(file) {}

  // `written` is empty for a read. An access with a `batch` other than 0 lasts until that is completed.
  void noteAccess(std::span<const FileStretch> stretches, Bytes written, std::uint64_t batch);
  void complete(std::uint64_t batch) const;
  // Once all ranks are closing the file.
  void forgetAccesses() const;

  // True if the write has gone into the rank's cache instead of the file.
  bool caches(std::span<const FileStretch> stretches, Bytes data);
  void flush();

 private:
  struct CachedWrite {
    std::vector<FileStretch> stretches;
    std::vector<std::byte> data;
  };

  std::uint64_t resource() const;

  const File& file_;
  std::vector<CachedWrite> cache_;
  bool logged_ = false;
};

}  // namespace mpisim::shim
