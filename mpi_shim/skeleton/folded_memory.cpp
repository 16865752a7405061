#include "mpi_shim/skeleton/folded_memory.hpp"

#include <sys/mman.h>
#include <sys/syscall.h>

#include <algorithm>
#include <utility>

namespace mpisim::shim {
namespace {

constexpr std::size_t kFoldedPages = 32 * kMiB;
// Of the kernel's 65,530.
constexpr std::size_t kMostFoldedMappings = 24'000;
// The processor model needs a block's low bits to be the same whichever rank allocates first.
constexpr std::size_t kOwnAlignment = 64 * kMiB;

// As from malloc, blocks of a round size do not all begin in the same set of a cache.
std::size_t roomFor(std::size_t size) { return roundUp(size, 64) + 64; }

}  // namespace

bool FoldedMemory::fold(Range pages) {
  if (file_ < 0) {
    file_ = machine::systemCall(SYS_memfd_create, "folded", MFD_CLOEXEC);
    if (machine::failed(file_) || machine::failed(machine::systemCall(SYS_ftruncate, file_, kFoldedPages)))
      runOutOfMemory();
  }
  const std::size_t needed = pages.size() / kFoldedPages + 2;
  if (mappings_ + needed > kMostFoldedMappings) return false;
  mappings_ += needed;
  for (Address at = pages.begin; at < pages.end; at += kFoldedPages) {
    if (machine::failed(machine::systemCall(SYS_mmap, at, std::min(kFoldedPages, pages.end - at),
                                            PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file_, 0))) {
      runOutOfMemory();
    }
  }
  return true;
}

Address FoldedMemory::allocate(RankId owner, std::size_t size) {
  if (size >= common_.size()) return 0;
  Address block = common_.begin;
  for (auto next = sizes_.lower_bound({owner, 0}); next != sizes_.end() && next->first.first == owner;
       ++next) {
    if (block + roomFor(size) <= next->first.second) break;
    block = next->first.second + roomFor(next->second);
  }
  const Address end = roundUp(block + roomFor(size), kFoldedPages);
  if (end > common_.end || (end > commonEnd_ && !fold({commonEnd_, end}))) return 0;
  commonEnd_ = std::max(commonEnd_, end);
  sizes_[{owner, block}] = size;
  return block;
}

Address FoldedMemory::allocatePartly(RankId owner, std::size_t size, std::span<const Range> folded) {
  if (size >= own_.size()) return 0;
  const std::size_t room = roundUp(size + 1, kOwnAlignment);
  const auto freed = freedOwn_.extract(room);
  if (freed.empty() && room > own_.end - ownEnd_) return 0;
  const Address block = freed.empty() ? std::exchange(ownEnd_, ownEnd_ + room) : freed.mapped();
  pages::map({block, block + room});
  const std::size_t before = mappings_;
  for (const Range& offsets : folded) {
    // Past the limit on mappings a range stays the rank's own, which is right but takes memory.
    const Range whole{roundUp(block + offsets.begin, machine::pageSize()),
                      roundDown(block + offsets.end, machine::pageSize())};
    if (whole.begin < whole.end) fold(whole);
  }
  ownMappings_[block] = mappings_ - before;
  sizes_[{owner, block}] = size;
  return block;
}

std::optional<std::size_t> FoldedMemory::release(RankId owner, Address block) {
  const auto entry = sizes_.extract({owner, block});
  if (entry.empty()) return std::nullopt;
  if (own_.contains(block)) {
    const std::size_t room = roundUp(entry.mapped() + 1, kOwnAlignment);
    pages::map({block, block + room});
    freedOwn_.emplace(room, block);
    mappings_ -= ownMappings_.extract(block).mapped();
  }
  return entry.mapped();
}

}  // namespace mpisim::shim
