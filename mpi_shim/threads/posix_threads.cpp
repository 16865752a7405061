// A pthread_t is the thread's number in disguise, so every function that takes one is here.
#include <pthread.h>
#include <sys/syscall.h>

#include <cerrno>
#include <cstring>

#include "mpi_shim/threads/ending.hpp"
#include "mpi_shim/threads/posix.hpp"
#include "mpi_shim/threads/process_threads.hpp"
#include "simcore/ranks/thread_stacks.hpp"

namespace mpisim::threads {
namespace {

// Like the addresses that programs are used to.
constexpr pthread_t kFirstHandle = 0x7f00'0000'0000;
constexpr pthread_t kHandleSpacing = 0x80'1000;

pthread_t handleOf(ThreadId id) { return kFirstHandle + id * kHandleSpacing; }

Context* threadOf(pthread_t handle) {
  const pthread_t id = (handle - kFirstHandle) / kHandleSpacing;
  return runningAsRank && id < Scheduler::kMostThreads && handleOf(id) == handle ? scheduler().find(id)
                                                                                 : nullptr;
}

struct ThreadRequest {
  void* (*routine)(void*);
  void* argument;
  std::size_t stackSize = kUsualStackSize;
  int detachState = PTHREAD_CREATE_JOINABLE;
};

// Libraries ask for these before this library's constructors have run.
constinit std::array<ThreadRequest, 256> bootThreads{};
constinit ThreadId bootThreadCount = 0;

Context* startRequested(const ThreadRequest& request, Address site) {
  Context* thread = scheduler().start(request.routine, request.argument, request.stackSize, site);
  if (thread != nullptr) thread->detached = request.detachState == PTHREAD_CREATE_DETACHED;
  return thread;
}

}  // namespace

void startBootThreads() {
  for (ThreadId index = 0; index < bootThreadCount; ++index) startRequested(bootThreads.at(index), 0);
}

int createThread(pthread_t* handle, const pthread_attr_t* attributes, void* (*routine)(void*), void* argument,
                 const Caller& caller) {
  ThreadRequest request{routine, argument};
  if (attributes != nullptr) {
    pthread_attr_getstacksize(attributes, &request.stackSize);
    pthread_attr_getdetachstate(attributes, &request.detachState);
    request.stackSize = std::max(request.stackSize, kUsualStackSize);
  }
  if (!runningAsRank) {
    if (bootThreadCount == bootThreads.size()) return EAGAIN;
    bootThreads.at(bootThreadCount++) = request;
    *handle = handleOf(bootThreadCount);
    return 0;
  }
  step({Step::Kind::Meet, nullptr, caller});
  const Context* thread = startRequested(request, caller.site);
  if (thread == nullptr) return EAGAIN;
  *handle = handleOf(thread->id);
  return 0;
}

int joinThread(pthread_t handle, void** result, const Caller& caller, const Deadline& deadline) {
  step({Step::Kind::Meet, nullptr, caller});
  for (;;) {
    Context* thread = threadOf(handle);
    if (thread == nullptr) return ESRCH;
    if (thread->id == currentId()) return EDEADLK;
    if (thread->detached) return EINVAL;
    if (thread->hasEnded()) {
      acquire(thread);
      if (result != nullptr) *result = thread->value;
      scheduler().remove(*thread);
      return 0;
    }
    heedCancel();
    if (const int error = deadline.wait({Wait::For::Join, thread->id, thread, caller})) return error;
  }
}

#pragma GCC visibility push(default)
extern "C" {

int pthread_create(pthread_t* handle, const pthread_attr_t* attributes, void* (*routine)(void*),
                   void* argument) noexcept {
  return createThread(handle, attributes, routine, argument, MPISIM_CALLER);
}

pthread_t pthread_self() noexcept { return handleOf(currentId()); }

void pthread_exit(void* result) { exitThread(result); }

int pthread_join(pthread_t handle, void** result) {
  return joinThread(handle, result, MPISIM_CALLER, Deadline::never());
}
int pthread_tryjoin_np(pthread_t handle, void** result) noexcept {
  return joinThread(handle, result, MPISIM_CALLER, Deadline::atOnce());
}
int pthread_timedjoin_np(pthread_t handle, void** result, const timespec* time) {
  return joinThread(handle, result, MPISIM_CALLER, {CLOCK_REALTIME, time});
}
int pthread_clockjoin_np(pthread_t handle, void** result, clockid_t clock, const timespec* time) {
  return joinThread(handle, result, MPISIM_CALLER, {clock, time});
}

int pthread_detach(pthread_t handle) noexcept {
  if (!runningAsRank) return 0;
  Context* thread = threadOf(handle);
  if (thread == nullptr) return ESRCH;
  if (std::exchange(thread->detached, true)) return EINVAL;
  if (thread->hasEnded()) scheduler().remove(*thread);
  return 0;
}

int pthread_cancel(pthread_t handle) {
  step({Step::Kind::Take, threadOf(handle), MPISIM_CALLER});
  Context* thread = threadOf(handle);
  if (thread == nullptr) return ESRCH;
  requestCancel(*thread);
  return 0;
}

void pthread_testcancel() {
  step({Step::Kind::Yield, nullptr, MPISIM_CALLER});
  heedCancel();
}

int pthread_setcancelstate(int state, int* previous) {
  if (state != PTHREAD_CANCEL_ENABLE && state != PTHREAD_CANCEL_DISABLE) return EINVAL;
  const Scheduler* threads = schedulerIfAny();
  const bool wasDisabled =
      threads != nullptr && std::exchange(threads->current().cancelDisabled, state == PTHREAD_CANCEL_DISABLE);
  if (previous != nullptr) *previous = wasDisabled ? PTHREAD_CANCEL_DISABLE : PTHREAD_CANCEL_ENABLE;
  return 0;
}

int pthread_kill(pthread_t handle, int signal) noexcept {
  if (runningAsRank && threadOf(handle) == nullptr) return ESRCH;
  if (signal == 0) return 0;
  if (handle != pthread_self()) libc::refuse("a signal to another thread (pthread_kill) is not supported");
  return raise(signal) == 0 ? 0 : errno;
}

int pthread_sigqueue(pthread_t handle, int signal, sigval) noexcept { return pthread_kill(handle, signal); }

int pthread_getattr_np(pthread_t handle, pthread_attr_t* attributes) noexcept {
  const Context* thread = threadOf(handle);
  if (thread == nullptr) return ESRCH;
  const Range stack = this_rank::stackOfThread(thread->id);
  pthread_attr_init(attributes);
  pthread_attr_setdetachstate(attributes,
                              thread->detached ? PTHREAD_CREATE_DETACHED : PTHREAD_CREATE_JOINABLE);
  return pthread_attr_setstack(attributes, stack.data(), stack.size());
}

int pthread_setname_np(pthread_t handle, const char* name) noexcept {
  constexpr std::size_t kLongestName = 15;
  if (std::strlen(name) > kLongestName) return ERANGE;
  if (Context* thread = threadOf(handle)) thread->name = name;
  return 0;
}

int pthread_getname_np(pthread_t handle, char* name, std::size_t room) noexcept {
  const Context* thread = threadOf(handle);
  if (thread == nullptr) return ESRCH;
  if (room <= thread->name.size()) return ERANGE;
  std::memcpy(name, thread->name.c_str(), thread->name.size() + 1);
  return 0;
}

int pthread_getcpuclockid(pthread_t, clockid_t* clock) noexcept {
  *clock = CLOCK_THREAD_CPUTIME_ID;
  return 0;
}

// Like the system calls that only tune scheduling, these change nothing.
int pthread_getaffinity_np(pthread_t, std::size_t size, cpu_set_t* set) noexcept {
  return sched_getaffinity(0, size, set) == 0 ? 0 : errno;
}
int pthread_setaffinity_np(pthread_t, std::size_t, const cpu_set_t*) noexcept { return 0; }
int pthread_setschedparam(pthread_t, int, const sched_param*) noexcept { return 0; }
int pthread_setschedprio(pthread_t, int) noexcept { return 0; }
int pthread_getschedparam(pthread_t, int* policy, sched_param* parameters) noexcept {
  *policy = SCHED_OTHER;
  *parameters = {};
  return 0;
}

int sched_yield() noexcept {
  if (!runningAsRank) return static_cast<int>(machine::systemCall(SYS_sched_yield));
  step({Step::Kind::Yield, nullptr, MPISIM_CALLER});
  return 0;
}

}  // extern "C"
#pragma GCC visibility pop

}  // namespace mpisim::threads
