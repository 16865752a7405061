#include "platforms/topologies/topologies.hpp"

namespace mpisim {
namespace {

class StarTopology final : public Topology {
 public:
  explicit StarTopology(const Star& star) : star_(star) {}

  void route(int from, int to, Route& route) override {
    if (from == to) return route.cross(star_.loopback, id(from, Loopback));
    if (star_.limiter) route.cross(*star_.limiter, id(from, Limiter));
    route.cross(star_.uplink, id(from, Up));
    if (star_.backbone) route.cross(*star_.backbone, 0);
    route.cross(star_.uplink, id(to, star_.duplex ? Down : Up));
    if (star_.limiter) route.cross(*star_.limiter, id(to, Limiter));
  }

  bool isUniform() const override { return true; }

 private:
  enum Port : std::uint8_t { Up, Down, Limiter, Loopback, Ports };
  static LinkId id(int node, Port port) { return 1 + node * Ports + port; }

  Star star_;
};

class TwoSitesTopology final : public Topology {
 public:
  TwoSitesTopology(int secondSite, Link uplink, Link between, Link loopback)
      : secondSite_(secondSite), uplink_(uplink), between_(between), loopback_(loopback) {}

  void route(int from, int to, Route& route) override {
    if (from == to) return route.cross(loopback_);
    route.cross(uplink_, 2 + 2 * from);
    if ((from < secondSite_) != (to < secondSite_)) route.cross(between_, from < to ? 0 : 1);
    route.cross(uplink_, 3 + 2 * to);
  }

 private:
  int secondSite_;
  Link uplink_;
  Link between_;
  Link loopback_;
};

// Every level has as many links as there are nodes. On the way up, the destination's digits in base
// `radix` choose among the parents (D-mod-k routing), so a link is named by the subtree below it and the
// digits chosen so far.
class FatTreeTopology final : public Topology {
 public:
  FatTreeTopology(int nodes, int radix, Link link, Link loopback)
      : radix_(radix), link_(link), loopback_(loopback) {
    while (width_ < nodes) width_ *= radix;
  }

  void route(int from, int to, Route& route) override {
    if (from == to) return route.cross(loopback_);
    int level = 0;
    int subtree = 1;
    for (; from / subtree != to / subtree; subtree *= radix_) {
      route.cross(link_, id(level++, from - from % subtree + to % subtree));
    }
    while (level > 0) route.cross(link_, id(--level, to) + 1);
  }

 private:
  LinkId id(int level, int position) const { return 2 * (level * width_ + position); }

  int radix_;
  int width_ = 1;
  Link link_;
  Link loopback_;
};

// Corrects one dimension after another, each the shorter way round.
class TorusTopology final : public Topology {
 public:
  TorusTopology(std::array<int, 3> sides, Link link, Link loopback)
      : sides_(sides), link_(link), loopback_(loopback) {}

  void route(int from, int to, Route& route) override {
    if (from == to) return route.cross(loopback_);
    int node = from;
    int stride = 1;
    for (int dimension = 0; dimension < 3; ++dimension) {
      const int side = sides_[dimension];
      const int target = to / stride % side;
      int at = node / stride % side;
      const bool forwards = goesForwards(at, target, side);
      while (at != target) {
        route.cross(link_, 6 * node + 2 * dimension + (forwards ? 0 : 1));
        const int next = forwards ? (at + 1 == side ? 0 : at + 1) : (at == 0 ? side : at) - 1;
        node += (next - at) * stride;
        at = next;
      }
      stride *= side;
    }
  }

 private:
  static bool goesForwards(int at, int target, int side) {
    if (target > at) return target - at <= side / 2;
    return at > side / 2 && target + side - at <= side / 2;
  }

  std::array<int, 3> sides_;
  Link link_;
  Link loopback_;
};

class DragonflyTopology final : public Topology {
 public:
  explicit DragonflyTopology(const Dragonfly& shape) : shape_(shape), global_(shape.link) {
    global_.secondsPerByte /= shape.globalWidth;
  }

  void route(int from, int to, Route& route) override {
    if (from == to) return route.cross(shape_.loopback);
    const int perGroup = shape_.routersPerGroup;
    const int target = to / shape_.nodesPerRouter;
    int router = from / shape_.nodesPerRouter;
    route.cross(shape_.link, nodePort(from));
    if (const int group = router / perGroup, targetGroup = target / perGroup; group != targetGroup) {
      const int gateway = group * perGroup + targetGroup;
      if (router != gateway) route.cross(shape_.link, port(router, targetGroup));
      // A router's port towards itself is free to name its link to another group.
      route.cross(global_, port(gateway, targetGroup));
      router = targetGroup * perGroup + group;
    }
    if (router != target) route.cross(shape_.link, port(router, target % perGroup));
    route.cross(shape_.link, nodePort(to) + 1);
  }

 private:
  LinkId port(int router, int index) const {
    return router * (shape_.routersPerGroup + 2 * shape_.nodesPerRouter) + index;
  }
  LinkId nodePort(int node) const {
    return port(node / shape_.nodesPerRouter, shape_.routersPerGroup + 2 * (node % shape_.nodesPerRouter));
  }

  Dragonfly shape_;
  Link global_;
};

}  // namespace

std::unique_ptr<Topology> makeStar(const Star& star) { return std::make_unique<StarTopology>(star); }

std::unique_ptr<Topology> makeTwoSites(int secondSite, Link uplink, Link between, Link loopback) {
  return std::make_unique<TwoSitesTopology>(secondSite, uplink, between, loopback);
}

std::unique_ptr<Topology> makeFatTree(int nodes, int radix, Link link, Link loopback) {
  return std::make_unique<FatTreeTopology>(nodes, radix, link, loopback);
}

std::unique_ptr<Topology> makeTorus(std::array<int, 3> sides, Link link, Link loopback) {
  return std::make_unique<TorusTopology>(sides, link, loopback);
}

std::unique_ptr<Topology> makeDragonfly(const Dragonfly& dragonfly) {
  return std::make_unique<DragonflyTopology>(dragonfly);
}

}  // namespace mpisim
