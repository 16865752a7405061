// Takes the accesses that their slots did not allow to the heap's check and to the watches.
#include <cerrno>
#include <utility>

#include "mpi_shim/core/rank_state.hpp"
#include "mpi_shim/watch/argument_memory.hpp"
#include "mpi_shim/watch/frame_fill.hpp"
#include "mpi_shim/watch/heap_bounds.hpp"
#include "mpi_shim/watch/slots.hpp"
#include "mpi_shim/watch/watch_index.hpp"
#include "simcore/base/engine_scope.hpp"
#include "simcore/ranks/rank_threads.hpp"

namespace mpisim::shim {
namespace {

// Taken by the call that follows at once, so it is no part of any rank's state.
bool nextCallMayPoll = false;

bool isInCallback() { return this_rank::mpiState != nullptr && rankState().call != nullptr; }

// `code` is null for the buffer of a library call.
void dispatchAccess(const Accesses& access, const AccessCode* code) {
  if (!runningAsRank) return;
  const Range touched = access.firstRange();
  Range alike = checkHeapBounds(access);
  const Interest interest = interestIn(touched, access.access, alike);
  const bool hasRange = code != nullptr && alike.begin <= touched.begin && touched.end <= alike.end;
  if (!interest.atOnce && !interest.inRuns) {
    if (hasRange) slots::allow(*code, access.first, alike);
    return;
  }
  if (isInCallback()) return;
  const int error = errno;
  if (interest.inRuns)
    hasRange && !access.atomic && !access.declaredAtomic ? slots::record(*code, access, alike)
                                                         : tellWatches(access, Watch::Told::InRuns);
  if (interest.atOnce) tellWatches(access, Watch::Told::AtOnce);
  errno = error;
}

void dispatchInstruction(Address address, AccessCode code, Address site) {
  const std::size_t size = AccessCode::kSizes[code.sizeIndex];
  dispatchAccess({.first = address,
                  .size = size,
                  .count = 1,
                  .site = site,
                  .access = code.writes != 0 ? Access::Writes : Access::Reads,
                  .certainty = static_cast<Certainty>(code.certainty),
                  .mayBeWider = code.mayBeWider != 0,
                  .mayPoll = code.mayPoll != 0,
                  .atomic = code.atomic != 0,
                  .declaredAtomic = code.declaredAtomic != 0},
                 &code);
}

void dispatchPiece(Range piece, ArgumentCode code, Address site) {
  if (piece.size() == 0) return;
  dispatchAccess({.first = piece.begin,
                  .size = piece.size(),
                  .count = 1,
                  .site = site,
                  .access = code.writes != 0 ? Access::Writes : Access::Reads,
                  .atomic = code.atomic != 0},
                 nullptr);
}

[[gnu::constructor]] void installAccessHandlers() {
  hooks::onAccessMissed = dispatchInstruction;
  hooks::onArgumentUsed = [](const hooks::Arguments& arguments, ArgumentCode code, Address site) {
    if (code.extent == ArgumentCode::ChooseFill) return chooseFill(site);
    if (code.extent == ArgumentCode::FrameFilled) return fillChosenVariables(site);
    if (code.extent == ArgumentCode::MayPoll) {
      nextCallMayPoll = true;
      return;
    }
    forEachPiece(arguments, code, site, dispatchPiece);
  };
  this_rank::onBlockGone = [](Address begin, Address end) {
    slots::closeBlock({begin, end});
    if (this_rank::threads.scheduler != nullptr) tellWatchesOfFreeing({begin, end});
  };
  this_rank::onTurn = slots::closeAll;
}

}  // namespace

bool callMayPoll() { return std::exchange(nextCallMayPoll, false); }

}  // namespace mpisim::shim
