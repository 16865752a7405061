// The count is exact, yet most blocks of code carry no update.
//
// At each place in the code the counter lags behind the truth by a known number of instructions, the
// debt. The first path that reaches a label fixes the debt there. Any other path adds the difference
// to the counter on its way in, so a loop pays once a round. The debt is zero wherever control comes
// from or goes to the unknown, which includes every MPI call.
//
// Adding to memory again and again is slow, so a function with a loop keeps the counter in a register,
// the accumulator. It stores that before it calls or returns.
#include "toolchain/rewriting/counting.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "toolchain/rewriting/gates.hpp"
#include "toolchain/rewriting/library_calls.hpp"

namespace mpisim::rewriting {
namespace {

using Kind = Statement::Kind;
using processor::Flags;
using processor::Flow;

class Counter {
 public:
  Counter(const Listing& listing, Copy copy, Edits& edits)
      : listing_(listing),
        copy_(copy),
        edits_(edits),
        gates_(listing, copy, edits),
        statements_(listing_.statements),
        debtAt_(statements_.size()),
        isTarget_(statements_.size()),
        visited_(statements_.size()) {
    for (std::size_t i = 0; i < statements_.size(); ++i) {
      const Statement& statement = statements_[i];
      if (statement.kind == Kind::Label && isEntry(i)) {
        debtAt_[i] = 0;
        isTarget_[i] = true;
      }
      const std::size_t target = listing_.find(statement.instruction.target);
      if (target != Listing::none) isTarget_[target] = true;
    }
  }

  void run() {
    for (std::size_t first = 0; first < statements_.size(); ++first) {
      if (statements_[first].kind != Kind::Label && statements_[first].kind != Kind::Instruction) continue;
      // What no jump has reached by now is a function, a case of a switch, or an exception's handler.
      if (statements_[first].kind == Kind::Label && !isTarget_[first]) continue;
      for (waiting_ = {first}; !waiting_.empty();) {
        const std::size_t start = waiting_.back();
        waiting_.pop_back();
        if (!visited_[start]) follow(start);
      }
    }
    gates_.finish();
    for (auto& [label, code] : alignments_) insertBefore(label, std::move(code));
  }

 private:
  // Where the counter's value is up to date.
  enum class Held : std::uint8_t { InMemory, InAccumulator, InBoth };

  // Walks straight on until control cannot, or until it joins code that has been walked.
  void follow(std::size_t start) {
    debt_ = debtAt_[start].value_or(0);
    blockStart_ = lastGate_ = start;
    held_ = Held::InMemory;
    for (std::size_t i = start; i < statements_.size(); ++i) {
      const Statement& statement = statements_[i];
      if (statement.function != statements_[start].function) return;
      if (isTarget_[i]) {
        if (i != start) arriveAt(i, i);
        debtAt_[i] = debt_;
        held_ = heldAt(i);
        blockStart_ = i + 1;
      }
      if (visited_[i] || statement.kind == Kind::SectionChange) return;
      visited_[i] = true;
      if (gates_.open(i, {debt_, held_ != Held::InMemory, held_ != Held::InAccumulator})) lastGate_ = i;
      debt_ += statement.weight;
      if (statement.kind == Kind::InlineAssembly) {
        handOver(0, i);
      } else if (statement.kind == Kind::Fork) {
        passFork(i);
      } else if (statement.kind == Kind::Instruction && !pass(i)) {
        return;
      }
    }
  }

