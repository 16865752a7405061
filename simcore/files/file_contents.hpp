#pragma once

#include <map>
#include <string>

#include "simcore/base/blob.hpp"

namespace mpisim {

// A file that a schedule has changed: the pages that it wrote, over what remains of a real file.
class FileContents : public Shared<FileContents> {
 public:
  FileContents() = default;
  FileContents(std::string realPath, std::size_t size)
      : realPath_(std::move(realPath)), realSize_(size), size_(size) {}

  std::size_t size() const { return size_; }
  std::size_t read(std::size_t offset, std::span<std::byte> into) const;
  void write(std::size_t offset, Bytes data);
  void truncate(std::size_t size);
  Fingerprint fingerprint() const { return Fingerprint(pagesSum_).add(size_).add(realSize_); }

 private:
  // Null for a page that is not there.
  void setPage(std::size_t index, Ref<Blob> page);

  std::string realPath_;
  std::size_t realSize_ = 0;
  std::size_t size_ = 0;
  std::map<std::size_t, Ref<Blob>> pages_;  // zero beyond the end of the file
  Fingerprint pagesSum_;                    // a sum, so that the order of the writes does not show
};

// Returns the number of bytes, or -errno.
std::int64_t readRealFile(const std::string& path, std::size_t offset, std::span<std::byte> into);

}  // namespace mpisim
