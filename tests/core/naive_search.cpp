// Shares no logic with simcore: every post, match, buffering and return is a transition of its own.
#include "tests/core/naive_search.hpp"

#include <algorithm>
#include <cstring>
#include <unordered_set>
#include <utility>

#include "simcore/base/fingerprint.hpp"
#include "tests/core/naive_state.hpp"

namespace mpisim::model {
namespace {

using namespace naive;

class NaiveSearch {
 public:
  explicit NaiveSearch(const Program& program) : program_(program), ranks_(static_cast<int>(program.size())) {
    const bool hasReadySend = std::ranges::any_of(program, [](const std::vector<Instruction>& code) {
      return std::ranges::find(code, Op::Rsend, &Instruction::op) != code.end();
    });
    Facts next = 1;
    for (int rank = 0; rank < ranks_; ++rank) {
      for (const Instruction& each : program[rank]) {
        const bool matters =
            each.op == Op::Access || each.op == Op::Bsend || (each.op == Op::Receive && hasReadySend);
        facts_[rank].push_back(matters ? std::exchange(next, next * 2) : 0);
      }
    }
  }

  Allowed run() {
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
    if (visited_.insert(Fingerprint::of(std::as_bytes(std::span(&state, 1)))).second)
      pending_.push_back(state);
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
  const Instruction& sendOf(int source, const Letter& letter) const {
    return program_[source][letter.instruction];
  }
  bool fits(const Instruction& receive, int source, const Letter& letter) const {
    return !letter.claimed && (receive.peer == kAny || receive.peer == source) &&
           (receive.tag == kAny || receive.tag == sendOf(source, letter).tag);
  }
  std::uint32_t digestOf(int source, const Letter& letter) const {
    return model::digestOf(source, sendOf(source, letter).tag, letter.payload);
  }

  // By a receive that was posted before this instruction.
  bool isExpected(const State& state, int rank, int instruction, int source, const Letter& letter) const {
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
      return isExpected(state, rank, instruction, source, letter) ? -1 : i;
    }
    return -1;
  }

  static void removeLetter(Rank& sender, int index) {
    std::rotate(sender.sent.begin() + index, sender.sent.begin() + index + 1, sender.sent.end());
    sender.sent.back() = {};
  }

  // `posted` is the fact of the receive that has the letter, or none for a probe.
  void judgeReadySend(int source, const Letter& letter, Facts posted) {
    if (sendOf(source, letter).op == Op::Rsend && (letter.facts & posted) == 0)
      behaviour_.earlyReadySends.insert(siteOf(source, letter.instruction));
  }

  // Returns what the receiver can then be sure of.
  Facts receive(State& state, int source, int index, Facts receiverKnew) const {
    const Letter letter = state[source].sent[index];
    if (letter.slot >= 0) {
      Slot& send = state[source].slots[letter.slot];
      send.done = true;
      if (sendOf(source, letter).op == Op::Ssend) send.facts = receiverKnew;
    }
    removeLetter(state[source], index);
    return letter.facts | facts_[source][letter.instruction];
  }

  void progress(const State& state, int rank, int slot) {
    const Instruction& posted = postedBy(state, rank, slot);
    State next = state;
    next[rank].slots[slot].done = true;
    if (posted.sends() && posted.op != Op::Ssend) reach(next, true);
    if (posted.op == Op::Collective) {
      bool all = true;
      for (int other = 0; other < ranks_; ++other) {
        const bool needed = posted.pattern == Pattern::Barrier ||
                            (posted.pattern == Pattern::Scan && other < rank) ||
                            (posted.pattern == Pattern::Reduce && rank == posted.peer) ||
                            (posted.pattern == Pattern::Broadcast && other == posted.peer && rank != other);
        const Gift& gave = state[other].gave[posted.tag];
        if (needed && gave.value == 0) return;
        all = all && gave.value != 0;
        if (!needed) continue;
        next[rank].slots[slot].result += gave.value - 1;
        next[rank].slots[slot].facts |= gave.facts;
      }
      reach(next, !all);
    }
    for (int source = 0; posted.op == Op::Receive && source < ranks_; ++source) {
      const int index = letterFor(state, rank, state[rank].slots[slot].instruction, source);
      if (index < 0) continue;
      State matched = next;
      const Letter& letter = state[source].sent[index];
      Slot& own = matched[rank].slots[slot];
      judgeReadySend(source, letter, facts_[rank][own.instruction]);
      own.result = digestOf(source, letter);
      own.facts = receive(matched, source, index, own.facts);
      reach(matched, false);
    }
  }

