// The user's executable is the worker. Its start-up code calls __libc_start_main, and this definition
// comes before libc's, so nothing of the program runs until it does so as a rank. Where ranks run in other
// processes, the worker is an empty program, and those processes begin here too.
#include <dlfcn.h>
#include <fmt/core.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstring>

#include "mpi_shim/collectives/combiners.hpp"
#include "mpi_shim/libc/libc.hpp"
#include "mpi_shim/libc/process.hpp"
#include "mpi_shim/worker/line_prefixes.hpp"
#include "mpi_shim/worker/memory_limit.hpp"
#include "mpi_shim/worker/output_buffer.hpp"
#include "mpi_shim/worker/rank_start.hpp"
#include "platforms/hardware_factory.hpp"
#include "simcore/base/engine_scope.hpp"
#include "simcore/engine/perform.hpp"
#include "simcore/link/command_link.hpp"
#include "simcore/protocol/engine.hpp"
#include "simcore/ranks/fiber_host.hpp"
#include "simcore/ranks/heap/engine_heap.hpp"
#include "simcore/ranks/page_fetcher.hpp"
#include "simcore/relay/cores.hpp"
#include "simcore/relay/remote_host.hpp"
#include "simcore/rules/poll_budget.hpp"
#include "simcore/trace/trace_writer.hpp"
#include "support/refusal.hpp"

