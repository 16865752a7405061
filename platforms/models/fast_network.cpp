// The `fast` model. Each link on its own shares its bandwidth equally among the messages that occupy it.
// A message is through when the last of its links has carried it.
//
// No link looks at another, and a link is brought up to date only when touched. A message costs one event,
// at the time at which it would arrive if alone; only if it turns out to have met others does it cost more.
// For that, the latency common to all routes is paid after the links and only the rest before them, which
// keeps messages as far apart on the links as they are in the `flow` model.
#include <utility>

#include "platforms/models/containers.hpp"
#include "platforms/models/placed_hardware.hpp"

namespace mpisim {
namespace {

constexpr std::uint32_t kNoCrowd = std::numeric_limits<std::uint32_t>::max();
constexpr double kBrief = 16;

class FastNetwork final : public PlacedHardware, private EventTarget {
 public:
  FastNetwork(PlacedPlatform placed, EventQueue& events)
      : PlacedHardware(std::move(placed)), events_(events) {
    letShortMessagesSlipThrough();
  }

  [[gnu::flatten]] Seconds transfer(RankId from, RankId to, std::uint64_t bytes, Seconds delay,
                                    Callback arrived) override {
    const Departure departure = depart(from, to, bytes, events_.now());
    carry(from, to, departure, delay, arrived);
    return departure.latency();
  }

 private:
  enum class Event : std::uint8_t { MessageDue, LinksReached, LinkDue };

  struct Message {
    Callback arrived;
    double bytes = 0;
    Seconds lastLeg = 0;  // the part of its latency that comes after the links
    Seconds carried = 0;  // the latest end on any link so far
    RankId from = 0;
    RankId to = 0;
    int crowdsJoined = 0;  // on how many links it still shares
    bool overdue = false;  // its own event has passed
  };

  struct Share {
    Seconds endsAt = 0;  // in terms of Crowd::served
    std::uint32_t message = 0;
    bool operator>(const Share& other) const { return endsAt > other.endsAt; }
  };

  // The messages that share one link.
  struct Crowd {
    MinHeap<Share> shares;
    Seconds served = 0;  // the link time that each had been given by `servedUntil`
    Seconds servedUntil = 0;
    Seconds wakeAt = kNever;

    double size() const { return static_cast<double>(shares.size()); }
    Seconds nextEnd() const { return servedUntil + (shares.top().endsAt - served) * size(); }
  };

  // A link is idle, carries one message alone, or has a crowd.
  struct Occupancy {
    Seconds aloneUntil = 0;
    std::uint32_t alone = 0;
    std::uint32_t crowd = kNoCrowd;
  };

  void carry(RankId from, RankId to, const Departure& departure, Seconds delay, Callback arrived) {
    const Route& route = departure.route;
    const Seconds onLinks = departure.size * route.secondsPerByte();
    delay += departure.wait;
    if (departure.size < sizeThatSlipsThrough(route, departure.gap) || !departure.meetsOthers())
      return events_.schedule(events_.now() + delay + onLinks + route.latency(), arrived);
    // A message that takes the links for a moment only may as well be delayed after them, which saves an
    // event.
    const Seconds delayAfter = onLinks * kBrief <= delay ? delay : 0;
    shortestLatency_ = std::min(shortestLatency_, route.latency());
    const std::uint32_t index = messages_.obtain();
    // Field by field: a temporary would be copied in wider pieces than it was stored in, which stalls.
    Message& message = messages_[index];
    message.arrived = arrived;
    message.bytes = departure.size;
    message.lastLeg = shortestLatency_ + delayAfter;
    message.from = from;
    message.to = to;
    message.overdue = false;
    const Seconds firstLeg = (route.latency() - shortestLatency_) + (delay - delayAfter);
    if (firstLeg == 0) return enterLinks(index, route);
    notifyAt(events_.now() + firstLeg, Event::LinksReached, index);
  }

  void notifyAt(Seconds time, Event event, std::uint32_t index) {
    events_.schedule(time, {this, static_cast<std::uint64_t>(event) << 32 | index});
  }

  void fire(std::uint64_t token) override {
    const auto index = static_cast<std::uint32_t>(token);
    switch (static_cast<Event>(token >> 32)) {
      case Event::MessageDue:
        return messageDue(index);
      case Event::LinksReached:
        return enterLinks(index, routeOf(messages_[index]));
      case Event::LinkDue:
        return linkDue(index);
    }
  }

  const Route& routeOf(const Message& message) {
    return routeBetween(nodeOf(message.from), nodeOf(message.to));
  }

