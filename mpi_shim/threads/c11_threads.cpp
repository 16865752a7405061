// glibc lays these types out as those of POSIX, but its functions call its own directly.
#include <threads.h>

#include <cerrno>
#include <memory>

#include "mpi_shim/threads/ending.hpp"
#include "mpi_shim/threads/posix.hpp"

namespace mpisim::threads {
namespace {

int asC11Result(int error) {
  if (error == 0) return thrd_success;
  return error == EBUSY ? thrd_busy : error == ETIMEDOUT ? thrd_timedout : thrd_error;
}

void* asPointer(int result) { return reinterpret_cast<void*>(std::intptr_t{result}); }

struct C11Start {
  thrd_start_t routine;
  void* argument;
};

void* runC11Thread(void* start) {
  const C11Start own = *std::unique_ptr<C11Start>(static_cast<C11Start*>(start));
  return asPointer(own.routine(own.argument));
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

int thrd_create(thrd_t* handle, thrd_start_t routine, void* argument) {
  return asC11Result(
      createThread(handle, nullptr, runC11Thread, new C11Start{routine, argument}, MPISIM_CALLER));
}
thrd_t thrd_current() { return pthread_self(); }
void thrd_yield() { step({Step::Kind::Yield, nullptr, MPISIM_CALLER}); }
void thrd_exit(int result) { exitThread(asPointer(result)); }
int thrd_detach(thrd_t handle) { return asC11Result(pthread_detach(handle)); }
int thrd_join(thrd_t handle, int* result) {
  void* value = nullptr;
  const int error = joinThread(handle, &value, MPISIM_CALLER, Deadline::never());
  if (error == 0 && result != nullptr) *result = static_cast<int>(reinterpret_cast<std::intptr_t>(value));
  return asC11Result(error);
}

int mtx_lock(mtx_t* mutex) {
  return asC11Result(lockMutex(&as<pthread_mutex_t>(mutex), MPISIM_CALLER, Deadline::never()));
}
int mtx_trylock(mtx_t* mutex) {
  return asC11Result(lockMutex(&as<pthread_mutex_t>(mutex), MPISIM_CALLER, Deadline::atOnce()));
}
int mtx_timedlock(mtx_t* mutex, const timespec* time) {
  return asC11Result(lockMutex(&as<pthread_mutex_t>(mutex), MPISIM_CALLER, {CLOCK_REALTIME, time}));
}
int mtx_unlock(mtx_t* mutex) { return asC11Result(unlockMutex(&as<pthread_mutex_t>(mutex), MPISIM_CALLER)); }
void mtx_destroy(mtx_t* mutex) { forget(mutex); }

int cnd_wait(cnd_t* condition, mtx_t* mutex) {
  return asC11Result(
      awaitCondition(condition, &as<pthread_mutex_t>(mutex), MPISIM_CALLER, Deadline::never()));
}
int cnd_timedwait(cnd_t* condition, mtx_t* mutex, const timespec* time) {
  return asC11Result(
      awaitCondition(condition, &as<pthread_mutex_t>(mutex), MPISIM_CALLER, {CLOCK_REALTIME, time}));
}
int cnd_signal(cnd_t* condition) {
  signalCondition(condition, 1, MPISIM_CALLER);
  return thrd_success;
}
int cnd_broadcast(cnd_t* condition) {
  signalCondition(condition, kAll, MPISIM_CALLER);
  return thrd_success;
}
void cnd_destroy(cnd_t* condition) { forget(condition); }

void call_once(once_flag* once, void (*function)()) { as<Once>(once).run(function, MPISIM_CALLER); }

int tss_create(tss_t* key, tss_dtor_t destructor) { return asC11Result(pthread_key_create(key, destructor)); }
void* tss_get(tss_t key) { return pthread_getspecific(key); }
int tss_set(tss_t key, void* value) { return asC11Result(pthread_setspecific(key, value)); }
void tss_delete(tss_t key) { pthread_key_delete(key); }

}  // extern "C"
#pragma GCC visibility pop

}  // namespace mpisim::threads
