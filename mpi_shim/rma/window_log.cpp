#include "mpi_shim/rma/window_log.hpp"

#include <algorithm>

#include "mpi_shim/core/rank_state.hpp"
#include "simcore/base/fingerprint.hpp"
#include "simcore/protocol/port.hpp"

namespace mpisim::shim {
namespace {

using enum Ordering::Kind;

// Logging more at a time would show in the speed of `run`.
constexpr std::size_t kMostRunsUnlessExploring = 4096;

// Cheap, and true of most epochs.
bool plainlyIndependent(std::span<const WindowAccess> accesses) {
  bool ascending = true;
  bool alike = true;
  const std::byte* reached = nullptr;
  const WindowAccess& first = accesses.front();
  for (const WindowAccess& access : accesses) {
    if (!access.valid) continue;
    const ByteRange reach = access.reach();
    ascending = ascending && access.at + reach.begin >= reached;
    reached = access.at + reach.end;
    alike = alike && access.kind != AccessKind::Put && access.kind == first.kind &&
            access.operation == first.operation && access.element == first.element;
  }
  return ascending || alike;
}

bool isTooMuch(std::span<const WindowAccess> accesses) {
  std::size_t runs = 0;
  for (const WindowAccess& access : accesses) runs += access.runs.size();
  return runs > kMostRunsUnlessExploring;
}

// Atomic accesses may meet only element by element.
void addAtomic(ResourceAccess access, const Datatype& element, std::vector<ResourceAccess>& into) {
  const std::uint64_t size = element.dense ? element.size : 1;
  const auto add = [&] {
    access.atomicClass = std::uint64_t{element.handle} << 32U | access.begin % size;
    into.push_back(access);
  };
  if (access.period % size == 0) return add();
  const Stripe stripe{std::exchange(access.period, 0), access.begin, access.end,
                      std::exchange(access.width, 0)};
  stripe.forEachPiece([&](Range piece) {
    access.begin = piece.begin;
    access.end = piece.end;
    add();
  });
}

}  // namespace

std::uint64_t WindowLog::keyOf(Key key, int target, int origin) const {
  const std::uint64_t parties =
      static_cast<std::uint64_t>(target) << 32U | static_cast<std::uint32_t>(origin);
  return deriveContext(comm_.context, static_cast<std::uint64_t>(key), parties) | 1U;
}

std::uint64_t WindowLog::assertionsOf(WindowUse use) const {
  return kFirstSharedWindow +
         (deriveContext(comm_.context, static_cast<std::uint64_t>(use), comm_.group.worldRank(0)) >> 3U);
}

std::uint64_t WindowLog::memoryOf(int rank) const {
  if (isShared() && port::exploring()) return assertionsOf(WindowUse::LoadOrStore);
  return kFirstRankMemory + comm_.group.worldRank(rank);
}

ResourceAccess WindowLog::accessTo(const Stripe& bytes) const {
  // Each rank's copy of a shared window may lie elsewhere.
  constexpr Address kSharedBase = 4096;
  const Address shift = isShared() && port::exploring() ? kSharedBase - whole_ : 0;
  return {.resource = memoryOf(comm_.rank),
          .begin = bytes.begin + shift,
          .end = bytes.end + shift,
          .zero = shift != 0 ? kSharedBase : reinterpret_cast<Address>(memory_.base),
          .period = bytes.period,
          .width = bytes.width};
}

void WindowLog::order(Ordering::Kind kind, Key key, int forRank) const {
  port::order({kind, memoryOf(comm_.rank), keyOf(key, comm_.rank), comm_.group.worldRank(forRank)});
}

void WindowLog::beginAccess(int target) const {
  if (port::exploring()) port::order({Begin, memoryOf(target), keyOf(Key::Begun, target, comm_.rank)});
}

void WindowLog::flushed(int target) const {
  if (port::exploring()) port::order({Complete, memoryOf(target), keyOf(Key::Flushed, target, comm_.rank)});
}

// Locks that are really asked for may meet, as one then waits.
void WindowLog::beginLock(int target, LockKind kind, bool unchecked) const {
  if (!port::exploring()) return;
  const bool all = target == MPI_ANY_SOURCE;
  const ResourceAccess lock{.resource = assertionsOf(WindowUse::Lock),
                            .begin = static_cast<std::uint64_t>(all ? 0 : target),
                            .end = static_cast<std::uint64_t>(all ? comm_.size() : target + 1),
                            .batch = keyOf(Key::Lock, target, comm_.rank),
                            .atomicClass = unchecked ? 0U : 1U,
                            .origin = currentOrigin(),
                            .writes = kind == LockKind::Exclusive,
                            .kind = static_cast<std::uint32_t>(WindowUse::Lock)};
  port::access({&lock, 1});
}

void WindowLog::endLock(int target) const {
  if (port::exploring())
    port::order({Complete, assertionsOf(WindowUse::Lock), keyOf(Key::Lock, target, comm_.rank)});
}

ResourceAccess WindowLog::posting(int origin, int target) const {
  const std::uint64_t pair = static_cast<std::uint64_t>(origin) * comm_.size() + target;
  return {.resource = assertionsOf(WindowUse::UncheckedPosting),
          .begin = pair,
          .end = pair + 1,
          .origin = currentOrigin(),
          .kind = static_cast<std::uint32_t>(WindowUse::UncheckedPosting)};
}

// It lasts until the posts have come, so one that is later races with it too.
void WindowLog::beginUncheckedStart(std::span<const int> targets) const {
  if (!port::exploring()) return;
  for (const int target : targets) {
    ResourceAccess start = posting(comm_.rank, target);
    start.batch = keyOf(Key::Start, comm_.rank);
    port::access({&start, 1});
  }
}

void WindowLog::endUncheckedStart() const {
  if (port::exploring())
    port::order({Complete, assertionsOf(WindowUse::UncheckedPosting), keyOf(Key::Start, comm_.rank)});
}

void WindowLog::postUnchecked(std::span<const int> origins) const {
  if (!port::exploring()) return;
  for (const int origin : origins) {
    ResourceAccess post = posting(origin, comm_.rank);
    post.writes = 1;
    port::access({&post, 1});
  }
}

void WindowLog::describe(const WindowAccess& access, Arrival arrival,
                         std::vector<ResourceAccess>& into) const {
  const bool passive = arrival > Arrival::Posted;
  const bool replaces = access.op() == MPI_REPLACE;
  const std::uint64_t batch =
      passive ? keyOf(Key::Flushed, comm_.rank, access.from) : keyOf(Key::Exposure, comm_.rank);
  // A result shows its origin that the access is over.
  const bool answered = access.fetches && arrival != Arrival::Closing && port::exploring();
  const Address at = reinterpret_cast<Address>(access.at);
  const std::uint64_t value = access.kind == AccessKind::Put
                                  ? Fingerprint::of({access.data, static_cast<std::size_t>(access.sentBytes)})
                                        .add(Fingerprint::of(std::as_bytes(access.runs)))
                                        .add(at)
                                        .low
                                  : 0;
  forEachStripe(access.runs, at, access.usedBytes(), [&](const Stripe& bytes) {
    ResourceAccess each = accessTo(bytes);
    each.batch = answered ? 0 : batch;
    each.origin = access.origin;
    each.writes = access.writes();
    each.value = value;
    each.rank = comm_.group.worldRank(access.from);
    each.signals = passive && access.writes() && port::exploring();
    each.polls = passive && access.mayPoll;
    each.observes = each.polls || (passive && answered && access.isAtomic());
    if (!access.isAtomic()) return into.push_back(each);
    each.kind = static_cast<std::uint32_t>(WindowUse::Atomic);
    each.operation = access.writes() && !replaces ? access.operation - valueOf(MPI_OP_NULL) : 0;
    addAtomic(each, predefinedType(handleFrom<MPI_Datatype>(access.element)), into);
  });
}

void WindowLog::arrived(std::span<const WindowAccess> accesses, Arrival arrival) {
  if (accesses.empty()) return;
  const bool passive = arrival > Arrival::Posted;
  std::vector<ResourceAccess> described;
  if (!port::exploring()) {
    const bool alone = passive || (arrival == Arrival::Closing && !holdsExposure_);
    if ((alone && (accesses.size() == 1 || plainlyIndependent(accesses))) || isTooMuch(accesses)) return;
    for (const WindowAccess& access : accesses) {
      if (access.valid) describe(access, arrival, described);
    }
    port::access(described);
    if (passive) return order(Forget, Key::Exposure, comm_.rank);
    holdsExposure_ = true;
    return;
  }

  // By Arrival: what the epoch puts before its accesses.
  constexpr std::array kAfter{Key::Opened, Key::Opened, Key::Fenced, Key::UnlockedExclusive, Key::Unlocked};
  for (const WindowAccess& access : accesses) {
    described.clear();
    access.valid ? describe(access, arrival, described) : described.push_back(accessTo({}));
    described[0].begun = keyOf(Key::Begun, comm_.rank, access.from);
    described[0].after = keyOf(kAfter.at(static_cast<std::size_t>(arrival)), comm_.rank);
    port::access(described);
  }
  holdsExposure_ = holdsExposure_ || !passive;
}

void WindowLog::granted(int origin, LockKind kind) const {
  if (port::exploring())
    order(Acquire, kind == LockKind::Exclusive ? Key::Unlocked : Key::UnlockedExclusive, origin);
}

// The target speaks for the origin, as it may grant the lock again before the origin has its reply.
void WindowLog::released(int origin, LockKind kind) const {
  if (!port::exploring()) return;
  port::order({Complete, memoryOf(comm_.rank), keyOf(Key::Flushed, comm_.rank, origin),
               comm_.group.worldRank(origin)});
  order(Publish, Key::Unlocked, origin);
  if (kind == LockKind::Exclusive) order(Publish, Key::UnlockedExclusive, origin);
}

void WindowLog::posted() const {
  if (port::exploring()) order(Publish, Key::Opened, comm_.rank);
}

void WindowLog::closeExposure() {
  if (std::exchange(holdsExposure_, false))
    order(port::exploring() ? Complete : Forget, Key::Exposure, comm_.rank);
}

void WindowLog::leaveFence() const {
  if (!port::exploring()) return;
  for (const Key key : {Key::Opened, Key::Fenced, Key::Unlocked, Key::UnlockedExclusive})
    order(Publish, key, comm_.rank);
}

}  // namespace mpisim::shim
