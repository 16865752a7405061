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

  // Of which files are open, and of where it stands in them.
  const Fingerprint& identity() const { return identity_; }
  Fingerprint positions() const { return Fingerprint::of(std::as_bytes(std::span(positions_))); }
  bool hasStoredFile() const { return hasStoredFile_; }
  void rewind() const;

 private:
  std::vector<std::pair<long, long>> positions_;
  Fingerprint identity_;
  bool hasStoredFile_ = false;
};

struct SleepingCopy {
  int process = 0;  // 0 if there can be none
  bool isItsSuccessor = false;
};
// The copy is a child of this process's parent. Each SIGUSR1 has it make a successor, which returns from here
// too.
SleepingCopy leaveSleepingCopy();

}  // namespace mpisim::own_process
