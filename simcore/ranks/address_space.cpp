#include "simcore/ranks/address_space.hpp"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "simcore/ranks/page_fetcher.hpp"

namespace mpisim {

using machine::pageSize;
using machine::systemCall;

namespace {

bool fitsInMemory(std::size_t bytes) {
  struct sysinfo memory {};
  systemCall(SYS_sysinfo, &memory);
  return bytes / memory.mem_unit < memory.totalram;
}

}  // namespace

void refuseIfMapIsTooNarrow(std::size_t bytes) {
  if (addressMap().bits == kWideMap.bits || abandonJob == nullptr || !fitsInMemory(bytes)) return;
  abandonJob(
      "this system gives a process too few addresses for so many ranks, or for their memory and threads; use "
      "fewer ranks, or a kernel with addresses of 47 bits or more");
}

void runOutOfMemory() {
  if (onOutOfMemory) onOutOfMemory();
  std::abort();
}

namespace pages {
namespace {

constexpr int kFreshPages = MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED;

int protectionFor(Access access) {
  if (access == Access::None) return PROT_NONE;
  return access == Access::Read ? PROT_READ : PROT_READ | PROT_WRITE;
}

void require(long result) {
  if (machine::failed(result)) runOutOfMemory();
}

}  // namespace

bool tryMap(Range range) {
  ++layoutChanges;
  if (!machine::failed(
          systemCall(SYS_mmap, range.begin, range.size(), PROT_READ | PROT_WRITE, kFreshPages, -1, 0))) {
    return true;
  }
  // What stands in the way of a smaller request is a limit that all ranks share, and no fault of this one.
  if (fitsInMemory(range.size())) runOutOfMemory();
  return false;
}

void map(Range range, Access access) {
  ++layoutChanges;
  require(systemCall(SYS_mmap, range.begin, range.size(), protectionFor(access), kFreshPages | MAP_NORESERVE,
                     -1, 0));
}

void protect(Range range, Access access) {
  ++layoutChanges;
  require(systemCall(SYS_mprotect, range.begin, range.size(), protectionFor(access)));
}

void move(Range source, Address destination) {
  require(systemCall(SYS_mremap, source.begin, source.size(), source.size(), MREMAP_MAYMOVE | MREMAP_FIXED,
                     destination));
}

void discard(Range range) {
  const Range whole{roundUp(range.begin, pageSize()), roundDown(range.end, pageSize())};
  if (whole.begin >= whole.end) {
    std::memset(range.data(), 0, range.size());
    return;
  }
  std::memset(range.data(), 0, whole.begin - range.begin);
  ++layoutChanges;
  systemCall(SYS_madvise, whole.begin, whole.size(), MADV_DONTNEED);
  std::memset(whole.data() + whole.size(), 0, range.end - whole.end);
}

void preferHuge(Range range) { systemCall(SYS_madvise, range.begin, range.size(), MADV_HUGEPAGE); }
void avoidHuge(Range range) { systemCall(SYS_madvise, range.begin, range.size(), MADV_NOHUGEPAGE); }

}  // namespace pages

bool GrowingRegion::grow(std::size_t size, bool dense) {
  if (!hasRoomFor(size)) return false;
  const std::size_t ahead = std::min(used().size() / 4, 16 * kMiB);
  const Range fresh{mapped_, std::min(roundUp(next_ + size + ahead, kHugePage), end_)};
  if (!pages::tryMap(fresh)) return false;
  // A small program must not pay for clearing a huge page in each region.
  if (dense && used().size() + size > (used().size() == 0 ? kMiB : 128 * kKiB)) pages::preferHuge(fresh);
  if (dense && fresh.size() > 2 * kHugePage) page_fetcher::fetch(fresh);
  mapped_ = fresh.end;
  return true;
}

}  // namespace mpisim
