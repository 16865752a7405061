// A lender keeps its pages in the file of its channel, each at the offset that is its address.
#include "simcore/process/shared_start.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cstring>
#include <vector>

#include "simcore/base/engine_scope.hpp"
#include "simcore/process/python_interface.hpp"
#include "simcore/relay/channel.hpp"

namespace mpisim::own_process {
namespace {

// As in CPython's interface.
struct ArenaAllocator {
  void* context;
  void* (*allocate)(void* context, std::size_t size);
  void (*release)(void* context, void* arena, std::size_t size);
};

ArenaAllocator pythonsArenaAllocator;
std::vector<Range>* arenas = nullptr;

Range rangeOf(void* start, std::size_t size) {
  return {reinterpret_cast<Address>(start), reinterpret_cast<Address>(start) + size};
}

void* allocateArena(void* context, std::size_t size) {
  void* arena = pythonsArenaAllocator.allocate(context, size);
  if (arena != nullptr) (EngineScope(), arenas->push_back(rangeOf(arena, size)));
  return arena;
}

void releaseArena(void* context, void* arena, std::size_t size) {
  std::erase(*arenas, rangeOf(arena, size));
  pythonsArenaAllocator.release(context, arena, size);
}

// Reading the file, and not a mapping of it, leaves equal pages out of this process until it uses them.
std::optional<std::vector<Address>> pagesThatDiffer(int file, Range stretch) {
  std::vector<Address> different;
  std::vector<std::byte> lent(machine::pageSize());
  for (Address page = stretch.begin; page < stretch.end; page += lent.size()) {
    if (pread(file, lent.data(), lent.size(), static_cast<off_t>(page)) != std::ssize(lent))
      return std::nullopt;
    if (std::memcmp(lent.data(), reinterpret_cast<const void*>(page), lent.size()) != 0)
      different.push_back(page);
  }
  return different;
}

void mapOver(Range stretch, int file, std::span<const Address> keptPages) {
  void* mapped = mmap(nullptr, stretch.size(), PROT_READ | PROT_WRITE, MAP_PRIVATE, file,
                      static_cast<off_t>(stretch.begin));
  if (mapped == MAP_FAILED) return;
  const Range copy = rangeOf(mapped, stretch.size());
  for (const Address page : keptPages)
    std::memcpy(copy.data() + (page - stretch.begin), reinterpret_cast<const void*>(page),
                machine::pageSize());
  pages::move(copy, stretch.begin);
}

// One object more, as for a rank with one more digit, moves all that are made later. Then little is alike.
bool borrow(int file, const std::vector<Range>& stretches) {
  std::vector<std::pair<Range, std::vector<Address>>> shared;
  std::size_t equalBytes = 0;
  std::size_t otherBytes = 0;
  for (const Range& stretch : stretches) {
    std::optional<std::vector<Address>> different = pagesThatDiffer(file, stretch);
    if (!different) continue;
    otherBytes += different->size() * machine::pageSize();
    equalBytes += stretch.size() - different->size() * machine::pageSize();
    shared.emplace_back(stretch, std::move(*different));
  }
  if (equalBytes <= 2 * otherBytes) return false;
  for (const auto& [stretch, different] : shared) mapOver(stretch, file, different);
  return true;
}

void lend(const std::vector<Range>& stretches) {
  for (const Range& stretch : stretches) {
    const ssize_t written =
        pwrite(relay::kChannelDescriptor, stretch.data(), stretch.size(), static_cast<off_t>(stretch.begin));
    if (written == static_cast<ssize_t>(stretch.size())) mapOver(stretch, relay::kChannelDescriptor, {});
  }
}

std::vector<Range> stretchesToShare(Range heap) {
  // More than this is the rank's own data.
  constexpr std::size_t kMostShared = 128 * kMiB;
  std::vector<Range> stretches = *arenas;
  stretches.insert(stretches.begin(), heap);
  std::size_t total = 0;
  for (Range& stretch : stretches)
    stretch = {roundUp(stretch.begin, machine::pageSize()), roundDown(stretch.end, machine::pageSize())};
  std::erase_if(stretches, [&](const Range& stretch) {
    return stretch.begin >= stretch.end || (total += stretch.size()) > kMostShared;
  });
  return stretches;
}

bool mayWriteFarIntoFiles() {
  rlimit limit{};
  return getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur == RLIM_INFINITY;
}

}  // namespace

void watchPythonArenas() {
  void (*get)(ArenaAllocator*) = Named{"PyObject_GetArenaAllocator"};
  void (*set)(ArenaAllocator*) = Named{"PyObject_SetArenaAllocator"};
  (EngineScope(), arenas = new std::vector<Range>);
  get(&pythonsArenaAllocator);
  ArenaAllocator watching{pythonsArenaAllocator.context, allocateArena, releaseArena};
  set(&watching);
}

bool borrowOrLend(std::span<const int> lenders, Range heap) {
  if (arenas == nullptr || !mayWriteFarIntoFiles()) return false;
  const std::vector<Range> stretches = stretchesToShare(heap);
  for (const int lender : lenders) {
    const int file = open(fmt::format("/proc/{}/fd/{}", lender, relay::kChannelDescriptor).c_str(), O_RDONLY);
    const bool hasBorrowed = file >= 0 && borrow(file, stretches);
    close(file);
    if (hasBorrowed) return false;
  }
  lend(stretches);
  return true;
}

}  // namespace mpisim::own_process
