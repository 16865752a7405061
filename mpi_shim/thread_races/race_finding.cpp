#include "mpi_shim/thread_races/race_finding.hpp"

#include <fmt/core.h>

#include "mpi_shim/threads/turns.hpp"
#include "mpi_shim/variables/variable_query.hpp"
#include "simcore/base/thread_name.hpp"
#include "simcore/protocol/port.hpp"
#include "simcore/ranks/thread_stacks.hpp"

namespace mpisim::threads {
namespace {

Place placeOfRival(const ThreadAccess& access) {
  const char* verb = access.use == MemoryUse::Read    ? "reads it"
                     : access.use == MemoryUse::Write ? "writes it"
                                                      : "writes it atomically";
  return {{port::rank()}, {access.site}, "", fmt::format("{} {}", threadInWords(access.epoch.thread), verb)};
}

std::string describeRacedMemory(Address byte, std::vector<Place>& places) {
  const auto* address = reinterpret_cast<const void*>(byte);
  if (const std::optional<DeclaredVariable> variable = variableAt(address))
    return fmt::format("`{}`", variable->name);
  for (const Context* thread : scheduler().all()) {
    if (thread != nullptr && this_rank::stackOfThread(thread->id).contains(byte))
      return "a local variable of " + threadInWords(thread->id);
  }
  const this_rank::Region region = this_rank::regionAround(address);
  if (region.storage == this_rank::Storage::Stack) return "a local variable of " + threadInWords(kMainThread);
  if (region.storage != this_rank::Storage::Heap || region.allocatedAt == 0) return "the same variable";
  places.push_back({{port::rank()}, {region.allocatedAt}, "", "the block is allocated here"});
  return fmt::format("byte {} of a block of the heap", byte - region.begin);
}

const char* fixForRace(const DataRace& race) {
  if (!isInTeam(scheduler().current()))
    return "Hold one mutex around both, or make the variable atomic. `volatile` is not enough.";
  if (race.earlier.use == MemoryUse::Write && race.later.use == MemoryUse::Write) {
    return "If the threads add up a result, give it a `reduction` clause. If each needs its own copy, "
           "declare it "
           "inside the region or list it as `private`. Otherwise use `omp atomic` or `omp critical`.";
  }
  return "If the threads add up a result, give it a `reduction` clause. If one thread needs what another "
         "computes, "
         "put a barrier between the two. Otherwise make the variable `private`, or use `omp atomic` or `omp "
         "critical`.";
}

}  // namespace

Finding findingOf(const DataRace& race) {
  Finding finding{.code = "data-race",
                  .places = {placeOfRival(race.later), placeOfRival(race.earlier)},
                  .fix = fixForRace(race)};
  const std::string memory = describeRacedMemory(race.byte, finding.places);
  const auto [one, other] = std::minmax(race.earlier.epoch.thread, race.later.epoch.thread);
  finding.message = fmt::format("{} and {} of rank {} both use {}, and nothing puts them in order",
                                threadInWords(one), threadInWords(other), port::rank(), memory);
  return finding;
}

}  // namespace mpisim::threads
