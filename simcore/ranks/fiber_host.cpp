#include "simcore/ranks/fiber_host.hpp"

#include <pthread.h>

#include "simcore/ranks/fibers.hpp"
#include "simcore/ranks/host_signals.hpp"
#include "simcore/ranks/interruptions.hpp"
#include "simcore/ranks/unwinding.hpp"

// Lets a debugger find the user's frames: pairs of begin and end, then zero.
extern "C" {
[[gnu::visibility("default")]] mpisim::Address mpisim_user_code[129];
}

namespace mpisim {
namespace {

void listUserCode(const ProgramLayout& layout) {
  std::size_t count = 0;
  for (const LoadedFile& file : layout.files()) {
    if (file.system || count + 2 >= std::size(mpisim_user_code)) continue;
    mpisim_user_code[count++] = file.code.begin;
    mpisim_user_code[count++] = file.code.end;
  }
}

}  // namespace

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
