#include "cli/workbench/pool.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <sys/prctl.h>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <map>

#include "cli/command.hpp"
#include "cli/lost_output.hpp"
#include "cli/process.hpp"
#include "support/files.hpp"
#include "support/limits.hpp"
#include "support/refusal.hpp"

namespace mpisim {
namespace {

using Answers = std::map<std::size_t, std::optional<std::string>>;

class Pool {
 public:
  Pool() {
    sigemptyset(&awaited_);
    for (const int signal : {SIGCHLD, SIGINT, SIGTERM, SIGHUP}) {
      struct sigaction action {};
      if (sigaction(signal, nullptr, &action) == 0 && action.sa_handler != SIG_IGN)
        sigaddset(&awaited_, signal);
    }
    sigprocmask(SIG_BLOCK, &awaited_, &before_);
  }

  ~Pool() {
    for (const auto& [id, task] : running_) {
      kill(-id, SIGKILL);
      waitpid(id, nullptr, 0);
      close(task.answer);
    }
    sigprocmask(SIG_SETMASK, &before_, nullptr);
  }
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;

  int size() const { return static_cast<int>(running_.size()); }

  void start(std::size_t index, const std::function<std::string(std::size_t)>& work) {
    const int answer = memoryFile();
    flushOutput();
    const pid_t id = fork();
    if (id < 0) throw Refusal(std::string("cannot start a process: ") + errorText(errno));
    // In a group of its own, it can be ended with all that it started, and Ctrl-C goes to the pool alone.
    setpgid(id, id);
    if (id > 0) return void(running_[id] = {index, answer});
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    std::signal(SIGTTOU, SIG_IGN);
    sigprocmask(SIG_SETMASK, &before_, nullptr);
    try {
      writeFile("/proc/self/fd/" + std::to_string(answer), work(index));
      _exit(0);
    } catch (const std::exception& error) {
      tell(std::string("mpisim: error: ") + error.what() + "\n");
      _exit(1);
    }
  }

  // Adds the answers of those that have ended, or else waits for news. False if the command is to stop.
  bool collect(Answers& answers) {
    // It looks before it waits, as any other wait for a child may have used up the signal.
    const timespec noWait{};
    const int signal = sigtimedwait(&awaited_, nullptr, takeEnded(answers) ? &noWait : nullptr);
    return signal <= 0 || signal == SIGCHLD;
  }

 private:
  struct Task {
    std::size_t index;
    int answer;
  };

  bool takeEnded(Answers& answers) {
    const std::size_t ended = std::erase_if(running_, [&answers](const auto& entry) {
      int status = 0;
      if (waitpid(entry.first, &status, WNOHANG) != entry.first) return false;
      std::string answer = takeContent(entry.second.answer);
      answers[entry.second.index] = status == 0 ? std::optional(std::move(answer)) : std::nullopt;
      return true;
    });
    return ended > 0;
  }

  sigset_t awaited_{};
  sigset_t before_{};
  std::map<pid_t, Task> running_;
};

}  // namespace

bool inParallel(std::size_t count, int jobs, const std::function<std::string(std::size_t)>& work,
                const std::function<void(std::size_t, const std::optional<std::string>&)>& take) {
  Pool pool;
  Answers answers;
  for (std::size_t started = 0, taken = 0; taken < count;) {
    while (started < count && pool.size() < jobs) pool.start(started++, work);
    if (!pool.collect(answers)) return false;
    for (; answers.contains(taken); ++taken) take(taken, answers.extract(taken).mapped());
  }
  return true;
}

}  // namespace mpisim
