#include "simcore/relay/stall_watch.hpp"

#include <fmt/core.h>
#include <sys/syscall.h>

#include <fstream>

namespace mpisim::relay {
namespace {

// Adds the system call that each process waits in, and how often it has run. False unless all wait for
// others.
bool addActivity(int process, std::string& activity) {
  const std::string folder = fmt::format("/proc/{0}/task/{0}/", process);
  long call = -1;
  std::string runs;
  std::ifstream(folder + "syscall") >> call;
  std::getline(std::ifstream(folder + "schedstat"), runs);
  if (call == -1 || runs.empty() || call == SYS_nanosleep || call == SYS_clock_nanosleep) return false;
  activity += fmt::format("{} {} {}\n", process, call, runs);
  std::ifstream children(folder + "children");
  for (int child = 0; children >> child;) {
    if (!addActivity(child, activity)) return false;
  }
  return true;
}

}  // namespace

bool StallWatch::hasStalled(int process, std::chrono::seconds limit) {
  const auto now = std::chrono::steady_clock::now();
  std::string activity;
  if (addActivity(process, activity) && activity == activity_) return now - since_ > limit;
  activity_ = std::move(activity);
  since_ = now;
  return false;
}

}  // namespace mpisim::relay
