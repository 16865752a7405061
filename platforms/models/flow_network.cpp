// The `flow` model, SimGrid's CM02 without cross-traffic or a TCP window: a message waits out its route's
// latency, then flows at its max-min fair rate.
//
// Flows between the same two nodes always have the same rate, so they are solved as one bundle. A change
// is solved only for the bundles connected to it through links, and once for all changes of one instant.
#include <unordered_map>
#include <utility>

#include "platforms/models/containers.hpp"
#include "platforms/models/placed_hardware.hpp"

namespace mpisim {
namespace {

// Flows that would end together but for rounding do end together.
constexpr double kTimeTolerance = 1e-12;

class FlowNetwork final : public PlacedHardware, private EventTarget {
 public:
  FlowNetwork(PlacedPlatform placed, EventQueue& events)
      : PlacedHardware(std::move(placed)), events_(events) {}

  Seconds transfer(RankId from, RankId to, std::uint64_t bytes, Seconds delay, Callback arrived) override {
    const Departure departure = depart(from, to, bytes, events_.now());
    const Seconds start = events_.now() + (delay + departure.latency());
    if (departure.meetsOthers()) {
      const std::uint32_t index = waiting_.obtain();
      waiting_[index] = {nodeOf(from), nodeOf(to), departure.size, arrived};
      notifyAt(start, Event::LatencyOver, index);
    } else {
      events_.schedule(start + departure.size * departure.route.secondsPerByte(), arrived);
    }
    return departure.latency();
  }

 private:
  enum class Event : std::uint8_t { LatencyOver, FlowDue, Solve };

  struct Waiting {
    int from = 0;
    int to = 0;
    double bytes = 0;
    Callback arrived;
  };
  struct Flow {
    double endsAt = 0;  // in terms of Bundle::served
    std::uint64_t order = 0;
    Callback arrived;
    bool operator>(const Flow& other) const {
      return endsAt != other.endsAt ? endsAt > other.endsAt : order > other.order;
    }
  };
  struct Bundle {
    std::uint64_t endpoints = 0;
    std::vector<LinkId> links;
    MinHeap<Flow> flows;
    double topRate = 0;  // of the narrowest link, shared or not
    double rate = 0;     // of each flow
    double served = 0;   // the bytes that a flow present from the start would have moved
    Seconds servedUntil = 0;
    Seconds due = kNever;  // if its next flow is the first of its component to end
    std::uint64_t visit = 0;

    Seconds nextEnd() const { return rate > 0 ? servedUntil + (flows.top().endsAt - served) / rate : kNever; }
  };
  struct SharedLink {
    std::vector<std::uint32_t> bundles;
    double bandwidth = 0;
    std::uint64_t visit = 0;
    // While solving.
    double unclaimed = 0;
    double unratedFlows = 0;

    double fairShare() const { return unclaimed / unratedFlows; }
  };
  // A rate at which a link fills up, or a bundle reaches its top rate.
  struct Limit {
    double rate = 0;
    std::uint32_t index = 0;
    bool isLink = false;
    bool operator>(const Limit& other) const { return rate > other.rate; }
  };

  void notifyAt(Seconds time, Event event, std::uint32_t index) {
    events_.schedule(time, {this, static_cast<std::uint64_t>(event) << 32 | index});
  }

  void fire(std::uint64_t token) override {
    const auto index = static_cast<std::uint32_t>(token);
    switch (static_cast<Event>(token >> 32)) {
      case Event::LatencyOver:
        startFlow(waiting_[index]);
        return waiting_.release(index);
      case Event::FlowDue:
        if (bundles_[index].due == events_.now()) markChanged(index);
        return;
      case Event::Solve:
        return solveChanges();
    }
  }

  void startFlow(const Waiting& message) {
    const std::uint32_t index = bundleBetween(message.from, message.to);
    Bundle& bundle = bundles_[index];
    serve(bundle);
    bundle.flows.push({bundle.served + message.bytes, flowsStarted_++, message.arrived});
    markChanged(index);
  }

  std::uint32_t bundleBetween(int from, int to) {
    const std::uint64_t endpoints = static_cast<std::uint64_t>(from) << 32 | static_cast<std::uint32_t>(to);
    const auto [found, isNew] = bundleOf_.try_emplace(endpoints);
    if (!isNew) return found->second;
    const std::uint32_t index = found->second = bundles_.obtain();
    const Route& route = routeBetween(from, to);
    Bundle& bundle = bundles_[index];
    bundle.endpoints = endpoints;
    bundle.topRate = 1 / route.secondsPerByte();
    bundle.rate = bundle.served = 0;
    bundle.links.clear();
    for (const Route::Hop& hop : route.sharedHops()) {
      if (hop.link >= links_.size()) links_.resize(std::size_t{hop.link} + 1);
      links_[hop.link].bandwidth = 1 / hop.secondsPerByte;
      links_[hop.link].bundles.push_back(index);
      bundle.links.push_back(hop.link);
    }
    return index;
  }

  void markChanged(std::uint32_t bundle) {
    if (changed_.empty()) notifyAt(events_.now(), Event::Solve, 0);
    changed_.push_back(bundle);
  }

  void serve(Bundle& bundle) const {
    bundle.served += bundle.rate * (events_.now() - bundle.servedUntil);
    bundle.servedUntil = events_.now();
  }

