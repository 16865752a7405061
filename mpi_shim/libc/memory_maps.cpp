// Memory that a rank maps comes from its heap, so that it is saved, restored and hashed with the rest.
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "mpi_shim/libc/descriptors.hpp"
#include "simcore/protocol/port.hpp"

namespace mpisim::libc {
namespace {

using machine::pageSize;

Range pagesAt(const SystemCall& call) {
  return {call.at<Address>(0), call.at<Address>(0) + roundUp(call.at<std::size_t>(1), pageSize())};
}

bool isInOneBlock(Range range) {
  const this_rank::Region block = this_rank::regionAround(range.data());
  return block.storage == this_rank::Storage::Heap && range.begin >= block.begin && range.end <= block.end;
}

long allocatePages(std::size_t size) {
  void* block = this_rank::allocate(size, pageSize(), 0, 0);
  return block ? reinterpret_cast<long>(block) : -ENOMEM;
}

// The kernel's own choice would depend on all else that the worker has mapped.
Address placeForFile(std::size_t size) {
  static Address next = addressMap().mappedFiles.begin;
  if (size >= addressMap().mappedFiles.end - next) return 0;
  return std::exchange(next, next + size + pageSize());
}

long mapMemory(const SystemCall& call) {
  const Range wanted = pagesAt(call);
  const int protection = call.at<int>(2);
  const int flags = call.at<int>(3);
  OpenFile* file = flags & MAP_ANONYMOUS ? nullptr : fileOf(call.at<int>(4));
  if (wanted.size() == 0) return -EINVAL;
  if (!file && !(flags & MAP_ANONYMOUS)) return -EBADF;
  if (protection & PROT_EXEC) needOwnProcess("mapping executable memory");
  if (flags & MAP_FIXED && !isInOneBlock(wanted))
    needOwnProcess("mmap with MAP_FIXED outside an earlier mapping");

  const bool stored = file && file->kind == FileKind::Stored;
  const bool writesThrough = stored && flags & MAP_SHARED && protection & PROT_WRITE;
  if (stored && !port::exploring() && !(flags & MAP_FIXED) && (writesThrough || protection == PROT_READ)) {
    reachOutside();
    this_rank::mapsRealFile = true;
    if (writesThrough) aboutToChangeFiles();
    return machine::systemCall(SYS_mmap, placeForFile(wanted.size()), wanted.size(), protection, flags,
                               file->file, call.at<off_t>(5));
  }
  if (writesThrough) refuseSharedMapping();

  const long address = flags & MAP_FIXED ? static_cast<long>(wanted.begin) : allocatePages(wanted.size());
  if (address < 0) return address;
  if (flags & MAP_FIXED) std::memset(wanted.data(), 0, wanted.size());
  if (stored) readAt(*file, {reinterpret_cast<std::byte*>(address), wanted.size()}, call.at<off_t>(5));
  return address;
}

long unmapMemory(Range range) {
  if (!addressMap().rankHeap.contains(range.begin)) {
    return port::exploring() ? -EINVAL : machine::systemCall(SYS_munmap, range.begin, range.size());
  }
  // Part of a mapping stays until the rank ends.
  if (this_rank::regionAround(range.data()).end <= range.end) this_rank::release(range.data(), 0);
  return 0;
}

long remapMemory(Range old, std::size_t size, int flags) {
  if (!isInOneBlock(old)) return -EFAULT;
  if (size <= old.size()) return static_cast<long>(old.begin);
  const long address = flags == MREMAP_MAYMOVE ? allocatePages(size) : -ENOMEM;
  if (address < 0) return address;
  std::memcpy(reinterpret_cast<void*>(address), old.data(), old.size());
  unmapMemory(old);
  return address;
}

}  // namespace

void refuseSharedMapping() {
  refuse(
      "a shared, writable mapping of a file (mmap with MAP_SHARED) is not supported by `check`, which "
      "cannot see the order of the ranks' accesses; use read and write, or MPI-IO");
}

std::optional<long> memoryCall(const SystemCall& call) {
  switch (call.number()) {
    case SYS_mmap:
      return mapMemory(call);
    case SYS_munmap:
      return unmapMemory(pagesAt(call));
    case SYS_mremap:
      return remapMemory(pagesAt(call), roundUp(call.at<std::size_t>(2), pageSize()), call.at<int>(3));
    case SYS_madvise:
      if (call.at<int>(2) == MADV_DONTNEED && isInOneBlock(pagesAt(call))) {
        std::memset(pagesAt(call).data(), 0, pagesAt(call).size());
      }
      return 0;
    default:
      return std::nullopt;
  }
}

MPISIM_INTERPOSE void* sbrk(std::intptr_t change) noexcept {
  constexpr std::size_t kLargestBreak = 256 * kMiB;
  if (this_rank::hasOwnProcess && change != 0) ++pages::layoutChanges;
  if (!runningAsRank || this_rank::hasOwnProcess) return original<void*(std::intptr_t)>("sbrk")(change);
  Range& used = process().dataBreak;
  if (used.begin == 0) used.begin = used.end = std::max(allocatePages(kLargestBreak), 0L);
  if (used.begin == 0 || used.size() + change > kLargestBreak)
    return reinterpret_cast<void*>(withErrno(-ENOMEM));
  return reinterpret_cast<void*>(std::exchange(used.end, used.end + change));
}

MPISIM_INTERPOSE int brk(void* end) noexcept {
  return sbrk(static_cast<char*>(end) - static_cast<char*>(sbrk(0))) == MAP_FAILED ? -1 : 0;
}

}  // namespace mpisim::libc
