// The fingerprint of all that a process has written. A page that is still shared with a copy has not changed
// since it was last read, so only the others are read again.
#pragma once

#include <tsl/robin_map.h>

#include <optional>

#include "simcore/ranks/address_space.hpp"

namespace mpisim::own_process {

class MemoryPrinter {
 public:
  // Leaves out `blanks`, and the stack below `stackPointer`. Nothing if the process shares memory that it
  // can write, other than among the blanks, or if the kernel does not tell which pages are in use.
  std::optional<Fingerprint> print(std::vector<Range> blanks, Address stackPointer);
  // Of pages that the last print found to be this process's alone.
  std::size_t unsharedBytes() const { return unshared_; }
  // Before a fork that no print has just preceded.
  void forgetPages() { pages_.clear(); }

 private:
  bool addMapping(Range mapping, int pageMap, Fingerprint& print);
  Fingerprint printOfPage(Address page) const;

  tsl::robin_map<Address, Fingerprint> pages_;
  std::uint64_t replacementsSeen_ = 0;
  std::vector<Range> blanks_;
  std::vector<std::uint64_t> entries_;
  std::size_t unshared_ = 0;
};

}  // namespace mpisim::own_process