  void solveChanges() {
    beginComponent();
    ++visit_;
    for (const std::uint32_t index : changed_) include(index);
    changed_.clear();
    closeComponent();
    for (const std::uint32_t index : component_) endFinishedFlows(index);
    for (const LinkId link : componentLinks_) {
      std::erase_if(links_[link].bundles,
                    [this](std::uint32_t index) { return bundles_[index].flows.empty(); });
    }

    // What is left may have fallen apart, and each part needs its own wake-up.
    affected_.swap(component_);
    ++visit_;
    for (const std::uint32_t index : affected_) {
      if (bundles_[index].flows.empty() || bundles_[index].visit == visit_) continue;
      beginComponent();
      include(index);
      closeComponent();
      shareBandwidth();
      wakeAtFirstEnd();
    }
  }

  void beginComponent() {
    component_.clear();
    componentLinks_.clear();
  }

  void include(std::uint32_t bundle) {
    if (std::exchange(bundles_[bundle].visit, visit_) != visit_) component_.push_back(bundle);
  }

  void closeComponent() {
    for (std::size_t next = 0; next < component_.size(); ++next) {
      for (const LinkId link : bundles_[component_[next]].links) {
        if (std::exchange(links_[link].visit, visit_) == visit_) continue;
        componentLinks_.push_back(link);
        for (const std::uint32_t other : links_[link].bundles) include(other);
      }
    }
  }

  void endFinishedFlows(std::uint32_t index) {
    Bundle& bundle = bundles_[index];
    const Seconds now = events_.now();
    while (!bundle.flows.empty() && bundle.nextEnd() <= now * (1 + kTimeTolerance)) {
      events_.schedule(now, bundle.flows.top().arrived);
      bundle.flows.pop();
    }
    serve(bundle);
    bundle.due = kNever;
    if (!bundle.flows.empty()) return;
    bundleOf_.erase(bundle.endpoints);
    bundles_.release(index);
  }

  // Progressive filling: raises all rates together, and fixes those that meet a limit.
  void shareBandwidth() {
    for (const LinkId link : componentLinks_) {
      links_[link].unclaimed = links_[link].bandwidth;
      links_[link].unratedFlows = 0;
    }
    limits_.clear();
    for (const std::uint32_t index : component_) {
      Bundle& bundle = bundles_[index];
      bundle.rate = 0;
      double narrowestShared = kNever;
      for (const LinkId link : bundle.links) {
        links_[link].unratedFlows += static_cast<double>(bundle.flows.size());
        narrowestShared = std::min(narrowestShared, links_[link].bandwidth);
      }
      if (bundle.topRate < narrowestShared) limits_.push_back({bundle.topRate, index, false});
    }
    for (const LinkId link : componentLinks_) limits_.push_back({links_[link].fairShare(), link, true});
    std::make_heap(limits_.begin(), limits_.end(), std::greater<>());

    for (unrated_ = component_.size(); unrated_ > 0;) {
      std::pop_heap(limits_.begin(), limits_.end(), std::greater<>());
      const Limit limit = limits_.back();
      limits_.pop_back();
      if (!limit.isLink) {
        fixRate(limit.index, limit.rate);
        continue;
      }
      const SharedLink& link = links_[limit.index];
      if (link.unratedFlows == 0) continue;
      if (link.fairShare() > limit.rate) {  // shares only grow, so a stale one is put back when it comes up
        limits_.push_back({link.fairShare(), limit.index, true});
        std::push_heap(limits_.begin(), limits_.end(), std::greater<>());
        continue;
      }
      for (const std::uint32_t index : link.bundles) fixRate(index, limit.rate);
    }
  }

  void fixRate(std::uint32_t index, double rate) {
    Bundle& bundle = bundles_[index];
    if (bundle.rate > 0) return;
    bundle.rate = rate;
    --unrated_;
    const auto flows = static_cast<double>(bundle.flows.size());
    for (const LinkId link : bundle.links) {
      links_[link].unclaimed -= flows * rate;
      links_[link].unratedFlows -= flows;
    }
  }

  void wakeAtFirstEnd() {
    const std::uint32_t first =
        *std::min_element(component_.begin(), component_.end(),
                          [this](auto a, auto b) { return bundles_[a].nextEnd() < bundles_[b].nextEnd(); });
    bundles_[first].due = std::max(events_.now(), bundles_[first].nextEnd());
    notifyAt(bundles_[first].due, Event::FlowDue, first);
  }

  EventQueue& events_;
  IndexPool<Waiting> waiting_;
  IndexPool<Bundle> bundles_;
  std::unordered_map<std::uint64_t, std::uint32_t> bundleOf_;
  std::vector<SharedLink> links_;
  std::vector<std::uint32_t> changed_;
  std::uint64_t flowsStarted_ = 0;

  // The solver's scratch space.
  std::uint64_t visit_ = 0;
  std::vector<std::uint32_t> affected_;
  std::vector<std::uint32_t> component_;
  std::vector<LinkId> componentLinks_;
  std::vector<Limit> limits_;
  std::size_t unrated_ = 0;
};

}  // namespace

std::unique_ptr<Hardware> makeFlowNetwork(PlacedPlatform placed, EventQueue& events) {
  return std::make_unique<FlowNetwork>(std::move(placed), events);
}

}  // namespace mpisim
