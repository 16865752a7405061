// What a request to the files depends on and what it changes. Two requests whose footprints do not conflict
// have the same results and effects in either order.
#pragma once

#include "simcore/files/file_overlay.hpp"
#include "simcore/protocol/operations.hpp"

namespace mpisim {

struct FileFootprint {
  FileFootprint(const FileOverlay& files, const FileRequest& request, std::size_t replySize);

  bool conflictsWith(const FileFootprint& other) const;

  // A resource is a name, the list of a folder's names, or the contents of a file. An access that does not
  // write is one whose result the rank gets to see.
  std::vector<ResourceAccess> accesses;
  // Equal for the same request in the same circumstances, in any schedule.
  Fingerprint identity;
  bool changesFiles = false;
};

}  // namespace mpisim
