#include "simcore/timing/collective_plan.hpp"

#include <algorithm>
#include <bit>

namespace mpisim {
namespace {

// Where algorithms change over; the first five are MPICH's defaults.
constexpr std::uint64_t kShortBroadcast = 12288;
constexpr std::uint64_t kShortReduction = 2048;
constexpr std::uint64_t kShortAlltoallBlock = 256;
constexpr std::uint64_t kLongVector = 524288;
constexpr int kFewMembers = 8;
constexpr std::uint64_t kLongRingBlock = 65536;
// A ring sends members squared messages, so larger groups keep to logarithmic algorithms.
constexpr int kLargestRing = 512;
// Longer runs of uneven blocks are priced at the mean size.
constexpr int kLongestExactSum = 256;

}  // namespace

void BlockSizes::reset(int members) {
  sizes_.assign(members, 0);
  total_ = largest_ = declared_ = 0;
}

void BlockSizes::declare(int member, std::uint64_t bytes) {
  sizes_[member] = bytes;
  total_ += bytes;
  largest_ = std::max(largest_, bytes);
  ++declared_;
}

std::uint64_t BlockSizes::sum(int first, int count) const {
  if (total_ == largest_ * declared_) return largest_ * count;
  if (count > kLongestExactSum) return total_ * count / declared_;
  std::uint64_t bytes = 0;
  for (int i = 0; i < count; ++i) bytes += sizes_[(first + i) % sizes_.size()];
  return bytes;
}

void CollectivePlan::choose(CollectiveShape shape, int size, int root, std::uint64_t bytes) {
  using enum CollectiveShape;
  shape_ = shape;
  sizedByVector_ = shape_ == Broadcast || shape_ == Reduce || shape_ == Allreduce || shape_ == Scan;
  size_ = size;
  root_ = root;
  depth_ = std::bit_width(static_cast<unsigned>(size_ - 1));
  extra_ = size_ - static_cast<int>(std::bit_floor(static_cast<unsigned>(size_)));
  phaseCount_ = rounds_ = 0;
  blocks_.reset(size_);

  const auto plan = [this](std::initializer_list<Pattern> patterns) {
    for (const Pattern pattern : patterns) append(pattern);
  };
  switch (shape_) {
    case Broadcast:
      if (bytes < kShortBroadcast || size_ < kFewMembers) return plan({Pattern::TreeBroadcast});
      append(Pattern::TreeScatter);
      return appendAllgather(bytes);
    case Reduce:
      if (bytes <= kShortReduction) return plan({Pattern::TreeReduce});
      return plan({Pattern::Fold, Pattern::RecursiveHalving, Pattern::TreeGather});
    case Allreduce:
      if (bytes <= kShortReduction) return plan({Pattern::Fold, Pattern::RecursiveDoubling, Pattern::Unfold});
      if (bytes >= kLongRingBlock * size_ && size_ <= kLargestRing)
        return plan({Pattern::CombiningRing, Pattern::Ring});
      return plan({Pattern::Fold, Pattern::RecursiveHalving, Pattern::RecursiveGather, Pattern::Unfold});
    case Gather:
      return plan({Pattern::TreeGather});
    case Scatter:
      return plan({Pattern::TreeScatter});
    case Allgather:
      return appendAllgather(bytes * size_);
    case Alltoall:
      return plan({bytes <= kShortAlltoallBlock && size_ >= kFewMembers ? Pattern::BruckAlltoall
                                                                        : Pattern::Pairwise});
    case ReduceScatter:
      if (bytes * size_ >= kLongVector && size_ <= kLargestRing) return plan({Pattern::Pairwise});
      return plan({Pattern::Fold, Pattern::RecursiveHalving, Pattern::Unfold});
    case Scan:
      return plan({Pattern::Prefix});
    default:
      return plan({Pattern::Dissemination});
  }
}

void CollectivePlan::declare(const Collective& operation, const CollectiveLists& lists) {
  if (shape_ != CollectiveShape::Scatter) return blocks_.declare(operation.member, operation.bytes);
  // A scatter's blocks travel before their receivers have entered, so only the root's word counts.
  if (operation.member != root_) return;
  std::vector<std::uint64_t> sizes(size_, lists.sends.empty() ? operation.bytes : 0);
  for (const PeerBytes& send : lists.sends) sizes[send.member] += send.bytes;
  for (int member = 0; member < size_; ++member) blocks_.declare(member, sizes[member]);
}

void CollectivePlan::append(Pattern pattern) {
  const int rounds = roundsOf(pattern);
  if (rounds == 0) return;
  phases_[phaseCount_++] = {pattern, rounds_};
  rounds_ += rounds;
}

void CollectivePlan::appendAllgather(std::uint64_t totalBytes) {
  append(totalBytes >= kLongVector && size_ <= kLargestRing ? Pattern::Ring : Pattern::BruckGather);
}

int CollectivePlan::roundsOf(Pattern pattern) const {
  switch (pattern) {
    case Pattern::Fold:
    case Pattern::Unfold:
      return extra_ > 0 ? 1 : 0;
    case Pattern::RecursiveDoubling:
    case Pattern::RecursiveHalving:
    case Pattern::RecursiveGather:
      return extra_ > 0 ? depth_ - 1 : depth_;
    case Pattern::Ring:
    case Pattern::CombiningRing:
    case Pattern::Pairwise:
      return size_ - 1;
    default:
      return depth_;
  }
}

Exchange CollectivePlan::exchange(int member, int round) const {
  int phase = phaseCount_ - 1;
  while (phases_[phase].firstRound > round) --phase;
  const Pattern pattern = phases_[phase].pattern;
  Exchange exchange = exchangeOf(pattern, member, round - phases_[phase].firstRound);
  exchange.combines = combines(pattern);
  return exchange;
}

bool CollectivePlan::combines(Pattern pattern) const {
  using enum Pattern;
  if (pattern == Pairwise) return shape_ == CollectiveShape::ReduceScatter;
  return pattern == TreeReduce || pattern == Fold || pattern == RecursiveDoubling ||
         pattern == RecursiveHalving || pattern == CombiningRing || pattern == Prefix;
}

Exchange CollectivePlan::exchangeOf(Pattern pattern, int member, int step) const {
  switch (pattern) {
    case Pattern::Dissemination:
      return shifted(member, 1 << step, 0);
    case Pattern::TreeBroadcast:
    case Pattern::TreeScatter:
      return treeEdge(member, 1 << (depth_ - 1 - step), false, pattern == Pattern::TreeBroadcast);
    case Pattern::TreeReduce:
    case Pattern::TreeGather:
      return treeEdge(member, 1 << step, true, pattern == Pattern::TreeReduce);
    case Pattern::Fold:
      return folded(member, false, vectorBytes());
    case Pattern::Unfold:
      return folded(member, true, sizedByVector_ ? vectorBytes() : blockBytes(member & ~1, 1));
    case Pattern::RecursiveDoubling:
      return butterfly(member, 1 << step, vectorBytes());
    case Pattern::RecursiveHalving:
      return butterfly(member, 1 << step, vectorBytes() >> (step + 1));
    case Pattern::RecursiveGather: {
      const int level = roundsOf(pattern) - 1 - step;
      return butterfly(member, 1 << level, vectorBytes() >> (level + 1));
    }
    case Pattern::BruckGather: {
      const int distance = 1 << step;
      return shifted(member, size_ - distance, blockBytes(member, std::min(distance, size_ - distance)));
    }
    case Pattern::BruckAlltoall: {
      // The blocks whose remaining distance has this round's bit set.
      const int distance = 1 << step;
      const int blocks = size_ / (2 * distance) * distance + std::max(0, size_ % (2 * distance) - distance);
      return shifted(member, distance, blocks * blockBytes(member, 1));
    }
    case Pattern::Ring:
    case Pattern::CombiningRing:
      return shifted(member, 1, blockBytes(wrap(member + size_ - step), 1));
    case Pattern::Pairwise:
      if (extra_ > 0) return shifted(member, step + 1, blockBytes(member, 1));
      return butterfly(member, step + 1, blockBytes(member, 1));
    case Pattern::Prefix: {
      const int distance = 1 << step;
      return {member + distance < size_ ? member + distance : Exchange::kNobody,
              member >= distance ? member - distance : Exchange::kNobody, vectorBytes()};
    }
  }
  return {};
}

Exchange CollectivePlan::shifted(int member, int distance, std::uint64_t bytes) const {
  return {wrap(member + distance), wrap(member + size_ - distance), bytes};
}

// In a binomial tree, the child at `distance` from its parent heads a subtree of that many members.
Exchange CollectivePlan::treeEdge(int member, int distance, bool towardsRoot, bool wholeVector) const {
  const int place = wrap(member + size_ - root_);
  const bool isChild = (place & distance) != 0;
  const int childPlace = place | distance;
  if ((place & (distance - 1)) != 0 || childPlace >= size_) return {};
  const int peer = wrap((place ^ distance) + root_);
  if (isChild != towardsRoot) return {.from = peer};
  const int subtree = std::min(distance, size_ - childPlace);
  return {.to = peer, .bytes = wholeVector ? vectorBytes() : blockBytes(isChild ? member : peer, subtree)};
}

// Runs among a power of two of members: of the first 2 * extra_, the even ones sit out.
Exchange CollectivePlan::butterfly(int member, int distance, std::uint64_t bytes) const {
  if (member < 2 * extra_ && member % 2 == 0) return {};
  const int place = (member < 2 * extra_ ? member / 2 : member - extra_) ^ distance;
  const int peer = place < extra_ ? 2 * place + 1 : place + extra_;
  return {peer, peer, bytes};
}

Exchange CollectivePlan::folded(int member, bool outwards, std::uint64_t bytes) const {
  if (member >= 2 * extra_) return {};
  if ((member % 2 == 1) == outwards) return {.to = member ^ 1, .bytes = bytes};
  return {.from = member ^ 1};
}

std::uint64_t CollectivePlan::vectorBytes() const {
  return sizedByVector_ ? blocks_.largest() : blocks_.sum(0, size_);
}

std::uint64_t CollectivePlan::blockBytes(int first, int count) const {
  return sizedByVector_ ? (blocks_.largest() * count + size_ - 1) / size_ : blocks_.sum(first, count);
}

}  // namespace mpisim
