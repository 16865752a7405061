#include "simcore/explore/parts.hpp"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <list>

namespace mpisim {
namespace {

struct PartReport {
  PartResult result;
  std::uint64_t work = 0;
  bool reachedPollBound = false;
};

// One part in a process of its own.
class PartProcess {
 public:
  PartProcess(SearchPath& path, const std::function<PartResult()>& search) {
    std::array<int, 2> ends{};
    if (::pipe(ends.data()) != 0) return;
    const pid_t parent = ::getpid();
    process_ = ::fork();
    if (process_ == 0) {
      ::prctl(PR_SET_PDEATHSIG, SIGKILL);
      if (::getppid() == parent) work(path, search, ends[1]);
      ::_exit(0);
    }
    ::close(ends[1]);
    descriptor_ = ends[0];
  }
  ~PartProcess() { end(); }
  PartProcess(const PartProcess&) = delete;
  PartProcess& operator=(const PartProcess&) = delete;

  // Negative once it is over.
  int descriptor() const { return descriptor_; }
  void takeReport() {
    if (PartReport got; ::read(descriptor_, &got, sizeof got) == sizeof got) report = got;
    end();
  }

  std::optional<PartReport> report;  // none if the part must be done again

 private:
  static void work(SearchPath& path, const std::function<PartResult()>& search, int descriptor) {
    path.becomeHelper();
    const std::uint64_t before = path.context.runner.effort();
    const PartResult result = search();
    const PartReport own{result, path.context.runner.effort() - before, path.context.reachedPollBound};
    if (!path.mustStop() && ::write(descriptor, &own, sizeof own) < 0) ::_exit(1);
  }

  void end() {
    if (descriptor_ >= 0) ::close(std::exchange(descriptor_, -1));
    if (process_ <= 0) return;
    ::kill(process_, SIGKILL);
    ::waitpid(std::exchange(process_, -1), nullptr, 0);
  }

  pid_t process_ = -1;
  int descriptor_ = -1;
};

// Returns how many are still at work.
int takeReports(std::list<PartProcess>& processes, int milliseconds) {
  std::vector<pollfd> watched;
  for (const PartProcess& process : processes) watched.push_back({process.descriptor(), POLLIN, 0});
  ::poll(watched.data(), watched.size(), milliseconds);
  int working = 0;
  auto entry = watched.begin();
  for (PartProcess& process : processes) {
    if (entry++->revents != 0) process.takeReport();
    working += process.descriptor() >= 0 ? 1 : 0;
  }
  return working;
}

}  // namespace

void searchInParts(SearchPath& path, std::span<const std::uint32_t> parts,
                   const std::function<PartResult(std::uint32_t)>& search,
                   const std::function<bool(const PartResult&)>& take) {
  constexpr int kMillisecondsBetweenLooks = 50;
  // The sample of a contrasting machine takes less time than forking.
  if (path.job.machine.variation != Variation::None || !path.survivesFork()) {
    for (const std::uint32_t part : parts) {
      if (path.mustStop() || !take(search(part))) break;
    }
    return;
  }
  // Or each part would free them, copying the pages that they lie on.
  path.context.runner.forgetSteps();
  std::list<PartProcess> processes;  // of the parts from `next` on
  for (std::size_t next = 0; next < parts.size() && !path.mustStop();) {
    for (int working = takeReports(processes, 0);
         working < path.job.search.jobs && next + processes.size() < parts.size(); ++working) {
      const std::uint32_t part = parts[next + processes.size()];
      processes.emplace_back(path, [&] { return search(part); });
    }
    if (processes.front().descriptor() >= 0) {
      takeReports(processes, kMillisecondsBetweenLooks);
      path.context.shouldStop();
      continue;
    }
    const std::optional<PartReport> report = processes.front().report;
    processes.pop_front();
    if (report) {
      path.context.runner.charge(report->work);
      path.context.reachedPollBound = path.context.reachedPollBound || report->reachedPollBound;
    } else {
      // The others would go on taking it for new.
      processes.clear();
    }
    if (!take(report ? report->result : search(parts[next]))) return;
    ++next;
  }
}

}  // namespace mpisim
