#include "simcore/explore/poll_run.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "simcore/rules/poll_budget.hpp"

namespace mpisim {
namespace {

// A loop that gives up sooner than this may do so although its message is there.
constexpr std::uint64_t kLongestMiss = 2000;
constexpr std::uint64_t kLongestMissCost = 20'000'000;
constexpr std::size_t kMostPolls = 8192;

}  // namespace

PollRun::PollRun(StepRunner& runner, RankId rank, Step& first, Seconds time, std::uint32_t bound,
                 Seconds until)
    : lastsUntil(until) {
  std::uint64_t cost = 0;
  std::map<std::uint64_t, std::uint32_t> turns;
  std::unordered_map<Fingerprint, std::size_t, Fingerprint::Hash> seen;
  const auto listKeys = [&] {
    for (const auto& entry : turns) keys.push_back(entry.first);
  };
  runner.save(rank, first);
  Step* at = &first;
  while (true) {
    polls.push_back(at->block);
    ++turns[at->block->pollKey];
    seen.emplace(at->after->fingerprint, misses.size());
    const Ref<Step> next = runner.miss(rank, *at, time, {});
    misses.push_back(next);
    if (!next->onlyPollsAgain() || polls.size() >= kMostPolls) {
      leaves = true;
      return;
    }
    if (next->readsClock) seen.clear();
    if (const auto earlier = seen.find(next->after->fingerprint); earlier != seen.end()) {
      const std::size_t loop = earlier->second;
      listKeys();
      for (std::size_t i = loop; i < polls.size(); ++i) turns.erase(polls[i]->pollKey);
      repeats = turns.empty();
      leaves = !repeats;
      if (repeats) return;
      // What comes before the loop is a run of its own.
      polls.resize(loop);
      misses.resize(loop);
      return;
    }
    if (const auto used = turns.find(next->block->pollKey); used != turns.end() && used->second >= bound)
      break;
    time += next->lingers;
    cost += PollBudget::cost(1, next->cost);
    at = next.get();
  }
  listKeys();
  bounded = true;
  const std::uint64_t left = kLongestMiss - std::min<std::uint64_t>(polls.size(), kLongestMiss);
  misses.back() =
      runner.miss(rank, *at, time, {keys, left, kLongestMissCost - std::min(cost, kLongestMissCost), until});
  leaves = !misses.back()->outOfPatience || !misses.back()->allPollsRecur;
  if (!leaves) polls.push_back(misses.back()->block);
}

}  // namespace mpisim
