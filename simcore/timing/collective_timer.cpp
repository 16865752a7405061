#include "simcore/timing/collective_timer.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "simcore/timing/layered_plan.hpp"

namespace mpisim {
namespace {

class TimedCollective;

// For each operand of eight bytes: two loads, the operation and a store.
constexpr double kInstructionsPerReducedByte = 0.5;

// What all collectives send their messages through.
struct Wire {
  EventQueue& events;
  Hardware& hardware;
  TeamFinder teams{hardware};
  Traffic traffic;
  Cause causeOfLeaving;
};

using Spares = std::vector<TimedCollective*>;

// One collective in progress. When its last member has left, it joins the spares to be used again.
class TimedCollective : public EventTarget {
 public:
  TimedCollective(Wire& wire, Spares& spares) : wire_(wire), spares_(spares) {}
  virtual ~TimedCollective() = default;

  void begin(const Collective& first) {
    group_ = first.members;
    toEnter_ = toLeave_ = group_.size();
    processors_.assign(group_.size(), {});
    prepare(first, wire_.teams);
  }

  // Returns whether this was the last member.
  bool enter(const Collective& operation, const CollectiveLists& lists, const Cause& entry, Callback left) {
    processors_[operation.member].left = left;
    processors_[operation.member].hearOf(entry);
    declare(operation, lists);
    wire_.events.schedule(entry.since, {this, pack(operation.member, 0, kEntry)});
    return --toEnter_ == 0;
  }

  void fire(std::uint64_t token) final {
    const auto from = static_cast<int>(token & kMemberMask);
    const auto subject = static_cast<int>(token >> kMemberBits & kMemberMask);
    const auto label = static_cast<int>(token >> 2 * kMemberBits);
    if (label == kEntry) return entered(from);
    if (label == kExit) return exit(from);
    arrived(from, subject, label);
  }

  void foresee(std::uint64_t token, Foresight stage) const final {
    const auto from = static_cast<int>(token & kMemberMask);
    const auto label = static_cast<int>(token >> 2 * kMemberBits);
    if (stage == Foresight::Far) {
      prefetchMember(from);
      if (label != kEntry && label != kExit)
        foreseeArrival(static_cast<int>(token >> kMemberBits & kMemberMask));
    } else if (label == kExit) {
      // A stage late, as the callback had to be fetched.
      const Callback& left = processors_[from].left;
      left.target->foresee(left.token, stage == Foresight::Middle ? Foresight::Far : Foresight::Middle);
    }
  }

  void visitMarks(const MarkVisitor& visit) {
    if (toLeave_ == 0) return;
    for (Processor& processor : processors_) visit(processor.cause.chain);
  }

 protected:
  virtual void prepare(const Collective& first, TeamFinder& teams) = 0;
  virtual void declare(const Collective& operation, const CollectiveLists& lists) = 0;
  virtual void entered(int member) = 0;
  virtual void arrived(int from, int subject, int label) = 0;

  virtual void foreseeArrival(int /*subject*/) const {}
  virtual void prefetchMember(int member) const {
    prefetchObject(processors_[member]);
    wire_.hardware.prefetch(group_.worldRank(member));
  }

  int size() const { return group_.size(); }

  // `subject` and `label`, which is below 254, are handed to arrived(). The latency of a message that
  // `overlaps` an earlier one holds up nobody.
  void transmit(int from, int to, std::uint64_t bytes, int subject, int label, bool overlaps = false) {
    ++wire_.traffic.messages;
    wire_.traffic.bytes += bytes;
    const RankId source = group_.worldRank(from);
    const RankId destination = group_.worldRank(to);
    auto [overhead, latency] = wire_.hardware.sending(source, destination, bytes);
    const Seconds departure = occupy(from, overhead);
    const Callback arrival{this, pack(from, subject, label)};
    if (latency != kNever) {
      wire_.events.schedule(departure + latency, arrival);
    } else {
      latency = wire_.hardware.transfer(source, destination, bytes, departure - wire_.events.now(), arrival);
    }
    processors_[from].cause.latency += static_cast<float>(overlaps ? overhead : overhead + latency);
  }

