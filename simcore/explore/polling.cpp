#include <algorithm>

#include "simcore/explore/executor.hpp"
#include "simcore/rules/poll_budget.hpp"

namespace mpisim {
namespace {

// How often, for each turn of the bound, something that is ready may be missed between other calls.
constexpr std::uint32_t kMissesPerTurn = 2;
constexpr std::uint64_t kFirstPatience = 1'000'000;

}  // namespace

const Streak& Executor::streakOf(RankId rank) {
  RankPosition& position = now.ranks[rank];
  if (!position.streak) {
    position.streak = new Streak(stepper, rank, *position.at, position.clock, settings.pollBound);
    for (const Ref<Step>& step : position.streak->misses)
      lore.readsClock = lore.readsClock || step->readsClock;
  }
  return *position.streak;
}

// Such as a test of a receive from MPI_PROC_NULL.
bool Executor::cannotMiss(RankId rank, const Block& poll) const {
  return !poll.requests.empty() && std::all_of(poll.requests.begin(), poll.requests.end(), [&](RequestId id) {
    return now.world.request(rank, id).kind == RequestKind::Local;
  });
}

void Executor::addPollHits(const ChoicePoint& point, Wanted wanted, std::vector<Option>& options) {
  const RankId rank = point.rank;
  const Streak& streak = streakOf(rank);
  const RankPosition& position = now.ranks[rank];
  const std::size_t before = options.size();
  for (std::uint32_t poll = 0; poll < streak.polls.size(); ++poll) {
    const Block& block = *streak.polls[poll];
    Option option{
        point, {rank, position.operation, position.turn + poll, ChoiceKind::Request}, 0, poll, block.origin};
    if (block.kind == Block::Kind::Wait) {
      addRequests(option, block, wanted, options);
      if (cannotMiss(rank, block)) return;
    } else {
      const Receive& pattern = block.pattern;
      option.key.kind = ChoiceKind::Source;
      addSources(option, kNone, {pattern.context, pattern.source, pattern.tag}, pattern.senders, wanted,
                 options);
    }
  }
  reachedPollBound = reachedPollBound || (streak.bounded && options.size() > before);
}

// Each ready request or message once, however many polls would find it.
std::vector<std::uint16_t*> Executor::missCountsOf(RankId rank, std::span<const Option> hits) {
  std::vector<std::uint16_t*> counts;
  for (const Option& hit : hits) {
    const Block& block = *now.ranks[rank].streak->polls[hit.poll];
    const Envelope found{block.pattern.context, hit.pick, block.pattern.tag};
    counts.push_back(block.kind == Block::Kind::Wait
                         ? &now.world.request(rank, block.requests[hit.pick]).timesMissed
                         : &now.world.message(now.world.unreceived(rank).first(found)).timesMissed);
  }
  std::sort(counts.begin(), counts.end());
  counts.erase(std::unique(counts.begin(), counts.end()), counts.end());
  return counts;
}

void Executor::addPollOptions(const ChoicePoint& point, Wanted wanted, std::vector<Option>& options) {
  const RankId rank = point.rank;
  const std::size_t first = options.size();
  addPollHits(point, wanted, options);
  const Streak& streak = streakOf(rank);
  // Its service handler may change what the loop looks at.
  if (wanted == Wanted::Promised && !streak.leaves && !now.promises.empty())
    addServiceOptions(point, options);
  if (wanted == Wanted::Promised || !streak.leaves) return;
  if (std::any_of(streak.polls.begin(), streak.polls.end(),
                  [&](const Ref<Block>& poll) { return cannotMiss(rank, *poll); }))
    return;

  for (const std::uint16_t* count : missCountsOf(rank, std::span(options).subspan(first))) {
    if (settings.script != nullptr || *count < kMissesPerTurn * settings.pollBound) continue;
    reachedPollBound = true;
    return;
  }
  const RankPosition& position = now.ranks[rank];
  const Block& block = position.block();
  const ChoiceKind kind = block.kind == Block::Kind::Wait ? ChoiceKind::Request : ChoiceKind::Source;
  const bool once = streak.misses.size() == 1 && streak.misses.front()->misses == 0;
  options.push_back(
      {point, {rank, position.operation, position.turn, kind}, once ? kMiss : kKeepMissing, 0, block.origin});
}

void Executor::missPolls(RankId rank, std::size_t count) {
  RankPosition& position = now.ranks[rank];
  streakOf(rank);
  const Ref<Streak> streak = position.streak;
  for (std::size_t i = 0; i < count; ++i) {
    apply(rank, streak->misses[i]);
    position.turn += 1 + streak->misses[i]->misses;
  }
  position.streak = nullptr;
}

void Executor::leaveStreak(const Option& option) {
  const RankId rank = option.point.rank;
  scratch_.clear();
  addPollHits(option.point, Wanted::Ready, scratch_);
  for (std::uint16_t* count : missCountsOf(rank, scratch_)) ++*count;
  missPolls(rank, streakOf(rank).misses.size());
  if (now.ranks[rank].at->onlyPollsAgain()) return;
  if (settings.tracer) settings.tracer.mark(TraceKind::Resume, tick(), now.world, rank, option.origin);
  arriveAtBlock(rank);
}

// Nothing else can move, but a loop that counts or keeps time may yet give up. True if one did.
bool Executor::waitForPollers() {
  struct Poller {
    RankId rank;
    Ref<Streak> streak;
    std::uint64_t misses = 0;
  };
  std::vector<Poller> pollers;
  for (RankId rank = 0; rank < job_.ranks && !now.anyDead; ++rank) {
    const RankPosition& position = now.ranks[rank];
    if (!position.polling() || streakOf(rank).repeats || position.gaveUpAfter > 0) continue;
    pollers.push_back({rank, position.streak});
  }
  const PollBudget budget(job_.spinLimit, pollers.size());
  for (std::uint64_t cost = kFirstPatience, spent = 0; !pollers.empty() && spent < budget.instructions;
       cost *= 2) {
    cost = std::min(cost, budget.instructions - spent);
    spent += cost;
    for (Poller& poller : pollers) {
      RankPosition& position = now.ranks[poller.rank];
      const Ref<Step> step =
          missMany(stepper, poller.rank, *position.at, position.clock, poller.streak->keys, ~0ULL, cost);
      apply(poller.rank, step);
      poller.misses += step->misses + 1;
      if (step->outOfPatience && !shouldStop()) continue;
      arriveAtBlock(poller.rank);
      enqueue(poller.rank);
      return true;
    }
  }
  for (const Poller& poller : pollers) {
    streakOf(poller.rank);
    now.ranks[poller.rank].gaveUpAfter = poller.misses;
  }
  return false;
}

}  // namespace mpisim
