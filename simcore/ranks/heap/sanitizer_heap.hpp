// The allocator of AddressSanitizer, which serves everything in a process that has it.
#pragma once

#include <cstddef>

extern "C" {
[[gnu::weak, gnu::visibility("default")]] void __lsan_ignore_object(const void* block);
[[gnu::weak, gnu::visibility("default")]] void* __interceptor_calloc(std::size_t count,
                                                                     std::size_t size) noexcept;
[[gnu::weak, gnu::visibility("default")]] void* __interceptor_malloc(std::size_t size) noexcept;
[[gnu::weak, gnu::visibility("default")]] void* __interceptor_memalign(std::size_t alignment,
                                                                       std::size_t size) noexcept;
[[gnu::weak, gnu::visibility("default")]] void* __interceptor_realloc(void* block, std::size_t size) noexcept;
[[gnu::weak, gnu::visibility("default")]] void __interceptor_free(void* block) noexcept;
[[gnu::weak, gnu::visibility("default")]] std::size_t __interceptor_malloc_usable_size(void* block) noexcept;
}

namespace mpisim {

// It claims the addresses of mpisim's heaps, which then go unused.
inline bool hasSanitizer() { return __interceptor_malloc != nullptr; }

}  // namespace mpisim