  // From now on the member cannot be earlier than the other was.
  void dependOn(int member, int other) { processors_[member].hearOf(processors_[other].cause); }

  void takeIn(int from, int to, std::uint64_t bytes, bool combines = false) {
    const RankId rank = group_.worldRank(to);
    const Seconds overhead = wire_.hardware.receiveOverhead(group_.worldRank(from), rank, bytes);
    const double instructions = combines ? kInstructionsPerReducedByte * static_cast<double>(bytes) : 0;
    occupy(to, overhead + instructions * wire_.hardware.secondsPerInstruction(rank));
    processors_[to].cause.latency += static_cast<float>(overhead);
  }

  void leave(int member) { wire_.events.schedule(occupy(member, 0), {this, pack(member, 0, kExit)}); }

 private:
  static constexpr int kMemberBits = 28;
  static constexpr std::uint64_t kMemberMask = (std::uint64_t{1} << kMemberBits) - 1;
  static constexpr int kEntry = 255;
  static constexpr int kExit = 254;

  struct Processor {
    Callback left;
    Seconds busyUntil = 0;
    Cause cause;  // the last entry that it depends on, and the longest sum of latencies on the way to it

    void hearOf(const Cause& other) {
      const float latency = std::max(cause.latency, other.latency);
      if (other.since >= cause.since) cause = other;
      cause.latency = latency;
    }
  };

  static std::uint64_t pack(std::uint64_t from, std::uint64_t subject, std::uint64_t label) {
    return from | subject << kMemberBits | label << 2 * kMemberBits;
  }

  // Gives a member's processor more to do, and returns when that is done.
  Seconds occupy(int member, Seconds duration) {
    Seconds& busyUntil = processors_[member].busyUntil;
    return busyUntil = std::max(busyUntil, wire_.events.now()) + duration;
  }

  void exit(int member) {
    const Processor& processor = processors_[member];
    wire_.causeOfLeaving = processor.cause;
    if (--toLeave_ == 0) spares_.push_back(this);
    processor.left.target->fire(processor.left.token);
  }

  Wire& wire_;
  Spares& spares_;
  Group group_;
  std::vector<Processor> processors_;  // by member
  int toEnter_ = 0;
  int toLeave_ = 0;
};

// Follows a LayeredPlan. A member ends a round once what it sent and what it expects have arrived.
// A short message travels at once, and a bit remembers it if it is early. A long one, or one of a round
// for which there is no bit, waits until its receiver has reached the same round.
class InRounds final : public TimedCollective {
 public:
  using TimedCollective::TimedCollective;

 private:
  static constexpr int kEagerRounds = 64;

  struct Member {
    std::uint64_t arrivedEarly = 0;  // by round
    std::uint64_t sentBytes = 0;     // in this round
    int round = -1;
    bool sending = false;
    bool receiving = false;
    bool awaitsReceiver = false;
    bool combines = false;  // what it receives in this round
  };

  void prepare(const Collective& first, TeamFinder& teams) override {
    plan_.choose(first, teams);
    members_.assign(size(), {});
  }

  void declare(const Collective& operation, const CollectiveLists& lists) override {
    plan_.declare(operation, lists);
  }

  void entered(int member) override { advance(member); }

  void foreseeArrival(int to) const override { prefetchMember(to); }
  void prefetchMember(int member) const override {
    TimedCollective::prefetchMember(member);
    prefetchObject(members_[member]);
    plan_.prefetch(member);
  }

  void arrived(int from, int to, int round) override {
    Member& receiver = members_[to];
    dependOn(to, from);
    if (round == kEagerRounds) dependOn(from, to);
    if (round == kEagerRounds || round == receiver.round) {
      receiver.receiving = false;
      takeIn(from, to, members_[from].sentBytes, receiver.combines);
      advance(to);
    } else {
      receiver.arrivedEarly |= std::uint64_t{1} << round;
    }
    members_[from].sending = false;
    advance(from);
  }

