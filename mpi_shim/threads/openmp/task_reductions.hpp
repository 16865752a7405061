#pragma once

#include <functional>

#include "simcore/base/ids.hpp"

namespace mpisim::threads::openmp {

// A variable that tasks reduce into. Each member of the team has a copy.
struct TaskReduction {
  Address copyFor(int member) const { return firstCopy + member * spacing; }
  // By its own address or that of a copy.
  bool isNamedBy(Address address, int members) const {
    return address == original ||
           (address >= firstCopy && address < copyFor(members) && (address - firstCopy) % spacing == 0);
  }
  void finish() const {
    if (combine) combine();
  }

  Address original = 0;
  Address firstCopy = 0;
  std::size_t spacing = 0;
  std::function<void()> combine;  // at the end of its task group, unless the program does that itself
};

}  // namespace mpisim::threads::openmp
