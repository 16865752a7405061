// Turns a forked process into the worker.
#pragma once

#include <array>

#include "cli/launch.hpp"
#include "simcore/link/worker_link.hpp"

namespace mpisim {

// Where the worker's standard streams lead.
class WorkerStreams {
 public:
  explicit WorkerStreams(const LaunchOptions& options);
  ~WorkerStreams();
  WorkerStreams(const WorkerStreams&) = delete;
  WorkerStreams& operator=(const WorkerStreams&) = delete;

  void passToThisProcess() const;
  // Once, and with OutputUse::Capture only.
  std::string captured(int stream) const;
  // Frees the memory of what has been captured beyond kMostOutputCaptured.
  void dropSurplus() const;

 private:
  std::array<int, 3> descriptors_ = {-1, -1, -1};  // -1 for the command's own
};

// For a Hosting other than Fibers.
RankCommand rankCommandFor(const Program& program, Hosting hosting);

// Returns only if it fails.
void becomeWorker(const Program& program, Hosting hosting, const LaunchOptions& options,
                  const WorkerLink& link, const WorkerStreams& streams);

}  // namespace mpisim
