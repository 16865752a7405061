#include "mpi_shim/libc/boot_memory.hpp"

namespace mpisim::libc::boot_memory {
namespace {

// The kernel allows a few MiB of arguments and environment.
constexpr std::size_t kTextPartSize = 64 * kMiB;

constinit std::array<GrowingRegion, 4> parts;

GrowingRegion& regionOf(Part part) {
  const auto index = static_cast<std::size_t>(part);
  if (parts[index].used().begin == 0) {
    const Range space = addressMap().bootHeap;
    parts[index] = GrowingRegion(
        part == Part::Libraries
            ? Range{space.begin + (parts.size() - 1) * kTextPartSize, space.end}
            : Range{space.begin + (index - 1) * kTextPartSize, space.begin + index * kTextPartSize});
  }
  return parts[index];
}

}  // namespace

void* allocate(Part part, std::size_t size, std::size_t alignment) {
  if (size > addressMap().bootHeap.size()) return nullptr;
  const std::byte* room = regionOf(part).take(roundUp(size, alignof(std::max_align_t)) + alignment, false);
  if (!room) return nullptr;
  auto* block = reinterpret_cast<std::size_t*>(roundUp(reinterpret_cast<Address>(room) + 1, alignment));
  block[-1] = size;
  return block;
}

std::size_t sizeOf(const void* block) { return static_cast<const std::size_t*>(block)[-1]; }

std::vector<Range> used() {
  std::vector<Range> ranges;
  for (const GrowingRegion& part : parts) {
    if (part.used().size() > 0) ranges.push_back(part.used());
  }
  return ranges;
}

Address endAround(Address address) {
  for (const GrowingRegion& part : parts) {
    if (part.used().contains(address)) return part.used().end;
  }
  return 0;
}

}  // namespace mpisim::libc::boot_memory
