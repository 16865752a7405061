// What libraries allocate before the ranks start belongs with their variables: each rank has its own
// version of it. It is never reused.
#pragma once

#include "simcore/ranks/address_space.hpp"

namespace mpisim::libc::boot_heap {

// While this is set, malloc uses the boot heap for callers other than mpisim and the loader.
inline bool open = true;

void* allocate(std::size_t size, std::size_t alignment);
Range used();

}  // namespace mpisim::libc::boot_heap