  void enterLinks(std::uint32_t index, const Route& route) {
    Message& message = messages_[index];
    message.carried = events_.now() + message.bytes * route.secondsPerByte();
    notifyAt(message.carried + message.lastLeg, Event::MessageDue, index);
    for (const Route::Hop& hop : route.sharedHops()) {
      if (hop.link >= links_.size()) addLink(hop.link);
      occupy(links_[hop.link], index, message.bytes * hop.secondsPerByte);
    }
  }

  [[gnu::noinline]] void addLink(LinkId id) { links_.resize(std::size_t{id} + 1); }

  void occupy(Occupancy& link, std::uint32_t message, Seconds work) {
    const Seconds now = events_.now();
    catchUp(link);
    if (link.crowd == kNoCrowd && link.aloneUntil <= now) {
      link.alone = message;
      link.aloneUntil = now + work;
    } else {
      share(link, message, work);
    }
  }

  [[gnu::noinline]] void share(Occupancy& link, std::uint32_t message, Seconds work) {
    const Seconds now = events_.now();
    const bool isNew = link.crowd == kNoCrowd;
    if (isNew) link.crowd = crowds_.obtain();
    Crowd& crowd = crowds_[link.crowd];
    if (isNew) {
      crowd.served = 0;
      crowd.wakeAt = kNever;
      join(crowd, link.alone, std::exchange(link.aloneUntil, 0) - now);
    } else {
      crowd.served += (now - crowd.servedUntil) / crowd.size();
    }
    crowd.servedUntil = now;
    join(crowd, message, work);
  }

  void join(Crowd& crowd, std::uint32_t message, Seconds work) {
    crowd.shares.push({crowd.served + work, message});
    ++messages_[message].crowdsJoined;
  }

  // Lets go of the messages that the link has finished with by now.
  void catchUp(Occupancy& link) {
    if (link.crowd != kNoCrowd) catchUpCrowd(link);
  }

  [[gnu::noinline]] void catchUpCrowd(Occupancy& link) {
    Crowd& crowd = crowds_[link.crowd];
    for (; !crowd.shares.empty(); crowd.shares.pop()) {
      const Seconds end = crowd.nextEnd();
      if (end > events_.now()) return;
      crowd.servedUntil = end;
      crowd.served = crowd.shares.top().endsAt;
      carried(crowd.shares.top().message, end);
    }
    crowds_.release(std::exchange(link.crowd, kNoCrowd));
  }

  void carried(std::uint32_t index, Seconds time) {
    Message& message = messages_[index];
    message.carried = std::max(message.carried, time);
    if (--message.crowdsJoined > 0 || !message.overdue) return;
    events_.schedule(std::max(events_.now(), message.carried + message.lastLeg), message.arrived);
    messages_.release(index);
  }

  void linkDue(LinkId id) {
    Occupancy& link = links_[id];
    if (link.crowd == kNoCrowd || crowds_[link.crowd].wakeAt != events_.now()) return;
    crowds_[link.crowd].wakeAt = kNever;
    catchUp(link);
    wakeAtNextEnd(id);
  }

  void messageDue(std::uint32_t index) {
    Message& message = messages_[index];
    if (message.crowdsJoined > 0) {
      const Route& route = routeOf(message);
      for (const Route::Hop& hop : route.sharedHops()) catchUp(links_[hop.link]);
      message.overdue = message.crowdsJoined > 0;
      if (message.overdue) {
        for (const Route::Hop& hop : route.sharedHops()) wakeAtNextEnd(hop.link);
        return;
      }
    }
    const Seconds arrival = message.carried + message.lastLeg;
    const Callback arrived = message.arrived;
    messages_.release(index);
    if (arrival > events_.now()) return events_.schedule(arrival, arrived);
    arrived.target->fire(arrived.token);
  }

  // Newcomers only put the end off, so the wake-up is never late.
  void wakeAtNextEnd(LinkId id) {
    if (links_[id].crowd == kNoCrowd) return;
    Crowd& crowd = crowds_[links_[id].crowd];
    if (crowd.wakeAt <= crowd.nextEnd()) return;
    crowd.wakeAt = crowd.nextEnd();
    notifyAt(crowd.wakeAt, Event::LinkDue, id);
  }

  EventQueue& events_;
  IndexPool<Message> messages_;
  IndexPool<Crowd> crowds_;
  std::vector<Occupancy> links_;
  Seconds shortestLatency_ = kNever;  // of the routes used so far
};

}  // namespace

std::unique_ptr<Hardware> makeFastNetwork(PlacedPlatform placed, EventQueue& events) {
  return std::make_unique<FastNetwork>(std::move(placed), events);
}

}  // namespace mpisim
