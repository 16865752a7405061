// Shares no logic with simcore: every post, match, buffering and return is a transition of its own.
#include <algorithm>
#include <cstring>
#include <unordered_set>

#include "simcore/base/fingerprint.hpp"
#include "tests/core/random_program.hpp"

namespace mpisim::model {
namespace {

constexpr int kMostMessages = 6;
constexpr int kMostCollectives = 6;

struct Slot {
  std::uint32_t result;
  std::uint8_t instruction;
  bool done;
  bool cancelled;
  std::uint8_t padding;
};
struct Letter {
  std::uint32_t payload;
  std::int8_t destination, tag, slot;  // slot is -1 once its request is gone
  bool present : 1;
  bool shown : 1;
  std::uint8_t padding : 6;
};
struct Rank {
  Memory memory;
  std::array<Slot, kSlots> slots;
  std::array<Letter, kMostMessages> sent;            // oldest first
  std::array<std::uint32_t, kMostCollectives> gave;  // one more than its contribution
};
using State = std::array<Rank, kMostRanks>;

class NaiveSearch {
 public:
  explicit NaiveSearch(const Program& program)
      : program_(program), ranks_(static_cast<int>(program.size())) {}

  Behaviour run() {
    State start;
    std::memset(static_cast<void*>(&start), 0, sizeof start);
    reach(start, false);
    while (!pending_.empty()) {
      const State state = pending_.back();
      pending_.pop_back();
      expand(state);
    }
    return behaviour_;
  }

 private:
  // An optional transition is one that an MPI library need never make.
  void reach(State state, bool optional) {
    mustMove_ = mustMove_ || !optional;
    for (int rank = 0; rank < ranks_; ++rank) state[rank].memory.fetch(program_[rank]);
    if (visited_.insert(Fingerprint::of(std::as_bytes(std::span(state)))).second) pending_.push_back(state);
  }

  void expand(const State& state) {
    mustMove_ = false;
    bool allEnded = true;
    Tuple memories{};
    for (int rank = 0; rank < ranks_; ++rank) {
      memories[rank] = state[rank].memory.packed();
      allEnded = allEnded && program_[rank][state[rank].memory.next].op == Op::End;
      execute(state, rank);
      for (int slot = 0; slot < kSlots; ++slot) {
        if (pending(state, rank, slot)) progress(state, rank, slot);
      }
    }
    if (allEnded) behaviour_.outcomes.insert(memories);
    if (!allEnded && !mustMove_) behaviour_.deadlocks.insert(memories);
  }

  static bool pending(const State& state, int rank, int slot) {
    return (state[rank].memory.active >> slot & 1) != 0 && !state[rank].slots[slot].done;
  }
  const Instruction& postedBy(const State& state, int rank, int slot) const {
    return program_[rank][state[rank].slots[slot].instruction];
  }
  static bool fits(const Instruction& receive, int source, const Letter& letter) {
    return (receive.peer == kAny || receive.peer == source) &&
           (receive.tag == kAny || receive.tag == letter.tag);
  }

  // By a receive that was posted before this instruction.
  bool isClaimed(const State& state, int rank, int instruction, int source, const Letter& letter) const {
    for (int slot = 0; slot < kSlots; ++slot) {
      if (pending(state, rank, slot) && state[rank].slots[slot].instruction < instruction &&
          postedBy(state, rank, slot).op == Op::Receive &&
          fits(postedBy(state, rank, slot), source, letter)) {
        return true;
      }
    }
    return false;
  }

  // The letter of `source` that a receive or probe at this instruction may have, or -1.
  int letterFor(const State& state, int rank, int instruction, int source) const {
    for (int i = 0; i < kMostMessages && state[source].sent[i].present; ++i) {
      const Letter& letter = state[source].sent[i];
      if (letter.destination != rank || !fits(program_[rank][instruction], source, letter)) continue;
      return isClaimed(state, rank, instruction, source, letter) ? -1 : i;
    }
    return -1;
  }

  static void removeLetter(Rank& sender, int index) {
    std::rotate(sender.sent.begin() + index, sender.sent.begin() + index + 1, sender.sent.end());
    sender.sent.back() = {};
  }