namespace mpisim {
namespace {

// Instructions between two blocking calls: some seconds when exploring, some minutes in a run.
constexpr std::uint64_t kExploringSpinLimit = 20'000'000'000;
constexpr std::uint64_t kRunningSpinLimit = 1'000'000'000'000;
constexpr std::size_t kLeastMemoryOfARank = 2 * kKiB;
constexpr int kManyRanks = 65536;
constexpr int kCannotDoTheJob = 2;

constinit OutputBuffer output;
pid_t attachedProcess = 0;
std::size_t memoryAllowed = 0;

[[noreturn]] void finish(Outcome outcome) {
  output.flush();
  command_link::answer(std::move(outcome));
  _exit(0);
}

[[noreturn]] void refuseJob(const char* reason) {
  runningAsRank = false;
  if (getpid() == attachedProcess) finish({.refusal = reason});
  output.print(STDERR_FILENO, fmt::format("mpisim: {}\n", reason));
  output.flush();
  _exit(kCannotDoTheJob);
}

// An answer would need memory, so the command finds the words.
[[noreturn]] void leaveForWantOfMemory() {
  runningAsRank = false;
  if (getpid() == attachedProcess) command_link::reportOutOfMemory();
  output.flush();
  _exit(kCannotDoTheJob);
}

[[noreturn]] void startAgain(Hosting hosting) {
  output.flush();
  realChanges().undo();
  command_link::askToStartAgain(hosting, output.bytesGiven());
  _exit(kCannotDoTheJob);
}

// Also serves as the handler of exceptions that escape on a rank's stack.
[[noreturn]] void refuseBecauseOfException() {
  runningAsRank = false;
  try {
    if (std::current_exception()) throw;
    abandonJob("internal error: std::terminate was called");
  } catch (const Refusal& refusal) {
    abandonJob(refusal.what());
  } catch (const relay::StartAgain& wish) {
    startAgain(wish.hosting);
  } catch (const std::bad_alloc&) {
    runOutOfMemory();
  } catch (const std::exception& error) {
    abandonJob(fmt::format("internal error: {}", error.what()).c_str());
  }
  __builtin_trap();
}

[[noreturn]] void restartUnderLauncher(char** arguments) {
  Dl_info self{};
  dladdr(&output, &self);
  const std::string library = self.dli_fname;
  std::string launcher = library.substr(0, library.rfind('/')) + "/../../bin/mpiexec";
  std::string program(PATH_MAX, '\0');
  if (readlink("/proc/self/exe", program.data(), program.size() - 1) < 0) program = arguments[0];

  std::vector<const char*> words{launcher.c_str(), "-n", "1", program.c_str()};
  for (char** argument = arguments + 1; *argument; ++argument) words.push_back(*argument);
  words.push_back(nullptr);
  execv(launcher.c_str(), const_cast<char**>(words.data()));
  throw Refusal(fmt::format("cannot start {}: {}", launcher, std::strerror(errno)));
}

void onTick() {
  const int error = errno;
  output.flush();
  if (memoryIsExhausted(memoryAllowed)) runOutOfMemory();
  errno = error;
}

void whileRanksRun() {
  constexpr std::size_t kLeastFreeMemory = 128 * kMiB;
  output.flush();
  if (usableMemory(SIZE_MAX) < kLeastFreeMemory) runOutOfMemory();
}

std::uint64_t spinLimitOf(const Job& job) {
  return job.spinLimit != 0 ? job.spinLimit : job.mode != Mode::Run ? kExploringSpinLimit : kRunningSpinLimit;
}

RankHost& startOwnHost(const Job& job, const ProgramStart& program) {
  if (job.ranks > kManyRanks && job.ranks * kLeastMemoryOfARank > usableMemory(memoryAllowed))
    runOutOfMemory();
  if (job.ranks > kManyRanks && job.mode == Mode::Run && job.search.jobs > 1 && !job.underDebugger)
    page_fetcher::start();
  libc::mayNeedProcesses = job.mayNeedProcesses;
  libc::startAgainAsProcesses = [] {
    if (realChanges().canBeUndone()) startAgain(Hosting::Processes);
  };
  libc::noteChangeOfFiles = [](const FileChange& change) { return realChanges().note(change); };
  return startRanksAsFibers(program, {.ranks = job.ranks,
                                      .exploring = job.mode != Mode::Run,
                                      .underDebugger = job.underDebugger,
                                      .spinLimit = spinLimitOf(job),
                                      .onTick = onTick,
                                      .onEngineFault = [] { output.flush(); }});
}

// The bytes are the same either way, so real time may decide. All that has been done is done again.
bool paysToBeParallel(const Job& job, std::uint64_t messages) {
  constexpr double kSecondsToStart = 0.01;
  constexpr double kSecondsToStartARank = 0.0005;
  constexpr double kMostSecondsWasted = 3;
  constexpr double kLeastSecondsForAMessage = 50e-6;
  const double seconds = std::chrono::duration<double>(relay::processorTimeOf(relay::kThisProcess)).count();
  return seconds > kSecondsToStart + kSecondsToStartARank * job.ranks && seconds < kMostSecondsWasted &&
         seconds > static_cast<double>(messages) * kLeastSecondsForAMessage && realChanges().canBeUndone();
}

// Like the fibers' host, it lasts to the end of the process.
relay::RemoteHost* startRemoteHost(const Job& job) {
  if (job.hosting != Hosting::Parallel)
    PollBudget::instructionsPerPoll = PollBudget::kInstructionsPerRelayedPoll;
  // Ranks run as the same user, who could otherwise read and write this process.
  if (!job.underDebugger) prctl(PR_SET_DUMPABLE, 0);
  const bool buffersAlways = job.mode == Mode::Run && job.seed == 0 && !job.underDebugger;
  const relay::RemoteHostOptions options{spinLimitOf(job), buffersAlways ? kEagerLimit + 1 : 0, whileRanksRun,
                                         [] { return engineHeap.bytesInUse(); }};
  if (job.hosting == Hosting::Walled) return relay::makeWalledHost(job, options).release();
  if (job.hosting == Hosting::Parallel) return relay::makeParallelHost(job, options).release();
  return relay::makeProcessHost(job, options).release();
}

// The command put mpisim first in both lists for a prebuilt program. What the worker starts is no MPI
// program.
void stopPreloading() {
  const char* preloaded = std::getenv("LD_PRELOAD");
  if (preloaded == nullptr || !std::string_view(preloaded).starts_with("libmpisim.so")) return;
  for (const char* variable : {"LD_PRELOAD", "LD_AUDIT"}) {
    const char* list = std::getenv(variable);
    const char* others = list != nullptr ? std::strchr(list, ':') : nullptr;
    others != nullptr ? setenv(variable, others + 1, 1) : unsetenv(variable);
  }
}

[[noreturn]] void work(const ProgramStart& program) {
  const std::optional<command_link::Assignment> assignment = command_link::attach();
  if (!assignment) restartUnderLauncher(program.arguments);
  attachedProcess = getpid();
  stopPreloading();

  const Job& job = assignment->job;
  output.skip(job.output.shownAlready);
  memoryAllowed = job.memoryLimit;
  // Processes never start again, and a rank behind a wall must not have this process open files for it.
  if (job.hosting == Hosting::Fibers || job.hosting == Hosting::Parallel) realChanges().keepOriginals();
  if (job.output.endsWithReader) output.endWithReader();
  // Unlike SIG_IGN, a handler is not inherited by the commands that ranks run.
  machine::setSignalHandler(SIGPIPE, [](int, siginfo_t*, void*) {});
  LinePrefixes prefixes(job.output, output);
  std::unique_ptr<TraceSink> trace = job.recordsEvents ? openTraceWriter(assignment->events) : nullptr;
  relay::RemoteHost* remote = job.hosting != Hosting::Fibers ? startRemoteHost(job) : nullptr;
  Outcome outcome = perform(
      job,
      {.host = remote != nullptr ? *remote : startOwnHost(job, program),
       .heartbeat = *assignment->heartbeat,
       .makeHardware =
           [&](EventQueue& events, std::vector<std::string>& remarks) {
             auto hardware = makeHardware(job.hardware, job.ranks, events, remarks);
             prefixes.placeOn(*hardware);
             return hardware;
           },
       .print = [&](RankId rank, int stream, std::string_view text) { prefixes.print(rank, stream, text); },
       .trace = trace.get(),
       .combine = shim::combine,
       .onOverlappingWork =
           [&](std::uint64_t messages) {
             if (remote == nullptr && job.mayBeParallel && paysToBeParallel(job, messages))
               startAgain(Hosting::Parallel);
           }});
  trace.reset();
  if (remote != nullptr) remote->conclude(outcome);
  finish(std::move(outcome));
}

}  // namespace

extern "C" [[gnu::visibility("default")]] int __libc_start_main(libc::MainFunction main, int count,
                                                                char** arguments, void* construct,
                                                                void* destruct, void* unload,
                                                                void* stackEnd) {
  libc::leaveBoot();
  std::set_terminate(refuseBecauseOfException);
  if (std::getenv(relay::kRankVariable) != nullptr) {
    joinEngine({main, arguments});
    return libc::original<decltype(__libc_start_main)>("__libc_start_main")(main, count, arguments, construct,
                                                                            destruct, unload, stackEnd);
  }
  machine::fixStackCanary();
  abandonJob = refuseJob;
  onOutOfMemory = leaveForWantOfMemory;
  try {
    work({main, arguments});
  } catch (...) {
    refuseBecauseOfException();
  }
}

}  // namespace mpisim
