#include "simcore/timing/timed_run.hpp"

#include <fmt/core.h>

#include <bit>

#include "simcore/base/engine_scope.hpp"
#include "simcore/diagnosis/deadlock.hpp"
#include "simcore/diagnosis/debugger.hpp"
#include "simcore/diagnosis/misuse.hpp"
#include "simcore/rules/poll_budget.hpp"

namespace mpisim {
namespace {

constexpr Seconds kClockReadCost = 40e-9;
// A launcher takes a moment to stop the other ranks after one has failed.
constexpr Seconds kGraceAfterFailure = 1e-3;
constexpr std::size_t kMostDecisions = 200;

}  // namespace

TimedRun::TimedRun(const Job& job, const Surroundings& surroundings)
    : Driver(job.ranks, false),
      job_(job),
      surroundings_(surroundings),
      host_(surroundings.host),
      hardware_(surroundings.makeHardware(events_, outcome_.remarks)),
      collectives_(events_, *hardware_),
      world_(job.ranks, false),
      script_(job.schedule),
      findings_(job),
      tracer_(surroundings.trace),
      emit_([this](RankId, int stream, std::string_view lines) { emit(stream, lines); }),
      actors_(job.ranks),
      lastInFlight_(std::bit_ceil(std::max(8192U, 4U * job.ranks)), kNone) {}

Outcome TimedRun::perform() {
  const DebuggerView view(scene());
  Heartbeat& heartbeat = surroundings_.heartbeat;
  for (RankId rank = 0; rank < worldSize && !outcome_.refusal && !heartbeat.interrupted; ++rank) {
    actors_[rank].secondsPerInstruction = hardware_->secondsPerInstruction(rank);
    resume(rank);
  }
  othersCanRun_ = false;
  std::uint32_t fired = 0;
  do {
    runWoken();
    while (!events_.empty() && events_.now() <= deadline_ && !heartbeat.interrupted) {
      events_.fireNext();
      if (!woken_.empty()) runWoken();
      if (++fired % 1024 != 0) continue;
      heartbeat.messages = outcome_.summary.messages;
      heartbeat.simulatedSeconds = events_.now();
    }
  } while (events_.empty() && !heartbeat.interrupted && unparkForLastLook());
  if (heartbeat.interrupted) outcome_.coverage = Coverage::Interrupted;
  conclude();
  return std::move(outcome_);
}

Callback TimedRun::callback(Event event, std::uint32_t subject) {
  if (event >= Event::WakePoller) ++idleEvents_;
  return {this, static_cast<std::uint64_t>(event) << 32U | subject};
}

[[gnu::flatten]] void TimedRun::fire(std::uint64_t token) {
  const auto event = static_cast<Event>(token >> 32U);
  const auto subject = static_cast<std::uint32_t>(token);
  if (event >= Event::WakePoller) --idleEvents_;
  switch (event) {
    case Event::Depart:
      return depart(subject);
    case Event::Arrive:
      return arrive(subject);
    case Event::Transfer:
      return transfer(subject);
    case Event::Complete: {
      const Handover handover = handovers_.take(subject);
      for (const Ticket& ticket : {handover.receive, handover.send}) {
        if (Request* request = requestFor(ticket)) complete(ticket.rank, *request);
      }
      return;
    }
    case Event::Leave:
      return leave(tickets_.take(subject));
    case Event::Wake:
    case Event::WakePoller:
      return wake(static_cast<RankId>(subject));
    case Event::Print: {
      const auto [rank, stream, text] = texts_.take(subject);
      unprinted_ -= text.size();
      return surroundings_.print(rank, stream, text);
    }
  }
}

[[gnu::always_inline]] inline void TimedRun::runWoken() {
  for (std::size_t next = 0; next < woken_.size(); ++next) {
    othersCanRun_ = next + 1 < woken_.size();
    resume(woken_[next]);
  }
  woken_.clear();
}

[[gnu::always_inline]] inline void TimedRun::resume(RankId rank) {
  Actor& actor = actors_[rank];
  surroundings_.heartbeat.runningRank = mpisim_current_rank = rank;
  instructionsAtResume_ = outcome_.summary.instructions;
  Stop stop = host_.resume(rank);
  while (stop == Stop::Suspended && actor.state == State::Sampling) {
    compareSample(rank);
    if (actor.state == State::Running) stop = host_.resume(rank);
  }
  if (stop != Stop::Suspended || actor.state == State::Dead) retire(rank, stop);
  mpisim_current_rank = -1;
}

void TimedRun::retire(RankId rank, Stop stop) {
  Actor& actor = beginOperation({});
  lines_.flush(rank, emit_);
  if (tracer_) tracer_.mark(TraceKind::Exit, actor.clock, world_, rank);
  if (stop != Stop::Suspended) {
    const int status = host_.exitStatus();
    if (outcome_.programStatus == 0) outcome_.programStatus = status;
    actor.state = stop == Stop::Exited && status == 0 ? State::Ended : State::Dead;
    if (actor.state == State::Ended) return;
    findings_.add(stop == Stop::Crashed ? host_.crash() : nonzeroExit(rank, status, host_.backtrace(rank)));
  }
  anyDead_ = true;
  if (stop != Stop::Exited) deadline_ = std::min(deadline_, actor.clock + kGraceAfterFailure);
}

// A parked rank may be watching shared memory or a file, which change without an event.
bool TimedRun::unparkForLastLook() {
  if (pollers_ == 0 || events_.now() > deadline_) return false;
  for (RankId rank = 0; rank < worldSize; ++rank) {
    const Actor& actor = actors_[rank];
    if (actor.state == State::Parked && actor.streak->activitySeen != activity_) disturb(rank);
  }
  return !woken_.empty();
}

Scene TimedRun::scene() {
  const auto standingOf = [this](RankId rank) {
    const Actor& actor = actors_[rank];
    if (actor.state == State::Ended || actor.state == State::Dead) return Standing{.ended = true};
    if (actor.streak) return actor.streak->standing;
    if (actor.state != State::Blocked) return Standing{};
    if (actor.only != kNone) return Standing{false, actor.origin, WaitFor::All, {actor.only}};
    return Standing{false, actor.origin, actor.mode, actor.awaited};
  };
  return {world_, host_, standingOf, [](RankId) {}, [this] { return std::span<const Taking>(takings_); }};
}

void TimedRun::conclude() {
  const bool ranToTheEnd = events_.empty() && deadline_ > events_.now() && !anyDead_ && !outcome_.refusal &&
                           outcome_.coverage == Coverage::Complete;
  for (const Actor& actor : actors_)
    outcome_.simulatedSeconds = std::max(outcome_.simulatedSeconds, actor.clock);
  // What ranks printed while they ran ahead is kept.
  while (unprinted_ > 0) events_.fireNext();
  lines_.flushAll(surroundings_.print);

  if (ranToTheEnd) outcome_.refusal = script_.firstNotDone();
  if (ranToTheEnd && !outcome_.refusal) {
    const bool allEnded = std::all_of(actors_.begin(), actors_.end(),
                                      [](const Actor& actor) { return actor.state == State::Ended; });
    if (allEnded) {
      for (const Finding& finding : leftovers(world_)) findings_.add(finding);
      if (const auto warning = audit_.conclude()) findings_.add(*warning);
    } else {
      const Finding deadlock = explainDeadlock(scene());
      findings_.add(deadlock);
      if (outcome_.programStatus == 0) outcome_.programStatus = 1;
      showingFault_ = job_.underDebugger;
      if (showingFault_) resume(deadlock.places.front().ranks.front());
    }
  }
  const Traffic traffic = collectives_.traffic();
  outcome_.summary.messages += traffic.messages;
  outcome_.summary.bytes += traffic.bytes;
  outcome_.findings = findings_.take();
  for (Evidence& evidence : outcome_.findings) evidence.schedule = outcome_.schedule;
}

[[gnu::always_inline]] inline TimedRun::Actor& TimedRun::account() {
  Actor& actor = actors_[mpisim_current_rank];
  const std::uint64_t instructions = host_.takeInstructions();
  const Seconds duration =
      static_cast<double>(static_cast<std::int64_t>(instructions)) * actor.secondsPerInstruction;
  actor.clock += duration;
  outcome_.summary.computing += duration;
  outcome_.summary.instructions += instructions;
  if (actor.streak) actor.streak->quietWork += instructions;
  return actor;
}

[[gnu::always_inline]] inline TimedRun::Actor& TimedRun::beginOperation(const Origin& origin) {
  Actor& actor = account();
  surroundings_.heartbeat.lastSite = origin.site;
  ++activity_;
  if (actor.streak) {
    actor.streak.reset();
    --pollers_;
  }
  return actor;
}

// Depends on nothing but its arguments, so that a replay draws the same whatever its script forces.
std::uint64_t TimedRun::luck(RankId rank, std::uint32_t operation, int salt) const {
  return Fingerprint{}.add(job_.seed).add(rank).add(operation).add(salt).add(0).low >> 8U;
}

[[gnu::noinline]] void TimedRun::record(RankId rank, std::uint32_t operation, ChoiceKind kind,
                                        const Origin& origin, int pick) {
  if (const Decision* decision = script_.empty() ? nullptr : script_.find(rank, operation)) {
    script_.markDone(*decision);
  }
  if (outcome_.schedule.size() >= kMostDecisions) return;
  outcome_.schedule.push_back({{rank, operation, 0, kind}, origin.call(), pick, pick, origin.site});
}

[[gnu::noinline]] const Decision* TimedRun::scripted(RankId rank, std::uint32_t operation,
                                                     const Origin& origin) {
  const Decision* decision = script_.empty() ? nullptr : script_.find(rank, operation);
  if (decision != nullptr && (!Script::fits(*decision, origin.call()) || decision->pick < 0)) {
    refuse(script_.misfit(*decision, fmt::format("now it calls {} there", origin.call())), origin);
  }
  return decision;
}

Seconds TimedRun::now() {
  constexpr std::uint64_t kIdleLoop = 40;  // instructions
  constexpr std::uint64_t kReadsBeforeHurry = 1'000'000;
  const std::uint64_t before = outcome_.summary.instructions;
  Actor& actor = account();
  if (actor.streak) actor.streak->readsClock = true;
  // A loop that does nothing but watch the clock is hurried, by a thousandth of its time so far at most.
  const bool idle = outcome_.summary.instructions - before <= kIdleLoop &&
                    activityAtClockRead_ == activity_ && !actor.streak;
  activityAtClockRead_ = activity_;
  idleClockReads_ = idle ? idleClockReads_ + 1 : 0;
  const Seconds cost = kClockReadCost * (idleClockReads_ > kReadsBeforeHurry ? 1000 : 1);
  outcome_.summary.computing += cost;
  return std::exchange(actor.clock, actor.clock + cost);
}

void TimedRun::sleep(Seconds duration) {
  const EngineScope engine;
  Actor& actor = account();
  if (tracer_) tracer_.slept(actor.clock, mpisim_current_rank, duration);
  actor.clock += duration;
  outcome_.summary.sleeping += duration;
  if (actor.streak) actor.streak->hasEffects = true;
  if (std::exchange(activityAtSleep_, activity_) != activity_) sleepers_.clear();
  SleepWatch& watch = sleepers_[mpisim_current_rank];
  // It could be waiting for a file that a busy rank will write.
  if (!actor.streak && watch.isEndless(duration) && events_.size() < idleEvents_ + sleepers_.size()) {
    fail(watch.finding(mpisim_current_rank, host_.backtrace(mpisim_current_rank)), 1);
  }
  // Programs order their use of files by sleeping.
  catchUpKeepingAnswer();
}

void TimedRun::compute(double instructions, Seconds duration) {
  Actor& actor = account();
  duration += instructions * actor.secondsPerInstruction;
  actor.clock += duration;
  outcome_.summary.computing += duration;
  if (actor.streak) actor.streak->hasEffects = true;
}

int TimedRun::nodeOf(RankId rank) { return hardware_->nodeOf(rank); }

std::string_view TimedRun::nodeName(int node) {
  const EngineScope engine;
  return hardware_->nodeName(node);
}

void TimedRun::emit(int stream, std::string_view lines) {
  const Seconds time = std::max(actors_[mpisim_current_rank].clock, events_.now());
  if (tracer_) tracer_.wrote(time, mpisim_current_rank, stream, lines);
  if (!othersCanRun_ && time < events_.nextTime())
    return surroundings_.print(mpisim_current_rank, stream, lines);
  unprinted_ += lines.size();
  events_.schedule(time,
                   callback(Event::Print, texts_.keep({mpisim_current_rank, stream, std::string(lines)})));
}

void TimedRun::write(int stream, std::string_view text) {
  constexpr std::uint64_t kMostUnprinted = 16U << 20U;
  constexpr std::uint64_t kLongRunAhead = 10'000'000;  // instructions
  const EngineScope engine;
  Actor& actor = account();
  if (actor.streak) {
    actor.streak->hasEffects = true;
    actor.streak->quietWork += text.size() * PollBudget::kInstructionsPerByteOfOutput;
  }
  if (text.empty()) {
    lines_.flush(mpisim_current_rank, emit_);
  } else {
    lines_.write(mpisim_current_rank, stream, text, emit_);
  }
  const bool userIsWaiting =
      text.empty() || outcome_.summary.instructions - instructionsAtResume_ > kLongRunAhead;
  if (unprinted_ > (userIsWaiting ? 0 : kMostUnprinted)) catchUpKeepingAnswer();
  if (text.empty()) surroundings_.print(mpisim_current_rank, stream, text);
}

void TimedRun::report(const Finding& finding) {
  const EngineScope engine;
  if (findings_.add(finding) == nullptr) return;
  if (tracer_) tracer_.found(actors_[mpisim_current_rank].clock, mpisim_current_rank, finding.code);
  if (job_.underDebugger && findings_.counts(finding)) mpisim_fault();
}

void TimedRun::fail(const Finding& finding, int status) {
  report(finding);
  if (outcome_.programStatus == 0) outcome_.programStatus = status;
  suspendAs(State::Dead);
}

[[gnu::noinline]] void TimedRun::refuse(std::string_view message, const Origin& origin) {
  const EngineScope engine;
  if (!outcome_.refusal) {
    outcome_.refusal = message;
    outcome_.refusalSite = origin.site;
  }
  deadline_ = -1;
  suspendAs(State::Dead);
}

}  // namespace mpisim