  void execute(const State& state, int rank) {
    State next = state;
    Rank& self = next[rank];
    const Instruction now = self.memory.fetch(program_[rank]);
    const std::uint8_t here = self.memory.next;
    if (now.op == Op::End || (now.op == Op::Heed && state.signals[now.tag - 1].value == 0)) return;
    if (now.op == Op::File) {
      self.memory.tookFromFiles(now, next.files.use(rank, now));
      return self.memory.next == here ? void() : reach(next, false);
    }
    if (!now.waits() || now.tag != kAny) ++self.memory.next;
    if (now.polling == PollStyle::Once && (!now.probes() || !hasBeenShown(state, rank, here)))
      reach(next, false);
    if (now.op == Op::Reclaim) return reclaim(next, rank, now);
    if (now.waits()) return finishWait(next, rank, now);
    if (now.probes()) return finishProbe(next, rank, here);
    if (now.posts()) post(next, rank, here);
    if (now.op == Op::Cancel) cancel(next, rank, now.slot);
    if (now.op == Op::Release) receiveClaimed(next, rank);
    if (now.op == Op::Access) access(next, rank, here);
    if (now.op == Op::Signal) next.signals[now.tag - 1] = {1, self.knows};
    if (now.op == Op::Heed) self.knows |= next.signals[now.tag - 1].facts;
    if (now.op == Op::Heed || now.op == Op::Complete) {
      forEachAccessBegun(next, [&](const Instruction& access, Site /*site*/, Facts over) {
        if (access.tag == now.tag) self.knows |= over;
      });
    }
    reach(next, false);
  }

  void post(State& state, int rank, std::uint8_t here) {
    Rank& self = state[rank];
    const Instruction& now = program_[rank][here];
    if (now.op != Op::EagerSend) {
      self.memory.occupySlot(now);
      self.slots[now.slot].instruction = here;
    }
    if (now.op == Op::Receive) self.slots[now.slot].facts = self.knows |= facts_[rank][here];
    if (now.op == Op::Collective) self.gave[now.tag] = {self.memory.seen + 1, self.knows};
    if (!now.sends()) return;
    Letter& letter = *std::ranges::find_if(self.sent, [](const Letter& each) { return !each.present; });
    letter = {self.memory.seen + here,
              self.knows,
              static_cast<std::int8_t>(now.peer),
              static_cast<std::int8_t>(now.op == Op::EagerSend ? -1 : now.slot),
              here,
              true};
    if (now.op == Op::Rsend && !isExpected(state, now.peer, state[now.peer].memory.next, rank, letter))
      behaviour_.unexpectedReadySends.insert(siteOf(rank, here));
  }

