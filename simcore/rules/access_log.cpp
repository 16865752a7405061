#include "simcore/rules/access_log.hpp"

#include <algorithm>
#include <bit>
#include <optional>
#include <tuple>

#include "simcore/protocol/conditions.hpp"
#include "simcore/protocol/file_accesses.hpp"

namespace mpisim {
namespace {

std::uint64_t offsetInPeriod(const ResourceAccess& access, std::uint64_t at) {
  return (at - access.begin) % access.period;
}

std::uint64_t firstUsedFrom(const ResourceAccess& access, std::uint64_t at) {
  if (access.period == 0 || offsetInPeriod(access, at) < access.width) return at;
  return at - offsetInPeriod(access, at) + access.period;
}

std::uint64_t endOfStretchAt(const ResourceAccess& access, std::uint64_t at) {
  return access.period == 0 ? access.end
                            : std::min(access.end, at - offsetInPeriod(access, at) + access.width);
}

std::optional<std::uint64_t> firstSharedByte(const ResourceAccess& one, const ResourceAccess& other) {
  std::uint64_t at = std::max(one.begin, other.begin);
  std::uint64_t end = std::min(one.end, other.end);
  if (one.period == other.period && one.period != 0) end = std::min(end, at + one.period);
  while (at < end) {
    const std::uint64_t next = firstUsedFrom(other, firstUsedFrom(one, at));
    if (next == at) return at;
    at = next;
  }
  return std::nullopt;
}

bool knowsOneOf(const Past& past, const AccessLog::Progress& progress) {
  return std::ranges::any_of(progress.ends, [&](const Fact& end) { return past.knows(end); });
}

void addEnd(AccessLog::Progress& progress, const Fact& end) {
  const auto at = std::ranges::lower_bound(progress.ends, end.rank, {}, &Fact::rank);
  if (at == progress.ends.end() || at->rank != end.rank) progress.ends.insert(at, end);
}

// For two accesses whose sorts may conflict.
bool agree(const RankAccess& earlier, std::uint64_t earlierValue, const RankAccess& later) {
  const ResourceAccess& access = later.access;
  const bool sameValue = access.value != 0 && access.value == earlierValue;
  if (earlier.rank != later.rank) return sameValue && access.kind == kFileAccess;
  return sameValue || (access.atomicClass != 0 && access.atomicClass == earlier.access.atomicClass);
}

}  // namespace

// What every rank knows, and knew when it began the accesses that have yet to arrive at a resource.
class AccessLog::CommonKnowledge {
 public:
  CommonKnowledge(const AccessLog& log, const Resource& resource) : log_(log), resource_(resource) {}

  bool holds(const Fact& fact) {
    const auto [entry, isNew] = floors_.try_emplace(fact.rank, kNone);
    std::uint32_t& floor = entry->second;
    if (!isNew) return fact.number <= floor;
    for (RankId rank = 0; rank < log_.world_.size() && floor > 0; ++rank)
      floor = std::min(floor, log_.causality_.pastOf(rank).latestOf(fact.rank));
    for (const auto& queue : resource_.begun)
      floor = std::min(floor, queue.second.front().latestOf(fact.rank));
    return fact.number <= floor;
  }
  bool holds(const Progress& progress) {
    return std::ranges::any_of(progress.ends, [&](const Fact& end) { return holds(end); });
  }
  bool holds(const Past& past) {
    bool all = past.time == 0;
    past.forEachLatest([&](const Fact& fact) { all = all && holds(fact); });
    return all;
  }

