// The live parts of the stacks of a rank's further threads, for its snapshots.
#pragma once

#include "simcore/ranks/memory_image.hpp"

namespace mpisim {

struct ThreadStackImage {
  Address top = 0;
  Ref<Image> live;
};

// Of the rank whose variables are in place. If `stackPointer` lies on one of them, it becomes that of the
// rank's own stack.
void saveThreadStacks(Address& stackPointer, const std::vector<ThreadStackImage>* previous,
                      std::vector<ThreadStackImage>& images, Fingerprint& fingerprint);
void restoreThreadStacks(const std::vector<ThreadStackImage>& images);

}  // namespace mpisim
