// What is allocated for the ranks before they start belongs with the libraries' variables: each rank has its
// own version of it. It is never reused.
#pragma once

#include <vector>

#include "simcore/ranks/address_space.hpp"

namespace mpisim::libc::boot_memory {

// While this is set, malloc uses boot memory for callers other than mpisim and the loader.
inline bool open = true;

// Each has addresses of its own, so that its size moves nothing in the others.
enum class Part : std::uint8_t { Libraries, Arguments, EnvironmentList, EnvironmentTexts };
// The list of the environment has room for this many more.
constexpr std::size_t kSpareVariables = 16;

void* allocate(Part part, std::size_t size, std::size_t alignment = alignof(std::max_align_t));
std::size_t sizeOf(const void* block);

std::vector<Range> used();
// The end of the part that holds `address`; 0 if none does.
Address endAround(Address address);

}  // namespace mpisim::libc::boot_memory
