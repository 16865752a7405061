#include "simcore/explore/step_recorder.hpp"

#include <algorithm>

#include "simcore/choice/machine_table.hpp"
#include "simcore/diagnosis/misuse.hpp"
#include "simcore/ranks/this_rank.hpp"
#include "simcore/rules/poll_budget.hpp"

namespace mpisim {
namespace {

constexpr std::size_t kMostPrinted = 64U << 20U;
constexpr Seconds kMostOwnTime = 1e-3;
constexpr Seconds kMostOversleeping = 1e-3;
constexpr std::size_t kMostOvertaken = 16;
constexpr std::uint64_t kMostCostOfWaitingOut = 1'000'000'000;

}  // namespace

StepRecorder::StepRecorder(const Job& job, RankHost& rankHost)
    : EngineWithGroups(rankHost, job.ranks, true), job_(job), scrubs_(this_rank::scrubbing) {}

Ref<Step> StepRecorder::record(RankId rank, const Step* from, const Prompt& prompt, Heartbeat& heartbeat) {
  reply = prompt.reply;
  patience_ = prompt.patience;
  step_ = new Step;
  if (prompt.isServiceMessage()) step_->block = from->block;
  timeBefore_ = prompt.time;
  step_->ownTime = from != nullptr ? from->ownTime : 0;
  timeAtStart_ = time();
  work_ = 0;
  sleeps_ = {};
  prints_ = {};
  printed_ = 0;
  lastMissed_.assign(patience_.keys.size(), 0);

  heartbeat.runningRank = mpisim_current_rank = rank;
  const Stop stop = resumeWatchingPrints(rank);
  this_rank::scrubbing = scrubs_;
  mpisim_current_rank = -1;
  recordOvertaken();
  recordLingering();
  if (stop != Stop::Suspended) {
    std::optional<Finding> failure = failureOf(host, rank, stop);
    blockOn(failure ? Block::Kind::Dead : Block::Kind::Ended, {}).status = host.exitStatus();
    if (failure) step_->actions.emplace_back(Ref<SharedFinding>(new SharedFinding(std::move(*failure))));
  }
  heartbeat.lastSite = step_->block->origin.site;
  step_->cost = PollBudget::cost(step_->misses, work_ + host.takeInstructions());
  heartbeat.computed += step_->cost + std::exchange(bytesSent_, 0);
  step_->allPollsRecur = std::all_of(lastMissed_.begin(), lastMissed_.end(),
                                     [&](std::uint64_t last) { return last > step_->misses / 2; });
  return std::move(step_);
}

Stop StepRecorder::resumeWatchingPrints(RankId rank) {
  Stop stop = host.resume(rank);
  for (; std::exchange(pausedInPrint_, false); stop = host.resume(rank)) {
    work_ += host.takeInstructions();
    const bool repeats = prints_.repeats(host, rank, {clockReads_, 0});
    if (!repeats && prints_.cost() < PollBudget(job_.spinLimit, 1).instructions) continue;
    fail(repeats ? prints_.repeatFinding(host, rank) : prints_.budgetFinding(host, rank), 1);
    break;
  }
  return stop;
}

void StepRecorder::act(Action action) {
  prints_ = {};
  recordLingering();
  step_->actions.push_back(std::move(action));
  step_->communicates = true;
  sleeps_ = {};
  this_rank::scrubbing = scrubs_;
}

void StepRecorder::recordOvertaken() {
  for (; !overtaken_.empty(); overtaken_.pop_back()) act(std::move(overtaken_.back()));
}

void StepRecorder::linger(Seconds duration) {
  lingered_ += duration;
  step_->lingers += duration;
}

void StepRecorder::recordLingering() {
  if (lingered_ > 0) step_->actions.emplace_back(action::Lingers{std::exchange(lingered_, 0)});
}

Block& StepRecorder::blockOn(Block::Kind kind, const Origin& origin) {
  step_->block = new Block;
  step_->block->kind = kind;
  step_->block->origin = origin;
  return *step_->block;
}

// True if this poll finds nothing without the rank being stopped.
bool StepRecorder::absorbs(std::uint64_t pollKey) {
  this_rank::scrubbing = scrubs_;
  const std::span<const std::uint64_t> keys = patience_.keys;
  const auto key = std::lower_bound(keys.begin(), keys.end(), pollKey);
  if (step_->communicates || key == keys.end() || *key != pollKey) return false;
  work_ += host.takeInstructions();
  const std::uint64_t misses = step_->misses;
  const std::uint64_t cost = PollBudget::cost(misses, work_);
  // A few rounds are needed to tell which polls recur.
  if ((misses >= patience_.mostMisses || cost >= patience_.mostCost) && misses >= 4 * keys.size()) {
    const bool timed = patience_.until > 0 && time() > timeAtStart_;
    step_->readsClock = step_->readsClock || timed;
    step_->outOfPatience = !timed || time() >= patience_.until || cost >= kMostCostOfWaitingOut;
    if (step_->outOfPatience) return false;
  }
  lastMissed_[key - keys.begin()] = ++step_->misses;
  // Scrubbing would take most of the time of a long run of polls.
  this_rank::scrubbing = false;
  reply.completions = {};
  return true;
}

Replied StepRecorder::wait(const Await& awaited) {
  const EngineScope engine;
  std::uint64_t key = 0;
  if (awaited.poll) {
    pollKey_.add(awaited.origin.site).add(static_cast<int>(awaited.mode));
    for (const RequestId id : awaited.requests) pollKey_.add(id);
    key = pollKey_.take().low;
    if (absorbs(key)) return Replied::Now;
  }
  Block& block = blockOn(Block::Kind::Wait, awaited.origin);
  block.mode = awaited.mode;
  block.poll = awaited.poll;
  block.pollKey = key;
  block.requests.assign(awaited.requests.begin(), awaited.requests.end());
  return Replied::OnceResumed;
}

Replied StepRecorder::probe(const Probe& probe) {
  const EngineScope engine;
  const Receive& pattern = probe.pattern;
  const std::uint64_t key =
      pollKey_.add(pattern.origin.site).add(pattern.context).add(pattern.source, pattern.tag).take().low;
  if (probe.poll && absorbs(key)) return Replied::Now;
  Block& block = blockOn(Block::Kind::Probe, pattern.origin);
  block.poll = probe.poll;
  block.take = probe.take;
  block.isWait = probe.isWait;
  block.pollKey = key;
  block.pattern = pattern;
  return Replied::OnceResumed;
}

Replied StepRecorder::chooseThread(std::span<const ThreadOption> options) {
  const EngineScope engine;
  Block& block = blockOn(Block::Kind::Wait, options.front().origin);
  block.mode = WaitFor::Any;
  block.threads.assign(options.begin(), options.end());
  for (ThreadOption& option : block.threads) {
    option.call = *callsOfThreads_.emplace(option.call).first;
    if (option.when != ThreadOption::When::Now) block.requests.push_back(option.request);
  }
  return Replied::OnceResumed;
}

Replied StepRecorder::cancel(RequestId request) {
  const EngineScope engine;
  blockOn(Block::Kind::Cancel, {}).requests = {request};
  return Replied::OnceResumed;
}

Replied StepRecorder::accessFiles(Bytes request) {
  const EngineScope engine;
  blockOn(Block::Kind::Files, {}).data = Blob::copyOf(request);
  return Replied::OnceResumed;
}

Replied StepRecorder::fail(const Finding& finding, int status) {
  const EngineScope engine;
  report(finding);
  blockOn(Block::Kind::Dead, {}).status = status;
  if (reply.interruption == Reply::Interruption::None) return Replied::OnceResumed;
  reply.interruption = Reply::Interruption::LastLook;
  return Replied::Now;
}

Replied StepRecorder::refuse(std::string_view message, const Origin& origin) {
  const EngineScope engine;
  blockOn(Block::Kind::Refused, origin).data = Blob::copyOf(std::as_bytes(std::span(message)));
  return Replied::OnceResumed;
}

void StepRecorder::send(const Send& operation, Bytes data, bool /*lend*/) {
  const EngineScope engine;
  bytesSent_ += data.size();
  action::Sends sending{operation};
  sending.data.assign(data);
  if (!operation.isOvertaken) return act(std::move(sending));
  overtaken_.push_back(std::move(sending));
  step_->communicates = true;
}

// A blocking send can be overtaken only if it is buffered.
Replied StepRecorder::sendAndWait(const Send& operation, Bytes data, bool lend) {
  if (!operation.isOvertaken || operation.mode != SendMode::Standard || overtaken_.size() >= kMostOvertaken)
    return Engine::sendAndWait(operation, data, lend);
  Send buffered = operation;
  buffered.mode = SendMode::Immediate;
  send(buffered, data, lend);
  reply.completions = {};
  return Replied::Now;
}

void StepRecorder::receive(const Receive& operation) {
  const EngineScope engine;
  act(operation);
}

Replied StepRecorder::collective(const Collective& operation, Bytes head, Bytes body,
                                 const CollectiveLists& lists) {
  const EngineScope engine;
  bytesSent_ += body.size();
  act(action::Enters{operation,
                     head.empty() && body.empty() ? nullptr : Blob::copyOf(head, body),
                     {lists.needed.begin(), lists.needed.end()}});
  return Replied::Now;
}

void StepRecorder::completed(RequestId request, const Origin& origin) {
  const EngineScope engine;
  act(action::Completes{request, origin});
}

void StepRecorder::release(RequestId request) {
  const EngineScope engine;
  recordOvertaken();
  act(action::Releases{request});
}

// Neither counts as communication, so a loop that polls memory stays a run of polls.
void StepRecorder::access(std::span<const ResourceAccess> accesses) {
  const EngineScope engine;
  // Such a loop makes the same few accesses in every round.
  constexpr std::ptrdiff_t kLongestRound = 8;
  const auto isSame = [&](const Action& earlier) {
    const auto* logged = std::get_if<action::Accesses>(&earlier);
    return logged != nullptr &&
           std::ranges::equal(std::as_bytes(std::span(logged->accesses)), std::as_bytes(accesses));
  };
  const auto latest = step_->actions.rbegin();
  if (step_->misses > 0 && !step_->communicates && reply.completions.empty() &&
      std::all_of(accesses.begin(), accesses.end(),
                  [](const ResourceAccess& each) { return each.batch == 0; }) &&
      std::any_of(latest, latest + std::min(kLongestRound, std::ssize(step_->actions)), isSame))
    return;
  step_->actions.emplace_back(action::Accesses{{accesses.begin(), accesses.end()}});
}

void StepRecorder::order(const Ordering& ordering) {
  const EngineScope engine;
  recordLingering();
  step_->actions.emplace_back(ordering);
}

void StepRecorder::recall(Address site) {
  const EngineScope engine;
  step_->actions.emplace_back(action::Recalls{site});
}

Machine StepRecorder::machineFor(Variation variation) {
  step_->variationsUsed |= 1U << static_cast<unsigned>(variation);
  return job_.machine;
}

int StepRecorder::nodeOf(RankId rank) {
  if (job_.hardware.ranksPerNode <= 0 && job_.hardware.cores == 0) {
    machineFor(Variation::NodeEach);
    machineFor(Variation::UnevenNodes);
  }
  return nodeUnasked(rank);
}

int StepRecorder::nodeUnasked(RankId rank) {
  const HardwareOptions& hardware = job_.hardware;
  const int ranksPerNode = hardware.ranksPerNode > 0 ? hardware.ranksPerNode : hardware.cores;
  return mpisim::nodeOf(rank, job_.ranks, ranksPerNode, job_.machine);
}

std::string_view StepRecorder::nodeName(int node) {
  const EngineScope engine;
  return nodeName_ = "node-" + std::to_string(node);
}

Replied StepRecorder::write(Stream stream, std::string_view text) {
  const EngineScope engine;
  if (text.empty()) return Replied::Now;
  work_ += text.size() * PollBudget::kInstructionsPerByteOfOutput;
  pausedInPrint_ = step_->misses == 0 && prints_.wantsLook(text.size());
  if (printed_ <= kMostPrinted) keepPrinted(stream, text);
  return Replied{!pausedInPrint_};
}

void StepRecorder::keepPrinted(Stream stream, std::string_view text) {
  auto* last = step_->actions.empty() ? nullptr : std::get_if<action::Writes>(&step_->actions.back());
  const Address site = job_.recordsEvents ? host.siteOf(mpisim_current_rank) : 0;
  if (last != nullptr && last->stream == static_cast<int>(stream) &&
      (last->site == site || !last->text.ends_with('\n'))) {
    last->text += text;
  } else {
    step_->actions.emplace_back(action::Writes{static_cast<int>(stream), std::string(text), site});
    printed_ += sizeof(Action);
  }
  if ((printed_ += text.size()) > kMostPrinted)
    step_->actions.emplace_back(
        action::Writes{static_cast<int>(stream), "\n[mpisim: more output is left out here]\n"});
}

Replied StepRecorder::report(const Finding& finding) {
  const EngineScope engine;
  step_->actions.emplace_back(Ref<SharedFinding>(new SharedFinding(finding)));
  if (job_.underDebugger && (finding.isFault() || job_.strict))
    reply.interruption = Reply::Interruption::Debugger;
  return Replied::Now;
}

// Readings take longer as time passes, so that a loop that waits for a timeout soon ends.
Seconds StepRecorder::now() {
  const Seconds reading = time();
  const Seconds duration = std::clamp(reading / 1000, 1e-6, 1e-2);
  step_->readsClock = true;
  ++clockReads_;
  if (step_->ownTime + duration <= kMostOwnTime) {
    step_->ownTime += duration;
  } else {
    linger(duration);
  }
  return reading;
}

Replied StepRecorder::sleep(Seconds duration) {
  // Only a program that reads a clock can tell, so this is no use of the variation.
  const bool oversleeps = job_.machine.variation == Variation::SkewedClocks && mpisim_current_rank % 3 == 0;
  linger(duration + (oversleeps ? std::min(duration / 10, kMostOversleeping) : 0));
  if (step_->misses > 0 || !sleeps_.isEndless(duration)) return Replied::Now;
  const EngineScope engine;
  return fail(sleeps_.finding(mpisim_current_rank, host.backtrace(mpisim_current_rank)), 1);
}

void StepRecorder::compute(double instructions, Seconds duration) { linger(duration + instructions * 1e-9); }

}  // namespace mpisim
