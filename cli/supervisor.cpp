#include "cli/supervisor.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/ioctl.h>
#include <sys/personality.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <ctime>

#include "cli/command.hpp"
#include "cli/log.hpp"
#include "cli/process.hpp"
#include "debuginfo/answers.hpp"
#include "report/words.hpp"
#include "simcore/link/worker_link.hpp"
#include "toolchain/words.hpp"

namespace mpisim {
namespace {

// Seconds of real time.
constexpr double kQuietStart = 1;
constexpr double kGraceAfterLimit = 10;
constexpr double kGraceAfterInterrupt = 3;
constexpr int kTickMilliseconds = 250;

double now() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;
}

int shellStatus(int status) { return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status); }

std::vector<std::string> workerEnvironment(const WorkerLink& link) {
  // Libraries read these before mpisim gets control.
  std::vector<std::string> entries = {link.environmentEntry(), "LD_BIND_NOW=1", "OMP_THREAD_LIMIT=1",
                                      "GFORTRAN_UNBUFFERED_PRECONNECTED=y", "GFORTRAN_ERROR_BACKTRACE=0"};
  const std::size_t imposed = entries.size();
  if (std::getenv("OMP_NUM_THREADS") == nullptr) entries.emplace_back("OMP_NUM_THREADS=1");
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view name(*entry, std::strcspn(*entry, "=") + 1);
    const auto hasName = [name](const std::string& other) { return other.starts_with(name); };
    if (std::none_of(entries.begin(), entries.begin() + imposed, hasName)) entries.emplace_back(*entry);
  }
  return entries;
}

// The stack's limit decides where libraries are mapped.
void fixAddresses() {
  personality(personality(0xffffffff) | ADDR_NO_RANDOMIZE);
  rlimit stack{};
  getrlimit(RLIMIT_STACK, &stack);
  stack.rlim_cur = std::min<rlim_t>(stack.rlim_max, rlim_t{64} << 20);
  setrlimit(RLIMIT_STACK, &stack);
}

// Where the worker's standard streams lead; -1 for the command's own.
struct Streams {
  explicit Streams(const LaunchOptions& options) {
    if (!options.thenOwnInput && options.wrapper.empty()) descriptors[0] = memoryFile();
    if (options.output == OutputUse::Show) return;
    for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
      descriptors.at(stream) =
          options.output == OutputUse::Capture ? memoryFile() : open("/dev/null", O_WRONLY | O_CLOEXEC);
    }
  }
  ~Streams() {
    for (const int descriptor : descriptors) {
      if (descriptor >= 0) close(descriptor);
    }
  }
  Streams(const Streams&) = delete;
  Streams& operator=(const Streams&) = delete;

  std::string captured(int stream) { return takeContent(std::exchange(descriptors.at(stream), -1)); }

  std::array<int, 3> descriptors = {-1, -1, -1};
};

void becomeWorker(const Program& program, const LaunchOptions& options, const WorkerLink& link,
                  const Streams& streams) {
  const bool wrapped = !options.wrapper.empty();
  std::vector<std::string> words = options.wrapper;
  words.push_back(wrapped ? program.executable() : program.ownName());
  words.insert(words.end(), program.arguments().begin(), program.arguments().end());
  const std::string& file = wrapped ? words[0] : program.executable();

  for (int stream = 0; stream <= STDERR_FILENO; ++stream) {
    if (streams.descriptors.at(stream) >= 0) dup2(streams.descriptors.at(stream), stream);
  }
  link.passToThisProcess();
  // Ctrl-C reaches the worker through its Heartbeat.
  if (!wrapped) std::signal(SIGINT, SIG_IGN);
  fixAddresses();
  std::vector<std::string> environment = workerEnvironment(link);
  if (chdir(program.folder().c_str()) == 0) {
    execvpe(file.c_str(), toolchain::argumentVector(words).data(),
            toolchain::argumentVector(environment).data());
  }
  std::perror(("mpisim: " + (wrapped ? file : program.name())).c_str());
}

class ProgressLine {
 public:
  ProgressLine(SharedWithWorker& shared, const Job& job, bool wanted)
      : shared_(shared), job_(job), wanted_(wanted && isatty(STDERR_FILENO) != 0) {}
  ~ProgressLine() { erase(); }

