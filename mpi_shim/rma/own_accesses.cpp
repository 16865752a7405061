#include "mpi_shim/rma/own_accesses.hpp"

#include <algorithm>

#include "simcore/protocol/port.hpp"

namespace mpisim::shim {
namespace {

// A load that goes over more than this reads data, whatever its code looks like.
constexpr std::size_t kMostPolledBytes = 512;
// A rank's own accesses to its own memory are in order, so the log need not compare them.
constexpr std::uint64_t kOwnAccessClass = 1;

std::size_t bytesOf(std::span<const Stripe> stripes) {
  std::size_t bytes = 0;
  for (const Stripe& stripe : stripes) {
    const std::size_t span = stripe.end - stripe.begin;
    bytes += stripe.period == 0 ? span : (span / stripe.period + 1) * stripe.width;
  }
  return bytes;
}

}  // namespace

void OwnAccesses::watch(const void* memory, std::size_t bytes) {
  const auto begin = reinterpret_cast<Address>(memory);
  if (bytes == 0) return;
  parts_.try_emplace(begin, *this)
      .first->second.start({begin, begin + bytes}, Watch::Sees::ReadsAndWrites, Watch::Told::InRuns);
}

void OwnAccesses::Part::accessed(const Accesses& accesses) {
  Use use = accesses.atomic ? Use::Atomic : Use::Store;
  if (accesses.access == Access::Reads) use = accesses.mayPoll ? Use::Poll : Use::Load;
  if (use == Use::Load && (accesses.certainty != Certainty::Sure || accesses.mayBeWider)) return;
  StripeSet& set = owner_.bySite_[{use, accesses.site}];
  Stripe stripe = Stripe::of(accesses.first, accesses.size, accesses.stride, accesses.count);
  // Any two accesses are evenly spaced.
  if (stripe.period != 0 && accesses.count == 2)
    return stripe.forEachPiece([&](Range piece) { set.add({.begin = piece.begin, .end = piece.end}); });
  stripe.begin = std::max(stripe.begin, begin());
  stripe.end = std::min(stripe.end, end());
  set.add(stripe);
}

ResourceAccess OwnAccesses::describe(const Stripe& bytes, Use use, const Origin& origin) {
  ResourceAccess access = log_.accessTo(bytes);
  access.origin = origin;
  access.kind = static_cast<std::uint32_t>(origin.callId == 0 ? WindowUse::LoadOrStore : WindowUse::Buffer);
  access.atomicClass = log_.isShared() ? 0 : kOwnAccessClass;
  // An atomic load is an ordinary instruction, so an atomic update must be allowed to meet any load.
  const bool atomic = use == Use::Atomic && log_.isShared();
  const bool writes = use == Use::Store || use == Use::Atomic;
  access.writes = writes && !atomic;
  access.signals = writes && (log_.isShared() || bytes.end - bytes.begin <= kLargestFlag);
  access.observes = access.polls = use <= Use::Atomic;
  if (writes && firstWrite_.site == 0 && !log_.isShared()) firstWrite_ = origin;
  if (writes && log_.isShared())
    seenWrites_ = std::max(seenWrites_, atomic ? SeenWrites::Atomic : SeenWrites::Plain);
  return access;
}

void OwnAccesses::logLoadsAndStores() {
  if (bySite_.empty()) return;
  std::vector<ResourceAccess> accesses;
  for (auto& [key, set] : bySite_) {
    const std::vector<Stripe> stripes = set.take();
    const Use use = key.first == Use::Poll && bytesOf(stripes) > kMostPolledBytes ? Use::Load : key.first;
    for (const Stripe& stripe : stripes) accesses.push_back(describe(stripe, use, {key.second, 0}));
  }
  bySite_.clear();
  std::stable_partition(accesses.begin(), accesses.end(), [](const auto& access) { return access.observes; });
  port::access(accesses);
}

std::vector<ResourceAccess> OwnAccesses::describeBuffer(const Buffer& buffer, MPI_Count bytes, Access access,
                                                        const Origin& call) {
  const auto after = parts_.lower_bound(buffer.end());
  if (after == parts_.begin() || std::prev(after)->second.end() <= buffer.begin()) return {};
  std::vector<ResourceAccess> accesses;
  forEachStripe(
      runsOf(*buffer.type, buffer.count), reinterpret_cast<Address>(buffer.address), bytes,
      [&](const Stripe& stripe) {
        accesses.push_back(describe(stripe, access == Access::Writes ? Use::Store : Use::Load, call));
      });
  return accesses;
}

}  // namespace mpisim::shim