 private:
  const AccessLog& log_;
  const Resource& resource_;
  std::map<RankId, std::uint32_t> floors_;
};

AccessLog::Sort AccessLog::Sort::of(const ResourceAccess& access) {
  return {std::bit_floor(access.end - access.begin),
          access.atomicClass,
          access.operation,
          access.writes != 0,
          access.signals,
          access.polls};
}

bool AccessLog::Sort::mayConflictWith(const Sort& other) const {
  if ((!writes && !other.writes) || (polls && other.signals) || (signals && other.polls)) return false;
  return atomicClass == 0 || atomicClass != other.atomicClass ||
         (operation != 0 && other.operation != 0 && operation != other.operation);
}

bool AccessLog::conflict(const ResourceAccess& one, const ResourceAccess& other) {
  return one.resource == other.resource && Sort::of(one).mayConflictWith(Sort::of(other)) &&
         firstSharedByte(one, other) && !agree({0, one}, one.value, {1, other});
}

bool AccessLog::Sort::isAsStrictAs(const Sort& other) const {
  const bool sameClass =
      atomicClass == other.atomicClass && (other.operation == 0 || operation == other.operation);
  return (writes || !other.writes) && (atomicClass == 0 || sameClass) &&
         (!signals || other.signals || !other.writes) && (signals || !other.signals) &&
         (!polls || other.polls);
}

bool AccessLog::ByPlace::operator()(const RankAccess& one, const RankAccess& other) const {
  if (one.access.begin != other.access.begin) return one.access.begin < other.access.begin;
  const auto key = [](const RankAccess& each) {
    const ResourceAccess& a = each.access;
    return std::tuple(each.rank, a.end, a.period, a.width, a.batch, Address{a.origin.site}, a.kind);
  };
  return key(one) < key(other);
}

AccessLog::Resource& AccessLog::edit(std::uint64_t resource) {
  const auto [entry, isNew] = indices_.try_emplace(resource, resources_.size());
  if (isNew) resources_.grow(entry->second + 1);
  return resources_.edit(entry->second);
}

Past AccessLog::takeBeginning(const ResourceAccess& access) {
  Resource& resource = edit(access.resource);
  const auto queue = resource.begun.find(access.begun);
  Past before = std::move(queue->second.front());
  queue->second.pop_front();
  if (queue->second.empty()) resource.begun.erase(queue);
  if (const auto found = resource.published.find(access.after); found != resource.published.end())
    before.learn(found->second);
  return before;
}

void AccessLog::add(RankId caller, std::span<const ResourceAccess> accesses, const RaceHandler& race,
                    Rivals rivals) {
  if (accesses.empty()) return;
  std::optional<Past> beginning;
  if (accesses.front().begun != 0) beginning = takeBeginning(accesses.front());
  Fact now;
  for (const ResourceAccess& access : accesses) {
    if (access.begin >= access.end) continue;
    const RankAccess later{access.rank < 0 ? caller : access.rank, access};
    if (access.batch == 0 && (now.number == 0 || now.rank != later.rank))
      now = causality_.addFact(later.rank);
    Resource& resource = edit(access.resource);
    // Observing may change the rank's past, but not where it is kept.
    const Past& before = beginning ? *beginning : causality_.pastOf(later.rank);
    compare(resource, later, before, race, rivals);
    if (beginning || access.kind == static_cast<std::uint32_t>(WindowUse::Lock) ||
        access.kind == kSectionAccess)
      dropSuperseded(resource, access, before);
    insert(resource, later, before, now);
  }
  // Not before, as what the accesses knew has left the common knowledge.
  if (Resource& resource = edit(accesses.back().resource); resource.addsUntilSweep == 0) sweep(resource);
}

void AccessLog::compare(Resource& resource, const RankAccess& later, const Past& before,
                        const RaceHandler& race, Rivals rivals) {
  const ResourceAccess& access = later.access;
  const Sort own = Sort::of(access);
  for (auto& [sort, entries] : resource.sorts) {
    const bool mayConflict = sort.mayConflictWith(own);
    const bool mayObserve = access.observes && sort.signals;
    if (!mayConflict && !mayObserve) continue;
    const std::uint64_t first = access.begin - std::min(access.begin, 2 * sort.shortest - 1);
    for (auto entry = entries.lower_bound({-1, {.begin = first}});
         entry != entries.end() && entry->first.access.begin < access.end; ++entry) {
      auto& [earlier, progress] = *entry;
      const std::optional<std::uint64_t> shared = firstSharedByte(earlier.access, access);
      if (!shared || knowsOneOf(before, progress)) continue;
      if (!mayConflict || agree(earlier, progress.value, later)) {
        if (mayObserve) observe(later.rank, progress);
        continue;
      }
      std::array both{earlier, later};
      for (RankAccess& each : both) {
        each.access.begin = *shared;
        each.access.end = std::min(endOfStretchAt(earlier.access, *shared), endOfStretchAt(access, *shared));
      }
      race(both[0], both[1]);
      if (rivals == Rivals::First) return;
    }
  }
}

// What races with an access also races with one that covers it and comes after it. Keeping both would make a
// state of each order in which ranks have held a lock.
void AccessLog::dropSuperseded(Resource& resource, const ResourceAccess& later, const Past& before) {
  const Sort own = Sort::of(later);
  for (auto& [sort, entries] : resource.sorts) {
    if (sort.shortest > own.shortest || !own.isAsStrictAs(sort)) continue;
    if (later.period != 0 && sort.shortest != own.shortest) continue;
    for (auto entry = entries.lower_bound({-1, {.begin = later.begin}});
         entry != entries.end() && entry->first.access.begin < later.end;) {
      const ResourceAccess& earlier = entry->first.access;
      const bool alike =
          earlier.begin == later.begin && earlier.period == later.period && earlier.width == later.width;
      const bool covered = earlier.end <= later.end && (later.period == 0 || alike);
      entry = covered && !entry->second.lasts && knowsOneOf(before, entry->second) ? entries.erase(entry)
                                                                                   : std::next(entry);
    }
  }
}

void AccessLog::observe(RankId rank, Progress& signal) {
  causality_.learn(rank, signal.before);
  addEnd(signal, causality_.addFact(rank));
}

void AccessLog::insert(Resource& resource, RankAccess each, const Past& before, const Fact& now) {
  const std::uint64_t value = std::exchange(each.access.value, 0);
  const ResourceAccess& access = each.access;
  Progress& progress = resource.sorts[Sort::of(access)][each];
  if (access.batch != 0 && !progress.lasts) resource.lasting[access.batch].push_back(each);
  progress.lasts = access.batch != 0;
  progress.value = value;
  progress.ends.assign(progress.lasts ? 0 : 1, now);
  if (access.signals) progress.before.learn(before);
  if (resource.addsUntilSweep > 0) --resource.addsUntilSweep;
}

void AccessLog::complete(Resource& resource, std::uint64_t batch, RankId rank) {
  const auto members = resource.lasting.extract(batch);
  if (!members) return;
  const Fact now = causality_.addFact(rank);
  for (const RankAccess& each : members.mapped()) {
    Progress& progress = resource.sorts.at(Sort::of(each.access)).at(each);
    progress.lasts = false;
    addEnd(progress, now);
  }
}

void AccessLog::sweep(Resource& resource) const {
  constexpr std::size_t kFewestAddsBetweenSweeps = 16;
  CommonKnowledge common(*this, resource);
  resource.addsUntilSweep = kFewestAddsBetweenSweeps;
  for (auto& [sort, entries] : resource.sorts) {
    std::erase_if(entries,
                  [&](const auto& entry) { return !entry.second.lasts && common.holds(entry.second); });
    resource.addsUntilSweep += entries.size();
  }
  std::erase_if(resource.sorts, [](const auto& entry) { return entry.second.empty(); });
  std::erase_if(resource.published, [&](const auto& entry) { return common.holds(entry.second); });
}

void AccessLog::order(RankId caller, const Ordering& ordering) {
  const RankId rank = ordering.rank < 0 ? caller : static_cast<RankId>(ordering.rank);
  Resource& resource = edit(ordering.resource);
  switch (ordering.kind) {
    case Ordering::Kind::Complete:
      return complete(resource, ordering.key, rank);
    case Ordering::Kind::Publish:
      return resource.published[ordering.key].learn(causality_.pastOf(rank));
    case Ordering::Kind::Acquire:
      if (const auto found = resource.published.find(ordering.key); found != resource.published.end())
        causality_.learn(rank, found->second);
      return;
    case Ordering::Kind::Begin:
      return resource.begun[ordering.key].push_back(causality_.pastOf(rank));
    case Ordering::Kind::Forget:
      resource = {};
  }
}

void AccessLog::forEachAccess(const std::function<void(const RankAccess&, const Progress&)>& visit) const {
  for (const auto& index : indices_) {
    CommonKnowledge common(*this, resources_[index.second]);
    for (const auto& sort : resources_[index.second].sorts) {
      for (const auto& [access, progress] : sort.second) {
        if (!common.holds(progress)) visit(access, progress);
      }
    }
  }
}

void AccessLog::forEachPublished(
    const std::function<void(std::uint64_t, std::uint64_t, const Past&)>& visit) const {
  for (const auto& [id, index] : indices_) {
    CommonKnowledge common(*this, resources_[index]);
    for (const auto& [key, past] : resources_[index].published) {
      if (!common.holds(past)) visit(id, key, past);
    }
    for (const auto& [key, queue] : resources_[index].begun) {
      for (const Past& past : queue) visit(id, key, past);
    }
  }
}

}  // namespace mpisim
