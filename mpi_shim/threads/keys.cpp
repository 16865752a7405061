// libc hands out the keys. Their values are kept here, where they are part of the rank's memory.
#include <pthread.h>

#include <cerrno>

#include "mpi_shim/threads/ending.hpp"
#include "simcore/ranks/heap/sanitizer_heap.hpp"

namespace mpisim::threads {
namespace {

using KeyDestructor = void (*)(void*);

// Of the keys that libraries made before any rank began.
constinit std::array<KeyDestructor, PTHREAD_KEYS_MAX> bootKeyDestructors{};

// A sanitizer asks for its values from inside malloc, and so from inside dlsym. It knows only the real
// thread.
constinit std::array<bool, PTHREAD_KEYS_MAX> isSanitizersKey{};
void* (*getFromLibc)(pthread_key_t) = nullptr;
int (*setInLibc)(pthread_key_t, const void*) = nullptr;

bool isKeptByLibc(pthread_key_t key) {
  return getFromLibc != nullptr && (!runningAsRank || (key < PTHREAD_KEYS_MAX && isSanitizersKey[key]));
}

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
  if (getFromLibc == nullptr) {
    setInLibc = libc::original<int(pthread_key_t, const void*)>("pthread_setspecific");
    getFromLibc = libc::original<void*(pthread_key_t)>("pthread_getspecific");
  }
  const int error = create(key, nullptr);
  if (error == 0) destructorOf(*key) = destructor;
  if (error == 0) isSanitizersKey.at(*key) = hasSanitizer() && !runningAsRank;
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
  if (isKeptByLibc(key)) return getFromLibc(key);
  if (!runningAsRank) return nullptr;
  const std::vector<const void*>& values = libc::process().threadSpecifics;
  return key < values.size() ? const_cast<void*>(values[key]) : nullptr;
}

MPISIM_INTERPOSE int pthread_setspecific(pthread_key_t key, const void* value) noexcept {
  if (isKeptByLibc(key)) return setInLibc(key, value);
  if (key >= PTHREAD_KEYS_MAX || !runningAsRank) return EINVAL;
  std::vector<const void*>& values = libc::process().threadSpecifics;
  if (key >= values.size()) values.resize(key + 1);
  values[key] = value;
  return 0;
}

}  // namespace mpisim::threads