  void advance(int index) {
    Member& member = members_[index];
    while (!member.sending && !member.receiving) {
      member.round = plan_.roundAfter(index, member.round);
      if (member.round == plan_.rounds()) return leave(index);
      const Exchange exchange = plan_.exchange(index, member.round);
      member.combines = exchange.combines;
      if (exchange.to != Exchange::kNobody) send(index, exchange);
      if (exchange.from != Exchange::kNobody) receive(index, exchange.from);
    }
  }

  void send(int index, const Exchange& exchange) {
    Member& sender = members_[index];
    sender.sending = true;
    sender.sentBytes = exchange.bytes;
    if (sender.round < kEagerRounds && exchange.bytes <= kEagerLimit) {
      return transmit(index, exchange.to, exchange.bytes, exchange.to, sender.round);
    }
    sender.awaitsReceiver = members_[exchange.to].round != sender.round;
    if (!sender.awaitsReceiver) transmit(index, exchange.to, exchange.bytes, exchange.to, kEagerRounds);
  }

  void receive(int index, int from) {
    Member& receiver = members_[index];
    receiver.receiving = receiver.round >= kEagerRounds || (receiver.arrivedEarly >> receiver.round & 1) == 0;
    if (!receiver.receiving)
      return takeIn(from, index, plan_.exchange(from, receiver.round).bytes, receiver.combines);
    Member& sender = members_[from];
    if (sender.awaitsReceiver && sender.round == receiver.round) {
      sender.awaitsReceiver = false;
      transmit(from, index, sender.sentBytes, index, kEagerRounds);
    }
  }

  LayeredPlan plan_;
  std::vector<Member> members_;
};

// Each member sends its listed blocks straight to their receivers, a few at a time. It leaves once all
// who might send to it have entered, and nothing to or from it is left.
class Direct final : public TimedCollective {
 public:
  using TimedCollective::TimedCollective;

  static bool suits(const Collective& operation, const CollectiveLists& lists) {
    if (operation.shape == CollectiveShape::Alltoall) return !lists.sends.empty() || operation.bytes == 0;
    return operation.shape == CollectiveShape::Neighbours || operation.shape == CollectiveShape::Finalize;
  }

 private:
  static constexpr int kSendsInFlight = 8;

  struct Member {
    std::size_t nextSend = 0;  // into sends_
    std::size_t endOfSends = 0;
    int pending = 0;  // messages to or from it, and members that it waits to see enter
    int firstWatcher = -1;
    bool entered = false;
  };
  // A member that waits for another to enter.
  struct Watcher {
    int member = 0;
    int next = -1;
  };

  void prepare(const Collective& first, TeamFinder& /*teams*/) override {
    shape_ = first.shape;
    members_.assign(size(), {.pending = shape_ == CollectiveShape::Neighbours ? 1 : 2});
    absent_ = size();
    sends_.clear();
    watchers_.clear();
  }

  void declare(const Collective& operation, const CollectiveLists& lists) override {
    const int index = operation.member;
    Member& member = members_[index];
    member.nextSend = sends_.size();
    if (shape_ == CollectiveShape::Alltoall && lists.sends.empty() && operation.bytes > 0) {
      for (int to = 0; to < size(); ++to) addSend(index, {to, operation.bytes});
    }
    for (const PeerBytes& send : lists.sends) addSend(index, send);
    member.endOfSends = sends_.size();
    // Starting after oneself keeps all members from sending to member 0 first.
    const auto first = sends_.begin() + static_cast<std::ptrdiff_t>(member.nextSend);
    const auto isLater = [index](const PeerBytes& send) { return send.member > index; };
    std::rotate(first, std::find_if(first, sends_.end(), isLater), sends_.end());

    if (shape_ != CollectiveShape::Neighbours) return;
    for (const int source : lists.needed) {
      if (members_[source].entered) continue;
      watchers_.push_back({index, members_[source].firstWatcher});
      members_[source].firstWatcher = static_cast<int>(watchers_.size()) - 1;
      ++member.pending;
    }
  }

