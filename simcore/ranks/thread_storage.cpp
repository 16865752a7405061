#include "simcore/ranks/thread_storage.hpp"

#include <dlfcn.h>

#include <cstdlib>
#include <cstring>

#include "simcore/base/engine_scope.hpp"
#include "simcore/ranks/thread_machine.hpp"

namespace mpisim {
namespace {

// The loader's table of a thread's blocks. The entry before the first holds its length.
struct BlockEntry {
  std::size_t value;
  void* toFree;
};

// What glibc offers to debuggers and sanitizers.
struct Glibc {
  template <class T>
  static T* find(const char* name) {
    void* found = dlsym(RTLD_DEFAULT, name);
    if (found == nullptr) abandonJob("mpisim cannot start threads with this version of glibc");
    return reinterpret_cast<T*>(found);
  }
  static std::size_t offsetOf(const char* field) { return find<std::uint32_t>(field)[2]; }

  Glibc() {
    find<void(std::size_t*, std::size_t*)>("_dl_get_tls_static_info")(&sizes.all, &sizes.alignment);
    layout = machine::storageLayout(sizes);
  }

  void* (*fill)(void*) = find<void*(void*)>("_dl_allocate_tls");
  void (*empty)(void*, bool) = find<void(void*, bool)>("_dl_deallocate_tls");
  std::size_t idOffset = offsetOf("_thread_db_pthread_tid");
  std::size_t linksOffset = offsetOf("_thread_db_pthread_list");
  machine::StorageSizes sizes{.record = *find<std::uint32_t>("_thread_db_sizeof_pthread")};
  machine::StorageLayout layout;
};

const Glibc& glibc() {
  const EngineScope scope;
  static const Glibc found;
  return found;
}

// The loader's own allocation is no part of the rank's memory.
void moveTableToCaller(BlockEntry*& blocks) {
  BlockEntry* table = blocks - 1;
  const std::size_t bytes = (table->value + 2) * sizeof *table;
  blocks = static_cast<BlockEntry*>(std::memcpy(std::malloc(bytes), table, bytes)) + 1;
  std::free(table);
}

}  // namespace

Address makeThreadStorage() {
  // glibc's own locks take an id of 0 for their owner's.
  constexpr int kKernelId = 0x3fffffff;
  const Glibc& library = glibc();
  const machine::StorageLayout& layout = library.layout;
  const std::size_t bytes = roundUp(layout.below + layout.above, library.sizes.alignment);
  auto* block =
      static_cast<std::byte*>(std::memset(std::aligned_alloc(library.sizes.alignment, bytes), 0, bytes));
  std::byte* storage = block + layout.below;
  library.fill(storage);
  moveTableToCaller(*reinterpret_cast<BlockEntry**>(storage + layout.table));
  machine::completeThreadStorage(reinterpret_cast<Address>(storage));

  std::byte* record = storage + layout.record;
  std::memcpy(record + library.idOffset, &kKernelId, sizeof kKernelId);
  // fork takes the record out of its list.
  const std::array links{record + library.linksOffset, record + library.linksOffset};
  std::memcpy(links[0], links.data(), sizeof links);
  return reinterpret_cast<Address>(storage);
}

void freeThreadStorage(Address storage) {
  glibc().empty(reinterpret_cast<void*>(storage), false);
  std::free(reinterpret_cast<void*>(storage - glibc().layout.below));
}

Range threadLocalsIn(Address storage) {
  const Address begin = storage + glibc().layout.locals;
  return {begin, begin + glibc().layout.localsSize};
}

}  // namespace mpisim
