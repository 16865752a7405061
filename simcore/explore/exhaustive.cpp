#include "simcore/explore/exhaustive.hpp"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "simcore/explore/single_execution.hpp"

namespace mpisim {
namespace {

constexpr std::uint32_t kSlotsPerShard = 8;
constexpr std::size_t kMostCircles = 8;

}  // namespace

bool Exhaustive::search(const Plan& plan, const std::function<bool()>& enough) {
  plan_ = path_.agreesWithOtherShards() ? plan : Plan{plan.helpers};
  hireHelpers();
  bool complete = false;
  while (true) {
    const std::uint64_t sendsBefore = path_.context.sends.growth();
    complete = pass(enough);
    // Within a circle, promises were listed before all that follows the ready options had been seen.
    if (!complete || !sawCircle_ || path_.context.sends.growth() == sendsBefore) break;
    dismissHelpers();
    table_ = {};
  }
  dismissHelpers();
  return complete;
}

bool Exhaustive::pass(const std::function<bool()>& enough) {
  depth_ = 0;
  total_ = 0;
  onPath_.clear();
  path_.begin(pollBound_);
  const auto shards = static_cast<std::uint32_t>(plan_.shardCount);
  std::optional<Result> result = enter({0, shards == 1 ? 1 : shards * kSlotsPerShard}, true);
  std::uint64_t discoveries = path_.discoveries;
  for (std::uint32_t turns = 1; depth_ > 0; ++turns) {
    Frame& frame = frames_[depth_ - 1];
    if (result) {
      frame.result.schedules = addSchedules(frame.result.schedules, result->schedules);
      frame.result.whole = frame.result.whole && result->whole;
      frame.result.clean = frame.result.clean && result->clean;
      if (frame.next <= frame.ready && result->whole && frame.mark.state.common.promises.empty())
        frame.trusted = true;
    }
    if (path_.mustStop() || enough()) return false;
    if (turns % 1024 == 0) path_.heartbeat->schedules = schedules();
    if (helper_ == 0 && std::exchange(discoveries, path_.discoveries) != path_.discoveries) {
      // They would go on taking it for new.
      hireHelpers();
    }
    result = descend(frame);
  }
  total_ = result ? result->schedules : 0;
  return !path_.mustStop();
}

// Goes on to the next choice and opens a frame for it, unless the result is known at once.
std::optional<Exhaustive::Result> Exhaustive::enter(Slots slots, bool trusted) {
  Execution& execution = path_.execution();
  path_.context.settings.trustsSendRecord = trusted;
  const std::uint64_t discoveries = path_.discoveries;
  const Execution::Halt halt = path_.proceed();
  const bool clean = helper_ == 0 || path_.discoveries == discoveries;
  if (!clean) noteDiscovery();
  const bool ends = halt == Execution::Halt::Finished || halt == Execution::Halt::Stuck;
  const std::uint64_t here = ends && owns({slots.first, 1}) ? 1 : 0;
  if ((halt != Execution::Halt::Choice && halt != Execution::Halt::Stuck) || path_.mustStop()) {
    return Result{here, true, clean};
  }

  Fingerprint key = execution.fingerprint();
  if (onPath_.contains(key) && !execution.now.fair) {
    // Only a circle in which every rank had its turn shows that there is nothing further.
    execution.now.fair = true;
    return enter(slots, trusted);
  }
  if (onPath_.contains(key)) {
    if (helper_ != 0) ::_exit(0);
    sawCircle_ = true;
    if (circles.size() < kMostCircles && execution.now.promises.empty()) circles.push_back(path_.schedule());
    return Result{};
  }
  if (slots.count == 1) {
    if (const auto known = table_.find(key)) return Result{*known, true, clean};
    if (const auto known = unclean_.find(key); known != unclean_.end()) return known->second;
  }

  if (depth_ == frames_.size()) frames_.emplace_back();
  Frame& frame = frames_[depth_++];
  onPath_.insert(key);
  frame.key = key;
  frame.point = execution.choice();
  frame.options.clear();
  execution.addReadyOptions(frame.point, frame.options);
  execution.mark(frame.mark);
  frame.ready = frame.options.size();
  frame.next = 0;
  frame.hasPromises = false;
  frame.trusted = trusted && !execution.now.promises.empty();
  frame.current = true;
  frame.cleanOnTheWay = clean;
  frame.slots = slots;
  frame.result = {here, slots.count == 1, true};
  if (helper_ == 1) std::reverse(frame.options.begin(), frame.options.end());
  if (frame.ready > 0) frame.natural = frame.options[helper_ == 1 ? frame.ready - 1 : 0];
  for (std::size_t i = 1; helper_ > 1 && i < frame.ready; ++i) {
    std::swap(frame.options[i], frame.options[Fingerprint(key).add(helper_).add(i).low % (i + 1)]);
  }
  return std::nullopt;
}

std::optional<Exhaustive::Result> Exhaustive::descend(Frame& frame) {
  if (frame.next == frame.options.size() && !frame.hasPromises) {
    if (!std::exchange(frame.current, true)) path_.returnTo(frame.mark, depth_ - 1);
    path_.context.settings.trustsSendRecord = frame.trusted;
    path_.execution().addPromises(frame.point, frame.options);
    frame.hasPromises = true;
  }
  if (frame.next == frame.options.size()) return leave();

  const std::size_t index = frame.next++;
  const Slots slots = slotsOf(frame, index);
  if (!owns(slots)) return Result{0, false, true};
  if (!std::exchange(frame.current, false)) path_.returnTo(frame.mark, depth_ - 1);
  path_.take(frame.options[index], frame.ready > 0 ? &frame.natural : nullptr);
  return enter(slots, frame.trusted);
}

Exhaustive::Result Exhaustive::leave() {
  const Frame& frame = frames_[--depth_];
  onPath_.erase(frame.key);
  Result result = frame.result;
  if (result.whole && result.clean) table_.insert(frame.key, result.schedules);
  if (result.whole && !result.clean) unclean_.emplace(frame.key, result);
  result.clean = result.clean && frame.cleanOnTheWay;
  return result;
}

// Ready options share out the frame's slots. Promises, which differ from shard to shard, go by their pick.
Exhaustive::Slots Exhaustive::slotsOf(const Frame& frame, std::size_t option) const {
  const Slots all = frame.slots;
  if (all.count == 1) return all;
  const Option& chosen = frame.options[option];
  if (option >= frame.ready)
    return {all.first + static_cast<std::uint32_t>(chosen.pick + chosen.poll) % all.count, 1};
  const auto ready = static_cast<std::uint32_t>(frame.ready);
  const auto index = static_cast<std::uint32_t>(
      std::count_if(frame.options.begin(), frame.options.begin() + ready, [&](const Option& other) {
        return std::pair(other.poll, other.pick) < std::pair(chosen.poll, chosen.pick);
      }));
  if (ready >= all.count) return {all.first + index % all.count, 1};
  const std::uint32_t first = index * all.count / ready;
  return {all.first + first, (index + 1) * all.count / ready - first};
}

bool Exhaustive::owns(Slots slots) const {
  const auto shards = static_cast<std::uint32_t>(plan_.shardCount);
  return (plan_.shard - 1 + shards - slots.first % shards) % shards < slots.count;
}

std::uint64_t Exhaustive::schedules() const {
  std::uint64_t sum = total_;
  for (std::size_t i = 0; i < depth_; ++i) sum = addSchedules(sum, frames_[i].result.schedules);
  return sum;
}

double Exhaustive::progress() const {
  double done = 0;
  double share = 1;
  for (std::size_t i = 0; i < depth_ && frames_[i].next > 0; ++i) {
    share /= static_cast<double>(frames_[i].options.size());
    done += share * static_cast<double>(frames_[i].next - 1);
  }
  return done;
}

void Exhaustive::noteDiscovery() {
  const Heartbeat& own = *path_.heartbeat;
  if (helper_ != 1 || lead_[0].count != 0) return;
  std::copy_n(own.deviations.begin(), own.deviationCount, lead_[0].deviations.begin());
  lead_[0].count = own.deviationCount;
}

Schedule Exhaustive::helpersLead() const {
  Schedule schedule;
  for (const Heartbeat::Deviation& each : std::span(lead_[0].deviations).first(lead_[0].count)) {
    append(schedule, {each.key, "", each.pick, each.naturalPick});
  }
  return schedule;
}

void Exhaustive::hireHelpers() {
  dismissHelpers();
  if (plan_.helpers == 0) return;
  table_.share();
  lead_[0].count = 0;
  const pid_t parent = ::getpid();
  for (int number = 1; number <= plan_.helpers; ++number) {
    const pid_t process = ::fork();
    if (process > 0) helperProcesses_.push_back(process);
    if (process != 0) continue;
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    helper_ = number;
    path_.becomeHelper();
    if (::getppid() == parent) pass([] { return false; });
    ::_exit(0);
  }
}

void Exhaustive::dismissHelpers() {
  for (const pid_t process : helperProcesses_) ::kill(process, SIGKILL);
  for (const pid_t process : helperProcesses_) ::waitpid(process, nullptr, 0);
  helperProcesses_.clear();
}

}  // namespace mpisim