  void show(double elapsed) {
    // It would wipe out a prompt, or disturb the shell from the background.
    if (!wanted_ || elapsed < kQuietStart || shared_.outputMidLine || tcgetpgrp(STDERR_FILENO) != getpgrp())
      return;
    if (shared_.awaitingInput) return makeRoomForTyping();
    const Heartbeat& beat = shared_.heartbeat;
    std::string text =
        job_.mode == Mode::Check
            ? fmt::format("mpisim: {} so far, {:.0f} of {:g} s; Ctrl-C stops and reports",
                          counted(beat.schedules, "schedule"), elapsed, job_.search.timeLimit)
            : fmt::format("mpisim: {} simulated, {}, in {:.0f} s", durationInWords(beat.simulatedSeconds),
                          counted(beat.messages, "message"), elapsed);
    winsize window{};
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 0) {
      text = text.substr(0, window.ws_col - 1);
    }
    shared_.progressShown = true;
    tell("\r" + text + "\x1b[K");
  }

 private:
  void erase() {
    if (shared_.progressShown) tell("\r\x1b[K");
    shared_.progressShown = false;
  }

  // A search hides the program's own prompt.
  void makeRoomForTyping() {
    erase();
    if (job_.mode != Mode::Check || std::exchange(prompted_, true)) return;
    tell("mpisim: the program waits for standard input; every schedule gets what you give it\n");
  }

  SharedWithWorker& shared_;
  const Job& job_;
  bool wanted_;
  bool prompted_ = false;
};

struct Ending {
  std::optional<Coverage> stoppedFor;  // why the worker was asked or made to stop
  bool killed = false;
  int status = 0;  // as waitpid gives it
};

Ending watch(Child& worker, const WorkerLink& link, const Job& job, const LaunchOptions& options) {
  const bool supervised = options.wrapper.empty();
  ProgressLine progress(link.shared(), job, supervised && options.progress);
  std::optional<Answers> answers;
  const double start = now();
  std::optional<Coverage> stoppedFor;
  double stoppedAt = 0;
  for (double nextTick = start;;) {
    const Child::Event event = worker.await(kTickMilliseconds, link.questionDescriptor());
    if (event == Child::Event::Ended) return {stoppedFor, false, worker.status()};
    if (event == Child::Event::Readable) {
      if (!answers) answers.emplace(link.modulesAtStart());
      link.replyToQuestion([&answers](std::string_view question) { return answers->to(question); });
    }
    if (!supervised) continue;
    const double time = now();
    const bool overdue = options.timeLimit > 0 && time - start > options.timeLimit;
    if (!stoppedFor && (overdue || worker.stopRequests() > 0)) {
      stoppedFor = overdue ? Coverage::OutOfTime : Coverage::Interrupted;
      stoppedAt = time;
      link.shared().heartbeat.interrupted = true;
    }
    const double grace = link.shared().awaitingInput ? 0 : kGraceAfterInterrupt;
    if (stoppedFor && time - stoppedAt >= grace) return {stoppedFor, true};
    if (job.mode == Mode::Check && time - start > job.search.timeLimit + kGraceAfterLimit) {
      return {Coverage::OutOfTime, true};
    }
    if (time < nextTick) continue;
    nextTick = time + kTickMilliseconds / 1000.0;
    progress.show(time - start);
  }
}

// The program may have written over the Heartbeat too, so nothing in it is taken on trust.
Evidence lastSeen(const Heartbeat& beat, const Job& job) {
  Evidence evidence{.finding = {.code = "simulation-lost"}, .schedule = job.schedule};
  const RankId rank = beat.runningRank;
  if (rank >= 0 && rank < job.ranks) {
    evidence.finding.places.push_back({.ranks = {rank},
                                       .stack = {beat.lastSite},
                                       .label = "was running; this is the last MPI call that was seen"});
  }
  for (std::size_t i = 0; job.mode == Mode::Check && i < beat.deviationCount && i < beat.deviations.size();
       ++i) {
    const Heartbeat::Deviation& deviation = beat.deviations.at(i);
    if (deviation.key.kind > ChoiceKind::Buffer) break;
    evidence.schedule.push_back(
        {.key = deviation.key, .pick = deviation.pick, .naturalPick = deviation.naturalPick});
  }
  return evidence;
}