  void addSend(int from, const PeerBytes& send) {
    if (send.member == from || (send.bytes == 0 && shape_ != CollectiveShape::Neighbours)) return;
    sends_.push_back(send);
    ++members_[from].pending;
    // A receiver that did not list this sender may have left already.
    if (members_[send.member].pending > 0) ++members_[send.member].pending;
  }

  void entered(int index) override {
    members_[index].entered = true;
    for (int i = 0; i < kSendsInFlight; ++i) sendNext(index);
    for (int at = members_[index].firstWatcher; at >= 0; at = watchers_[at].next)
      sawEntry(watchers_[at].member, index);
    settle(index);
    if (--absent_ > 0 || shape_ == CollectiveShape::Neighbours) return;
    for (int member = 0; member < size(); ++member) sawEntry(member, index);
  }

  void sawEntry(int member, int other) {
    dependOn(member, other);
    settle(member);
  }

  void arrived(int from, int sendsFromEnd, int /*label*/) override {
    const PeerBytes& send = sends_[members_[from].endOfSends - sendsFromEnd];
    const auto to = static_cast<int>(send.member);
    dependOn(to, from);
    takeIn(from, to, send.bytes);
    sendNext(from);
    if (members_[to].pending > 0) settle(to);
    settle(from);
  }

  void sendNext(int index) {
    Member& member = members_[index];
    if (member.nextSend == member.endOfSends) return;
    const auto sendsFromEnd = static_cast<int>(member.endOfSends - member.nextSend);
    const PeerBytes& send = sends_[member.nextSend++];
    transmit(index, static_cast<int>(send.member), send.bytes, sendsFromEnd, 0,
             sendsFromEnd % kSendsInFlight != 1);
  }

  void settle(int index) {
    if (--members_[index].pending == 0) leave(index);
  }

  CollectiveShape shape_ = CollectiveShape::Finalize;
  std::vector<Member> members_;
  std::vector<PeerBytes> sends_;
  std::vector<Watcher> watchers_;
  int absent_ = 0;
};

}  // namespace

class CollectiveTimer::Impl {
 public:
  Impl(EventQueue& events, Hardware& hardware) : wire_{events, hardware} {}

  void enter(const Collective& operation, const CollectiveLists& lists, const Cause& entry, Callback left) {
    const auto [found, isFirst] =
        entering_.try_emplace({operation.context, operation.sequence, operation.members.worldRank(0)});
    if (isFirst) {
      found->second =
          Direct::suits(operation, lists) ? obtain<Direct>(spareDirect_) : obtain<InRounds>(spareInRounds_);
      found->second->begin(operation);
    }
    if (found->second->enter(operation, lists, entry, left)) entering_.erase(found);
  }

  const Wire& wire() const { return wire_; }
  void visitMarks(const MarkVisitor& visit) {
    for (const auto& collective : all_) collective->visitMarks(visit);
  }

 private:
  template <class Kind>
  TimedCollective* obtain(Spares& spares) {
    if (spares.empty()) return all_.emplace_back(std::make_unique<Kind>(wire_, spares)).get();
    TimedCollective* spare = spares.back();
    spares.pop_back();
    return spare;
  }

  Wire wire_;
  std::vector<std::unique_ptr<TimedCollective>> all_;
  Spares spareDirect_;
  Spares spareInRounds_;
  std::map<std::tuple<ContextId, std::uint64_t, RankId>, TimedCollective*> entering_;
};

CollectiveTimer::CollectiveTimer(EventQueue& events, Hardware& hardware)
    : impl_(std::make_unique<Impl>(events, hardware)) {}

CollectiveTimer::~CollectiveTimer() = default;

void CollectiveTimer::enter(const Collective& operation, const CollectiveLists& lists, Seconds time,
                            PathMark chain, Callback left) {
  impl_->enter(operation, lists, {time, chain}, left);
}

const Cause& CollectiveTimer::causeOfLeaving() const { return impl_->wire().causeOfLeaving; }

void CollectiveTimer::visitMarks(const MarkVisitor& visit) { impl_->visitMarks(visit); }

Traffic CollectiveTimer::traffic() const { return impl_->wire().traffic; }

}  // namespace mpisim
