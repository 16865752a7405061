// Epochs in which the target takes part: fences, and post, start, complete and wait.
#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "mpi_shim/api/rma.hpp"
#include "mpi_shim/collectives/internal.hpp"
#include "mpi_shim/communicators/groups.hpp"
#include "mpi_shim/core/rank_state.hpp"
#include "mpi_shim/rma/window.hpp"
#include "simcore/protocol/port.hpp"

namespace mpisim::shim {
namespace {

void checkGivenByAll(int own, int common, int assertion, const char* name) {
  if ((own & ~common & assertion) == 0) return;
  reportError({.code = "rma-synchronisation",
               .message = fmt::format("only some ranks give {} to this fence; all or none must", name),
               .fix = "Give the same assertion on every rank. 0 is always right."});
}

// Synchronises, and returns the ranks that have sent this one a batch.
std::vector<int> meet(Communicator& comm, int assertion, std::vector<int> targets) {
  targets.insert(targets.begin(), assertion);
  const Bytes list =
      combineAll(comm, std::as_bytes(std::span(targets)), Combiner::ListOrigins, 0, CollectiveShape::Barrier)
          .data;
  std::vector<int> origins;
  for (int index = readAs<int>(list, 1 + comm.rank); index < readAs<int>(list, 2 + comm.rank); ++index) {
    origins.push_back(readAs<int>(list, index));
  }
  const int common = readAs<int>(list);
  checkGivenByAll(assertion, common, MPI_MODE_NOPRECEDE, "MPI_MODE_NOPRECEDE");
  checkGivenByAll(assertion, common, MPI_MODE_NOSUCCEED, "MPI_MODE_NOSUCCEED");
  return origins;
}

void checkWhatPrecedes(Window& window, int assertion) {
  const Origin lock = std::exchange(window.lockAfterFence, {});
  if ((assertion & MPI_MODE_NOPRECEDE) == 0) {
    if (lock.site == 0) return;
    reportWarning({.code = "rma-synchronisation",
                   .message =
                       "the window is locked between two fences, but MPI does not allow a lock inside a "
                       "fence epoch",
                   .fix = "Use fences or locks, not both. If the fences belong to separate phases, give the "
                          "first MPI_MODE_NOSUCCEED and the second MPI_MODE_NOPRECEDE.",
                   .places = {placeOf(port::rank(), lock, "locks the window"), here("the second fence")}});
  } else if (!window.outbox.empty()) {
    const Origin& access = window.outbox.firstPending();
    rejectSynchronisation(
        fmt::format("this fence asserts MPI_MODE_NOPRECEDE, but it has the {} at {{@1}} to complete",
                    access.call()),
        "Give MPI_MODE_NOPRECEDE only to the fence that opens the first epoch.", access, "comes before it");
  }
}

void checkNoStore(Window& window, int assertion) {
  const Origin write = window.own ? window.own->takeFirstWrite() : Origin();
  if (write.site == 0 || (assertion & MPI_MODE_NOSTORE) == 0) return;
  reportError(
      {.code = "rma-synchronisation",
       .message = fmt::format("{} asserts MPI_MODE_NOSTORE, but this rank has written to its window since "
                              "the last synchronisation",
                              currentCallName()),
       .fix = "Leave MPI_MODE_NOSTORE out. An assertion of 0 is always right.",
       .places = {here("promises that there was no store"),
                  placeOf(port::rank(), write, "writes to the window")}});
}

// A post with MPI_MODE_NOCHECK sends a byte to say so.
void awaitPosts(Window& window, bool unchecked, const Origin& start) {
  Expected expected(*window.comm, window.started, Topic::Post, ReceiveRole::Plain);
  const std::span<const Completion> posts = expected.wait();
  const auto post =
      std::ranges::find_if(posts, [&](const Completion& each) { return each.data.empty() == unchecked; });
  if (post == posts.end()) return;
  reportError({.code = "rma-synchronisation",
               .message = fmt::format("MPI_MODE_NOCHECK is given to {}, but not to the {} that it matches",
                                      unchecked ? "MPI_Win_start" : "MPI_Win_post",
                                      unchecked ? "MPI_Win_post" : "MPI_Win_start"),
               .fix = "Give it to both or to neither. An assertion of 0 is always right.",
               .places = {placeOf(port::rank(), start, unchecked ? "asserts it" : "does not"),
                          placeOf(post->source, post->sender, unchecked ? "does not" : "asserts it")}});
}

void closeFence(Window& window, int assertion) {
  const std::vector<int> targets = window.outbox.targets();
  for (const int target : targets) window.outbox.send(target, Topic::Fence, window.envelope());
  const std::vector<int> origins = meet(*window.comm, assertion, targets);
  window.target->closeExposure(Expected(*window.comm, origins, Topic::Fence, ReceiveRole::Plain).wait());
  window.outbox.complete(targets);
  window.outbox.forget(targets);
  window.log.closeExposure();
  if (window.shared) {
    // Other ranks load from this one's part as soon as they leave.
    window.shared->publish();
    synchronise(*window.comm);
  }
}

// Sorted ranks of the window.
std::vector<int> ranksIn(const Window& window, MPI_Group handle) {
  std::vector<int> ranks = groupOf(handle).members();
  for (int& rank : ranks) {
    const RankId world = std::exchange(rank, window.comm->group.indexOf(rank));
    if (rank >= 0) continue;
    rejectArgument(
        MPI_ERR_GROUP,
        fmt::format("the group has rank {} of MPI_COMM_WORLD, which has no part in the window", world),
        "Make the group from the one that MPI_Win_get_group returns.");
  }
  std::sort(ranks.begin(), ranks.end());
  return ranks;
}

Window& postedWindow(MPI_Win win) {
  Window& window = windowOf(win);
  if (!window.completions) {
    rejectSynchronisation(
        fmt::format("{} is called with no MPI_Win_post to close", currentCallName()),
        "A target calls MPI_Win_post, then MPI_Win_wait. An origin calls MPI_Win_start, then "
        "MPI_Win_complete.");
  }
  window.memory.requireAlive();
  return window;
}

void closePosted(Window& window, std::span<const Completion> batches) {
  window.target->closeExposure(batches);
  window.log.closeExposure();
  window.completions.reset();
  if (window.own) window.own->takeFirstWrite();
}

}  // namespace

// Each member gives its assertion, then its targets. The result lists the assertions that all gave; then,
// for each member and one more, where its origins begin; then the origins. So a fence costs time in
// proportion to ranks plus messages.
Ref<Blob> listOrigins(std::span<const Bytes> members, std::uint64_t /*argument*/) {
  const auto forEachMessage = [&](auto visit) {
    for (std::size_t origin = members.size(); origin-- > 0;) {
      for (std::size_t index = 1; index < members[origin].size() / sizeof(int); ++index) {
        visit(static_cast<int>(origin), readAs<int>(members[origin], index));
      }
    }
  };
  std::vector<int> list(members.size() + 2);
  list[1] = static_cast<int>(list.size());
  forEachMessage([&](int /*origin*/, int target) { ++list[1 + target]; });
  std::partial_sum(list.begin(), list.end(), list.begin());
  list.resize(list.back());
  forEachMessage([&](int origin, int target) { list[--list[1 + target]] = origin; });
  list[0] = ~0;
  for (const Bytes member : members) list[0] &= readAs<int>(member);
  return Blob::copyOf(std::as_bytes(std::span(list)));
}

void api::Win_fence(int assertion, MPI_Win win) {
  Window& window = windowOf(win);
  checkAssertion(assertion, MPI_MODE_NOSTORE | MPI_MODE_NOPUT | MPI_MODE_NOPRECEDE | MPI_MODE_NOSUCCEED);
  window.requireNoEpoch(Epoch::Fence);
  window.requireNotPosted();
  window.memory.requireAlive();
  checkWhatPrecedes(window, assertion);
  checkNoStore(window, assertion);

  const bool opens = (assertion & MPI_MODE_NOSUCCEED) == 0;
  const bool closes = std::exchange(window.hasFenced, true) && (assertion & MPI_MODE_NOPRECEDE) == 0;
  // No rank gets two fences ahead of another, which batches could not tell.
  const bool mayBeLazy = opens && !closes && !window.shared && !window.skippedMeeting;
  window.skippedMeeting = mayBeLazy && machineIs(Variation::FencesAreLazy);
  if (!window.skippedMeeting) closeFence(window, assertion);
  window.openEpoch(opens ? Epoch::Fence : Epoch::None);
  window.lazyOpening = mayBeLazy ? Variation::FencesAreLazy : Variation::None;
  if (opens) window.target->expose(assertion);
  window.target->leaveFence();
}

void api::Win_post(MPI_Group group, int assertion, MPI_Win win) {
  Window& window = windowOf(win);
  checkAssertion(assertion, MPI_MODE_NOCHECK | MPI_MODE_NOSTORE | MPI_MODE_NOPUT);
  window.requireNotPosted();
  if (window.epoch == Epoch::Fence) window.requireNoEpoch();
  const std::vector<int> origins = ranksIn(window, group);
  window.memory.requireAlive();

  checkNoStore(window, assertion);
  const bool unchecked = (assertion & MPI_MODE_NOCHECK) != 0;
  if (unchecked) window.log.postUnchecked(origins);

  window.posted = currentOrigin();
  window.target->expose(assertion);
  window.target->beginPosted(origins);
  window.completions = std::make_unique<Expected>(*window.comm, origins, Topic::Complete, ReceiveRole::Plain);
  for (const int origin : origins)
    tell(*window.comm, origin, Topic::Post, unchecked ? asBytes(unchecked) : Bytes(), currentOrigin());
}

void api::Win_start(MPI_Group group, int assertion, MPI_Win win) {
  Window& window = windowOf(win);
  checkAssertion(assertion, MPI_MODE_NOCHECK);
  window.requireNoEpoch();
  window.started = ranksIn(window, group);
  const bool unchecked = (assertion & MPI_MODE_NOCHECK) != 0;
  const bool mayBeLazy = !unchecked && !window.shared;
  window.awaitsPosts = mayBeLazy && machineIs(Variation::LocksAreLazy);
  if (unchecked) window.log.beginUncheckedStart(window.started);
  if (!window.awaitsPosts) awaitPosts(window, unchecked, currentOrigin());
  if (unchecked) window.log.endUncheckedStart();
  window.openEpoch(Epoch::Start);
  window.lazyOpening = mayBeLazy ? Variation::LocksAreLazy : Variation::None;
}

void api::Win_complete(MPI_Win win) {
  Window& window = windowOf(win);
  if (window.epoch != Epoch::Start) {
    rejectSynchronisation(
        "MPI_Win_complete is called with no MPI_Win_start to close",
        "An origin calls MPI_Win_start, then MPI_Win_complete. A target calls MPI_Win_post, "
        "then MPI_Win_wait.");
  }
  if (std::exchange(window.awaitsPosts, false)) awaitPosts(window, false, window.epochChanged);
  const std::vector<int> targets = std::exchange(window.started, {});
  BatchHeader envelope = window.envelope();
  envelope.afterStart = true;

  // This call must return even if a target never gets to MPI_Win_wait, so a service answers it.
  std::vector<int> answering;
  for (const int target : targets) {
    const Outbox::Link* link = window.outbox.find(target);
    if (link == nullptr || (!link->needsReply && !link->showsOrder)) {
      window.outbox.send(target, Topic::Complete, envelope);
      continue;
    }
    answering.push_back(target);
    window.outbox.send(target, link->showsOrder ? Topic::Passive : Topic::Exposed, withReply(envelope));
  }
  window.outbox.complete(targets);
  for (const int target : answering) window.outbox.send(target, Topic::Complete, envelope);
  window.outbox.forget(targets);
  window.openEpoch(Epoch::None);
}

void api::Win_wait(MPI_Win win) {
  Window& window = postedWindow(win);
  closePosted(window, window.completions->wait());
}

void api::Win_test(MPI_Win win, int& flag) {
  Window& window = postedWindow(win);
  std::span<const Completion> batches;
  flag = window.completions->test(batches);
  if (flag != 0) closePosted(window, batches);
}

}  // namespace mpisim::shim
