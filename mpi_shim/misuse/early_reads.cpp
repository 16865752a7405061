#include "mpi_shim/misuse/early_reads.hpp"

#include <fmt/core.h>

#include <map>

#include "mpi_shim/core/request.hpp"
#include "mpi_shim/datatypes/walk.hpp"
#include "mpi_shim/errors/mistake.hpp"
#include "mpi_shim/misuse/pending_buffers.hpp"
#include "simcore/base/engine_scope.hpp"
#include "simcore/ranks/read_watch.hpp"
#include "simcore/rules/port.hpp"

namespace mpisim::shim {
namespace {

// Watching is slow, so the code after each call gets an allowance of faults, for each of the first ranks
// and for all others together. It is no part of a rank's state.
constexpr int kFaultsPerWatch = 200;
constexpr int kFaultsPerSite = 300;
constexpr RankId kRanksApart = 2;
constexpr std::size_t kMostRuns = 64;

struct Allowance {
  int faults = kFaultsPerSite;
  bool foundRead = false;  // then it is always watched, so that running it again gives the same finding
};

struct ForbiddenRun {
  Run run;  // its offset is an address
  const Request* owner;

  bool contains(Address address) const {
    const MPI_Aint distance = static_cast<MPI_Aint>(address) - run.offset;
    const MPI_Count index =
        run.stride > 0 ? std::clamp<MPI_Count>(distance / run.stride, 0, run.repeat - 1) : 0;
    return static_cast<Address>(distance - index * run.stride) < static_cast<Address>(run.bytes);
  }
};

struct Watcher {
  std::map<std::pair<Address, RankId>, Allowance> allowances;
  Allowance* current = nullptr;
  bool wanted = false;
  std::vector<ForbiddenRun> runs;

  const ForbiddenRun* runAround(Address address) const {
    const auto found =
        std::find_if(runs.begin(), runs.end(), [=](const ForbiddenRun& r) { return r.contains(address); });
    return found != runs.end() ? &*found : nullptr;
  }
};

Watcher& watcher = *new Watcher();

std::vector<Address> placesToWatch() {
  read_watch::faultsLeft = kFaultsPerWatch;
  watcher.runs.clear();
  std::vector<Address> places;
  auto add = [&](const BufferWatch& pending) {
    const Buffer& buffer = pending.buffer;
    // Unknown memory may share a page with what a signal handler needs, as thread-locals do.
    if (this_rank::regionAround(buffer.data()).storage == this_rank::Storage::Unknown) return false;
    if (fateOf(buffer.data(), pending.variable) != Fate::Alive) return false;
    places.insert(places.end(), {buffer.begin(), buffer.end() - 1});
    auto addRun = [&](const Run& run) {
      watcher.runs.push_back({run, pending.owner});
      return watcher.runs.size() < kMostRuns;
    };
    return !walk(*buffer.type, reinterpret_cast<MPI_Aint>(buffer.address), buffer.count, addRun);
  };
  pending_buffers::search(rankState().pendingWrites, 0, ~Address{}, add);
  return places;
}

bool isForbidden(Address address, bool onlyAtStart) {
  const ForbiddenRun* found = watcher.runAround(address);
  return found != nullptr && (!onlyAtStart || static_cast<Address>(found->run.offset) == address);
}

void reportRead(Address address, const std::vector<Address>& stack, bool optimised) {
  watcher.current->foundRead = true;
  const CallRecord& call = watcher.runAround(address)->owner->call;
  Mistake mistake{
      .code = "buffer-read-early",
      .message = fmt::format("the buffer of {} is read before its request has completed", call.info->name),
      .fix =
          "Complete the request of {@1} with MPI_Wait before using its data. After MPI_Test, use it only if "
          "the flag is set.",
      .places = {{.ranks = {port::rank()}, .stack = stack, .label = "reads the old contents"},
                 placeOf(call, "this request has yet to fill the buffer")}};
  if (!optimised) return reportError(std::move(mistake));
  mistake.notes.emplace_back(
      "An optimising compiler may read a value that it does not use. To be sure, compile with -O0.");
  reportWarning(std::move(mistake));
}

[[gnu::constructor]] void installHooks() { read_watch::hooks = {placesToWatch, isForbidden, reportRead}; }

}  // namespace

void noteReturnTo(Address site) {
  if (!read_watch::available) return;
  const EngineScope scope;
  // Starting and stopping cost as much as a few faults.
  if (watcher.current != nullptr) watcher.current->faults -= kFaultsPerWatch - read_watch::faultsLeft + 4;
  Allowance& allowance = watcher.allowances[{site, std::min(rankState().world.rank, kRanksApart)}];
  watcher.wanted = allowance.foundRead || allowance.faults > 0;
  watcher.current = watcher.wanted ? &allowance : nullptr;
}

bool wantsReadWatch() { return std::exchange(watcher.wanted, false); }

}  // namespace mpisim::shim
