// Finds races: conflicting accesses to a resource of which neither is sure to be over before the other
// begins. An execution has its events in an order that happens-before allows, so each is compared with
// earlier ones.
#pragma once

#include <functional>
#include <map>

#include "simcore/rules/causality.hpp"

namespace mpisim {

struct RankAccess {
  RankId rank = 0;
  ResourceAccess access;
};

class AccessLog {
 public:
  AccessLog(const World& world, Causality& causality, bool rewinds)
      : world_(world), causality_(causality), resources_(0, rewinds) {}

  bool active() const { return resources_.size() > 0; }
  // Adds the accesses, and gives `race` each with the first earlier one that it races with.
  void add(RankId rank, std::span<const ResourceAccess> accesses,
           const std::function<void(const RankAccess& earlier, const RankAccess& later)>& race);
  void order(RankId rank, const Ordering& ordering);

  // The accesses that could still race, each with its end, whose number is 0 while it lasts.
  void forEachAccess(const std::function<void(const RankAccess&, const Fact& end)>& visit) const;
  void forEachPublished(
      const std::function<void(std::uint64_t resource, std::uint64_t key, const Past&)>& visit) const;

  std::size_t mark() {
    resources_.forgetChanges();
    return resources_.mark();
  }
  void rewind(std::size_t mark) { resources_.rewind(mark); }

 private:
  // By the power of two of their length, and then by their start, so that overlaps are found quickly. An
  // access replaces its twin, whose end fewer ranks can fail to know.
  struct ByPlace {
    bool operator()(const RankAccess& one, const RankAccess& other) const;
  };
  struct Resource {
    std::map<RankAccess, Fact, ByPlace> ends;
    std::map<std::uint64_t, std::vector<RankAccess>> lasting;  // by batch
    std::map<std::uint64_t, Past> published;
    std::uint64_t lengthsPresent = 0;
    std::size_t nextSweep = 0;
  };

  Resource& edit(std::uint64_t resource);
  const RankAccess* rivalOf(const Resource& resource, const RankAccess& later) const;
  // `floors` remembers the latest fact of each rank that all ranks know.
  bool isKnownToAll(const Fact& fact, std::map<RankId, std::uint32_t>& floors) const;

  const World& world_;
  Causality& causality_;
  Rewindable<Resource> resources_;
  std::map<std::uint64_t, std::size_t> indices_;
};

}  // namespace mpisim