  void cancel(State& state, int rank, int slot) const {
    Rank& self = state[rank];
    bool wins = postedBy(state, rank, slot).op == Op::Receive && !self.slots[slot].done;
    for (int i = 0; i < kMostMessages && !wins; ++i) {
      if (!self.sent[i].present || self.sent[i].slot != slot) continue;
      if (self.sent[i].claimed) {
        // A wait for a request that is being cancelled is local.
        self.slots[slot].done = true;
        self.sent[i].slot = -1;
        return;
      }
      wins = true;
      removeLetter(self, i);
    }
    if (wins) self.slots[slot] = {0, 0, self.slots[slot].instruction, true, true};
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
    const Instruction& probe = program_[rank][instruction];
    for (int source = 0; source < ranks_; ++source) {
      const int index = letterFor(state, rank, instruction, source);
      if (index < 0) continue;
      State next = state;
      Letter& letter = next[source].sent[index];
      judgeReadySend(source, letter, 0);
      letter.shown = true;
      letter.claimed = probe.op == Op::Claim;
      next[rank].memory.claims |= letter.claimed;
      next[rank].memory.learn(probe, digestOf(source, letter));
      next[rank].knows |= letter.facts;
      reach(next, false);
    }
  }

  void receiveClaimed(State& state, int rank) const {
    state[rank].memory.claims = false;
    for (int source = 0; source < ranks_; ++source) {
      for (int index = 0; index < kMostMessages; ++index) {
        const Letter& letter = state[source].sent[index];
        if (letter.claimed && letter.destination == rank)
          state[rank].knows |= receive(state, source, index, state[rank].knows);
      }
    }
  }

  static void collect(Rank& self, const Instruction& wait, int slot) {
    self.memory.learn(wait, slot + (self.slots[slot].cancelled ? kCancelled : self.slots[slot].result));
    self.memory.freeSlot(slot);
    self.knows |= std::exchange(self.slots[slot], {}).facts;
    for (Letter& letter : self.sent) {
      if (letter.present && letter.slot == slot) letter.slot = -1;
    }
  }

  void finishWait(const State& state, int rank, const Instruction& wait) {
    int done = 0;
    for (int slot = 0; slot < kSlots; ++slot)
      done |= state[rank].slots[slot].done ? wait.slot & 1 << slot : 0;
    for (int subset = done; subset != 0; subset = (subset - 1) & done) {
      if (wait.op == Op::WaitAll ? subset != wait.slot
                                 : wait.op == Op::WaitAny && (subset & (subset - 1)) != 0)
        continue;
      State next = state;
      for (int slot = 0; slot < kSlots; ++slot) {
        if ((subset >> slot & 1) != 0) collect(next[rank], wait, slot);
      }
      reach(next, false);
    }
  }

  void reclaim(State& state, int rank, const Instruction& wait) {
    Rank& self = state[rank];
    for (int slot = 0; slot < kSlots; ++slot) {
      if ((wait.slot >> slot & 1) != 0 && (self.knows & facts_[rank][self.slots[slot].instruction]) != 0)
        collect(self, wait, slot);
    }
    reach(state, false);
  }

  void forEachAccessBegun(const State& state, auto visit) const {
    for (int rank = 0; rank < ranks_; ++rank) {
      for (int i = 0; i < std::ssize(facts_[rank]); ++i) {
        if ((state.accessesBegun & facts_[rank][i]) != 0)
          visit(program_[rank][i], siteOf(rank, i), facts_[rank][i]);
      }
    }
  }

  void access(State& state, int rank, int here) {
    const Instruction& now = program_[rank][here];
    forEachAccessBegun(state, [&](const Instruction& earlier, Site site, Facts over) {
      const bool conflicts = earlier.peer == now.peer && (earlier.use != now.use || now.use == Use::Store);
      if (conflicts && (state[rank].knows & over) == 0) behaviour_.races.emplace(siteOf(rank, here), site);
    });
    state.accessesBegun |= facts_[rank][here];
    if (now.tag == 0) state[rank].knows |= facts_[rank][here];
  }

  const Program& program_;
  int ranks_;
  std::array<std::vector<Facts>, kMostRanks> facts_;  // by instruction
  std::vector<State> pending_;
  std::unordered_set<Fingerprint, Fingerprint::Hash> visited_;
  Allowed behaviour_;
  bool mustMove_ = false;
};

}  // namespace

Allowed searchNaively(const Program& program) { return NaiveSearch(program).run(); }

}  // namespace mpisim::model
