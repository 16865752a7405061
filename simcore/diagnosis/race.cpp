#include "simcore/diagnosis/race.hpp"

#include <fmt/core.h>

#include "simcore/diagnosis/broken_condition.hpp"
#include "simcore/diagnosis/file_race.hpp"
#include "simcore/diagnosis/misuse.hpp"
#include "simcore/protocol/conditions.hpp"
#include "simcore/protocol/file_accesses.hpp"

namespace mpisim {
namespace {

WindowUse useOf(const RankAccess& each) { return static_cast<WindowUse>(each.access.kind); }
bool isOneSided(const RankAccess& each) { return useOf(each) <= WindowUse::Atomic; }

std::string nameOf(const RankAccess& each) {
  const ResourceAccess& access = each.access;
  const char* plain = access.writes != 0 ? "store" : "load";
  return fmt::format("rank {}'s {}", each.rank, access.origin.callId != 0 ? access.origin.call() : plain);
}

Place placeOfUse(const RankAccess& each) {
  const char* verb = useOf(each) == WindowUse::Atomic ? "updates them" : "writes them";
  return placeAt(each.rank, each.access.origin, each.access.writes != 0 ? verb : "reads them");
}

std::string describeBytes(const ResourceAccess& access) {
  const std::string window = access.resource < kFirstSharedWindow
                                 ? fmt::format("rank {}'s window", access.resource - kFirstRankMemory)
                                 : "a shared window";
  if (access.zero == 0) return fmt::format("the same {} bytes of {}", access.end - access.begin, window);
  return fmt::format("bytes {} to {} of {}", access.begin - access.zero, access.end - access.zero - 1,
                     window);
}

const char* fixFor(const RankAccess& first, const RankAccess& second) {
  if (useOf(first) == WindowUse::Atomic && useOf(second) == WindowUse::Atomic)
    return "Use the same operation and datatype for all updates of one place within an epoch.";
  if (!isOneSided(first) && !isOneSided(second)) {
    return "Put MPI_Win_fence between the two, or, under MPI_Win_lock_all, MPI_Win_sync, MPI_Barrier and "
           "MPI_Win_sync again.";
  }
  if (first.rank == second.rank) {
    return "Complete the first access before starting the second: with MPI_Win_fence, or under a lock with "
           "MPI_Win_flush. MPI_Win_flush_local and MPI_Wait do not complete a write at its target.";
  }
  if (isOneSided(first) && isOneSided(second)) {
    return "Give each rank its own part of the window, combine the values with MPI_Accumulate, or separate "
           "the "
           "accesses with MPI_Win_fence or an exclusive lock.";
  }
  return "Use the window's memory before the epoch opens or after it closes. With locks, put MPI_Barrier "
         "between the two, after MPI_Win_unlock or MPI_Win_flush, or lock the rank's own window as well.";
}

Finding falseAssertion(std::string message, std::vector<Place> places) {
  return {FindingKind::Error,
          "rma-synchronisation",
          std::move(message),
          std::move(places),
          {},
          "Leave MPI_MODE_NOCHECK out. An assertion of 0 is always right."};
}

}  // namespace

Finding raceBetween(const RankAccess& earlier, const RankAccess& later) {
  if (later.access.kind == kFileAccess) return fileRaceBetween(earlier, later);
  if (later.access.kind == kSectionAccess) return overlapOfSections(earlier, later);
  if (later.access.kind == kAgreementAccess) return disagreementBetween(earlier, later);
  const auto place = [](const RankAccess& each, const char* label) {
    return placeAt(each.rank, each.access.origin, label);
  };
  if (useOf(later) == WindowUse::Lock) {
    const auto [asserting, rival] =
        later.access.atomicClass == 0 ? std::tie(later, earlier) : std::tie(earlier, later);
    return falseAssertion(
        fmt::format("{} asserts MPI_MODE_NOCHECK, but {} may want a conflicting lock at the "
                    "same time",
                    nameOf(asserting), nameOf(rival)),
        {place(asserting, "promises that no lock conflicts"), place(rival, "locks the same window")});
  }
  if (useOf(later) == WindowUse::UncheckedPosting) {
    const auto [post, start] = later.access.writes != 0 ? std::tie(later, earlier) : std::tie(earlier, later);
    return falseAssertion(
        fmt::format("{} asserts MPI_MODE_NOCHECK, but nothing makes {} come before it", nameOf(start),
                    nameOf(post)),
        {place(start, "promises that the target has posted"), place(post, "may come later")});
  }
  return {FindingKind::Error,
          "rma-conflict",
          fmt::format("{} and {} both reach {}, and nothing puts them in order, so the outcome is undefined",
                      nameOf(earlier), nameOf(later),
                      describeBytes(isOneSided(later) ? later.access : earlier.access)),
          {placeOfUse(later), placeOfUse(earlier)},
          {},
          fixFor(earlier, later)};
}

}  // namespace mpisim
