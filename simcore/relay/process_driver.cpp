#include "simcore/relay/process_driver.hpp"

#include <fmt/core.h>
#include <sys/wait.h>

#include <chrono>
#include <cstring>

#include "simcore/ranks/crash.hpp"
#include "support/refusal.hpp"

namespace mpisim::relay {
namespace {

// About what it takes to leave a copy of an interpreter, and to revive it. Copies decide only the speed, so
// real time may decide them.
constexpr double kSecondsWorthACopy = 2e-3;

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

Ref<Moment> ProcessDriver::follow(const Ref<Moment>& from, std::string answer) {
  Fingerprint name = from ? from->name : Fingerprint{}.add(rank_);
  name.add(history_ != nullptr ? Fingerprint::of(std::as_bytes(std::span(answer))) : Fingerprint{});
  if (Ref<Moment> known = history_ != nullptr ? history_->find(name) : nullptr) return known;

  if (from) bringTo(from);
  if (from) leaveCopyIfWorthIt(from);
  Ref<Moment> moment = new Moment(history_ != nullptr ? from : nullptr, std::move(answer), name);
  const auto start = std::chrono::steady_clock::now();
  std::optional<Said> said = give(*moment);
  moment->secondsFromCopy = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  if (from && !from->canBeRevived()) moment->secondsFromCopy += from->secondsFromCopy;
  if (!said) said = endOfProcess();
  if (history_ != nullptr) moment->conduct = conductOf(*said);
  moment->keep(withOutputInFront(link_.takeOutsideOutput(), std::move(said->calls)));
  if (history_ != nullptr) history_->add(moment);
  return at_ = moment;
}

// A copy at the very start keeps the addresses of libraries the same where the kernel would move them.
void ProcessDriver::leaveCopyIfWorthIt(const Ref<Moment>& moment) {
  const bool isWorthIt =
      !moment->before || (moment->isLandmark && moment->secondsFromCopy > kSecondsWorthACopy);
  if (!leavesCopies_ || !isWorthIt || moment->canBeRevived() || !moment->memoryIsState) return;
  const Copy copy = link_.order<&OrderTaker::leaveCopy>().value_or(Copy{});
  if (isChild(copy.process)) history_->addCopy(moment, copy);
}

void ProcessDriver::bringTo(const Ref<Moment>& moment, bool fromStart) {
  std::vector<Moment*> way;
  for (Moment* step = moment.get(); step != nullptr; step = step->before.get()) {
    if (!fromStart && step == at_) break;
    if (step->canBeRevived() && (!fromStart || !step->before)) {
      if (link_.revive(step->copy.process)) {
        history_->noteUseOfCopy(step);
        break;
      }
      history_->forgetCopy(*step);
    }
    way.push_back(step);
  }
  std::reverse(way.begin(), way.end());
  retrace(way);
  at_ = moment;
}

void ProcessDriver::retrace(std::span<Moment* const> way) {
  for (Moment* step : way) {
    if (step->before) leaveCopyIfWorthIt(step->before);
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
