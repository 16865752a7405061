// Copies of a process, which sleep until the search comes back to their state.
#pragma once

#include <optional>
#include <vector>

#include "simcore/base/fingerprint.hpp"

namespace mpisim::own_process {

// The positions in a process's open files, which it shares with its copies.
class OpenFiles {
 public:
  // Nothing if one of them has contents that a copy would share too, as a pipe has.
  static std::optional<OpenFiles> ofThisProcess();

  const Fingerprint& fingerprint() const { return fingerprint_; }
  void rewind() const;

 private:
  std::vector<std::pair<int, long>> positions_;
  Fingerprint fingerprint_;
};

// As fork, but the copy is a child of this process's parent, and sleeps. Each SIGUSR1 has it make a copy of
// its own, and only those return 0.
int leaveSleepingCopy();

}  // namespace mpisim::own_process
