#include "tests/core/random_program.hpp"

#include <random>

namespace mpisim::model {
namespace {

class Generator {
 public:
  explicit Generator(std::uint64_t seed)
      : random_(seed), ranks_(2 + below(3)), program_(ranks_), nextSlot_(ranks_) {}

  Program generate() {
    for (int events = 2 + below(ranks_ == 4 ? 3 : 4); events > 0; --events) {
      below(7) == 0 ? addCollective() : addMessage();
      if (below(3) == 0) addWait(below(ranks_));
    }
    for (std::vector<Instruction>& code : program_) {
      if (code.size() > 1 && below(5) == 0) {
        const int first = below(static_cast<int>(code.size()) - 1);
        if (code[first].op != Op::Collective && code[first + 1].op != Op::Collective)
          std::swap(code[first], code[first + 1]);
      }
      code.push_back({Op::WaitAll, kAllSlots});
      code.push_back({Op::End});
    }
    return program_;
  }

 private:
  static constexpr int kAllSlots = (1 << kSlots) - 1;

  int below(int limit) { return static_cast<int>(random_() % limit); }
  PollStyle polling() {
    return below(2) == 0 ? PollStyle::No : below(2) == 0 ? PollStyle::Once : PollStyle::Loop;
  }

  void post(int rank, Instruction instruction) {
    std::vector<Instruction>& code = program_[rank];
    instruction.slot = nextSlot_[rank]++ % kSlots;
    const Instruction wait{Op::WaitAll, 1 << instruction.slot};
    const bool blocks = below(2) == 0;
    const bool isMessage = instruction.op != Op::Collective;
    if (nextSlot_[rank] > kSlots) code.push_back(wait);
    if (isMessage && !code.empty() && below(8) == 0) code.push_back({Op::SkipIfOdd, 0, 1});
    code.push_back(instruction);
    if (isMessage && instruction.op != Op::Bsend && below(14) == 0) {
      if (below(2) == 0) addWait(rank);
      code.push_back({Op::Cancel, instruction.slot});
    }
    if (blocks) code.push_back(wait);
  }

  void addMessage() {
    const int to = below(2) == 0 ? 0 : below(ranks_);
    const int from = below(12) == 0 ? to : (to + 1 + below(ranks_ - 1)) % ranks_;
    const int tag = below(4) == 0 ? 1 : 0;
    post(from, {below(2) == 0 ? Op::Send : below(2) == 0 ? Op::Ssend : Op::Bsend, 0, to, tag});
    if (below(5) == 0)
      program_[to].push_back(
          {Op::Probe, 0, below(2) == 0 ? kAny : from, below(2) == 0 ? kAny : tag, polling()});
    post(to, {Op::Receive, 0, below(3) != 0 ? kAny : from, below(4) == 0 ? kAny : tag});
  }

  void addCollective() {
    const Instruction collective{
        Op::Collective, 0, below(ranks_), collectives_++, PollStyle::No, static_cast<Pattern>(below(4))};
    for (int rank = 0; rank < ranks_; ++rank) post(rank, collective);
  }

  void addWait(int rank) {
    const Op op = below(2) == 0 ? Op::WaitAny : below(2) == 0 ? Op::WaitSome : Op::WaitAll;
    program_[rank].push_back({op, below(2) == 0 ? kAllSlots : 1 + below(kAllSlots), 0, 0, polling()});
  }

  std::mt19937_64 random_;
  int ranks_;
  Program program_;
  std::vector<int> nextSlot_;
  int collectives_ = 0;
};

}  // namespace

Program randomProgram(std::uint64_t seed) { return Generator(seed).generate(); }

std::string listing(const Program& program) {
  constexpr std::array kNames{"Send",  "Ssend",   "Bsend",   "Receive",  "Collective", "Cancel",
                              "Probe", "WaitAll", "WaitAny", "WaitSome", "SkipIfOdd",  "End"};
  std::string text;
  for (const std::vector<Instruction>& code : program) {
    text += "rank:\n";
    for (const Instruction& each : code) {
      text += std::string("  ") + kNames.at(static_cast<int>(each.op)) +
              " slot=" + std::to_string(each.slot) + " peer=" + std::to_string(each.peer) +
              " tag=" + std::to_string(each.tag) +
              " polling=" + std::to_string(static_cast<int>(each.polling)) +
              " pattern=" + std::to_string(static_cast<int>(each.pattern)) + "\n";
    }
  }
  return text;
}

Instruction Memory::fetch(const std::vector<Instruction>& code) {
  for (;; ++next) {
    Instruction instruction = code[next];
    const bool slotInUse = (active >> instruction.slot & 1) != 0;
    if (instruction.op == Op::SkipIfOdd) {
      if (seen % 2 == 1 && code[next + 1].op != Op::Collective && next + 3U < code.size())
        next += instruction.peer;
    } else if (instruction.op >= Op::WaitAll && instruction.op <= Op::WaitSome) {
      instruction.slot &= active;
      if (instruction.slot != 0) return instruction;
    } else if (instruction.op <= Op::Collective && slotInUse) {
      return {Op::WaitAll, 1 << instruction.slot, 0, /*tag, to stay at this instruction=*/kAny};
    } else if (instruction.op != Op::Cancel || slotInUse) {
      return instruction;
    }
  }
}

}  // namespace mpisim::model
