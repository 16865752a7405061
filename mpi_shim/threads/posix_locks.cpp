// libc still sets up mutexes, read-write locks and condition variables, and keeps their attributes.
#include <pthread.h>
#include <semaphore.h>

#include <cerrno>
#include <cstdio>

#include "mpi_shim/threads/posix.hpp"

namespace mpisim::threads {
namespace {

int kindOf(const pthread_mutex_t* mutex) { return mutex->__data.__kind & 3; }

bool isProcessShared(const pthread_mutex_t* mutex) { return (mutex->__data.__kind & 128) != 0; }

clockid_t clockOf(const pthread_cond_t* condition) {
  constexpr unsigned kUsesMonotonicClock = 2;
  return (condition->__data.__wrefs & kUsesMonotonicClock) != 0 ? CLOCK_MONOTONIC : CLOCK_REALTIME;
}

// Otherwise the wait would be blamed as endless.
void refuseWaitForOtherProcess(bool isShared, const Caller& caller, const Deadline& deadline) {
  if (!isShared || !runningAsRank || hasCompany() || deadline.onlyTries()) return;
  libc::refuse(std::string(caller.name) +
               " that waits for another process is not supported; use MPI instead");
}

int asSemaphoreResult(int error) {
  return static_cast<int>(libc::withErrno(error == EBUSY ? -EAGAIN : -error));
}

// stdio's own lock would wait in the kernel.
RecursiveMutex& lockOfStream(FILE* stream) {
  std::uint64_t& word = libc::process().streamLocks[stream];
  return as<RecursiveMutex>(&word);
}

}  // namespace

int lockMutex(pthread_mutex_t* mutex, const Caller& caller, const Deadline& deadline) {
  refuseWaitForOtherProcess(
      isProcessShared(mutex) && as<Mutex>(mutex).isLocked() && kindOf(mutex) != PTHREAD_MUTEX_RECURSIVE,
      caller, deadline);
  if (kindOf(mutex) == PTHREAD_MUTEX_RECURSIVE) return as<RecursiveMutex>(mutex).lock(caller, deadline);
  if (kindOf(mutex) == PTHREAD_MUTEX_ERRORCHECK && as<Mutex>(mutex).isMine() && !deadline.onlyTries())
    return EDEADLK;
  return as<Mutex>(mutex).lock(caller, deadline);
}

int unlockMutex(pthread_mutex_t* mutex, const Caller& caller) {
  if (kindOf(mutex) == PTHREAD_MUTEX_RECURSIVE) return as<RecursiveMutex>(mutex).unlock(caller);
  if (kindOf(mutex) == PTHREAD_MUTEX_ERRORCHECK && !as<Mutex>(mutex).isMine()) return EPERM;
  as<Mutex>(mutex).unlock(caller);
  return 0;
}

int awaitCondition(const void* condition, pthread_mutex_t* mutex, const Caller& caller,
                   const Deadline& deadline) {
  if (kindOf(mutex) != PTHREAD_MUTEX_NORMAL && !as<Mutex>(mutex).isMine()) return EPERM;
  refuseWaitForOtherProcess(isProcessShared(mutex), caller, deadline);
  // The depth of a recursive mutex belongs to its holder.
  const unsigned depth = std::exchange(mutex->__data.__count, 0);
  const int error = awaitSignal(condition, as<Mutex>(mutex), caller, deadline);
  mutex->__data.__count = depth;
  return error;
}

#pragma GCC visibility push(default)
extern "C" {

int pthread_mutex_lock(pthread_mutex_t* mutex) noexcept {
  return lockMutex(mutex, MPISIM_CALLER, Deadline::never());
}
int pthread_mutex_trylock(pthread_mutex_t* mutex) noexcept {
  return lockMutex(mutex, MPISIM_CALLER, Deadline::atOnce());
}
int pthread_mutex_timedlock(pthread_mutex_t* mutex, const timespec* time) noexcept {
  return lockMutex(mutex, MPISIM_CALLER, {CLOCK_REALTIME, time});
}
int pthread_mutex_clocklock(pthread_mutex_t* mutex, clockid_t clock, const timespec* time) noexcept {
  return lockMutex(mutex, MPISIM_CALLER, {clock, time});
}
int pthread_mutex_unlock(pthread_mutex_t* mutex) noexcept { return unlockMutex(mutex, MPISIM_CALLER); }
int pthread_mutex_destroy(pthread_mutex_t* mutex) noexcept {
  if (as<Mutex>(mutex).isLocked()) return EBUSY;
  forget(mutex);
  return 0;
}

int pthread_spin_init(pthread_spinlock_t* lock, int /*shared*/) noexcept {
  *lock = 0;
  return 0;
}
int pthread_spin_lock(pthread_spinlock_t* lock) noexcept { return as<Mutex>(lock).lock(MPISIM_CALLER); }
int pthread_spin_trylock(pthread_spinlock_t* lock) noexcept {
  return as<Mutex>(lock).lock(MPISIM_CALLER, Deadline::atOnce());
}
int pthread_spin_unlock(pthread_spinlock_t* lock) noexcept {
  as<Mutex>(lock).unlock(MPISIM_CALLER);
  return 0;
}

int pthread_rwlock_rdlock(pthread_rwlock_t* lock) noexcept {
  return as<SharedMutex>(lock).lockToRead(MPISIM_CALLER, Deadline::never());
}
int pthread_rwlock_tryrdlock(pthread_rwlock_t* lock) noexcept {
  return as<SharedMutex>(lock).lockToRead(MPISIM_CALLER, Deadline::atOnce());
}
int pthread_rwlock_timedrdlock(pthread_rwlock_t* lock, const timespec* time) noexcept {
  return as<SharedMutex>(lock).lockToRead(MPISIM_CALLER, {CLOCK_REALTIME, time});
}
int pthread_rwlock_clockrdlock(pthread_rwlock_t* lock, clockid_t clock, const timespec* time) noexcept {
  return as<SharedMutex>(lock).lockToRead(MPISIM_CALLER, {clock, time});
}
int pthread_rwlock_wrlock(pthread_rwlock_t* lock) noexcept {
  return as<SharedMutex>(lock).lockToWrite(MPISIM_CALLER, Deadline::never());
}
int pthread_rwlock_trywrlock(pthread_rwlock_t* lock) noexcept {
  return as<SharedMutex>(lock).lockToWrite(MPISIM_CALLER, Deadline::atOnce());
}
int pthread_rwlock_timedwrlock(pthread_rwlock_t* lock, const timespec* time) noexcept {
  return as<SharedMutex>(lock).lockToWrite(MPISIM_CALLER, {CLOCK_REALTIME, time});
}
int pthread_rwlock_clockwrlock(pthread_rwlock_t* lock, clockid_t clock, const timespec* time) noexcept {
  return as<SharedMutex>(lock).lockToWrite(MPISIM_CALLER, {clock, time});
}
int pthread_rwlock_unlock(pthread_rwlock_t* lock) noexcept {
  return as<SharedMutex>(lock).unlock(MPISIM_CALLER);
}

int pthread_cond_wait(pthread_cond_t* condition, pthread_mutex_t* mutex) {
  return awaitCondition(condition, mutex, MPISIM_CALLER, Deadline::never());
}
int pthread_cond_timedwait(pthread_cond_t* condition, pthread_mutex_t* mutex, const timespec* time) {
  return awaitCondition(condition, mutex, MPISIM_CALLER, {clockOf(condition), time});
}
int pthread_cond_clockwait(pthread_cond_t* condition, pthread_mutex_t* mutex, clockid_t clock,
                           const timespec* time) {
  return awaitCondition(condition, mutex, MPISIM_CALLER, {clock, time});
}
int pthread_cond_signal(pthread_cond_t* condition) noexcept {
  signalCondition(condition, 1, MPISIM_CALLER);
  return 0;
}
int pthread_cond_broadcast(pthread_cond_t* condition) noexcept {
  signalCondition(condition, kAll, MPISIM_CALLER);
  return 0;
}
int pthread_cond_destroy(pthread_cond_t* condition) noexcept {
  forget(condition);
  return 0;
}

int pthread_barrier_init(pthread_barrier_t* barrier, const pthread_barrierattr_t*, unsigned count) noexcept {
  if (count == 0) return EINVAL;
  as<Barrier>(barrier) = Barrier(count);
  return 0;
}
int pthread_barrier_wait(pthread_barrier_t* barrier) noexcept {
  return as<Barrier>(barrier).wait(MPISIM_CALLER) ? PTHREAD_BARRIER_SERIAL_THREAD : 0;
}
int pthread_barrier_destroy(pthread_barrier_t*) noexcept { return 0; }

int pthread_once(pthread_once_t* once, void (*function)()) {
  // What mpisim's own libraries do once, they do for all ranks.
  std::optional<EngineScope> scope;
  if (runningAsRank && mpisimCode().contains(__builtin_return_address(0))) scope.emplace();
  as<Once>(once).run(function, MPISIM_CALLER);
  return 0;
}

int sem_init(sem_t* semaphore, int shared, unsigned value) noexcept {
  if (value > SEM_VALUE_MAX) return asSemaphoreResult(EINVAL);
  as<Semaphore>(semaphore) = Semaphore(value, shared != 0 && this_rank::hasOwnProcess);
  forget(semaphore);
  return 0;
}
int sem_wait(sem_t* semaphore) {
  return asSemaphoreResult(as<Semaphore>(semaphore).wait(MPISIM_CALLER, Deadline::never()));
}
int sem_trywait(sem_t* semaphore) noexcept {
  return asSemaphoreResult(as<Semaphore>(semaphore).wait(MPISIM_CALLER, Deadline::atOnce()));
}
int sem_timedwait(sem_t* semaphore, const timespec* time) {
  return asSemaphoreResult(as<Semaphore>(semaphore).wait(MPISIM_CALLER, {CLOCK_REALTIME, time}));
}
int sem_clockwait(sem_t* semaphore, clockid_t clock, const timespec* time) {
  return asSemaphoreResult(as<Semaphore>(semaphore).wait(MPISIM_CALLER, {clock, time}));
}
int sem_post(sem_t* semaphore) noexcept {
  return asSemaphoreResult(as<Semaphore>(semaphore).post(MPISIM_CALLER));
}
int sem_getvalue(sem_t* semaphore, int* value) noexcept {
  step({Step::Kind::Take, semaphore, MPISIM_CALLER});
  *value = as<Semaphore>(semaphore).value();
  return 0;
}

void flockfile(FILE* stream) noexcept {
  if (schedulerIfAny() != nullptr) lockOfStream(stream).lock(MPISIM_CALLER);
}
int ftrylockfile(FILE* stream) noexcept {
  return schedulerIfAny() != nullptr ? lockOfStream(stream).lock(MPISIM_CALLER, Deadline::atOnce()) : 0;
}
void funlockfile(FILE* stream) noexcept {
  if (schedulerIfAny() != nullptr) lockOfStream(stream).unlock(MPISIM_CALLER);
}

}  // extern "C"
#pragma GCC visibility pop

}  // namespace mpisim::threads
