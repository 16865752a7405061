// Which messages a collective sends, round by round, computed on demand from a member's index.
#pragma once

#include <array>
#include <vector>

#include "simcore/protocol/operations.hpp"

namespace mpisim {

// What one member does in one round. If it sends to a member, that member receives from it in that round.
struct Exchange {
  static constexpr int kNobody = -1;
  int to = kNobody;
  int from = kNobody;
  std::uint64_t bytes = 0;  // of what is sent
  bool combines = false;    // what is received is an operand of the reduction
};

// The members' block sizes. A member only ever forwards blocks whose size has been declared.
class BlockSizes {
 public:
  void reset(int members);
  void declare(int member, std::uint64_t bytes);
  // Of `count` consecutive members, wrapping round.
  std::uint64_t sum(int first, int count) const;
  std::uint64_t largest() const { return largest_; }

 private:
  std::vector<std::uint64_t> sizes_;
  std::uint64_t total_ = 0;
  std::uint64_t largest_ = 0;
  std::uint64_t declared_ = 0;
};

class CollectivePlan {
 public:
  // `bytes` are as in Collective, and only choose the algorithm.
  void choose(CollectiveShape shape, int size, int root, std::uint64_t bytes);
  void declare(int member, std::uint64_t bytes) { blocks_.declare(member, bytes); }
  void declare(const Collective& operation, const CollectiveLists& lists);

  int rounds() const { return rounds_; }
  Exchange exchange(int member, int round) const;

 private:
  enum class Pattern : std::uint8_t {
    Dissemination,
    TreeBroadcast,
    TreeReduce,
    TreeScatter,
    TreeGather,
    Fold,  // members beyond a power of two hand their vector to a neighbour
    Unfold,
    RecursiveDoubling,
    RecursiveHalving,
    RecursiveGather,  // recursive halving backwards
    BruckGather,
    BruckAlltoall,
    Ring,
    CombiningRing,
    Pairwise,
    Prefix,
  };
  struct Phase {
    Pattern pattern = Pattern::Dissemination;
    int firstRound = 0;
  };

  void append(Pattern pattern);
  void appendAllgather(std::uint64_t totalBytes);
  int roundsOf(Pattern pattern) const;
  bool combines(Pattern pattern) const;
  Exchange exchangeOf(Pattern pattern, int member, int step) const;
  Exchange shifted(int member, int distance, std::uint64_t bytes) const;
  Exchange treeEdge(int member, int distance, bool towardsRoot, bool wholeVector) const;
  Exchange butterfly(int member, int distance, std::uint64_t bytes) const;
  Exchange folded(int member, bool outwards, std::uint64_t bytes) const;
  std::uint64_t vectorBytes() const;
  std::uint64_t blockBytes(int first, int count) const;
  int wrap(int index) const { return index >= size_ ? index - size_ : index; }

  CollectiveShape shape_ = CollectiveShape::Barrier;
  bool sizedByVector_ = false;  // members declare the whole vector, not a block
  int size_ = 1;
  int root_ = 0;
  int depth_ = 0;  // log2 of the size, rounded up
  int extra_ = 0;  // members beyond the largest power of two
  std::array<Phase, 4> phases_;
  int phaseCount_ = 0;
  int rounds_ = 0;
  BlockSizes blocks_;
};

}  // namespace mpisim
