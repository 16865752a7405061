#include "mpi_shim/watch/watch.hpp"

#include <boost/container/small_vector.hpp>

#include "mpi_shim/core/rank_state.hpp"
#include "mpi_shim/watch/slots.hpp"
#include "mpi_shim/watch/watch_index.hpp"
#include "simcore/ranks/rank_process.hpp"

namespace mpisim::shim {
namespace {

struct WatchTrees {
  Watch* ofWrites = nullptr;
  Watch* ofAll = nullptr;
};

Watch*& treeOf(Watch::Sees sees) {
  auto& trees = rankLocal<WatchTrees>();
  return sees == Watch::Sees::Writes ? trees.ofWrites : trees.ofAll;
}

std::array<Watch*, 2> treesThatSee(Access access) {
  const WatchTrees* trees = this_rank::mpiState != nullptr ? findRankLocal<WatchTrees>() : nullptr;
  if (trees == nullptr) return {};
  return {trees->ofAll, access == Access::Writes ? trees->ofWrites : nullptr};
}

}  // namespace

void Watch::start(Range range, Sees sees, Told told) {
  stop();
  if (range.size() == 0) return;
  slots::closeAround(range);
  range_ = range;
  sees_ = sees;
  told_ = told;
  Watch*& tree = treeOf(sees_);
  tree = interval_tree::insert(tree, this);
}

void Watch::stop() {
  if (!active()) return;
  if (told_ == Told::InRuns) deliverOpenRuns();
  Watch*& tree = treeOf(sees_);
  tree = interval_tree::erase(tree, this);
  range_ = {};
}

std::vector<Watch*> watchesMeeting(Range range, Access access, std::size_t most) {
  std::vector<Watch*> watches;
  auto collect = [&](Watch& watch) {
    watches.push_back(&watch);
    return watches.size() >= most;
  };
  for (Watch* tree : treesThatSee(access)) {
    if (interval_tree::search(tree, range.begin, range.end, collect)) break;
  }
  return watches;
}

Place placeOfAccess(std::string label) {
  return {.ranks = {this_rank::id()}, .stack = this_rank::backtrace(), .label = std::move(label)};
}

Interest interestIn(Range touched, Access access, Range& alike) {
  Interest interest;
  auto ask = [&](const Watch& watch) {
    const bool inRuns = watch.told() == Watch::Told::InRuns;
    const Range same = inRuns ? Range{watch.begin(), watch.end()} : watch.gapAround(touched);
    alike = {std::max(alike.begin, same.begin), std::min(alike.end, same.end)};
    interest.inRuns |= inRuns;
    interest.atOnce |= same.size() == 0;
    return false;
  };
  for (Watch* tree : treesThatSee(access)) {
    interval_tree::narrow(tree, touched.begin, touched.end, alike.begin, alike.end);
    interval_tree::search(tree, touched.begin, touched.end, ask);
  }
  return interest;
}

void tellWatchesOfFreeing(Range block) {
  auto tell = [&](Watch& watch) {
    watch.freed(block);
    return false;
  };
  interval_tree::search(treesThatSee(Access::Reads)[0], block.begin, block.end, tell);
}

void tellWatches(const Accesses& accesses, Watch::Told told) {
  const Range touched = accesses.firstRange();
  // A watch may leave its tree when it is told.
  boost::container::small_vector<Watch*, 8> watches;
  auto collect = [&](Watch& watch) {
    if (watch.told() == told && watch.gapAround(touched).size() == 0) watches.push_back(&watch);
    return false;
  };
  for (Watch* tree : treesThatSee(accesses.access))
    interval_tree::search(tree, touched.begin, touched.end, collect);
  for (Watch* watch : watches) watch->accessed(accesses);
}

}  // namespace mpisim::shim
