// Random farms whose ranks keep values that are never read, or read only at the end, and in which one worker
// may differ from the others. They raise numbered flags, which a search must reach.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <set>
#include <vector>

namespace mpisim::farm {

// All that a rank remembers.
struct Memory {
  std::int32_t received = 0;
  std::int32_t history = 0;  // a digest of what it has received, and from whom
  std::int32_t lastSource = 0;

  auto operator<=>(const Memory&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm
};

struct Letter {
  int destination = 0;
  std::int32_t value = 0;
};

// What a rank does when it starts, or has received a message.
struct Reaction {
  std::vector<Letter> letters;
  std::vector<int> flags;
  bool ends = false;
};

class Farm {
 public:
  explicit Farm(std::uint64_t seed);

  int ranks() const { return workers_ + 1; }
  Reaction start(int rank) const;
  Reaction react(int rank, Memory& memory, int source, std::int32_t value) const;

 private:
  enum class Keeps : std::uint8_t { Nothing, Sum, Order, Sources };
  enum class Quirk : std::uint8_t { None, WorkerFlags, WorkerMiscounts, MasterFlags, MasterFavours };

  void remember(Keeps keeps, Memory& memory, int source, std::int32_t value) const;
  Reaction reactAsMaster(Memory& memory, int source, std::int32_t value) const;
  Reaction reactAsWorker(int rank, Memory& memory, std::int32_t task) const;

  int workers_;
  int tasks_;
  int distinctResults_;
  Keeps masterKeeps_;
  Keeps workerKeeps_;
  bool masterReads_;  // its history, at the end
  bool workerReads_;
  Quirk quirk_;
  int oddWorker_;
  int oddMoment_;
};

struct Reach {
  std::set<int> flags;
  std::uint64_t schedules = 0;
};
// Tries every order in which the master can hear from its workers, and merges nothing.
Reach searchNaively(const Farm& farm);

}  // namespace mpisim::farm
