#include "mpi_shim/misuse/buffer_guard.hpp"

#include <fmt/core.h>

#include "mpi_shim/core/rank_state.hpp"
#include "mpi_shim/variables/frame_walk.hpp"
#include "mpi_shim/watch/watch_index.hpp"
#include "simcore/base/engine_scope.hpp"
#include "simcore/base/fingerprint.hpp"

namespace mpisim::shim {
namespace {

using Holder = BufferGuard::Holder;

struct FreedSends {
  std::vector<std::unique_ptr<BufferGuard>> guards;
};

// Stands for the heap block, or the call of a function, to which memory belongs.
std::uint64_t ownerOf(Address address) {
  const this_rank::Region region = this_rank::regionAround(reinterpret_cast<const void*>(address));
  if (region.storage != this_rank::Storage::Stack) return Fingerprint{}.add(region.begin).add(region.end).low;
  const EngineScope scope;
  const std::optional<StackFrame> frame = frameHolding(address);
  const std::optional<StackFrame> caller = frame ? frameHolding(frame->frameAddress) : std::nullopt;
  return caller ? Fingerprint{}.add(frame->frameAddress).add(caller->resumesAt).low : 0;
}

Mistake mistakeOfAccess(Holder holder, Access owned, bool stores, const char* call) {
  const char* done = stores ? "written" : "read";
  const char* code = stores ? "buffer-modified" : "buffer-read-early";
  switch (holder) {
    case Holder::SplitCollective:
      return {.code = code,
              .message = fmt::format("the buffer of {} is {} before the operation has ended", call, done),
              .fix = "Leave the buffer alone until after the _end call that belongs to {@1}."};
    case Holder::AtomicCall:
    case Holder::OneSidedCall:
      return {.code = "rma-buffer-in-use",
              .message = fmt::format("the buffer of {} is {} before the access has completed", call, done),
              .fix = "Complete the access of {@1} before you use the buffer, or give each access its own.",
              .notes = {"A one-sided call only starts the transfer. Its buffer belongs to MPI until the next "
                        "fence, flush, unlock or MPI_Win_complete."}};
    case Holder::FreedSend:
      return {.code = code,
              .message = fmt::format("the buffer of {} is written while it may still be being sent", call),
              .fix =
                  "MPI_Request_free does not complete a send. Use MPI_Wait on the request of {@1}, or leave "
                  "the buffer unchanged until the receiver has replied."};
    case Holder::Partition:
      if (owned == Access::Reads) {
        return {
            .code = code,
            .message = "a partition is written after it has been marked as ready",
            .fix = "Fill the partition before {@1}, and leave it unchanged until the request has completed."};
      }
      return {.code = code,
              .message = fmt::format("a partition of {} is {} before it has arrived", call, done),
              .fix =
                  "Complete the request of {@1} first, or wait until MPI_Parrived sets its flag for this "
                  "very partition."};
    case Holder::AttachedBuffer:
      return {.code = code,
              .message = "the buffer for buffered sends is written while it is attached",
              .fix = "Give {@1} memory that the program does not use until it has been detached."};
    case Holder::Request:
      break;
  }
  const char* fix =
      "Complete the request of {@1} with MPI_Wait before using its data. After MPI_Test, use it "
      "only if the flag is set.";
  if (stores) {
    fix = owned == Access::Reads
              ? "Complete the request of {@1} with MPI_Wait before changing the buffer, or "
                "give each pending call its own."
              : "Initialise the buffer before {@1}, and leave it alone until the request has "
                "completed.";
  }
  return {.code = code,
          .message = fmt::format("the buffer of {} is {} before its request has completed", call, done),
          .fix = fix};
}

}  // namespace

BufferGuard::BufferGuard(const Buffer& buffer, Access access, Holder holder, const CallRecord& call)
    : footprint_(buffer), call_(call), owner_(ownerOf(buffer.begin())), holder_(holder), access_(access) {
  start(footprint_.span(), access == Access::Writes ? Sees::ReadsAndWrites : Sees::Writes, Told::AtOnce);
  // Nothing tells when a freed send is over.
  if (holder != Holder::FreedSend) windowUse_.begin(buffer, access, call.origin());
}

Range BufferGuard::gapAround(Range touched) const {
  const Footprint::Stretch stretch = footprint_.stretchAround(touched.begin);
  return !stretch.named && touched.end <= stretch.range.end ? stretch.range : Range{};
}

void BufferGuard::accessed(const Accesses& accesses) {
  if (accesses.certainty == Certainty::Doubtful) return;
  if (accesses.mayBeWider) {
    const Footprint::Stretch stretch = footprint_.stretchAround(accesses.first);
    if (!stretch.named || accesses.firstRange().end > stretch.range.end) return;
  }
  // That the buffer is gone is the mistake, and its holder reports it.
  if (ownerOf(footprint_.span().begin) != owner_) return stop();
  Mistake mistake = mistakeAt(placeOfAccess(""), accesses.access);
  if (accesses.certainty == Certainty::Sure) {
    reportError(std::move(mistake));
  } else {
    mistake.notes.emplace_back(
        "An optimising compiler may read a value that it does not use. To be sure, compile with -O0.");
    reportWarning(std::move(mistake));
  }
  explainsChanges_ = accesses.access == Access::Writes;
  explainsChanges_ ? stop() : start(footprint_.span(), Sees::Writes, Told::AtOnce);
}

bool BufferGuard::forbids(const Footprint& used, Access access) {
  // Atomic calls often share a result that nobody reads.
  if (holder_ == Holder::Request ||
      (holder_ == Holder::AtomicCall && access == Access::Writes && access_ == access))
    return false;
  if (!footprint_.meets(used) || ownerOf(footprint_.span().begin) != owner_) return false;
  reportError(mistakeAt(here(), access));
  explainsChanges_ = true;
  return true;
}

Mistake BufferGuard::mistakeAt(Place place, Access access) const {
  const bool stores = access == Access::Writes;
  Mistake mistake = mistakeOfAccess(holder_, access_, stores, call_.info->name);
  place.label = stores ? "writes to the buffer" : "reads the old contents";
  mistake.places = {std::move(place),
                    placeOf(call_, access_ == Access::Writes ? "this has yet to fill the buffer"
                                                             : "the buffer belongs to MPI from here")};
  return mistake;
}

std::unique_ptr<BufferGuard> guardBuffer(const Buffer& buffer, Access access, Holder holder,
                                         const CallRecord& call) {
  if (!rankState().thorough || buffer.bytes() == 0) return nullptr;
  return std::make_unique<BufferGuard>(buffer, access, holder, call);
}

void checkNotGuarded(const Buffer& buffer, Access access) {
  constexpr std::size_t kMostCompared = 16;
  const auto watches = watchesMeeting({buffer.begin(), buffer.end()}, access, kMostCompared);
  if (watches.empty()) return;
  const Footprint used(buffer);
  for (Watch* watch : watches) {
    if (auto* guard = dynamic_cast<BufferGuard*>(watch); guard != nullptr && guard->forbids(used, access))
      return;
  }
}

void guardFreedSend(const Buffer& buffer, const CallRecord& call) {
  if (auto guard = guardBuffer(buffer, Access::Reads, Holder::FreedSend, call)) {
    rankLocal<FreedSends>().guards.push_back(std::move(guard));
  }
}

void releaseFreedSends() {
  if (auto* sends = findRankLocal<FreedSends>()) *sends = {};
}

}  // namespace mpisim::shim
