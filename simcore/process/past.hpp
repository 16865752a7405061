// How a process names its state, and comes back to it: by a sleeping copy, the base, and an image on top of
// that.
#pragma once

#include "simcore/process/copies.hpp"
#include "simcore/process/images.hpp"
#include "simcore/relay/protocol.hpp"

namespace mpisim::own_process {

// Only for a process whose state is its memory and the `files` that it is given.
class Past {
 public:
  // Null if there is no room. `channel` is memory that it shares with the engine.
  static Past* make(Range channel, std::size_t ringSize);

  // `stackPointer` is where the rank stands.
  std::optional<Fingerprint> print(const OpenFiles& files, Address stackPointer, bool hasJustKept);
  // Returns again, with nothing, in whichever process takes up that state, or the state of a new base.
  std::optional<relay::Copy> keep(const OpenFiles& files);
  // Returns only if this process cannot.
  void takeUp(const OpenFiles& files, ImageId image);
  void dropBase() { memory_.setBase(0); }

 private:
  Past(const WrittenMemory::Ranges& apart, Range ring);

  WrittenMemory memory_;
  Images images_;
  Fingerprint filesAtBase_;
};

}  // namespace mpisim::own_process
