#include "cli/worker_start.hpp"

#include <fcntl.h>
#include <sys/personality.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstring>

#include "cli/process.hpp"
#include "support/limits.hpp"
#include "support/refusal.hpp"
#include "toolchain/layout.hpp"
#include "toolchain/words.hpp"

namespace mpisim {
namespace {

// Libraries read some of these before mpisim gets control.
std::vector<std::string> environmentWith(std::vector<std::string> entries,
                                         const std::vector<std::string>& loading) {
  entries.insert(entries.end(), {"OPENBLAS_THREAD_TIMEOUT=4", "GFORTRAN_UNBUFFERED_PRECONNECTED=y",
                                 "GFORTRAN_ERROR_BACKTRACE=0"});
  entries.insert(entries.end(), loading.begin(), loading.end());
  const std::size_t imposed = entries.size();
  // Otherwise every rank that loads numpy would start a pool of threads.
  if (std::getenv("OMP_NUM_THREADS") == nullptr && std::getenv("OPENBLAS_NUM_THREADS") == nullptr)
    entries.emplace_back("OPENBLAS_NUM_THREADS=1");
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view name(*entry, std::strcspn(*entry, "=") + 1);
    const auto hasName = [name](const std::string& other) { return other.starts_with(name); };
    if (std::none_of(entries.begin(), entries.begin() + imposed, hasName)) entries.emplace_back(*entry);
  }
  return entries;
}

// Containers often forbid turning randomisation off, so no result may rest on that: it only keeps addresses
// in a debugger the same. The stack's limit decides where libraries are mapped, which must not be where the
// worker keeps the ranks' memory.
void fixAddresses() {
  personality(personality(0xffffffff) | ADDR_NO_RANDOMIZE);
  rlimit stack{};
  getrlimit(RLIMIT_STACK, &stack);
  stack.rlim_cur = std::min<rlim_t>(stack.rlim_max, rlim_t{64} << 20);
  setrlimit(RLIMIT_STACK, &stack);
}

// Under `run`, all the ranks' files are open in the one worker.
void allowManyOpenFiles() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

int nowhere() {
  const int descriptor = open("/dev/null", O_WRONLY | O_CLOEXEC);
  if (descriptor < 0) throw Refusal("cannot open /dev/null: " + errorText(errno));
  return descriptor;
}

}  // namespace

WorkerStreams::WorkerStreams(const LaunchOptions& options) {
  if (!options.thenOwnInput && options.wrapper.empty()) descriptors_[0] = memoryFile();
  if (options.output == OutputUse::Show) return;
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
    descriptors_.at(stream) = options.output == OutputUse::Capture ? memoryFile() : nowhere();
  }
}

WorkerStreams::~WorkerStreams() {
  for (const int descriptor : descriptors_) {
    if (descriptor >= 0) close(descriptor);
  }
}

void WorkerStreams::passToThisProcess() const {
  for (int stream = 0; stream <= STDERR_FILENO; ++stream) {
    if (descriptors_.at(stream) >= 0) dup2(descriptors_.at(stream), stream);
  }
}

void WorkerStreams::dropSurplus() const {
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
    struct stat status {};
    constexpr auto kKept = static_cast<off_t>(kMostOutputCaptured);
    if (descriptors_.at(stream) >= 0 && fstat(descriptors_.at(stream), &status) == 0 &&
        status.st_size > kKept)
      fallocate(descriptors_.at(stream), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, kKept,
                status.st_size - kKept);
  }
}

std::string WorkerStreams::captured(int stream) const {
  return readStart(pathOfDescriptor(descriptors_.at(stream)), kMostOutputCaptured);
}

RankCommand rankCommandFor(const Program& program, Hosting hosting) {
  if (hosting != Hosting::Processes)
    return {program.executable(), program.command(),
            environmentWith({"LD_BIND_NOW=1"}, program.linkage().environment)};
  const auto withUsers = [](const char* name, const char* ours) {
    const char* users = std::getenv(name);
    return std::string(name) + "=" + ours + (users != nullptr ? users : "");
  };
  // Compiled files would race between ranks, mpisim's library comes before the sanitizer's, and it changes
  // libc's code.
  std::vector<std::string> entries{"PYTHONUNBUFFERED=1", "PYTHONDONTWRITEBYTECODE=1",
                                   withUsers("ASAN_OPTIONS", "verify_asan_link_order=0:"),
                                   withUsers("VALGRIND_OPTS", "--smc-check=all --run-libc-freeres=no ")};
  return {program.executable(), program.command(),
          environmentWith(std::move(entries), environmentForAnyProgram())};
}

void becomeWorker(const Program& program, Hosting hosting, const LaunchOptions& options,
                  const WorkerLink& link, const WorkerStreams& streams) {
  const bool wrapped = !options.wrapper.empty();
  const bool isProgram = hosting == Hosting::Fibers;
  const std::string executable =
      isProgram ? program.executable() : toolchain::Layout::ofRunningProgram().lib() + "/mpisim-worker";
  std::vector<std::string> words = isProgram ? program.command() : std::vector{executable};
  if (wrapped) words[0] = executable;
  words.insert(words.begin(), options.wrapper.begin(), options.wrapper.end());
  const std::string& file = wrapped ? words[0] : executable;

  streams.passToThisProcess();
  link.passToThisProcess();
  // Ctrl-C reaches the worker through its Heartbeat.
  if (!wrapped) std::signal(SIGINT, SIG_IGN);
  fixAddresses();
  allowManyOpenFiles();
  // A debugger must not become the worker itself.
  std::vector<std::string> environment =
      environmentWith({link.environmentEntry(), "LD_BIND_NOW=1"},
                      wrapped || !isProgram ? std::vector<std::string>{} : program.linkage().environment);
  if (chdir(program.folder().c_str()) == 0) {
    execvpe(file.c_str(), toolchain::argumentVector(words).data(),
            toolchain::argumentVector(environment).data());
  }
  std::perror(("mpisim: " + (wrapped ? file : program.name())).c_str());
}

}  // namespace mpisim
