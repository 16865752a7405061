#pragma once

#include <sys/mman.h>

#include <memory>

#include "support/refusal.hpp"

namespace mpisim {

// Zeroed values that forked processes have in common, unless they are asked to be private.
template <class T>
class SharedArray {
 public:
  explicit SharedArray(std::size_t size, bool shared = true) : values_(nullptr, Unmap{size * sizeof(T)}) {
    void* memory = ::mmap(nullptr, size * sizeof(T), PROT_READ | PROT_WRITE,
                          (shared ? MAP_SHARED : MAP_PRIVATE) | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED) throw Refusal("there is not enough memory for the search");
    ::madvise(memory, size * sizeof(T), MADV_HUGEPAGE);
    values_.reset(static_cast<T*>(memory));
  }

  std::size_t size() const { return values_.get_deleter().bytes / sizeof(T); }
  T& operator[](std::size_t index) const { return values_.get()[index]; }

 private:
  struct Unmap {
    std::size_t bytes;
    void operator()(T* memory) const { ::munmap(memory, bytes); }
  };
  std::unique_ptr<T, Unmap> values_;
};

}  // namespace mpisim
