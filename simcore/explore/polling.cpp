#include "simcore/explore/polling.hpp"

#include <algorithm>
#include <limits>

#include "simcore/rules/poll_budget.hpp"
#include "simcore/rules/polls.hpp"

namespace mpisim {
namespace {

constexpr std::uint64_t kFirstPatience = 1'000'000;
constexpr Seconds kNoSuccess = std::numeric_limits<Seconds>::infinity();

Seconds timeOfCompletion(const ExecutionState& state, RankId rank, RequestId id) {
  const RequestRecord& request = state.world.request(rank, id);
  if (!request.is.complete) return kNoSuccess;
  return request.kind == RequestKind::Collective ? request.gathering->wholePast.time
                                                 : state.causality.pastOf({rank, id}).time;
}

}  // namespace

const PollRun& Polling::runOf(RankId rank) {
  const RankPosition& position = now_.ranks[rank];
  const auto compute = [&](Seconds until) {
    now_.ranks.edit(rank).polls = new PollRun(context_.runner, rank, *position.at, now_.timeOf(rank).shared,
                                              context_.settings.pollBound, until);
    context_.longestPollRun = std::max(context_.longestPollRun, position.polls->misses.size());
    for (const Ref<Step>& step : position.polls->misses)
      context_.traits.readsClock = context_.traits.readsClock || step->readsClock;
  };
  if (!position.polls) compute(0);
  if (position.polls->bounded && context_.traits.lingers) {
    const Seconds until = earliestSuccess(rank, *position.polls);
    if (until != position.polls->lastsUntil) compute(until);
  }
  return *position.polls;
}

// What another rank sends after sleeping is not there before then. 0 if that puts no limit on the run.
Seconds Polling::earliestSuccess(RankId rank, const PollRun& run) const {
  Seconds earliest = kNoSuccess;
  for (const Ref<Block>& poll : run.polls) {
    Seconds latest = 0;
    for (const RequestId id : poll->requests) {
      const Seconds time = timeOfCompletion(now_, rank, id);
      latest = std::max(latest, time);
      if (poll->mode != WaitFor::All) earliest = std::min(earliest, time);
    }
    if (poll->kind == Block::Kind::Wait && poll->mode == WaitFor::All) earliest = std::min(earliest, latest);
    if (poll->kind != Block::Kind::Probe) continue;
    now_.world.unreceived(rank).forEach([&](const MatchQueue::Entry& entry) {
      if (entry.envelope.matches(envelopeOf(poll->pattern)))
        earliest = std::min(earliest, now_.causality.pastOfMessage(entry.item).time);
    });
  }
  return earliest == kNoSuccess || earliest <= now_.timeOf(rank).total() ? 0 : earliest;
}

bool Polling::cannotMiss(RankId rank, const Block& poll) const {
  if (poll.isWait && canFind(now_.world, rank, poll.pattern)) return true;
  return poll.kind == Block::Kind::Wait ? mpisim::cannotMiss(now_.world, rank, poll.mode, poll.requests)
                                        : mpisim::cannotMiss(now_.world, rank, poll.pattern);
}

void Polling::missPolls(RankId rank, std::size_t count) {
  if (count == 0) return;
  runOf(rank);
  const Ref<PollRun> run = now_.ranks[rank].polls;
  for (std::size_t i = 0; i < count; ++i) {
    mover_.apply(rank, run->misses[i]);
    now_.ranks.edit(rank).turn += 1 + run->misses[i]->misses;
  }
  mover_.beginWait(rank);
}

void Polling::leaveRun(RankId rank, const Origin& origin) {
  missPolls(rank, runOf(rank).misses.size());
  if (now_.ranks[rank].at->onlyPollsAgain()) return;
  scheduler_.rules.trace(TraceKind::Resume, rank, origin);
  mover_.arriveAtBlock(rank);
}

bool Polling::waitForPollers() {
  struct Poller {
    RankId rank;
    Ref<PollRun> run;
    std::uint64_t misses = 0;
  };
  std::vector<Poller> pollers;
  for (RankId rank = 0; rank < now_.world.size() && !now_.anyDead; ++rank) {
    if (!now_.polling(rank) || runOf(rank).repeats || now_.ranks[rank].gaveUpAfter > 0) continue;
    pollers.push_back({rank, now_.ranks[rank].polls});
  }
  const PollBudget budget(context_.job.spinLimit, pollers.size());
  for (std::uint64_t cost = kFirstPatience, spent = 0; !pollers.empty() && spent < budget.instructions;
       cost *= 2) {
    cost = std::min(cost, budget.instructions - spent);
    spent += cost;
    for (Poller& poller : pollers) {
      const RankId rank = poller.rank;
      const Ref<Step> step = context_.runner.miss(rank, *now_.ranks[rank].at, now_.timeOf(rank).shared,
                                                  {poller.run->keys, ~0ULL, cost});
      mover_.apply(rank, step);
      mover_.beginWait(rank);
      poller.misses += step->misses + 1;
      if (step->outOfPatience && !context_.shouldStop()) continue;
      mover_.arriveAtBlock(rank);
      scheduler_.enqueue(rank);
      return true;
    }
  }
  for (const Poller& poller : pollers) {
    runOf(poller.rank);
    now_.ranks.edit(poller.rank).gaveUpAfter = poller.misses;
  }
  return false;
}

}  // namespace mpisim
