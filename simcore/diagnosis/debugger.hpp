// What the commands of `replay --gdb` call.
#pragma once

#include "simcore/diagnosis/standing.hpp"

// Called on the stack of a rank that is at fault, for a breakpoint.
extern "C" [[gnu::visibility("default"), gnu::noinline]] void mpisim_fault();

namespace mpisim {

// Lets a debugger look at a scene while this lives.
class DebuggerView {
 public:
  explicit DebuggerView(Scene scene);
  ~DebuggerView();
  DebuggerView(const DebuggerView&) = delete;
  DebuggerView& operator=(const DebuggerView&) = delete;

 private:
  Scene scene_;
};

}  // namespace mpisim
