// The user's executable is the worker. Its start-up code calls __libc_start_main, and this definition
// comes before libc's, so nothing of the program runs until it does so as a rank.
#include <dlfcn.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstring>

#include "mpi_shim/collectives/combiners.hpp"
#include "mpi_shim/libc/libc.hpp"
#include "mpi_shim/libc/rank_variables.hpp"
#include "mpi_shim/worker/line_prefixes.hpp"
#include "mpi_shim/worker/memory_limit.hpp"
#include "mpi_shim/worker/output_buffer.hpp"
#include "platforms/hardware_factory.hpp"
#include "simcore/base/engine_scope.hpp"
#include "simcore/engine/perform.hpp"
#include "simcore/link/command_link.hpp"
#include "simcore/protocol/engine.hpp"
#include "simcore/ranks/fiber_host.hpp"
#include "simcore/trace/trace_writer.hpp"
#include "support/refusal.hpp"

namespace mpisim {
namespace {

// Instructions between two blocking calls: some seconds when exploring, some minutes in a run.
constexpr std::uint64_t kExploringSpinLimit = 20'000'000'000;
constexpr std::uint64_t kRunningSpinLimit = 1'000'000'000'000;
constexpr std::size_t kLeastMemoryOfARank = 2 * kKiB;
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

// Also serves as the handler of exceptions that escape on a rank's stack.
[[noreturn]] void refuseBecauseOfException() {
  runningAsRank = false;
  try {
    if (std::current_exception()) throw;
    refuseJob("internal error: std::terminate was called");
  } catch (const Refusal& refusal) {
    refuseJob(refusal.what());
  } catch (const std::bad_alloc&) {
    runOutOfMemory();
  } catch (const std::exception& error) {
    refuseJob(fmt::format("internal error: {}", error.what()).c_str());
  }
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

[[noreturn]] void runRank() {
  rank_variables::startRank();
  libc::runProgram();
}

RankHost& startHost(const Job& job, libc::MainFunction main, char** arguments) {
  if (job.ranks > 65536 && job.ranks * kLeastMemoryOfARank > usableMemory(memoryAllowed)) runOutOfMemory();
  const bool exploring = job.mode != Mode::Run;
  const auto& layout = *new ProgramLayout;
  const std::uint64_t defaultSpinLimit = exploring ? kExploringSpinLimit : kRunningSpinLimit;
  return startFiberHost(layout, {.ranks = job.ranks,
                                 .exploring = exploring,
                                 .underDebugger = job.underDebugger,
                                 .spinLimit = job.spinLimit ? job.spinLimit : defaultSpinLimit,
                                 .bootMemory = libc::prepare(layout, main, arguments),
                                 .rankMain = runRank,
                                 .systemCall = libc::simulateSystemCall,
                                 .onTick = onTick,
                                 .onEngineFault = [] { output.flush(); },
                                 .onQuietFault = mpisim_fault});
}

[[noreturn]] void work(libc::MainFunction main, char** arguments) {
  const std::optional<command_link::Assignment> assignment = command_link::attach();
  if (!assignment) restartUnderLauncher(arguments);
  attachedProcess = getpid();

  const Job& job = assignment->job;
  memoryAllowed = job.memoryLimit;
  if (job.output.endsWithReader) output.endWithReader();
  // Unlike SIG_IGN, a handler is not inherited by the commands that ranks run.
  machine::setSignalHandler(SIGPIPE, [](int, siginfo_t*, void*) {});
  LinePrefixes prefixes(job.output, output);
  rank_variables::prepare(job.ranks);
  std::unique_ptr<TraceSink> trace = job.recordsEvents ? openTraceWriter(assignment->events) : nullptr;
  Outcome outcome = perform(
      job,
      {.host = startHost(job, main, arguments),
       .heartbeat = *assignment->heartbeat,
       .makeHardware =
           [&](EventQueue& events, std::vector<std::string>& remarks) {
             auto hardware = makeHardware(job.hardware, job.ranks, events, remarks);
             prefixes.placeOn(*hardware);
             return hardware;
           },
       .print = [&](RankId rank, int stream, std::string_view text) { prefixes.print(rank, stream, text); },
       .trace = trace.get(),
       .combine = shim::combine});
  trace.reset();
  finish(std::move(outcome));
}

}  // namespace

extern "C" [[gnu::visibility("default")]] int __libc_start_main(libc::MainFunction main, int,
                                                                char** arguments) {
  machine::fixStackCanary();
  libc::leaveBoot();
  abandonJob = refuseJob;
  onOutOfMemory = leaveForWantOfMemory;
  std::set_terminate(refuseBecauseOfException);
  try {
    work(main, arguments);
  } catch (...) {
    refuseBecauseOfException();
  }
}

}  // namespace mpisim
