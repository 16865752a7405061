// The files as one schedule sees them: the user's, with that schedule's changes on top.
#pragma once

#include <memory>

#include "simcore/base/blob.hpp"

namespace mpisim {

// A value that is cheap to copy; copies change independently. It never writes to a real file.
class FileOverlay {
 public:
  // Carries out a request that is encoded as file_request.hpp says, and returns the reply.
  Ref<Blob> apply(Bytes request);
  // Unchanged by requests that only read.
  Fingerprint fingerprint() const;

 private:
  class Changes;
  std::shared_ptr<Changes> changes_;  // null until the first request
};

}  // namespace mpisim
