#include "tests/thread_orders/naive_threads.hpp"

#include <algorithm>
#include <utility>

namespace mpisim::thread_model {
namespace {

using enum Operation::Kind;

std::uint32_t mixed(std::uint32_t seen, std::uint32_t value) { return seen * 31 + value + 1; }

// NOLINTBEGIN(modernize-use-nullptr): a false alarm
struct ThreadState {
  std::size_t next = 0;
  std::uint32_t seen = 0;
  bool waits = false;  // in a send or receive that it has begun
  auto operator<=>(const ThreadState&) const = default;
};

struct Message {
  int source = 0;
  int thread = 0;
  int tag = 0;
  std::uint32_t value = 0;
  bool holdsSender = true;
  auto operator<=>(const Message&) const = default;
};

struct RankState {
  std::vector<ThreadState> threads;
  std::array<bool, 2> locked{};
  std::array<std::uint32_t, 2> plain{};
  std::uint32_t atomic = 0;
  int posts = 0;
  std::vector<int> receivers;       // in the order of posting
  std::vector<Message> unreceived;  // by sender, and then in the order of sending
  auto operator<=>(const RankState&) const = default;
};
// NOLINTEND(modernize-use-nullptr)

using State = std::array<RankState, kRanks>;

class NaiveSearch {
 public:
  explicit NaiveSearch(const Plan& plan) : plan_(plan) {}

  Possible search() {
    State start;
    for (int rank = 0; rank < kRanks; ++rank) start.at(rank).threads.resize(plan_.ranks.at(rank).size());
    for (reach(start); !open_.empty();) {
      const State& state = *open_.back();
      open_.pop_back();
      expand(state);
    }
    return possible_;
  }

 private:
  const Operation* nextOf(const State& state, int rank, int thread) const {
    const Plan::Thread& operations = plan_.ranks.at(rank)[thread];
    const std::size_t next = state.at(rank).threads[thread].next;
    return next < operations.size() ? &operations[next] : nullptr;
  }
  static bool fits(const Operation& pattern, const Message& message) {
    return (pattern.object == kAny || pattern.object == message.source) &&
           (pattern.tag == kAny || pattern.tag == message.tag);
  }
  static void finish(ThreadState& thread) { thread = {thread.next + 1, thread.seen}; }

  void reach(const State& state) {
    if (const auto [entry, isNew] = seen_.insert(state); isNew) open_.push_back(&*entry);
  }
  void move(const State& state) {
    ++moves_;
    reach(state);
  }

  void expand(const State& state) {
    moves_ = 0;
    bool allDone = true;
    for (int rank = 0; rank < kRanks; ++rank) {
      for (int thread = 0; thread < std::ssize(state.at(rank).threads); ++thread) {
        const Operation* operation = nextOf(state, rank, thread);
        if (operation == nullptr) continue;
        allDone = false;
        noteRaces(state, rank, thread);
        if (!state.at(rank).threads[thread].waits) perform(state, rank, thread, *operation);
        if (operation->kind == Probe || (operation->kind == Receive && state.at(rank).threads[thread].waits))
          findMessages(state, rank, thread, *operation);
      }
      bufferSends(state, rank);
    }
    if (allDone) possible_.results.insert(resultOf(state));
    possible_.deadlocks = possible_.deadlocks || (!allDone && moves_ == 0);
  }

  static std::uint32_t resultOf(const State& state) {
    std::uint32_t result = 0;
    for (const RankState& rank : state) {
      std::uint32_t own = mixed(mixed(rank.plain[0], rank.plain[1]), rank.atomic);
      for (const ThreadState& thread : rank.threads) own = own * 1009 + thread.seen;
      result = result * 100003 + own;
    }
    return result;
  }

  void noteRaces(const State& state, int rank, int thread) {
    const Operation& own = *nextOf(state, rank, thread);
    for (int other = 0; own.kind == Update && other < std::ssize(state.at(rank).threads); ++other) {
      const Operation* rival = other == thread ? nullptr : nextOf(state, rank, other);
      if (rival != nullptr && (rival->kind == Update || rival->kind == Read) && rival->object == own.object)
        possible_.races = true;
    }
  }

  void perform(State state, int rank, int thread, const Operation& operation) {
    RankState& own = state.at(rank);
    ThreadState& self = own.threads[thread];
    const int object = operation.object;
    const auto mark = static_cast<std::uint32_t>(100 * rank + 20 * thread + self.next);
    switch (operation.kind) {
      case Lock:
        if (std::exchange(own.locked.at(object), true)) return;
        break;
      case Unlock:
        own.locked.at(object) = false;
        break;
      case TryLock:
        self.seen = mixed(self.seen, own.locked.at(object));
        if (std::exchange(own.locked.at(object), true)) self.next += 2;
        break;
      case Update:
        own.plain.at(object) = mixed(own.plain.at(object), mark);
        break;
      case Read:
        self.seen = mixed(self.seen, own.plain.at(object));
        break;
      case Exchange:
        self.seen = mixed(self.seen, std::exchange(own.atomic, mark + 1));
        break;
      case Load:
        self.seen = mixed(self.seen, own.atomic);
        break;
      case Post:
        ++own.posts;
        break;
      case Await:
        if (own.posts-- == 0) return;
        break;
      case Send:
      case SynchronousSend: {
        std::vector<Message>& queue = state.at(object).unreceived;
        queue.insert(std::ranges::upper_bound(queue, rank, {}, &Message::source),
                     {rank, thread, operation.tag, mark});
        self.waits = true;
        return move(state);
      }
      case Receive:
        own.receivers.push_back(thread);
        self.waits = true;
        return move(state);
      case Probe:
        return;
    }
    finish(self);
    move(state);
  }

  // The oldest of each sender that fits, unless an earlier receive fits it too.
  void findMessages(const State& state, int rank, int thread, const Operation& pattern) {
    const RankState& own = state.at(rank);
    for (int source = 0; source < kRanks; ++source) {
      const auto message = std::ranges::find_if(
          own.unreceived, [&](const Message& each) { return each.source == source && fits(pattern, each); });
      if (message == own.unreceived.end()) continue;
      const auto taker = std::ranges::find_if(
          own.receivers, [&](int each) { return fits(*nextOf(state, rank, each), *message); });
      if (pattern.kind == Probe ? taker != own.receivers.end() : *taker != thread) continue;
      State after = state;
      ThreadState& self = after.at(rank).threads[thread];
      self.seen = mixed(self.seen, pattern.kind == Probe ? 2 * source + message->tag : message->value);
      finish(self);
      if (pattern.kind == Receive) {
        if (message->holdsSender) finish(after.at(source).threads[message->thread]);
        std::erase(after.at(rank).receivers, thread);
        std::erase(after.at(rank).unreceived, *message);
      }
      move(after);
    }
  }

  // No execution can count on it, so it is no way out of a deadlock.
  void bufferSends(const State& state, int rank) {
    for (std::size_t position = 0; position < state.at(rank).unreceived.size(); ++position) {
      State after = state;
      Message& message = after.at(rank).unreceived[position];
      if (!std::exchange(message.holdsSender, false) ||
          nextOf(state, message.source, message.thread)->kind != Send)
        continue;
      finish(after.at(message.source).threads[message.thread]);
      reach(after);
    }
  }

  const Plan& plan_;
  std::set<State> seen_;
  std::vector<const State*> open_;
  int moves_ = 0;
  Possible possible_;
};

}  // namespace

Possible searchNaively(const Plan& plan) { return NaiveSearch(plan).search(); }

}  // namespace mpisim::thread_model