Evidence deathOfWorker(int status, const Heartbeat& beat, const Job& job) {
  Evidence evidence = lastSeen(beat, job);
  Finding& finding = evidence.finding;
  finding.kind = FindingKind::Crash;
  finding.message =
      WIFSIGNALED(status)
          ? fmt::format("the program brought the whole simulation down ({})", strsignal(WTERMSIG(status)))
          : fmt::format("the program ended the whole simulation, with status {}", WEXITSTATUS(status));
  finding.notes = {"All ranks share one process with mpisim, so a stray write can end it."};
  finding.fix = "Look for writes past the end of an array or through a stale pointer, near this call.";
  return evidence;
}

Evidence silenceOfWorker(const Heartbeat& beat, const Job& job) {
  Evidence evidence = lastSeen(beat, job);
  Finding& finding = evidence.finding;
  finding.kind = FindingKind::Warning;
  finding.message = "the program had not come back to MPI long after the time limit, and was stopped";
  finding.fix = "If it waits for standard input, supply that. If it only needs longer, raise --time-limit.";
  return evidence;
}

Outcome outcomeWithoutAnswer(const Program& program, const Job& job, const WorkerLink& link,
                             const Ending& ending) {
  const int status = ending.status;
  const Heartbeat& beat = link.shared().heartbeat;
  Outcome outcome{.schedules = std::max<std::uint64_t>(1, +beat.schedules),
                  .simulatedSeconds = beat.simulatedSeconds,
                  .programStatus = shellStatus(status),
                  .modules = link.modulesAtStart()};
  const int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  if (ending.killed && ending.stoppedFor) {
    outcome.coverage = *ending.stoppedFor;
    if (ending.stoppedFor == Coverage::OutOfTime) outcome.findings = {silenceOfWorker(beat, job)};
  } else if (signal == SIGTERM || signal == SIGHUP) {
    outcome.coverage = Coverage::Interrupted;
  } else if (outcome.modules.empty()) {
    outcome.refusal =
        program.name() + " could not be started; if it was built for another mpisim, build it again";
  } else if (signal == SIGKILL) {
    outcome.refusal = "the system killed the simulation, most likely for want of memory; try fewer ranks";
  } else {
    outcome.coverage = Coverage::StoppedAtFault;
    outcome.findings = {deathOfWorker(status, beat, job)};
  }
  return outcome;
}

}  // namespace

Execution supervise(const Program& program, const Job& job, const LaunchOptions& options) {
  const WorkerLink link(job, options.input);
  Streams streams(options);
  logStep("starting " + program.executable());
  Execution execution;
  Ending ending;
  {
    Child worker([&] { becomeWorker(program, options, link, streams); });
    ending = watch(worker, link, job, options);
  }
  const int status = ending.status;
  logStep(fmt::format("the worker ended with wait status {}", status));
  // The reader of the output has had enough, as `head` does.
  if (WIFSIGNALED(status) && WTERMSIG(status) == SIGPIPE) std::raise(SIGPIPE);

  execution.wrapperStatus = shellStatus(status);
  // The program shares the worker's descriptors, so an answer counts only if the worker then ended well.
  const bool endedWell = !options.wrapper.empty() || (!ending.killed && status == 0);
  std::optional<Outcome> answer = endedWell ? link.outcome() : std::nullopt;
  if (answer && answer->coverage == Coverage::Interrupted) {
    answer->coverage = ending.stoppedFor.value_or(Coverage::Interrupted);
  }
  execution.outcome = answer ? std::move(*answer) : outcomeWithoutAnswer(program, job, link, ending);
  execution.outputMidLine = link.shared().outputMidLine;
  execution.input = link.inputRead();
  if (options.output == OutputUse::Capture) {
    execution.output = streams.captured(STDOUT_FILENO);
    execution.errors = streams.captured(STDERR_FILENO);
  }
  return execution;
}

}  // namespace mpisim
