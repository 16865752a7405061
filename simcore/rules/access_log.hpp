// Finds races: conflicting accesses to a resource of which neither is sure to be over before the other
// begins. An execution has its events in an order that happens-before allows, so each is compared with
// earlier ones.
#pragma once

#include <boost/container/small_vector.hpp>
#include <functional>
#include <list>
#include <map>

#include "simcore/rules/causality.hpp"

namespace mpisim {

struct RankAccess {
  RankId rank = 0;
  ResourceAccess access;
};

class AccessLog {
 public:
  struct Progress {
    bool lasts = false;  // until its batch is completed
    // By rank. It is over for whoever knows one: its completion, or that it was observed.
    boost::container::small_vector<Fact, 1> ends;
    Past before;  // only if it signals
    std::uint64_t value = 0;
  };
  enum class Rivals : bool { First, All };
  using RaceHandler = std::function<void(const RankAccess& earlier, const RankAccess& later)>;

  AccessLog(const World& world, Causality& causality, bool rewinds)
      : world_(world), causality_(causality), resources_(0, rewinds) {}

  bool active() const { return resources_.size() > 0; }
  // For accesses of two ranks.
  static bool conflict(const ResourceAccess& one, const ResourceAccess& other);
  // Adds the accesses, and gives `race` each with the first earlier one that it races with. It cuts both to
  // the first stretch that they share.
  void add(RankId caller, std::span<const ResourceAccess> accesses, const RaceHandler& race,
           Rivals rivals = Rivals::First);
  void order(RankId caller, const Ordering& ordering);

  // The accesses that could still race, and the pasts that could still tell a rank something.
  void forEachAccess(const std::function<void(const RankAccess&, const Progress&)>& visit) const;
  void forEachPublished(
      const std::function<void(std::uint64_t resource, std::uint64_t key, const Past&)>& visit) const;

  std::size_t mark() {
    resources_.forgetChanges();
    return resources_.mark();
  }
  void rewind(std::size_t mark) { resources_.rewind(mark); }

 private:
  // What decides, for many accesses at once, whether they can conflict and how far back they may begin.
  struct Sort {
    std::uint64_t shortest = 0;  // a power of two, and more than half of any one's length
    std::uint64_t atomicClass = 0;
    std::uint8_t operation = 0;
    bool writes = false;
    bool signals = false;
    bool polls = false;

    static Sort of(const ResourceAccess& access);
    bool mayConflictWith(const Sort& other) const;
    // Whether all that may conflict with the other may conflict with this.
    bool isAsStrictAs(const Sort& other) const;
    auto operator<=>(const Sort&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm
  };
  // An access replaces its twin, whose end fewer ranks can fail to know.
  struct ByPlace {
    bool operator()(const RankAccess& one, const RankAccess& other) const;
  };
  using Entries = std::map<RankAccess, Progress, ByPlace>;
  struct Resource {
    std::map<Sort, Entries> sorts;
    std::map<std::uint64_t, std::vector<RankAccess>> lasting;  // by batch
    std::map<std::uint64_t, Past> published;
    std::map<std::uint64_t, std::list<Past>> begun;  // oldest first
    std::size_t addsUntilSweep = 0;
  };
  class CommonKnowledge;

  Resource& edit(std::uint64_t resource);
  Past takeBeginning(const ResourceAccess& access);
  void compare(Resource& resource, const RankAccess& later, const Past& before, const RaceHandler& race,
               Rivals rivals);
  void dropSuperseded(Resource& resource, const ResourceAccess& later, const Past& before);
  void observe(RankId rank, Progress& signal);
  void insert(Resource& resource, RankAccess access, const Past& before, const Fact& now);
  void complete(Resource& resource, std::uint64_t batch, RankId rank);
  void sweep(Resource& resource) const;

  const World& world_;
  Causality& causality_;
  Rewindable<Resource> resources_;
  std::map<std::uint64_t, std::size_t> indices_;
};

}  // namespace mpisim
