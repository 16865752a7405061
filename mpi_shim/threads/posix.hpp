// What the interfaces of POSIX and C11 have in common. Functions that return an int return an errno.
#pragma once

#include <pthread.h>

#include "mpi_shim/threads/locks.hpp"

namespace mpisim::threads {

// What mpisim keeps in a variable of the program's.
template <class Own, class Theirs>
Own& as(Theirs* variable) {
  static_assert(sizeof(Own) <= sizeof(Theirs));
  return *std::launder(reinterpret_cast<Own*>(const_cast<std::remove_volatile_t<Theirs>*>(variable)));
}

constexpr std::size_t kUsualStackSize = 8 * kMiB;

int createThread(pthread_t* handle, const pthread_attr_t* attributes, void* (*routine)(void*), void* argument,
                 const Caller& caller);
int joinThread(pthread_t handle, void** result, const Caller& caller, const Deadline& deadline);

int lockMutex(pthread_mutex_t* mutex, const Caller& caller, const Deadline& deadline);
int unlockMutex(pthread_mutex_t* mutex, const Caller& caller);
int awaitCondition(const void* condition, pthread_mutex_t* mutex, const Caller& caller,
                   const Deadline& deadline);

}  // namespace mpisim::threads
