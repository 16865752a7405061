#include "simcore/relay/process_driver.hpp"

#include <fmt/core.h>
#include <sys/wait.h>

#include <chrono>
#include <cstring>

#include "simcore/ranks/crash.hpp"
#include "support/refusal.hpp"

namespace mpisim::relay {
namespace {

// Such as the end of an interpreter. Looking for a way round a step decides only the speed, so real time may
// decide that.
constexpr std::chrono::microseconds kLongStep{300};

Fingerprint conductOf(const Said& said) {
  return Fingerprint::of(std::as_bytes(std::span(std::string_view(said.calls).substr(0, said.comparable))));
}

std::string withOutputInFront(const std::array<std::string, 2>& texts, std::string calls) {
  Writer writes;
  for (const Stream stream : {Stream::Out, Stream::Error}) {
    const std::string& text = texts.at(static_cast<int>(stream) - 1);
    if (!text.empty()) Calls::write<&Engine::write>(writes, stream, text);
  }
  writes.align();
  return writes.bytes.empty() ? std::move(calls) : writes.bytes + calls;
}

[[noreturn]] void refuseToGoOnWith(RankId rank) {
  throw Refusal(fmt::format(
      "rank {} does not repeat itself: given the same messages again, it made other MPI calls or sent other "
      "data. So no verdict can be given. It depends on something that mpisim does not control, such as the "
      "network, a file in /proc, the processor's own clock or random numbers, or a child process that runs "
      "beside it",
      rank));
}

}  // namespace

Said ProcessDriver::endOfProcess() const {
  const int status = link_.waitStatus();
  Ending ending{.status = WEXITSTATUS(status)};
  if (WIFSIGNALED(status)) {
    const char* name = sigabbrev_np(WTERMSIG(status));
    ending = {Stop::Crashed, 128 + WTERMSIG(status),
              findingFor({CrashCause::Signal, rank_, name != nullptr ? name : "RT"})};
  }
  Writer calls;
  Calls::write<&HostCalls::end>(calls, ending);
  return {calls.bytes, calls.bytes.size()};
}

std::optional<Said> ProcessDriver::give(const Moment& moment) {
  if (!moment.answer.empty()) {
    link_.orders.bytes = moment.answer;
    return link_.exchange();
  }
  if (!std::exchange(isStarted_, false)) link_.start();
  return link_.awaitCalls();
}

void ProcessDriver::startInThisProcess() {
  link_.startInThisProcess();
  isStarted_ = true;
}

// An equal state may have been given the answer already. The fingerprint of a landmark is known anyway.
Ref<Moment> ProcessDriver::earlierAlike(const Ref<Moment>& moment) {
  const bool isWorthALook = moment->isLandmark || beforeLongSteps_.contains(moment->conduct);
  if (!leavesCopies_ || !isWorthALook || !moment->memoryIsState) return moment;
  const std::optional<Fingerprint> print = look<&OrderTaker::printMemory>(moment, false);
  return print ? history_->firstAlike(Fingerprint(*print).add(rank_).add(moment->conduct), moment) : moment;
}

Ref<Moment> ProcessDriver::follow(const Ref<Moment>& from, std::string answer) {
  const Fingerprint given =
      history_ != nullptr ? Fingerprint::of(std::as_bytes(std::span(answer))) : Fingerprint{};
  const auto nameAfter = [&](const Ref<Moment>& earlier) {
    return (earlier ? Fingerprint(earlier->name) : Fingerprint{}.add(rank_)).add(given);
  };
  if (Ref<Moment> known = history_ != nullptr ? history_->find(nameAfter(from)) : nullptr) return known;
  const Ref<Moment> alike = from && history_ != nullptr ? earlierAlike(from) : from;
  if (Ref<Moment> known = alike != from ? history_->find(nameAfter(alike)) : nullptr) return known;

  if (from) bringTo(from);
  if (from) leaveCopyAtLandmark(*from);
  Ref<Moment> moment = new Moment(history_ != nullptr ? from : nullptr, std::move(answer), nameAfter(alike));
  const auto start = std::chrono::steady_clock::now();
  std::optional<Said> said = give(*moment);
  if (from && leavesCopies_) {
    const bool isLong = std::chrono::steady_clock::now() - start > kLongStep;
    isLong ? void(beforeLongSteps_.insert(from->conduct)) : void(beforeLongSteps_.erase(from->conduct));
  }
  if (!said) said = endOfProcess();
  if (history_ != nullptr) moment->conduct = conductOf(*said);
  moment->keep(withOutputInFront(link_.takeOutsideOutput(), std::move(said->calls)));
  if (history_ != nullptr) history_->add(moment);
  return at_ = moment;
}

// A copy at the very start keeps the addresses of libraries the same where the kernel would move them.
void ProcessDriver::leaveCopyAtLandmark(Moment& moment) {
  if (!leavesCopies_ || (moment.before && !moment.isLandmark) || moment.copy.process != 0 ||
      !moment.memoryIsState)
    return;
  moment.copy = link_.order<&OrderTaker::leaveCopy>().value_or(Copy{});
  if (!history_->useSleeper(moment.copy.process) && isChild(moment.copy.process))
    history_->addSleeper(moment.copy);
}

bool ProcessDriver::takeUp(Moment& moment) {
  const Copy copy = std::exchange(moment.copy, {});
  if (copy.process == 0 || !history_->useSleeper(copy.process)) return false;
  std::uint64_t& lost = latestImagesLost_[copy.process];
  if (copy.bytes == 0 && copy.image <= lost) return false;
  const auto takesImage = [&] {
    return link_.order<&OrderTaker::takeUp>(copy.image).value_or(Copy{}).process != 0;
  };
  if (!link_.isRunning() || !takesImage()) {
    at_ = nullptr;
    if (!link_.revive(copy.process)) {
      history_->dropSleeper(copy.process);
      return false;
    }
    if (copy.bytes == 0 && !takesImage()) {
      lost = copy.image;
      return false;
    }
  }
  moment.copy = copy;
  return true;
}

void ProcessDriver::bringTo(const Ref<Moment>& moment, bool fromStart) {
  std::vector<Moment*> way;
  for (Moment* step = moment.get(); step != nullptr; step = step->before.get()) {
    if ((!fromStart && step == at_) || ((!fromStart || !step->before) && takeUp(*step))) break;
    way.push_back(step);
  }
  std::reverse(way.begin(), way.end());
  retrace(way);
  at_ = moment;
}

void ProcessDriver::retrace(std::span<Moment* const> way) {
  for (Moment* step : way) {
    if (step->before) leaveCopyAtLandmark(*step->before);
    const std::optional<Said> said = give(*step);
    if (conductOf(said ? *said : endOfProcess()) != step->conduct) refuseToGoOnWith(rank_);
    link_.takeOutsideOutput();
  }
}

void ProcessDriver::repeat(const Ref<Moment>& moment) {
  leavesCopies_ = false;
  bringTo(moment, true);
}

}  // namespace mpisim::relay
