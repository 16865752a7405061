// The `fast` model. Each link keeps count of the work that it has accepted, and a message is as slow as
// the link on its route that delays it most.
#include "platforms/models/placed_hardware.hpp"

namespace mpisim {
namespace {

class FastNetwork final : public PlacedHardware {
 public:
  FastNetwork(PlacedPlatform placed, EventQueue& events)
      : PlacedHardware(std::move(placed)), events_(events) {}

  void transfer(RankId from, RankId to, std::uint64_t bytes, Callback arrived) override {
    const Route& route = routeBetween(nodeOf(from), nodeOf(to));
    const Seconds now = events_.now();
    const auto size = static_cast<double>(bytes);
    Seconds duration = size * route.secondsPerByte();
    for (const Route::Hop& hop : route.sharedHops()) {
      if (hop.link >= links_.size()) links_.resize(2 * std::size_t{hop.link} + 1);
      duration = std::max(duration, links_[hop.link].accept(now, size * hop.secondsPerByte));
    }
    events_.schedule(now + (route.latency() + duration), arrived);
  }

 private:
  class Occupancy {
   public:
    // Returns how long the link takes over a message that alone would take `work`.
    Seconds accept(Seconds now, Seconds work) {
      const Seconds backlog = busyUntil_ - now;
      if (backlog <= 0) {
        busyUntil_ = now + work;
        typicalWork_ = work;
        return work;
      }
      busyUntil_ += work;
      if (work == typicalWork_) return backlog + work;
      // Sharing lets a short message pass long ones: each delays it by no more than its own length.
      const Seconds delay = backlog * std::min(1.0, work / typicalWork_);
      typicalWork_ = (typicalWork_ * backlog + work * work) / (backlog + work);
      return delay + work;
    }

   private:
    Seconds busyUntil_ = 0;
    Seconds typicalWork_ = 0;  // the mean over the backlog, weighted by work
  };

  EventQueue& events_;
  std::vector<Occupancy> links_;
};

}  // namespace

std::unique_ptr<Hardware> makeFastNetwork(PlacedPlatform placed, EventQueue& events) {
  return std::make_unique<FastNetwork>(std::move(placed), events);
}

}  // namespace mpisim
