#include "tests/thread_orders/plan.hpp"

#include <random>

namespace mpisim::thread_model {
namespace {

using enum Operation::Kind;

class PlanMaker {
 public:
  explicit PlanMaker(unsigned seed) : random_(seed) {}

  Plan make() {
    plan_.ranks[0].resize(2 + below(2));
    plan_.ranks[1].resize(1 + below(2));
    for (int pieces = 4 + below(3); pieces > 0; --pieces) addPiece(below(4) == 0 ? 1 : 0);
    return plan_;
  }

 private:
  static constexpr std::size_t kMostOperations = 8;

  int below(std::size_t limit) { return static_cast<int>(random_() % limit); }
  Plan::Thread& threadOf(int rank) { return plan_.ranks.at(rank)[below(plan_.ranks.at(rank).size())]; }

  static bool hasRoom(const Plan::Thread& thread) { return thread.size() <= kMostOperations; }
  static void append(Plan::Thread& thread, const Plan::Thread& more) {
    thread.insert(thread.end(), more.begin(), more.end());
  }

  void addPiece(int rank) {
    Plan::Thread& thread = threadOf(rank);
    if (!hasRoom(thread)) return;
    const int lock = below(2);
    const Operation use{below(3) == 0 ? Read : Update, lock};
    switch (below(12)) {
      case 0:
      case 1:
        return append(thread, {{Lock, lock}, use, {Unlock, lock}});
      case 2:
        return append(thread, {{Lock, lock}, {Lock, 1 - lock}, use, {Unlock, 1 - lock}, {Unlock, lock}});
      case 3:
        return append(thread, {{TryLock, lock}, use, {Unlock, lock}});
      case 4:
        return append(thread, {use});
      case 5:
        append(thread, {{Exchange}});
        return append(threadOf(rank), {{below(2) == 0 ? Load : Exchange}});
      case 6:
        append(thread, {{Post}});
        return append(threadOf(rank), {{Await}});
      default:
        addMessage(rank, thread);
    }
  }

  void addMessage(int rank, Plan::Thread& receiver) {
    const int sender = below(5) == 0 ? rank : 1 - rank;
    const int tag = below(2);
    append(threadOf(sender), {{below(4) == 0 ? SynchronousSend : Send, rank, tag}});
    const Operation receive{Receive, below(2) == 0 ? kAny : sender, below(2) == 0 ? kAny : tag};
    if (below(5) == 0) append(receiver, {{Probe, receive.object, receive.tag}});
    append(receiver, below(5) == 0 ? Plan::Thread{{Lock}, receive, {Unlock}} : Plan::Thread{receive});
  }

  std::mt19937 random_;
  Plan plan_;
};

}  // namespace

Plan Plan::atRandom(unsigned seed) { return PlanMaker(seed).make(); }

std::string Plan::text() const {
  std::string text;
  for (const std::vector<Thread>& threads : ranks) {
    text += std::to_string(threads.size()) + "\n";
    for (const Thread& thread : threads) {
      text += " " + std::to_string(thread.size());
      for (const Operation& each : thread) {
        text += "  " + std::to_string(static_cast<int>(each.kind)) + " " + std::to_string(each.object) + " " +
                std::to_string(each.tag);
      }
      text += "\n";
    }
  }
  return text;
}

}  // namespace mpisim::thread_model
