#include "simcore/relay/rank_link.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>

#include "simcore/files/stand_in.hpp"
#include "simcore/link/channels.hpp"
#include "simcore/ranks/machine.hpp"
#include "support/limits.hpp"
#include "support/refusal.hpp"

namespace mpisim::relay {
namespace {

Channel* volatile awaitedChannel = nullptr;
Pacer pacer;

// A timer on each wait would cost as much as the wait.
void knockFromTimeToTime() {
  static bool knocks = false;
  if (std::exchange(knocks, true)) return;
  struct sigaction action {};
  action.sa_handler = [](int) {
    if (Channel* channel = awaitedChannel) channel->knock();
  };
  action.sa_flags = SA_RESTART;
  for (const int signal : {SIGALRM, SIGCHLD}) sigaction(signal, &action, nullptr);
  constexpr timeval kInterval{.tv_usec = 50'000};
  const itimerval timer{kInterval, kInterval};
  setitimer(ITIMER_REAL, &timer, nullptr);
}

std::vector<char*> pointersTo(const std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  pointers.reserve(texts.size() + 1);
  for (const std::string& text : texts) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace

bool isChild(int process) {
  siginfo_t change{};
  return process > 0 && waitid(P_PID, process, &change, WEXITED | WNOHANG | WNOWAIT) == 0;
}

void dismiss(int process) {
  static auto& dying = *new std::vector<int>;
  std::erase_if(dying, [](int earlier) { return waitpid(earlier, nullptr, WNOHANG) != 0; });
  if (!isChild(process)) return;
  // What it has started must not speak on the channel again.
  for (const int target : {-process, process}) kill(target, SIGKILL);
  dying.push_back(process);
}

RankLink::RankLink(const LinkOptions& options, RankId rank)
    : options_(options),
      rank_(rank),
      descriptor_(Channel::create()),
      channel_(Channel::map(descriptor_)),
      outputs_{channels::checked(stand_in::make(FileKind::Output, O_CLOEXEC)),
               channels::checked(stand_in::make(FileKind::ErrorOutput, O_CLOEXEC))} {
  if (channel_ == nullptr) throw std::bad_alloc();
}

RankLink::~RankLink() {
  stop();
  awaitedChannel = nullptr;
  channel_->unmap();
  for (const int descriptor : {descriptor_, outputs_[0], outputs_[1]}) close(descriptor);
}

void RankLink::stop() {
  dismiss(std::exchange(process_, 0));
  orders.bytes.clear();
}

void RankLink::renewChannel() {
  stop();
  takeOutsideOutput();
  channel_->renew();
  vigil_ = {};
  channel_->setup = options_.setup;
  channel_->setup.rank = rank_;
  channel_->setup.engine = getpid();
  if (getcwd(channel_->setup.directory.data(), channel_->setup.directory.size()) == nullptr)
    throw Refusal("cannot find the current folder: " + errorText(errno));
}

void RankLink::becomeRank(int input) const {
  if (!options_.setup.underDebugger) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setpgid(0, 0);
  }
  keepToCore(kAnyCore);
  dup2(input, STDIN_FILENO);
  dup2(outputs_[0], STDOUT_FILENO);
  dup2(outputs_[1], STDERR_FILENO);
  dup2(descriptor_, kChannelDescriptor);
  fcntl(kChannelDescriptor, F_SETFD, 0);
  const RankCommand& command = options_.command;
  // An inherited pipe would keep the process from being copied. A shell's <(...) passes one on purpose.
  const auto namesDescriptor = [](const std::string& word) {
    return word.find("/dev/fd/") != std::string::npos;
  };
  if (std::ranges::none_of(command.arguments, namesDescriptor))
    close_range(STDERR_FILENO + 1, kChannelDescriptor - 1, 0);
  closefrom(kChannelDescriptor + 1);
  std::vector<std::string> environment = command.environment;
  environment.push_back(std::string(kRankVariable) + "=1");
  execve(command.executable.c_str(), pointersTo(command.arguments).data(), pointersTo(environment).data());
  std::perror(command.arguments.front().c_str());
  constexpr int kCouldNotStart = 127;
  _exit(kCouldNotStart);
}

void RankLink::start() {
  knockFromTimeToTime();
  options_.whileWaiting();
  renewChannel();
  channel_->processesStarted = 0;
  const int input = channels::checked(stand_in::make(FileKind::Input, O_CLOEXEC));
  process_ = fork();
  if (process_ == 0) becomeRank(input);
  const int error = errno;
  close(input);
  if (process_ < 0) throw Refusal("cannot start a process for each rank: " + errorText(error));
}

void RankLink::startInThisProcess() {
  renewChannel();
  const int input = channels::checked(stand_in::make(FileKind::Input, O_CLOEXEC));
  channel_->debugged = getpid();
  if (channels::checked(fork()) != 0) becomeRank(input);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  knockFromTimeToTime();
}

bool RankLink::revive(int copy) {
  renewChannel();
  // Until its successor has spoken, it is the copy whose end means that nothing will come.
  process_ = copy;
  kill(copy, SIGUSR1);
  const bool spoke = awaitSpeech() == Speech::Result;
  const int successor = spoke ? Reader(message_, *std::pmr::null_memory_resource()).get<Copy>().process : 0;
  process_ = successor != copy && isChild(successor) ? successor : 0;
  return process_ != 0;
}

void RankLink::refuseIfStalled() {
  const Setup& setup = options_.setup;
  // Under `run` it may well be waiting for a slow server.
  const std::chrono::seconds limit(setup.exploring ? 4 : 15);
  if (rank_ == Setup::kAllRanks || setup.ranks == 1 || setup.underDebugger ||
      !stalls_.hasStalled(process_, limit))
    return;
  throw Refusal(fmt::format(
      "rank {} has waited for {} s outside MPI, as for a socket, a named pipe or a lock on a file. Ranks "
      "that wait for "
      "each other in such a way are not supported, as only one runs at a time; let them talk through MPI",
      rank_, limit.count()));
}

bool RankLink::keepWaiting() {
  options_.whileWaiting();
  if (process_ == 0) return options_.setup.underDebugger;
  if (waitpid(process_, &status_, WNOHANG) != process_) {
    refuseIfStalled();
    return true;
  }
  process_ = 0;
  channel_->hasOutsideWriters = true;
  return false;
}

bool RankLink::sendOrders() {
  awaitedChannel = channel_;
  if (!options_.setup.worksAhead) {
    const Pace pace = pacer.paceFor(rank_);
    vigil_ = pace.ofEngine;
    // Writing would take the line away from the rank's core.
    if (channel_->pace != pace) channel_->pace = pace;
  }
  const bool sent = channel_->send(Channel::Side::Engine, orders.bytes, keepWaiting_);
  orders.bytes.clear();
  return sent;
}

std::optional<Speech> RankLink::awaitSpeech() {
  awaitedChannel = channel_;
  while (channel_->receive(Channel::Side::Engine, message_, keepWaiting_, vigil_)) {
    if (message_.empty()) rejectMessage();
    const auto speech = static_cast<Speech>(message_.back());
    message_.pop_back();
    if (speech != Speech::Lookup) return speech;
    Reader question(message_, *std::pmr::null_memory_resource());
    Writer answer;
    Lookups::read(question, [&]<class Lookup>(Lookup, const typename Lookup::Arguments& arguments) {
      callAndAnswer<Lookup>(options_.lookups, arguments, answer);
    });
    if (!channel_->send(Channel::Side::Engine, answer.bytes, keepWaiting_)) break;
  }
  return std::nullopt;
}

std::optional<Said> RankLink::awaitCalls() {
  const std::optional<Speech> speech = awaitSpeech();
  if (!speech) return std::nullopt;
  std::uint64_t comparable = message_.size();
  if (speech == Speech::BatchEndingInText && message_.size() > sizeof comparable) {
    std::memcpy(&comparable, &message_[message_.size() - sizeof comparable], sizeof comparable);
    message_.resize(message_.size() - sizeof comparable);
  } else if (speech != Speech::Batch && (speech != Speech::BatchBeforeWork || !options_.setup.worksAhead)) {
    rejectMessage();
  }
  return Said{std::move(message_), comparable, speech == Speech::BatchBeforeWork};
}

void RankLink::letWork(bool fetchesEngine) {
  channel_->pauses = 0;
  channel_->workIsOver = false;
  channel_->fetchesEngine = fetchesEngine;
  channel_->send(Channel::Side::Engine, {}, keepWaiting_);
}

std::optional<Said> RankLink::exchange() { return sendOrders() ? awaitCalls() : std::nullopt; }

std::array<std::string, 2> RankLink::takeOutsideOutput() {
  std::array<std::string, 2> texts;
  for (std::size_t stream = 0; stream < texts.size() && channel_->hasOutsideWriters; ++stream) {
    if (channels::sizeOf(outputs_.at(stream)) <= outputsTaken_.at(stream)) continue;
    texts.at(stream) = channels::readFrom(outputs_.at(stream), outputsTaken_.at(stream));
    outputsTaken_.at(stream) += texts.at(stream).size();
    fallocate(outputs_.at(stream), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0,
              static_cast<off_t>(outputsTaken_.at(stream)));
  }
  return texts;
}

}  // namespace mpisim::relay
