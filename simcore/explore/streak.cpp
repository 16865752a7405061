#include "simcore/explore/streak.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>

namespace mpisim {
namespace {

// A loop that gives up sooner than this may do so although its message is there.
constexpr std::uint64_t kLongestMiss = 2000;
constexpr std::uint64_t kLongestMissCost = 20'000'000;
constexpr std::size_t kMostPolls = 8192;

}  // namespace

Ref<Step> missMany(Stepper& stepper, RankId rank, Step& from, Seconds clock,
                   std::span<const std::uint64_t> keys, std::uint64_t mostMisses, std::uint64_t mostCost) {
  stepper.save(rank, from);
  Prompt prompt{.missedKeys = keys, .mostMisses = mostMisses, .mostCost = mostCost};
  prompt.fingerprint = Fingerprint::of(std::as_bytes(keys)).add(mostMisses).add(mostCost);
  Ref<Step> step = stepper.advance(rank, &from, clock, prompt, true);
  stepper.save(rank, *step);
  return step;
}

Streak::Streak(Stepper& stepper, RankId rank, Step& first, Seconds clock, std::uint32_t bound) {
  std::map<std::uint64_t, std::uint32_t> turns;
  std::unordered_map<Fingerprint, std::size_t, Fingerprint::Hash> seen;
  const auto listKeys = [&] {
    for (const auto& entry : turns) keys.push_back(entry.first);
  };
  stepper.save(rank, first);
  Step* at = &first;
  while (true) {
    polls.push_back(at->block);
    ++turns[at->block->pollKey];
    seen.emplace(at->after->fingerprint, misses.size());
    const Ref<Step> next = missMany(stepper, rank, *at, clock, {}, 0, 0);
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
      // What comes before the loop is a streak of its own.
      polls.resize(loop);
      misses.resize(loop);
      return;
    }
    if (const auto used = turns.find(next->block->pollKey); used != turns.end() && used->second >= bound)
      break;
    clock = next->clockAfter(clock);
    at = next.get();
  }
  listKeys();
  bounded = true;
  const std::uint64_t left = kLongestMiss - std::min<std::uint64_t>(polls.size(), kLongestMiss);
  misses.back() = missMany(stepper, rank, *at, clock, keys, left, kLongestMissCost);
  leaves = !misses.back()->outOfPatience || !misses.back()->allPollsRecur;
}

}  // namespace mpisim
