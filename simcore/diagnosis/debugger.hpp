// What the commands of `replay --gdb` call.
#pragma once

#include "simcore/diagnosis/rank_status.hpp"

namespace mpisim {

// Has a suspended rank, which must be loaded, call mpisim_fault. It cannot go on afterwards.
void showFault(RankId rank);

// Lets a debugger look at a scene while this lives.
class DebuggerView {
 public:
  DebuggerView(std::function<Scene()> scene, int ranks);
  ~DebuggerView();
  DebuggerView(const DebuggerView&) = delete;
  DebuggerView& operator=(const DebuggerView&) = delete;

 private:
  std::function<Scene()> scene_;
};

}  // namespace mpisim
