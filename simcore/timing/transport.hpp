// Carries messages through the network, and hands them in in the order in which they were sent.
#pragma once

#include <bit>
#include <utility>

#include "simcore/rules/records.hpp"
#include "simcore/timing/critical_path.hpp"
#include "simcore/timing/hardware.hpp"
#include "simcore/timing/later.hpp"

namespace mpisim {

// A request that an event will complete, unless its id has been given to another by then.
struct Ticket {
  RankId rank = 0;
  RequestId id = kNone;
  std::uint32_t operation = 0;
};

// `Client` has arrived(MessageId, Cause), redeem(Ticket, Cause) and foreseeArrival(MessageId, Foresight).
template <class Client>
class Transport final : EventTarget {
 public:
  Transport(Client& client, EventQueue& events, Hardware& hardware, int ranks)
      : client_(client),
        events_(events),
        hardware_(hardware),
        latest_(std::bit_ceil(std::max(8192U, 4U * ranks)), kNone) {}

  // With `rendezvous`, only the envelope travels, which is free: the message's time stays latency plus
  // bytes over bandwidth. `flight` is as in Sending. With `alone`, nothing but the queue's events can happen
  // before `departure`.
  void dispatch(MessageId id, RankId from, RankId to, std::uint64_t bytes, bool rendezvous, Seconds departure,
                Seconds flight, bool alone, const Cause& cause) {
    if (seldom(id >= transitCount_)) addTransit(id);
    Transit& transit = transits_[id];
    transit.cause = cause;
    transit.bytes = bytes;
    transit.from = from;
    transit.to = to;
    transit.earlier = std::exchange(latestBetween(from, to), id);
    transit.later = transit.heldBehind = kNone;
    transit.rendezvous = rendezvous;
    if (transit.earlier != kNone) transits_[transit.earlier].later = id;
    if (rendezvous) return events_.schedule(departure, callback(Event::Arrive, id));
    if (flight != kNever) {
      transit.cause.latency = static_cast<float>(departure + flight - cause.since);
      return events_.schedule(departure + flight, callback(Event::Arrive, id));
    }
    if (alone && events_.skipTo(departure)) return depart(id);
    events_.schedule(departure, callback(Event::Depart, id));
  }

  bool awaitsReceive(MessageId id) const { return transits_[id].rendezvous; }

  Seconds receiveOverhead(MessageId id) const {
    const Transit& transit = transits_[id];
    return hardware_.receiveOverhead(transit.from, transit.to, transit.bytes);
  }

  // From `time` on, moves the data of a message that has awaited its receive, and then redeems both tickets.
  // `posting` is the receive's cause, if that came last.
  [[gnu::noinline]] void handOver(MessageId id, Seconds time, const Ticket& receive, const Ticket& send,
                                  const std::optional<Cause>& posting) {
    const Event first = awaitsReceive(id) ? Event::Transfer : Event::Complete;
    events_.schedule(time, callback(first, handovers_.keep({receive, send, transits_[id].bytes,
                                                            posting.value_or(transits_[id].cause)})));
  }

  void acknowledge(Seconds time, const Ticket& send, const Cause& cause) {
    events_.schedule(time, callback(Event::Complete, handovers_.keep({{}, send, 0, cause})));
  }

  void visitMarks(const MarkVisitor& visit) {
    for (Transit& transit : transits_) {
      if (transit.cause.chain != 0) visit(transit.cause.chain);
    }
    for (Handover& handover : handovers_.all()) visit(handover.cause.chain);
  }

 private:
  enum class Event : std::uint8_t { Depart, Arrive, Transfer, Complete };

  // Those in flight are linked in the order of sending, in lists that each pair of ranks has one of, shared
  // with few others.
  struct Transit {
    Cause cause;
    std::uint64_t bytes = 0;
    RankId from = 0;
    RankId to = 0;
    MessageId earlier = kNone;
    MessageId later = kNone;
    MessageId heldBehind = kNone;  // arrived first, but may not overtake this one
    bool rendezvous = false;
  };
  struct Handover {
    Ticket receive;
    Ticket send;
    std::uint64_t bytes = 0;
    Cause cause;
  };

  [[gnu::noinline]] void addTransit(MessageId id) { transits_.resize(transitCount_ = id + 1); }

  Callback callback(Event event, std::uint32_t subject) {
    return {this, static_cast<std::uint64_t>(event) << 32U | subject};
  }

  std::size_t listOf(std::size_t from, std::size_t to) const { return (5 * from + 3 * to) & listMask_; }
  MessageId& latestBetween(RankId from, RankId to) { return latest_[listOf(from, to)]; }

  [[gnu::flatten]] void fire(std::uint64_t token) override {
    const auto subject = static_cast<std::uint32_t>(token);
    const auto event = static_cast<Event>(token >> 32U);
    if (event == Event::Arrive) return arrive(subject);
    if (event == Event::Depart) return depart(subject);
    event == Event::Transfer ? transfer(subject) : complete(subject);
  }

  void foresee(std::uint64_t token, Foresight stage) const override {
    const auto event = static_cast<Event>(token >> 32U);
    if (event != Event::Arrive && event != Event::Depart) return;
    const auto id = static_cast<MessageId>(token);
    const Transit& transit = transits_[id];
    if (stage == Foresight::Far) prefetchObject(transit);
    if (stage == Foresight::Middle) {
      prefetchObject(latest_[listOf(transit.from, transit.to)]);
      hardware_.prefetch(transit.from);
      hardware_.prefetch(transit.to);
    }
    if (event == Event::Arrive) client_.foreseeArrival(id, stage);
  }

  void depart(MessageId id) {
    Transit& transit = transits_[id];
    transit.cause.latency = static_cast<float>(
        events_.now() - transit.cause.since +
        hardware_.transfer(transit.from, transit.to, transit.bytes, 0, callback(Event::Arrive, id)));
  }

  void arrive(MessageId id) {
    const RankId from = transits_[id].from;
    const RankId to = transits_[id].to;
    for (MessageId earlier = transits_[id].earlier; earlier != kNone; earlier = transits_[earlier].earlier) {
      if (transits_[earlier].from != from || transits_[earlier].to != to) continue;
      transits_[earlier].heldBehind = id;
      return;
    }
    for (; id != kNone; id = transits_[id].heldBehind) {
      const Transit& transit = transits_[id];
      if (transit.earlier != kNone) transits_[transit.earlier].later = transit.later;
      (transit.later != kNone ? transits_[transit.later].earlier : latestBetween(from, to)) = transit.earlier;
      client_.arrived(id, transit.cause);
      if (!transit.rendezvous) transits_[id].cause.chain = 0;
    }
  }

  [[gnu::noinline]] void transfer(std::uint32_t handover) {
    Handover& parties = handovers_[handover];
    parties.cause.latency = static_cast<float>(hardware_.transfer(
        parties.send.rank, parties.receive.rank, parties.bytes, 0, callback(Event::Complete, handover)));
  }

  [[gnu::noinline]] void complete(std::uint32_t handover) {
    const Handover parties = handovers_.take(handover);
    client_.redeem(parties.receive, parties.cause);
    client_.redeem(parties.send, parties.cause);
  }

  Client& client_;
  EventQueue& events_;
  Hardware& hardware_;
  std::vector<Transit> transits_;
  MessageId transitCount_ = 0;
  std::vector<MessageId> latest_;
  std::size_t listMask_ = latest_.size() - 1;
  Later<Handover> handovers_;
};

}  // namespace mpisim
