#include "simcore/process/past.hpp"

#include <sys/mman.h>
#include <sys/rseq.h>

#include <algorithm>
#include <cerrno>

#include "simcore/ranks/program_layout.hpp"

namespace mpisim::own_process {
namespace {

Range mapRoom(std::size_t size, int sharing) {
  size = roundUp(size, machine::pageSize());
  void* room = mmap(nullptr, size, PROT_READ | PROT_WRITE, sharing | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return room != MAP_FAILED ? Range{reinterpret_cast<Address>(room), reinterpret_cast<Address>(room) + size}
                            : Range{};
}

WrittenMemory::Ranges unprintedMemory() {
  // The kernel notes there which core the process is on.
  const Address core = reinterpret_cast<Address>(__builtin_thread_pointer()) + __rseq_offset;
  const auto error = reinterpret_cast<Address>(&errno);
  const auto executed = reinterpret_cast<Address>(&mpisim_executed);
  return {addressMap().engineHeap,
          widened(mpisimVariables()),
          {core, core + sizeof(rseq)},
          {error, error + sizeof errno},
          {executed, executed + sizeof mpisim_executed}};
}

}  // namespace

Past::Past(const WrittenMemory::Ranges& apart, Range ring)
    : memory_(apart, unprintedMemory()), images_(memory_, ring) {}

Past* Past::make(Range channel, std::size_t ringSize) {
  const Range own = mapRoom(sizeof(Past), MAP_PRIVATE);
  const Range ring = ringSize > 0 ? mapRoom(std::max(ringSize, Images::kLeastRing), MAP_SHARED) : Range{};
  if (own.size() == 0 || (ring.size() == 0 && ringSize > 0)) return nullptr;
  WrittenMemory::Ranges apart{own, ring, widened(channel)};
  std::ranges::sort(apart, {}, &Range::begin);
  return new (own.data()) Past(apart, ring);
}

std::optional<Fingerprint> Past::print(const OpenFiles& files, Address stackPointer, bool hasJustKept) {
  if (!hasJustKept && !memory_.findChanges() && !memory_.survey()) return std::nullopt;
  Range stack = memory_.mainStack();
  if (stackPointer < stack.end && stack.end - stackPointer < kGiB) stack.begin = stackPointer;
  return memory_.print().add(Fingerprint::of(stack.bytes())).add(files.identity()).add(files.positions());
}

std::optional<relay::Copy> Past::keep(const OpenFiles& files) {
  if (memory_.base() != 0 && files.identity() == filesAtBase_) {
    const std::optional<ImageId> image = images_.save();
    if (!image) return std::nullopt;
    if (*image != 0) return relay::Copy{memory_.base(), *image};
  }
  if (!memory_.survey()) return relay::Copy{};
  filesAtBase_ = files.identity();
  const SleepingCopy copy = leaveSleepingCopy();
  memory_.setBase(copy.process);
  if (copy.isItsSuccessor) return std::nullopt;
  const std::optional<ImageId> image = images_.save();
  return image ? std::optional(relay::Copy{copy.process, *image, memory_.bytesSurveyed() + 1}) : std::nullopt;
}

void Past::takeUp(const OpenFiles& files, ImageId image) {
  if (image != 0 && files.identity() == filesAtBase_) images_.restore(image);
}

}  // namespace mpisim::own_process
