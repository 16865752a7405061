#include "simcore/ranks/unwinding.hpp"

#include <unwind.h>

#include <csetjmp>
#include <utility>

#include "simcore/ranks/program_layout.hpp"

namespace mpisim {
namespace {

// Static, so that a long jump loses nothing and a nearly full stack has room.
struct Walk {
  std::array<Address, 48> frames;
  std::size_t count = 0;
  Range hidden;
  bool active = false;
  std::jmp_buf escape;
} walk;

_Unwind_Reason_Code visit(_Unwind_Context* frame, void*) {
  int interrupted = 0;
  const Address address = _Unwind_GetIPInfo(frame, &interrupted);
  if (address != 0 && !walk.hidden.contains(address))
    walk.frames[walk.count++] = address + (interrupted ? 1 : 0);
  return walk.count < walk.frames.size() ? _URC_NO_REASON : _URC_END_OF_STACK;
}

}  // namespace

std::vector<Address> unwindStack() {
  walk.count = 0;
  walk.hidden = mpisimCode();
  walk.active = true;
  if (_setjmp(walk.escape) == 0) _Unwind_Backtrace(visit, nullptr);
  walk.active = false;
  return {walk.frames.begin(), walk.frames.begin() + walk.count};
}

Address frameOfInterruptedFunction() {
  struct Search {
    bool isAtCaller = false;
    Address frame = 0;
  } search;
  _Unwind_Backtrace(
      [](_Unwind_Context* frame, void* state) {
        auto& [isAtCaller, found] = *static_cast<Search*>(state);
        int interrupted = 0;
        _Unwind_GetIPInfo(frame, &interrupted);
        if (!std::exchange(isAtCaller, interrupted != 0)) return _URC_NO_REASON;
        found = _Unwind_GetCFA(frame);
        return _URC_END_OF_STACK;
      },
      &search);
  return search.frame;
}

void abandonUnwinding() {
  if (walk.active) _longjmp(walk.escape, 1);
}

}  // namespace mpisim
