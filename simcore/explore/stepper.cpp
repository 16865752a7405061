#include "simcore/explore/stepper.hpp"

#include <algorithm>
#include <bit>

#include "simcore/base/engine_scope.hpp"
#include "simcore/diagnosis/debugger.hpp"
#include "simcore/diagnosis/misuse.hpp"
#include "simcore/ranks/this_rank.hpp"
#include "simcore/rules/poll_budget.hpp"

namespace mpisim {
namespace {

constexpr std::size_t kCheapToSave = 256U << 10U;
constexpr std::uint64_t kCostlyEffort = 12;
constexpr std::uint64_t kInstructionsPerEffort = 20'000;

}  // namespace

Stepper::Stepper(const Job& job, RankHost& host, Heartbeat& heartbeat)
    : Driver(job.ranks, true),
      job_(job),
      host_(host),
      heartbeat_(&heartbeat),
      loaded_(job.ranks),
      scrubs_(this_rank::scrubbing) {}

Ref<Step> Stepper::advance(RankId rank, Step* from, Seconds clock, const Prompt& prompt, bool keep) {
  ++effort_;
  if (from == nullptr || !from->after) return execute(rank, from, clock, prompt);

  // A step that read the clock holds for that time only.
  const Fingerprint key = Fingerprint(from->after->fingerprint).add(rank).add(prompt.fingerprint);
  const Fingerprint timedKey = Fingerprint(key).add(std::bit_cast<std::uint64_t>(clock));
  if (!memory_) memory_ = std::make_unique<StepMemory>();
  Ref<Step> step = memory_->recall(key);
  if (step && step->readsClock) step = memory_->recall(timedKey);
  if (step) return step;

  const std::uint64_t effortBefore = effort_;
  step = execute(rank, from, clock, prompt);
  if (keep && host_.stateSize(rank) <= kCheapToSave) save(rank, *step);
  if (step->after || step->block->isFinal()) {
    const bool wasCostly = effort_ - effortBefore > kCostlyEffort;
    memory_->remember(key, step, wasCostly);
    if (step->readsClock) memory_->remember(timedKey, step, wasCostly);
  }
  return step;
}

void Stepper::save(RankId rank, Step& step) {
  if (step.after || step.block->isFinal()) return;
  effort_ += host_.stateSize(rank) / kCheapToSave * 16;
  step.after = loaded_[rank].latest = host_.save(rank, loaded_[rank].latest.get());
}

void Stepper::load(RankId rank, Step* step) {
  Loaded& loaded = loaded_[rank];
  if (loaded.step == step) return;
  if (step == nullptr) {
    host_.reset(rank);
  } else if (!loaded.step || !loaded.step->after ||
             loaded.step->after->fingerprint != step->after->fingerprint) {
    host_.restore(rank, *step->after);
    loaded.latest = step->after;
  }
  loaded.step = step;
}

Ref<Step> Stepper::execute(RankId rank, Step* from, Seconds clock, const Prompt& prompt) {
  load(rank, from);
  prompt_ = prompt;
  step_ = new Step;
  if (prompt.isServiceMessage) step_->block = from->block;
  clockBefore_ = clock;
  work_ = 0;
  sleeps_ = {};
  lastMissed_.assign(prompt.missedKeys.size(), 0);

  heartbeat_->runningRank = mpisim_current_rank = rank;
  finish(rank, host_.resume(rank));
  this_rank::scrubbing = scrubs_;
  mpisim_current_rank = -1;

  effort_ += 4 + PollBudget::cost(step_->misses, work_ + host_.takeInstructions()) / kInstructionsPerEffort;
  step_->allPollsRecur = std::all_of(lastMissed_.begin(), lastMissed_.end(),
                                     [&](std::uint64_t last) { return last > step_->misses / 2; });
  loaded_[rank].step = step_;
  return std::move(step_);
}

void Stepper::finish(RankId rank, Stop stop) {
  if (stop == Stop::Suspended) return;
  const int status = host_.exitStatus();
  const bool failed = stop == Stop::Crashed || status != 0;
  if (failed) {
    step_->actions.emplace_back(Ref<SharedFinding>(new SharedFinding(
        stop == Stop::Crashed ? host_.crash() : nonzeroExit(rank, status, host_.backtrace(rank)))));
  }
  blockOn(failed ? Block::Kind::Dead : Block::Kind::Ended, {}).status = status;
}

void Stepper::showFault(RankId rank, Step* step) {
  load(rank, step);
  showingFault_ = true;
  mpisim_current_rank = rank;
  host_.resume(rank);
}

void Stepper::act(Action action) {
  step_->actions.push_back(std::move(action));
  step_->communicates = true;
  sleeps_ = {};
  this_rank::scrubbing = scrubs_;
}

Block& Stepper::blockOn(Block::Kind kind, const Origin& origin) {
  heartbeat_->lastSite = origin.site;
  step_->block = new Block;
  step_->block->kind = kind;
  step_->block->origin = origin;
  return *step_->block;
}

// True if this poll finds nothing without the engine being asked.
bool Stepper::absorbs(std::uint64_t pollKey) {
  this_rank::scrubbing = scrubs_;
  const std::span<const std::uint64_t> keys = prompt_.missedKeys;
  const auto key = std::lower_bound(keys.begin(), keys.end(), pollKey);
  if (step_->communicates || key == keys.end() || *key != pollKey) return false;
  work_ += host_.takeInstructions();
  const std::uint64_t misses = step_->misses;
  // A few rounds are needed to tell which polls recur.
  const bool spent = misses >= prompt_.mostMisses || PollBudget::cost(misses, work_) >= prompt_.mostCost;
  if (spent && misses >= 4 * keys.size()) {
    step_->outOfPatience = true;
    return false;
  }
  lastMissed_[key - keys.begin()] = ++step_->misses;
  // Scrubbing would take most of the time of a long run of polls.
  this_rank::scrubbing = false;
  return true;
}

// The functions that record are not inlined, so that no value of the engine's stays in a frame or a
// register of the suspended rank, where it would tell equal states apart.
[[gnu::noinline]] bool Stepper::recordWait(WaitFor mode, std::span<const RequestId> requests, bool poll,
                                           const Origin& origin) {
  const EngineScope engine;
  Fingerprint key;
  if (poll) {
    key.add(origin.site).add(static_cast<int>(mode));
    for (const RequestId id : requests) key.add(id);
    if (absorbs(key.low)) return false;
  }
  Block& block = blockOn(Block::Kind::Wait, origin);
  block.mode = mode;
  block.poll = poll;
  block.pollKey = key.low;
  block.requests.assign(requests.begin(), requests.end());
  return true;
}

[[gnu::noinline]] bool Stepper::recordProbe(const Receive& pattern, bool poll, bool take) {
  const EngineScope engine;
  const std::uint64_t key =
      Fingerprint{}.add(pattern.origin.site).add(pattern.context).add(pattern.source).add(pattern.tag).low;
  if (poll && absorbs(key)) return false;
  Block& block = blockOn(Block::Kind::Probe, pattern.origin);
  block.poll = poll;
  block.take = take;
  block.pollKey = key;
  block.pattern = pattern;
  block.pattern.request = kProbe;
  return true;
}

[[gnu::noinline]] void Stepper::recordOther(Block::Kind kind, RequestId request, Bytes data,
                                            const Origin& origin) {
  const EngineScope engine;
  Block& block = blockOn(kind, origin);
  if (request != kNone) block.requests = {request};
  block.data = Blob::copyOf(data);
}

// Returns true if the rank was resumed for something else than the answer that it waits for.
[[gnu::noinline]] bool Stepper::attend() {
  if (showingFault_) mpisim_fault();
  if (!showingFault_ && prompt_.isServiceMessage) port::shimHooks.serve(prompt_.completions.front());
  return showingFault_ || prompt_.isServiceMessage;
}

void Stepper::suspend() {
  do {
    this_rank::scrub();
    host_.suspend();
  } while (attend());
}

std::span<const Completion> Stepper::wait(WaitFor mode, std::span<const RequestId> requests, bool poll,
                                          const Origin& origin) {
  if (!recordWait(mode, requests, poll, origin)) return {};
  suspend();
  return prompt_.completions;
}

const Completion* Stepper::probe(const Receive& pattern, bool poll, bool take) {
  if (!recordProbe(pattern, poll, take)) return nullptr;
  suspend();
  return prompt_.completions.empty() ? nullptr : prompt_.completions.data();
}

void Stepper::cancel(RequestId request) {
  recordOther(Block::Kind::Cancel, request, {}, {});
  suspend();
}

Bytes Stepper::accessFiles(Bytes request) {
  recordOther(Block::Kind::Files, kNone, request, {});
  suspend();
  return prompt_.reply;
}

void Stepper::fail(const Finding& finding, int status) {
  report(finding);
  recordOther(Block::Kind::Dead, kNone, {}, {});
  step_->block->status = status;
  suspend();
}

void Stepper::refuse(std::string_view message, const Origin& origin) {
  recordOther(Block::Kind::Refused, kNone, std::as_bytes(std::span(message)), origin);
  suspend();
}

void Stepper::send(const Send& operation, Bytes data, bool /*lend*/) {
  const EngineScope engine;
  act(action::Sends{operation, data.empty() ? nullptr : Blob::copyOf(data)});
}

void Stepper::receive(const Receive& operation) {
  const EngineScope engine;
  act(operation);
}

void Stepper::collective(const Collective& operation, Bytes head, Bytes body, const CollectiveLists& lists) {
  const EngineScope engine;
  act(action::Enters{operation,
                     head.empty() && body.empty() ? nullptr : Blob::copyOf(head, body),
                     {lists.needed.begin(), lists.needed.end()}});
}

void Stepper::completed(RequestId request, const Origin& origin) {
  const EngineScope engine;
  act(action::Completes{request, origin});
}

void Stepper::release(RequestId request) {
  const EngineScope engine;
  act(action::Releases{request});
}

void Stepper::write(int stream, std::string_view text) {
  const EngineScope engine;
  if (text.empty()) return;
  work_ += text.size() * PollBudget::kInstructionsPerByteOfOutput;
  auto* last = step_->actions.empty() ? nullptr : std::get_if<action::Writes>(&step_->actions.back());
  if (last != nullptr && last->stream == stream) {
    last->text += text;
  } else {
    step_->actions.emplace_back(action::Writes{stream, std::string(text)});
  }
}

void Stepper::report(const Finding& finding) {
  const EngineScope engine;
  step_->actions.emplace_back(Ref<SharedFinding>(new SharedFinding(finding)));
  if (job_.underDebugger && (finding.isFault() || job_.strict)) mpisim_fault();
}

// The clock follows only the rank's own sleeps and readings, or no two schedules would meet in one
// state. Readings take longer as time passes, so that a loop that waits for a timeout soon ends.
Seconds Stepper::now() {
  const Seconds time = step_->clockAfter(clockBefore_);
  step_->readsClock = true;
  step_->clock = time + std::clamp(time / 1000, 1e-6, 1e-2);
  return time;
}

void Stepper::sleep(Seconds duration) {
  step_->clock += duration;
  if (step_->misses > 0 || !sleeps_.isEndless(duration)) return;
  const EngineScope engine;
  fail(sleeps_.finding(mpisim_current_rank, host_.backtrace(mpisim_current_rank)), 1);
}

void Stepper::compute(double instructions, Seconds duration) {
  step_->clock += duration + instructions * 1e-9;
}

}  // namespace mpisim
