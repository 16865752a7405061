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

#include "support/files.hpp"
#include "support/refusal.hpp"

namespace mpisim {
namespace {

volatile std::sig_atomic_t childRunning = 0;
volatile std::sig_atomic_t stopSignals = 0;
std::vector<const std::string*> temporaryPaths;
pid_t ownerOfTemporaryPaths = 0;

void onStopSignal(int signal) {
  if (childRunning != 0 && signal != SIGPIPE) {
    stopSignals = stopSignals + 1;
    return;
  }
  for (auto path = temporaryPaths.rbegin(); path != temporaryPaths.rend(); ++path) {
    if (getpid() == ownerOfTemporaryPaths && unlink((*path)->c_str()) != 0) rmdir((*path)->c_str());
  }
  std::signal(signal, SIG_DFL);
  std::raise(signal);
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
  throw Refusal(std::string("cannot start a process: ") + std::strerror(errno));
}

std::string pathOfDescriptor(int descriptor) { return "/proc/self/fd/" + std::to_string(descriptor); }

}  // namespace

void prepareProcess() {
  // A closed standard stream would lend its number to the next file that is opened.
  for (int stream = 0; stream <= STDERR_FILENO; ++stream) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDWR);
  }
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) {
    // nohup and shells mean it when they have a signal ignored.
    if (std::signal(signal, onStopSignal) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
  // Only there to end a wait.
  std::signal(SIGCHLD, [](int) {});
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
  std::fflush(nullptr);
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

Child::Event Child::await(int milliseconds, int descriptor) {
  // Held back, a signal cannot slip in between the look at the child and the wait.
  const SignalsHeld held;
  ended_ = ended_ || waitpid(id_, &status_, WNOHANG) == id_;
  if (ended_) return Event::Ended;
  pollfd watched{.fd = descriptor, .events = POLLIN};
  const timespec patience{milliseconds / 1000, milliseconds % 1000 * 1000000L};
  sigset_t allowed = held.before;
  sigdelset(&allowed, SIGCHLD);
  return ppoll(&watched, 1, &patience, &allowed) > 0 ? Event::Readable : Event::Nothing;
}

void Child::kill() {
  if (std::exchange(ended_, true)) return;
  ::kill(id_, SIGKILL);
  waitpid(id_, &status_, 0);
}

int Child::stopRequests() const { return stopSignals; }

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
