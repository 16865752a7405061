// libc hands out the keys. Their values are kept here, where they are part of the rank's memory.
#include <pthread.h>

#include <cerrno>

#include "mpi_shim/threads/ending.hpp"

namespace mpisim::threads {
namespace {

using KeyDestructor = void (*)(void*);

// Of the keys that libraries made before any rank began.
constinit std::array<KeyDestructor, PTHREAD_KEYS_MAX> bootKeyDestructors{};

KeyDestructor& destructorOf(pthread_key_t key) {
  if (!runningAsRank) return bootKeyDestructors.at(key);
  std::vector<KeyDestructor>& own = libc::process().keyDestructors;
  while (own.size() <= key) own.push_back(bootKeyDestructors.at(own.size()));
  return own[key];
}

void clearSpecific(std::vector<const void*>& values, pthread_key_t key) {
  if (key < values.size()) values[key] = nullptr;
}

}  // namespace

void destroySpecifics() {
  std::vector<const void*>& values = libc::process().threadSpecifics;
  for (int round = 0; round < PTHREAD_DESTRUCTOR_ITERATIONS; ++round) {
    for (pthread_key_t key = 0; key < values.size(); ++key) {
      const void* value = std::exchange(values[key], nullptr);
      if (value != nullptr && destructorOf(key) != nullptr) destructorOf(key)(const_cast<void*>(value));
    }
  }
}

MPISIM_INTERPOSE int pthread_key_create(pthread_key_t* key, KeyDestructor destructor) noexcept {
  static auto* const create = libc::original<int(pthread_key_t*, KeyDestructor)>("pthread_key_create");
  const int error = create(key, nullptr);
  if (error == 0) destructorOf(*key) = destructor;
  return error;
}

MPISIM_INTERPOSE int pthread_key_delete(pthread_key_t key) noexcept {
  static auto* const remove = libc::original<int(pthread_key_t)>("pthread_key_delete");
  if (runningAsRank && libc::processIfAny() != nullptr) clearSpecific(libc::process().threadSpecifics, key);
  if (const Scheduler* threads = schedulerIfAny()) {
    for (Context* thread : threads->all()) {
      if (thread != nullptr) clearSpecific(thread->specifics, key);
    }
  }
  return remove(key);
}

MPISIM_INTERPOSE void* pthread_getspecific(pthread_key_t key) noexcept {
  if (!runningAsRank) return libc::original<void*(pthread_key_t)>("pthread_getspecific")(key);
  const std::vector<const void*>& values = libc::process().threadSpecifics;
  return key < values.size() ? const_cast<void*>(values[key]) : nullptr;
}

MPISIM_INTERPOSE int pthread_setspecific(pthread_key_t key, const void* value) noexcept {
  if (!runningAsRank)
    return libc::original<int(pthread_key_t, const void*)>("pthread_setspecific")(key, value);
  if (key >= PTHREAD_KEYS_MAX) return EINVAL;
  std::vector<const void*>& values = libc::process().threadSpecifics;
  if (key >= values.size()) values.resize(key + 1);
  values[key] = value;
  return 0;
}

}  // namespace mpisim::threads
