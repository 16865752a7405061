#include "simcore/diagnosis/thread_knot.hpp"

#include <fmt/core.h>

#include "simcore/base/thread_name.hpp"
#include "simcore/diagnosis/stuck_places.hpp"
#include "simcore/diagnosis/thread_places.hpp"

namespace mpisim {
namespace {

using Awaits = ThreadStatus::Awaits;

constexpr std::size_t kMostWaiters = 256;

const char* adviceOnHolder(const ThreadStatus& holder) {
  if (holder.awaits == Awaits::Lock)
    return "Take the locks in the same order everywhere, or use one lock for both.";
  if (holder.awaits != Awaits::Mpi) return "Unlock before waiting for another thread.";
  return "Hold no lock during an MPI call that can wait. Receive into a local variable, and only then lock "
         "to "
         "update what is shared.";
}

const char* adviceOnStandstill(const ThreadStatus& blamed) {
  switch (blamed.awaits) {
    case Awaits::Signal:
      return "A signal that comes before the wait is lost. Change a variable under the mutex before "
             "signalling, "
             "wait in a loop that tests it, and broadcast if several threads may be waiting.";
    case Awaits::Team:
      return "Have every thread reach each barrier, equally often, outside any branch on the thread.";
    case Awaits::Loop:
      return "Check that some thread can make the loop's condition false without first waiting for this one.";
    default:
      return "Join a thread only if it can end without the one that joins it.";
  }
}

}  // namespace

ThreadKnot::ThreadKnot(const Scene& scene, const Knot& knot) : scene_(scene), knot_(knot) {
  bool anyThreads = false;
  for (const RankId rank : knot.firstRanks()) {
    std::vector<ThreadStatus> threads = threadsOf(scene, rank);
    const bool isAlone = threads.empty();
    anyThreads = anyThreads || !isAlone;
    if (isAlone) threads.push_back({.awaits = Awaits::Mpi});
    if (waiters_.size() + threads.size() > kMostWaiters && !waiters_.empty()) break;
    for (ThreadStatus& thread : threads) {
      Waiter& waiter = waiters_.emplace_back(Waiter{rank, isAlone, std::move(thread)});
      if (waiter.status.awaits != Awaits::Mpi) continue;
      for (const Obstacle& obstacle : obstaclesOf(scene, rank, waiter.status))
        waiter.peers.push_back(obstacle.peer);
    }
  }
  if (!anyThreads) waiters_.clear();
  for (Waiter& waiter : waiters_) {
    waiter.holdsOthersUp =
        waiter.status.awaits != Awaits::Lock && std::ranges::any_of(waiters_, [&](const Waiter& each) {
          return each.rank == waiter.rank && each.status.awaits == Awaits::Lock &&
                 each.status.other == waiter.status.thread;
        });
  }
}

const ThreadKnot::Waiter* ThreadKnot::find(RankId rank, std::uint32_t thread) const {
  const auto found = std::ranges::find_if(
      waiters_, [&](const Waiter& each) { return each.rank == rank && each.status.thread == thread; });
  return found == waiters_.end() ? nullptr : &*found;
}

bool ThreadKnot::couldBeFreedBy(const Waiter& waiter, const Waiter& other) {
  const ThreadStatus& status = waiter.status;
  if (status.awaits == Awaits::Mpi) {
    return &waiter != &other && !other.holdsOthersUp && std::ranges::any_of(waiter.peers, [&](RankId peer) {
      return peer == kAnySource ? other.rank != waiter.rank : other.rank == peer;
    });
  }
  if (other.rank != waiter.rank) return false;
  if (status.other != kNone) return status.other == other.status.thread;
  return &waiter != &other && (status.object == 0 || status.object != other.status.object);
}

ThreadKnot::Cycle ThreadKnot::cycleFrom(const Waiter& start) const {
  std::vector<const Waiter*> reachedFrom(waiters_.size());
  Cycle queue{&start};
  for (std::size_t next = 0; next < queue.size(); ++next) {
    const Waiter* at = queue[next];
    if (couldBeFreedBy(*at, start)) {
      Cycle cycle;
      for (; at != nullptr; at = reachedFrom[at - waiters_.data()]) cycle.insert(cycle.begin(), at);
      return cycle;
    }
    for (const Waiter& other : waiters_) {
      const Waiter*& from = reachedFrom[&other - waiters_.data()];
      if (from != nullptr || !couldBeFreedBy(*at, other)) continue;
      from = at;
      queue.push_back(&other);
    }
  }
  return {};
}

ThreadKnot::Cycle ThreadKnot::cycleThrough(Awaits awaited) const {
  Cycle shortest;
  for (const Waiter& waiter : waiters_) {
    if (waiter.status.awaits != awaited) continue;
    const Cycle cycle = cycleFrom(waiter);
    if (!cycle.empty() && (shortest.empty() || cycle.size() < shortest.size())) shortest = cycle;
  }
  return shortest;
}

std::string ThreadKnot::nameOf(const Waiter& waiter) {
  if (waiter.isAlone) return fmt::format("rank {}", waiter.rank);
  if (waiter.status.thread == 0) return fmt::format("rank {}'s main thread", waiter.rank);
  return fmt::format("rank {}'s thread {}", waiter.rank, waiter.status.thread);
}

std::string ThreadKnot::noteOn(const Cycle& cycle) {
  std::string text = "The cycle, in which each waits for the next: ";
  for (const Waiter* waiter : cycle) text += nameOf(*waiter) + " -> ";
  return text + nameOf(*cycle.front()) + ".";
}

Finding ThreadKnot::blame(const Cycle& blamed, std::string message, std::string fix) const {
  Finding finding{FindingKind::Deadlock, "thread-deadlock", std::move(message), {}, {},
                  std::move(fix),        knot_.waits};
  for (const Waiter* waiter : blamed) {
    if (!waiter->isAlone)
      addPlaceOrRanks(finding.places, placeOfThread(scene_, waiter->rank, waiter->status));
  }
  for (const Waiter* waiter : blamed) {
    const ThreadStatus& status = waiter->status;
    if (status.lockedAt == 0) continue;
    addPlaceOrRanks(
        finding.places,
        {{waiter->rank}, {status.lockedAt}, "", threadInWords(status.other) + " took the lock here"});
  }
  addStuckRanks(scene_, knot_, knot_.cause, finding);
  return finding;
}

Finding ThreadKnot::blameLock(const Cycle& cycle) const {
  const Waiter& waiter = *cycle.front();
  if (cycle.size() == 1) {
    return blame(cycle, nameOf(waiter) + " waits for a lock that it holds itself",
                 "Unlock on every way out of the locked part, and call no function there that locks again.");
  }
  const ThreadStatus& holder = cycle[1]->status;
  const std::string doing = holder.awaits == Awaits::Lock ? "waits for another lock"
                            : holder.call.empty()
                                ? "loops"
                                : "waits in " + holder.call.substr(0, holder.call.find('('));
  Cycle holderFirst = cycle;
  std::rotate(holderFirst.begin(), holderFirst.begin() + 1, holderFirst.end());
  Finding finding = blame(holderFirst,
                          fmt::format("{} waits for a lock that {} holds while it {}", nameOf(waiter),
                                      threadInWords(holder.thread), doing),
                          adviceOnHolder(holder));
  finding.notes.insert(finding.notes.begin(), noteOn(cycle));
  const bool needsBuffering = std::ranges::any_of(
      cycle, [&](const Waiter* each) { return !standardSendsOf(scene_, each->rank).empty(); });
  if (needsBuffering)
    finding.notes.emplace_back(
        "A standard send may wait until its receive is posted, though libraries often buffer small "
        "messages.");
  return finding;
}

Finding ThreadKnot::blameAbandonedLock(const Waiter& waiter) const {
  return blame({&waiter},
               fmt::format("{} waits for a lock that {} never unlocked before it finished", nameOf(waiter),
                           threadInWords(waiter.status.other)),
               "Unlock on every way out of the locked part, early returns included.");
}

std::optional<Finding> ThreadKnot::blameStandstillOf(RankId rank) const {
  Cycle threads;
  for (const Waiter& waiter : waiters_) {
    if (waiter.rank != rank) continue;
    if (waiter.status.awaits == Awaits::Mpi) return std::nullopt;
    threads.push_back(&waiter);
  }
  if (threads.empty()) return std::nullopt;
  // These only wait for a thread that waits for something else.
  std::stable_partition(threads.begin(), threads.end(), [](const Waiter* each) {
    return each->status.awaits != Awaits::Join && each->status.awaits != Awaits::Lock;
  });
  const Waiter& first = *threads.front();
  const std::string call =
      first.status.awaits == Awaits::Loop || first.status.call.empty() ? "a loop" : first.status.call;
  return blame(threads,
               fmt::format("{} waits for ever in {}, as no other thread of the rank gets any further",
                           nameOf(first), call),
               adviceOnStandstill(first.status));
}

std::optional<Finding> ThreadKnot::explain() const {
  if (waiters_.empty()) return std::nullopt;
  for (const Waiter& waiter : waiters_) {
    const ThreadStatus& status = waiter.status;
    if (status.awaits == Awaits::Lock && status.other != kNone && find(waiter.rank, status.other) == nullptr)
      return blameAbandonedLock(waiter);
  }
  if (const Cycle cycle = cycleThrough(Awaits::Lock); !cycle.empty()) return blameLock(cycle);
  for (const RankId rank : knot_.firstRanks()) {
    if (std::optional<Finding> finding = blameStandstillOf(rank)) return finding;
  }
  return std::nullopt;
}

void ThreadKnot::advise(Finding& finding) const {
  if (const Cycle cycle = cycleThrough(Awaits::Join); !cycle.empty() && knot_.cyclic) {
    std::erase_if(finding.notes, [](const std::string& note) { return note.starts_with("The cycle"); });
    finding.notes.push_back(noteOn(cycle));
  }
  for (const Waiter& waiter : waiters_) {
    if (waiter.status.awaits != Awaits::Join || waiter.rank != knot_.cause.front()) continue;
    const Waiter* joined = find(waiter.rank, waiter.status.other);
    if (joined == nullptr || joined->peers != std::vector{kAnySource} || knot_.cyclic) continue;
    finding.notes.push_back(
        fmt::format("A thread that listens for messages ends only when one tells it to. {} could send that "
                    "to its own rank before it joins {}.",
                    "R" + nameOf(waiter).substr(1), threadInWords(joined->status.thread)));
    return;
  }
}

}  // namespace mpisim
