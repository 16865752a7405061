// Small message-passing programs as data, for the explorer and the naive search to run alike.
#pragma once

#include <array>
#include <cstdint>
#include <set>
#include <string>
#include <vector>

namespace mpisim::model {

constexpr int kMostRanks = 4;
constexpr int kSlots = 4;
constexpr int kAny = -1;

enum class Op : std::uint8_t {
  Send,
  Ssend,
  Bsend,
  Receive,
  Collective,
  Cancel,
  Probe,
  WaitAll,
  WaitAny,
  WaitSome,
  SkipIfOdd,
  End
};
enum class PollStyle : std::uint8_t { No, Once, Loop };
enum class Pattern : std::uint8_t { Barrier, Broadcast, Reduce, Scan };

struct Instruction {
  Op op = Op::End;
  int slot = 0;  // for a wait, a mask of slots
  int peer = 0;  // for a skip, how many instructions; for a collective, its root
  int tag = 0;   // for a collective, its number
  PollStyle polling = PollStyle::No;
  Pattern pattern = Pattern::Barrier;
};

using Program = std::vector<std::vector<Instruction>>;
Program randomProgram(std::uint64_t seed);
std::string listing(const Program& program);

// All that a rank remembers.
struct Memory {
  std::uint32_t seen = 0;  // a digest of every answer
  std::uint16_t next = 0;
  std::uint16_t active = 0;  // a mask of slots

  void learn(std::uint32_t value) { seen = (seen * 31 + value) % 1000003; }
  // Moves past whatever needs no communication, and gives the instruction to carry out.
  Instruction fetch(const std::vector<Instruction>& code);
  std::uint64_t packed() const { return std::uint64_t{seen} << 32U | std::uint64_t{next} << 16U | active; }
};

constexpr std::uint32_t kCancelled = 77;
inline std::uint32_t digestOf(int source, int tag, std::uint32_t payload) {
  return payload * 16 + source * 2 + tag + 1;
}

using Tuple = std::array<std::uint64_t, kMostRanks>;  // each rank's packed memory
struct Behaviour {
  std::set<Tuple> outcomes;
  std::set<Tuple> deadlocks;
};

// Tries every order of every transition that MPI allows, with no reduction but a set of visited states.
Behaviour searchNaively(const Program& program);

}  // namespace mpisim::model
