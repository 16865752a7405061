#include "tests/core/program.hpp"

#include <fmt/core.h>

#include <bit>

namespace mpisim::model {

std::string listing(const Program& program) {
  constexpr std::array kNames{"Send",       "Ssend",   "Rsend",     "Bsend", "EagerSend", "Receive",
                              "Collective", "Cancel",  "Probe",     "Claim", "Release",   "Access",
                              "Complete",   "Signal",  "Heed",      "File",  "WaitAll",   "WaitAny",
                              "WaitSome",   "Reclaim", "SkipIfOdd", "End"};
  std::string text;
  for (int rank = 0; rank < std::ssize(program); ++rank) {
    text += "rank:\n";
    for (int position = 0; const Instruction& each : program[rank]) {
      text += fmt::format("  {} {} slot={} peer={} tag={} polling={} pattern={} use={} fileUse={}{}\n",
                          siteOf(rank, position++), kNames.at(static_cast<int>(each.op)), each.slot,
                          each.peer, each.tag, static_cast<int>(each.polling), static_cast<int>(each.pattern),
                          static_cast<int>(each.use), static_cast<int>(each.fileUse),
                          each.forgets ? " forgets" : "");
    }
  }
  return text;
}

void Memory::occupySlot(const Instruction& posted) {
  active |= 1 << posted.slot;
  if (posted.op == Op::Bsend) buffered |= 1 << posted.slot;
}

void Memory::tookFromFiles(const Instruction& by, std::uint32_t result) {
  if (by.polling == PollStyle::Loop && result == kFailed) return;
  if (by.opens()) hasFile = result != kFailed;
  learn(by, result + 1);
  ++next;
}

void Memory::freeSlot(int slot) {
  active &= ~(1 << slot);
  buffered &= active;
}

Instruction Memory::fetch(const std::vector<Instruction>& code) {
  for (;; ++next) {
    Instruction instruction = code[next];
    const bool slotInUse = (active >> instruction.slot & 1) != 0;
    if (instruction.op == Op::SkipIfOdd) {
      if (seen % 2 == 1 && code[next + 1].op != Op::Collective && next + 3U < code.size())
        next += instruction.peer;
    } else if (instruction.waits()) {
      instruction.slot &= instruction.op == Op::Reclaim ? buffered : active;
      if (instruction.slot != 0) return instruction;
    } else if (instruction.posts() && slotInUse) {
      return {.op = Op::WaitAll,
              .slot = 1 << instruction.slot,
              .tag = kAny,  // to stay at this instruction
              .forgets = instruction.forgets};
    } else if (instruction.op == Op::File) {
      if (instruction.fileUse < FileUse::Read || hasFile) return instruction;
    } else if (instruction.op == Op::Claim || instruction.op == Op::Release) {
      if (claims == (instruction.op == Op::Release)) return instruction;
    } else if (instruction.op != Op::Cancel || (slotInUse && (buffered >> instruction.slot & 1) == 0)) {
      return instruction;
    }
  }
}

std::uint64_t Memory::packed() const { return std::bit_cast<std::uint64_t>(*this); }

}  // namespace mpisim::model
