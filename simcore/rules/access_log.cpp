#include "simcore/rules/access_log.hpp"

#include <bit>
#include <tuple>

namespace mpisim {
namespace {

int lengthClassOf(const ResourceAccess& access) { return std::bit_width(access.end - access.begin) - 1; }

bool conflict(const ResourceAccess& one, const ResourceAccess& other) {
  return one.begin < other.end && other.begin < one.end && (one.writes != 0 || other.writes != 0) &&
         (one.atomicClass == 0 || one.atomicClass != other.atomicClass);
}

}  // namespace

bool AccessLog::ByPlace::operator()(const RankAccess& one, const RankAccess& other) const {
  const auto key = [](const RankAccess& each) {
    const ResourceAccess& a = each.access;
    return std::tuple(lengthClassOf(a), a.begin, each.rank, a.end, a.batch, a.atomicClass,
                      Address{a.origin.site}, a.writes, a.kind);
  };
  return key(one) < key(other);
}

AccessLog::Resource& AccessLog::edit(std::uint64_t resource) {
  const auto [entry, isNew] = indices_.try_emplace(resource, resources_.size());
  if (isNew) resources_.grow(entry->second + 1);
  return resources_.edit(entry->second);
}

const RankAccess* AccessLog::rivalOf(const Resource& resource, const RankAccess& later) const {
  const Past& past = causality_.pastOf(later.rank);
  for (std::uint64_t left = resource.lengthsPresent; left != 0; left &= left - 1) {
    const std::uint64_t shortest = left & -left;
    const std::uint64_t first = later.access.begin - std::min(later.access.begin, 2 * shortest - 1);
    for (auto entry = resource.ends.lower_bound({-1, {.begin = first, .end = first + shortest}});
         entry != resource.ends.end(); ++entry) {
      const auto& [earlier, end] = *entry;
      if (earlier.access.begin >= later.access.end ||
          std::bit_floor(earlier.access.end - earlier.access.begin) != shortest)
        break;
      if (conflict(earlier.access, later.access) && (end.number == 0 || !past.knows(end))) return &earlier;
    }
  }
  return nullptr;
}

void AccessLog::add(RankId rank, std::span<const ResourceAccess> accesses,
                    const std::function<void(const RankAccess&, const RankAccess&)>& race) {
  const Fact now = causality_.addFact(rank);
  for (const ResourceAccess& access : accesses) {
    if (access.begin >= access.end) continue;
    const RankAccess later{rank, access};
    Resource& resource = edit(access.resource);
    if (const RankAccess* earlier = rivalOf(resource, later)) race(*earlier, later);
    resource.lengthsPresent |= std::bit_floor(access.end - access.begin);
    Fact& end = resource.ends.try_emplace(later, now).first->second;
    if (access.batch != 0 && end.number != 0) resource.lasting[access.batch].push_back(later);
    end = access.batch == 0 ? now : Fact{};
    if (resource.ends.size() < resource.nextSweep) continue;
    std::map<RankId, std::uint32_t> floors;
    std::erase_if(resource.ends, [&](const auto& entry) { return isKnownToAll(entry.second, floors); });
    resource.nextSweep = 2 * resource.ends.size() + 16;
  }
}

void AccessLog::order(RankId rank, const Ordering& ordering) {
  Resource& resource = edit(ordering.resource);
  switch (ordering.kind) {
    case Ordering::Kind::Complete:
      if (const auto batch = resource.lasting.extract(ordering.key)) {
        const Fact now = causality_.addFact(rank);
        for (const RankAccess& each : batch.mapped()) resource.ends.at(each) = now;
      }
      return;
    case Ordering::Kind::Publish:
      return resource.published[ordering.key].learn(causality_.pastOf(rank));
    case Ordering::Kind::Acquire:
      if (const auto found = resource.published.find(ordering.key); found != resource.published.end())
        causality_.learn(rank, found->second);
      return;
    case Ordering::Kind::Forget:
      resource = {};
  }
}

bool AccessLog::isKnownToAll(const Fact& fact, std::map<RankId, std::uint32_t>& floors) const {
  if (fact.number == 0) return false;
  const auto [floor, isNew] = floors.try_emplace(fact.rank, kNone);
  for (RankId rank = 0; isNew && rank < world_.size() && floor->second > 0; ++rank)
    floor->second = std::min(floor->second, causality_.pastOf(rank).latestOf(fact.rank));
  return fact.number <= floor->second;
}

void AccessLog::forEachAccess(const std::function<void(const RankAccess&, const Fact&)>& visit) const {
  std::map<RankId, std::uint32_t> floors;
  for (const auto& entry : indices_) {
    for (const auto& [access, end] : resources_[entry.second].ends) {
      if (!isKnownToAll(end, floors)) visit(access, end);
    }
  }
}

void AccessLog::forEachPublished(
    const std::function<void(std::uint64_t, std::uint64_t, const Past&)>& visit) const {
  for (const auto& [resource, index] : indices_) {
    for (const auto& [key, past] : resources_[index].published) visit(resource, key, past);
  }
}

}  // namespace mpisim
