// The files as one schedule sees them: the user's, with that schedule's changes on top.
#pragma once

#include <memory>

#include "simcore/base/blob.hpp"
#include "simcore/files/file_request.hpp"

namespace mpisim {

// Made from the path at which a file first appeared, so that it is the same in every schedule.
using FileId = std::int64_t;

// Of a resolved path.
std::string parentOf(const std::string& path);

// A value that is cheap to copy; copies change independently. It never writes to a real file.
class FileOverlay {
 public:
  // Carries out a request that is encoded as file_request.hpp says, and returns the reply.
  Ref<Blob> apply(Bytes request);
  // Unchanged by requests that only read.
  Fingerprint fingerprint() const;

  // Absolute, and free of dots and symbolic links.
  std::string resolve(std::string_view path, bool followLast) const;
  // These take a resolved path. Failure is -errno.
  FileId find(const std::string& path) const;
  FileId idOfNew(const std::string& path) const;
  std::uint64_t sizeOf(FileId id) const;

 private:
  class Changes;
  const Changes& changes() const;

  std::shared_ptr<Changes> changes_;  // null until the first request
};

}  // namespace mpisim