  // Returns whether control can go on to the next statement.
  bool pass(std::size_t index) {
    const Statement& statement = statements_[index];
    const Flow flow = statement.instruction.flow;
    if (flow == Flow::Call) {
      passCall(index);
    } else if (flow == Flow::Repeat) {
      handOver(debt_, index);
      insertBefore(index,
                   processor::addRepeats(statement.text, listing_.flagsInUse(index), surroundings(index)));
    } else if (flow == Flow::Helper) {
      handOver(debt_, index);
    } else if (flow == Flow::Leave) {
      handOver(0, index);
    } else if (flow == Flow::Branch || flow == Flow::Jump) {
      const std::size_t target = listing_.find(statement.instruction.target);
      if (target == Listing::none) {
        settle(0, accumulates(index) && flow == Flow::Branch ? Held::InBoth : Held::InMemory, index);
      } else if (!unrollLoop(target, index)) {
        arriveAt(target, index);
        waiting_.push_back(target);
      }
      blockStart_ = index + 1;
    }
    return flow != Flow::Jump && flow != Flow::Leave;
  }

  // The copies owe the same here, but may keep the counter in different registers.
  void passFork(std::size_t index) {
    if (held_ == Held::InAccumulator) {
      edits_.insertAfter(statements_[index - 1], storeAccumulator(surroundings(index)));
    }
    held_ = Held::InMemory;
    blockStart_ = index + 1;
  }

  void passCall(std::size_t index) {
    const Statement& call = statements_[index];
    handOver(listing_.mayCallMpi(call) ? 0 : debt_, index);
    gates_.passCall(index);
    describeLibraryCall(listing_, index, edits_);
    const LibraryCost* cost = listing_.libraryCostOf(call);
    if (cost == nullptr) return;
    debt_ += cost->instructions;
    if (cost->size == Size::Result) {
      insertAfter(index, addSize(*cost, surroundings(index)));
    } else if (cost->size != Size::None) {
      insertBefore(index, addSize(*cost, surroundings(index)));
    }
  }

  // Prepares for a statement that may use the counter and change the accumulator.
  void handOver(std::int64_t debt, std::size_t index) {
    settle(debt, Held::InMemory, index);
    held_ = Held::InMemory;
    blockStart_ = index + 1;
  }

  // Even one addition and a gate slow a very short loop by half, so its rounds share them.
  bool unrollLoop(std::size_t label, std::size_t branch) {
    constexpr std::size_t longest = 16;
    constexpr std::size_t sharedBy = 48;  // instructions
    const std::size_t length = innerLoopLength(label, branch);
    if (length == 0 || length > longest || blockStart_ != label + 1 || held_ != Held::InAccumulator)
      return false;
    // A copy of the loop would lack the code that others insert into it.
    const auto* first = &statements_[label];
    if (copy_ == Copy::Watched || std::any_of(first, &statements_[branch], [](const Statement& statement) {
          return processor::takesStack(statement.text);
        })) {
      return false;
    }
    const auto copy = copyOfCode({statements_[label].lines.end(), statements_[branch].lines.begin()});
    if (!copy) return false;

    const std::int64_t rounds = std::min<std::int64_t>(sharedBy / (length + 1), 6);
    const std::int64_t round = debt_ - debtAt_[label].value_or(0);
    const auto add = [&](std::int64_t amount) { return addToAccumulator(amount, surroundings(branch)); };
    // Each way out falls through to that of the round before, and all end with the debt of the first.
    std::string copies;
    std::string exits;
    for (int done = 1; done < rounds; ++done) {
      const std::string exit = ".Lmpisim_end" + std::to_string(branch) + '_' + std::to_string(done);
      copies += *copy + processor::oppositeBranch(statements_[branch].text, exit);
      exits.insert(0, add(done + 1 < rounds ? round : -done * round) + exit + ":\n");
    }
    insertAfter(label, copies);
    gates_.addDebt(branch, (rounds - 1) * round);
    settle(debt_ - rounds * round, Held::InAccumulator, branch);
    debt_ += rounds * round;
    insertAfter(branch, exits);
    return true;
  }

  void arriveAt(std::size_t label, std::size_t from) {
    if (!debtAt_[label]) debtAt_[label] = debt_;
    if (const std::size_t length = innerLoopLength(label, from)) {
      alignments_.emplace_back(label, processor::alignLoop(length + 3));
    }
    settle(*debtAt_[label], heldAt(label), from);
  }

