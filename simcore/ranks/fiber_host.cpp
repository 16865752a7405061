#include "simcore/ranks/fiber_host.hpp"

#include <pthread.h>

#include "simcore/ranks/fibers.hpp"
#include "simcore/ranks/host_signals.hpp"
#include "simcore/ranks/interruptions.hpp"
#include "simcore/ranks/unwinding.hpp"
#include "simcore/ranks/user_code_list.hpp"

namespace mpisim {

RankHost& startFiberHost(const ProgramLayout& layout, const FiberHostOptions& options) {
  // All that writes to libc's variables must come first, as they are about to become the ranks' own.
  pthread_atfork([] { fibers->memory().data().prepareFork(); }, nullptr, host_signals::rearmAfterFork);
  unwindStack();
  instruction_counter::take();
  listUserCode(layout);
  this_rank::scrubbing = options.exploring;
  residence = fibers = new Fibers(layout, options);
  handleInterruptions(layout, options);
  return *fibers;
}

}  // namespace mpisim
