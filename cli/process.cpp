#include "cli/process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <utility>

#include "cli/lost_output.hpp"
#include "support/files.hpp"
#include "support/limits.hpp"
#include "support/refusal.hpp"
#include "support/text.hpp"

namespace mpisim {
namespace {

volatile std::sig_atomic_t childRunning = 0;
volatile std::sig_atomic_t stopSignals = 0;
std::vector<const std::string*> temporaryPaths;
pid_t ownerOfTemporaryPaths = 0;

void onStopSignal(int signal) {
  if (childRunning == 0) endBySignal(signal);
  stopSignals = stopSignals + 1;
}

class SignalsHeld {
 public:
  SignalsHeld() {
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
  }
  ~SignalsHeld() { sigprocmask(SIG_SETMASK, &before, nullptr); }

  sigset_t before{};
};

std::vector<int> ownChildren() {
  std::vector<int> children;
  std::FILE* list = std::fopen("/proc/thread-self/children", "re");
  if (list == nullptr) return children;
  for (int id = 0; std::fscanf(list, "%d", &id) == 1;) children.push_back(id);
  std::fclose(list);
  return children;
}

[[noreturn]] void refuseToStart() {
  throw Refusal(std::string("cannot start a process: ") + errorText(errno));
}

std::string pathOfDescriptor(int descriptor) { return "/proc/self/fd/" + std::to_string(descriptor); }

}  // namespace

void prepareProcess() {
  // A closed standard stream would lend its number to the next file that is opened. Writing to a closed
  // standard output must still fail.
  for (int stream = 0; stream <= STDERR_FILENO; ++stream) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", stream == STDERR_FILENO ? O_WRONLY : O_RDONLY);
  }
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    // nohup and shells mean it when they have a signal ignored.
    if (std::signal(signal, onStopSignal) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
  // The first ends a wait, and with the others a write fails. Unlike SIG_IGN, a handler is not inherited.
  for (const int signal : {SIGCHLD, SIGPIPE, SIGXFSZ}) std::signal(signal, [](int) {});
}

void endBySignal(int signal) {
  for (auto path = temporaryPaths.rbegin(); path != temporaryPaths.rend(); ++path) {
    if (getpid() == ownerOfTemporaryPaths && unlink((*path)->c_str()) != 0) rmdir((*path)->c_str());
  }
  std::signal(signal, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  std::raise(signal);
  // The first process of a container cannot be ended so.
  _exit(128 + signal);
}

RemovedOnSignal::RemovedOnSignal(std::string path) : path_(std::move(path)) {
  const SignalsHeld held;
  if (std::exchange(ownerOfTemporaryPaths, getpid()) != getpid()) temporaryPaths.clear();
  temporaryPaths.push_back(&path_);
}

RemovedOnSignal::~RemovedOnSignal() {
  const SignalsHeld held;
  std::erase(temporaryPaths, &path_);
}

Child::Child(const std::function<void()>& start) : otherChildren_(ownChildren()) {
  // Orphans of the child become this process's, so that they can be found and ended.
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  flushOutput();
  const pid_t parent = getpid();
  id_ = fork();
  if (id_ < 0) refuseToStart();
  if (id_ == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() == parent) start();
    _exit(127);
  }
  stopSignals = 0;
  childRunning = 1;
}

Child::~Child() {
  kill();
  for (bool found = true; std::exchange(found, false);) {
    for (const int orphan : ownChildren()) {
      if (std::find(otherChildren_.begin(), otherChildren_.end(), orphan) != otherChildren_.end()) continue;
      found |= ::kill(orphan, SIGKILL) == 0 && waitpid(orphan, nullptr, 0) == orphan;
    }
  }
  prctl(PR_SET_CHILD_SUBREAPER, 0);
  childRunning = 0;
}

Child::Event Child::await(int milliseconds, std::span<const int> descriptors) {
  // Held back, a signal cannot slip in between the look at the child and the wait.
  const SignalsHeld held;
  siginfo_t change{};
  if (!ended_ && waitid(P_PID, id_, &change, WEXITED | WNOHANG | WNOWAIT) == 0 && change.si_pid == id_)
    reap();
  if (ended_) return Event::Ended;
  std::vector<pollfd> watched;
  for (const int descriptor : descriptors) watched.push_back({.fd = descriptor, .events = POLLIN});
  const timespec patience{milliseconds / 1000, milliseconds % 1000 * 1000000L};
  sigset_t allowed = held.before;
  sigdelset(&allowed, SIGCHLD);
  return ppoll(watched.data(), watched.size(), &patience, &allowed) > 0 ? Event::Readable : Event::Nothing;
}

void Child::kill() {
  if (ended_) return;
  ::kill(id_, SIGKILL);
  reap();
}

void Child::reap() {
  finalProcessorSeconds_ = processorSeconds();
  waitpid(id_, &status_, 0);
  ended_ = true;
}

double Child::processorSeconds() const {
  // Linux enforces `ulimit -t` by a clock that counts ticks, which a busy machine sets far apart from the
  // exact one. The two differ in these bits of their ids.
  constexpr clockid_t kKindOfClock = 3;
  clockid_t exact{};
  if (ended_ || clock_getcpuclockid(id_, &exact) != 0) return finalProcessorSeconds_;
  return secondsOn(exact & ~kKindOfClock);
}

int Child::stopRequests() const { return stopSignals; }

std::vector<std::string> programsAlongPath(const std::string& name) {
  const char* searchPath = std::getenv("PATH");
  std::vector<std::string> found;
  if (searchPath == nullptr || name.find('/') != std::string::npos) return found;
  for (const std::string_view folder : split(searchPath, ":")) {
    std::string candidate = joinPaths(std::string(folder), name);
    if (isRegularFile(candidate) && access(candidate.c_str(), X_OK) == 0)
      found.push_back(std::move(candidate));
  }
  return found;
}

double secondsOn(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;
}

int memoryFile(const std::string& content) {
  const int descriptor = memfd_create("mpisim", MFD_CLOEXEC);
  if (descriptor < 0) refuseToStart();
  if (!content.empty()) writeFile(pathOfDescriptor(descriptor), content);
  return descriptor;
}

std::string takeContent(int memoryFile) {
  std::string content = readFile(pathOfDescriptor(memoryFile), SIZE_MAX);
  close(memoryFile);
  return content;
}

}  // namespace mpisim
