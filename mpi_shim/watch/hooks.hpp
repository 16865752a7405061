// Where the routines that inserted code calls hand over to C++. They keep all of the program's registers.
#pragma once

#include <cstdarg>

#include "simcore/base/hook_area.hpp"
#include "simcore/base/library_code.hpp"
#include "support/processor.hpp"
#include MPISIM_FOR_PROCESSOR(mpi_shim/watch, saved_frame.hpp)

namespace mpisim::hooks {

// The integer arguments of the call that the program is about to make.
struct Arguments {
  decltype(SavedFrame::arguments) inRegisters;
  std::uint64_t result;  // after the call
  const std::uint64_t* onStack;
  std::span<const std::uint64_t> temporaries;  // other registers that compilers are quick to use
};

// Has `list` give the variable arguments, which follow `named` others. Floating-point ones are not kept.
void startVariableArguments(const Arguments& arguments, unsigned named, std::va_list& list);

// `site` is a return address. Both must be set before `hookArea.watching` is.
inline void (*onAccessMissed)(Address address, AccessCode code, Address site) = nullptr;
inline void (*onArgumentUsed)(const Arguments& arguments, ArgumentCode code, Address site) = nullptr;
// Both must be set before `hookArea.metering` is.
inline void (*onGateReached)(Address site, bool mustLeave) = nullptr;
inline void (*onLibraryCalled)(const Arguments& arguments, LibraryCode code) = nullptr;
// After a gate in a loop, where another thread may run. `state` has some of the loop's registers, and its
// frame.
inline void (*onLoopInterrupted)(const Arguments& state, Address site) = nullptr;

// For a hook that lets other ranks run: keeps the registers that no handler would otherwise touch.
void keepingAllRegisters(void (*function)());

}  // namespace mpisim::hooks