  // Brings the debt and the counter's place to what is wanted, before statement `last`.
  void settle(std::int64_t debt, Held wanted, std::size_t last) {
    const std::int64_t amount = std::exchange(debt_, debt) - debt;
    const processor::Surroundings& around = surroundings(last);
    const std::size_t place = lastClobberOfFlags(last);
    std::string code;
    if (held_ == Held::InMemory && wanted == Held::InMemory) {
      if (amount != 0)
        code = addConstant(amount, place == Listing::none && listing_.flagsInUse(last), around);
    } else {
      if (held_ == Held::InMemory) {
        code = loadAccumulator(around);
        held_ = Held::InBoth;
      }
      if (amount != 0) {
        code += addToAccumulator(amount, around);
        held_ = Held::InAccumulator;
      }
      if (held_ == Held::InAccumulator && wanted != Held::InAccumulator) {
        code += storeAccumulator(around);
        held_ = Held::InBoth;
      }
    }
    if (place != Listing::none) return insertBefore(place, std::move(code));
    // Code on the way to a label goes ahead of the padding that aligns it.
    if (statements_[last].kind == Kind::Label) return insertAfter(last - 1, std::move(code));
    insertBefore(last, std::move(code));
  }

  // The best place for code in the block that ends at `last`: it parts no comparison from its jump.
  std::size_t lastClobberOfFlags(std::size_t last) const {
    for (std::size_t i = last + 1; i-- > std::max(blockStart_, lastGate_);) {
      if (statements_[i].instruction.flags == Flags::Clobbers) return i;
    }
    return Listing::none;
  }

  // The instructions from a label to a branch back to it. Zero if they are many, or hold another loop.
  std::size_t innerLoopLength(std::size_t label, std::size_t branch) const {
    constexpr std::size_t longest = 100;
    if (label >= branch || branch - label > longest) return 0;
    if (statements_[branch].instruction.flow != Flow::Branch || !listing_.closesLoop(branch)) return 0;
    std::size_t length = 0;
    for (std::size_t i = label; i < branch; ++i) {
      if (listing_.find(statements_[i].instruction.target) < i) return 0;
      length += statements_[i].weight;
    }
    return length;
  }

  bool isEntry(std::size_t label) const {
    return listing_.entries.contains(statements_[label].text) ||
           listing_.cases.contains(statements_[label].text);
  }

  bool accumulates(std::size_t index) const {
    return listing_.functions[statements_[index].function].hasLoop && surroundings(index).hasAccumulator();
  }

  Held heldAt(std::size_t label) const {
    return accumulates(label) && !isEntry(label) ? Held::InAccumulator : Held::InMemory;
  }

  const processor::Surroundings& surroundings(std::size_t index) const {
    return listing_.surroundingsOf(index);
  }

  void insertBefore(std::size_t index, std::string code) {
    edits_.insertBefore(statements_[index], std::move(code));
  }
  void insertAfter(std::size_t index, std::string code) {
    edits_.insertAfter(statements_[index], std::move(code));
  }

  const Listing& listing_;
  Copy copy_;
  Edits& edits_;
  Gates gates_;
  const std::vector<Statement>& statements_;
  std::vector<std::optional<std::int64_t>> debtAt_;
  std::vector<bool> isTarget_;
  std::vector<bool> visited_;
  std::vector<std::size_t> waiting_;
  std::vector<std::pair<std::size_t, std::string>> alignments_;  // last among the insertions at their place
  std::int64_t debt_ = 0;
  Held held_ = Held::InMemory;
  std::size_t blockStart_ = 0;
  std::size_t lastGate_ = 0;  // no code goes before it, as it has taken the debt for granted
};

}  // namespace

void countInstructions(const Listing& listing, Copy copy, Edits& edits) {
  Counter(listing, copy, edits).run();
}

}  // namespace mpisim::rewriting
