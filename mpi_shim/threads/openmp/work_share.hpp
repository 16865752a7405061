// Loops, sections and `single`: work that the members of a team divide among them.
#pragma once

#include <memory>
#include <span>

#include "mpi_shim/threads/openmp/settings.hpp"
#include "mpi_shim/threads/thread.hpp"

namespace mpisim::threads::openmp {

struct Member;

// Iterations, counted from 0.
struct Chunk {
  bool empty() const { return begin == end; }

  std::uint64_t begin = 0;
  std::uint64_t end = 0;
};

// The values of a loop's variable. They wrap around, so they serve every type of integer.
struct Iterations {
  // From `first` up or down to, but without, `limit`.
  template <class Integer>
  static Iterations between(Integer first, Integer limit, std::uint64_t stride, bool upwards) {
    const auto from = static_cast<std::uint64_t>(first);
    const auto to = static_cast<std::uint64_t>(limit);
    if (upwards ? first >= limit : first <= limit) return {from, stride, 0};
    return {from, stride, (upwards ? (to - from - 1) / stride : (from - to - 1) / -stride) + 1};
  }
  std::uint64_t at(std::uint64_t index) const { return first + index * stride; }

  std::uint64_t first = 0;
  std::uint64_t stride = 1;
  std::uint64_t count = 0;
};

// One of `parts` nearly equal blocks. The first ones are the longer.
Chunk blockOf(std::uint64_t count, std::uint64_t parts, std::uint64_t part);

struct Loop {
  Iterations iterations;
  Schedule schedule;
  bool ordered = false;
};

// Loops whose iterations wait for each other, by `ordered depend`. An iteration is given by its index in
// each.
class LoopNest {
 public:
  explicit LoopNest(std::vector<Iterations> loops);
  ~LoopNest();
  LoopNest(const LoopNest&) = delete;
  LoopNest& operator=(const LoopNest&) = delete;

  std::span<const Iterations> loops() const { return loops_; }
  void post(std::span<const std::uint64_t> indices, const Caller& caller);
  void await(std::span<const std::uint64_t> indices, const Caller& caller);

 private:
  // Null if the iteration lies outside the loops.
  std::uint8_t* flagOf(std::span<const std::uint64_t> indices);

  std::vector<Iterations> loops_;
  std::vector<std::uint8_t> posted_;
};

struct WorkShare {
  WorkShare() = default;
  ~WorkShare();
  WorkShare(const WorkShare&) = delete;
  WorkShare& operator=(const WorkShare&) = delete;

  Loop loop;
  std::uint64_t nextIteration = 0;
  std::uint64_t orderedTurn = 0;  // the first iteration of the chunk that may run its ordered parts
  int membersGone = 0;
  void* scratch = nullptr;  // from malloc, for the program's own use
  const std::uintptr_t* reductions = nullptr;
  std::shared_ptr<LoopNest> nest;
};

struct ShareProgress {
  WorkShare* share = nullptr;
  Chunk chunk;                     // in an ordered loop, until it has passed its turn on
  std::uint64_t orderedParts = 0;  // that it has run of that chunk
  std::uint64_t staticChunksTaken = 0;
};

// True for the first member to get there.
bool enterShare(Member& member, const Loop& loop = {});
void leaveShare(Member& member);
// Empty when nothing is left.
Chunk takeChunk(Member& member, const Caller& caller);

// True for the one member that is to run it.
bool takeSingle(const Caller& caller);

void beginOrdered(const Caller& caller);
void endOrdered(const Caller& caller);

// Gives the member the nest of the share that it has entered.
void enterNest(Member& member, std::vector<Iterations> loops);

}  // namespace mpisim::threads::openmp