  void progress(const State& state, int rank, int slot) {
    const Instruction& posted = postedBy(state, rank, slot);
    State next = state;
    next[rank].slots[slot].done = true;
    if (posted.op == Op::Send) reach(next, true);
    if (posted.op == Op::Collective) {
      bool all = true;
      for (int other = 0; other < ranks_; ++other) {
        const bool needed = posted.pattern == Pattern::Barrier ||
                            (posted.pattern == Pattern::Scan && other < rank) ||
                            (posted.pattern == Pattern::Reduce && rank == posted.peer) ||
                            (posted.pattern == Pattern::Broadcast && other == posted.peer && rank != other);
        const std::uint32_t gave = state[other].gave[posted.tag];
        if (needed && gave == 0) return;
        if (needed) next[rank].slots[slot].result += gave - 1;
        all = all && gave != 0;
      }
      reach(next, !all);
    }
    for (int source = 0; posted.op == Op::Receive && source < ranks_; ++source) {
      const int index = letterFor(state, rank, state[rank].slots[slot].instruction, source);
      if (index < 0) continue;
      State matched = next;
      const Letter& letter = state[source].sent[index];
      matched[rank].slots[slot].result = digestOf(source, letter.tag, letter.payload);
      if (letter.slot >= 0) matched[source].slots[letter.slot].done = true;
      removeLetter(matched[source], index);
      reach(matched, false);
    }
  }

  void execute(const State& state, int rank) {
    State next = state;
    Rank& self = next[rank];
    const Instruction now = self.memory.fetch(program_[rank]);
    const auto here = static_cast<std::uint8_t>(self.memory.next);
    const bool waits = now.op >= Op::WaitAll;
    if (now.op == Op::End) return;
    if (!waits || now.tag != kAny) ++self.memory.next;
    if (now.polling == PollStyle::Once && (now.op != Op::Probe || !hasBeenShown(state, rank, here)))
      reach(next, false);
    if (waits) return finishWait(next, rank, now);
    if (now.op == Op::Probe) return finishProbe(next, rank, here);
    if (now.op == Op::Cancel) {
      cancel(next, rank, now.slot);
    } else if (now.op != Op::Bsend) {
      self.memory.active |= 1 << now.slot;
      self.slots[now.slot].instruction = here;
    }
    if (now.op == Op::Collective) self.gave[now.tag] = self.memory.seen + 1;
    if (now.op <= Op::Bsend) {
      *std::find_if(self.sent.begin(), self.sent.end(),
                    [](const Letter& letter) { return !letter.present; }) = {
          self.memory.seen + here, static_cast<std::int8_t>(now.peer), static_cast<std::int8_t>(now.tag),
          static_cast<std::int8_t>(now.op == Op::Bsend ? -1 : now.slot), true};
    }
    reach(next, false);
  }

  void cancel(State& state, int rank, int slot) const {
    Rank& self = state[rank];
    bool wins = postedBy(state, rank, slot).op == Op::Receive && !self.slots[slot].done;
    for (int i = 0; i < kMostMessages && !wins; ++i) {
      wins = self.sent[i].present && self.sent[i].slot == slot;
      if (wins) removeLetter(self, i);
    }
    if (wins) self.slots[slot].done = self.slots[slot].cancelled = true;
  }

  bool hasBeenShown(const State& state, int rank, int probe) const {
    for (int source = 0; source < ranks_; ++source) {
      for (const Letter& letter : state[source].sent) {
        if (letter.shown && letter.destination == rank && fits(program_[rank][probe], source, letter))
          return true;
      }
    }
    return false;
  }

  void finishProbe(const State& state, int rank, int instruction) {
    for (int source = 0; source < ranks_; ++source) {
      const int index = letterFor(state, rank, instruction, source);
      if (index < 0) continue;
      State next = state;
      Letter& letter = next[source].sent[index];
      letter.shown = true;
      next[rank].memory.learn(digestOf(source, letter.tag, letter.payload));
      reach(next, false);
    }
  }

  void finishWait(const State& state, int rank, const Instruction& wait) {
    for (int subset = wait.slot; subset != 0; subset = (subset - 1) & wait.slot) {
      if (wait.op == Op::WaitAll ? subset != wait.slot
                                 : wait.op == Op::WaitAny && (subset & (subset - 1)) != 0)
        continue;
      State next = state;
      Rank& self = next[rank];
      bool allDone = true;
      for (int slot = 0; slot < kSlots; ++slot) {
        if ((subset >> slot & 1) == 0) continue;
        allDone = allDone && self.slots[slot].done;
        self.memory.learn(slot + (self.slots[slot].cancelled ? kCancelled : self.slots[slot].result));
        self.memory.active &= ~(1 << slot);
        self.slots[slot] = {};
        for (Letter& letter : self.sent) {
          if (letter.present && letter.slot == slot) letter.slot = -1;
        }
      }
      if (allDone) reach(next, false);
    }
  }

  const Program& program_;
  int ranks_;
  std::vector<State> pending_;
  std::unordered_set<Fingerprint, Fingerprint::Hash> visited_;
  Behaviour behaviour_;
  bool mustMove_ = false;
};

}  // namespace

Behaviour searchNaively(const Program& program) { return NaiveSearch(program).run(); }

}  // namespace mpisim::model
