// Compares a Fortran call, as its source has it, with the routine. Without an interface no compiler does.
#pragma once

#include <array>
#include <cstdint>

#include "simcore/base/ids.hpp"

namespace mpisim::shim {

// Generated from the table of calls.
struct FortranRoutine {
  const char* name;
  // Each as a letter for what it is, its name and a comma:
  //   b  a buffer         i, h  one integer or handle that is only read    s  one status
  //   l  a logical        I     other integers or handles                  S  an array of statuses
  //   -  anything else    A     integers of 8 bytes
  const char* parameters;
  bool keepsBuffers;  // after it has returned
  bool hasInterface;  // always, so the compiler has checked all but the buffers
};

// Lasts as long as the call.
class FortranCall {
 public:
  using Buffers = std::array<const void*, 3>;

  // `frame` is as for mpisim_call_from, and `buffers` are in the order of the parameters.
  FortranCall(const FortranRoutine& routine, const void* frame, const Buffers& buffers);
  ~FortranCall();
  FortranCall(const FortranCall&) = delete;
  FortranCall& operator=(const FortranCall&) = delete;

 private:
  const FortranRoutine& routine_;
  Address site_;
  Buffers buffers_;
};

}  // namespace mpisim::shim
