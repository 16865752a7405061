#include "mpi_shim/threads/ending.hpp"

#include <pthread.h>
#include <unwind.h>

#include <csetjmp>

namespace mpisim::threads {
namespace {

// In C, pthread_cleanup_push saves the registers in a buffer on the stack, and registers that.
using Cleanup = __pthread_unwind_buf_t;

_Unwind_Reason_Code stopAtEndOfStack(int, _Unwind_Action actions, _Unwind_Exception_Class,
                                     _Unwind_Exception* exception, _Unwind_Context*, void*) {
  if ((actions & _UA_END_OF_STACK) == 0) return _URC_NO_REASON;
  delete exception;
  finishThread(scheduler().current().value);
}

[[noreturn]] void unwindThread() {
  Context& self = scheduler().current();
  if (auto* cleanup = static_cast<Cleanup*>(self.cleanup)) {
    self.cleanup = cleanup->__pad[0];
    _longjmp(reinterpret_cast<__jmp_buf_tag*>(cleanup->__cancel_jmp_buf), 1);
  }
  // The program's unwinder, which it has only if its frames may have destructors.
  static auto* const unwind = libc::original<decltype(_Unwind_ForcedUnwind)>("_Unwind_ForcedUnwind");
  if (unwind != nullptr) unwind(new _Unwind_Exception{}, stopAtEndOfStack, nullptr);
  finishThread(self.value);
}

bool isCancellationPoint(Wait::For what) {
  using enum Wait::For;
  return what == Condition || what == Semaphore || what == Join || what == Time;
}

}  // namespace

void finishThread(void* result) {
  scheduler().current().cancelDisabled = true;
  libc::runHandlers(libc::process().threadExitHandlers, 0);
  destroySpecifics();
  scheduler().end(result);
}

void exitThread(void* result) {
  Context& self = scheduler().current();
  self.value = result;
  self.cancelDisabled = true;
  unwindThread();
}

void requestCancel(Context& thread) {
  thread.cancelRequested = true;
  if (thread.mpiWait != nullptr) refuseCancelInMpi(thread);
  if (!thread.cancelDisabled && isCancellationPoint(thread.wait.what)) scheduler().wake(thread);
}

bool isCancelled() {
  const Scheduler* threads = schedulerIfAny();
  return threads != nullptr && threads->current().cancelRequested && !threads->current().cancelDisabled;
}

void heedCancel() {
  if (isCancelled()) exitThread(PTHREAD_CANCELED);
}

void refuseCancelInMpi(const Context& thread) {
  if (!thread.cancelRequested || thread.cancelDisabled) return;
  libc::refuse(
      "pthread_cancel of a thread that waits in MPI is not supported, as MPI does not say what then happens; "
      "send the thread a message that tells it to end");
}

MPISIM_INTERPOSE void __pthread_register_cancel(Cleanup* cleanup) {
  if (runningAsRank) cleanup->__pad[0] = std::exchange(scheduler().current().cleanup, cleanup);
}

MPISIM_INTERPOSE void __pthread_unregister_cancel(Cleanup* cleanup) {
  if (runningAsRank) scheduler().current().cleanup = cleanup->__pad[0];
}

MPISIM_INTERPOSE void __pthread_unwind_next(Cleanup*) { unwindThread(); }

}  // namespace mpisim::threads
