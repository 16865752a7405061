// The files as one schedule sees them: the user's, with that schedule's changes on top.
#pragma once

#include "simcore/base/blob.hpp"

namespace mpisim {

// A value that is cheap to copy; copies change independently. It never writes to a real file.
class FileOverlay {
 public:
  // Carries out an encoded request and returns the encoded reply.
  Ref<Blob> apply(Bytes request);
  Fingerprint fingerprint() const;
};

}  // namespace mpisim
