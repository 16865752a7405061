#include "simcore/process/stopwatch.hpp"

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>
#include <utility>

#include "simcore/base/engine_scope.hpp"
#include "simcore/process/own_process.hpp"
#include "simcore/protocol/port.hpp"
#include "simcore/ranks/machine.hpp"
#include "simcore/ranks/metering.hpp"
#include "simcore/ranks/this_rank.hpp"

namespace mpisim::own_process {
namespace {

// The C library's clock is the simulated one.
WorkStep processorTime() {
  timespec time{};
  machine::systemCall(SYS_clock_gettime, CLOCK_THREAD_CPUTIME_ID, &time);
  return time.tv_sec * WorkStep{1'000'000'000} + time.tv_nsec;
}

// Open only for a moment, so that the program never sees it.
struct StepFile {
  StepFile(const std::string& path, int flags)
      : descriptor(machine::systemCall(SYS_openat, AT_FDCWD, path.c_str(), flags, 0600)) {}
  StepFile(const StepFile&) = delete;
  StepFile& operator=(const StepFile&) = delete;
  ~StepFile() { machine::systemCall(SYS_close, descriptor); }

  long descriptor;
};

[[gnu::constructor]] void startStopwatch() { stopwatch.start(); }

}  // namespace

void Stopwatch::start() {
  folder_ = std::getenv(kWorkFolderVariable);
  if (isWanted()) dropStep();
}

void Stopwatch::lap() {
  const WorkStep before = std::exchange(lastLook_, processorTime());
  if (!isRunning()) return;
  // The clock of a forked process starts again.
  elapsed_ += lastLook_ - std::min(before, lastLook_);
  hasRun_ = true;
}

void Stopwatch::setInMpi(bool inMpi) {
  lap();
  inMpi_ = inMpi;
}

void Stopwatch::hold() {
  lap();
  ++holds_;
}

void Stopwatch::release() {
  lap();
  --holds_;
}

void Stopwatch::dropStep() {
  elapsed_ = 0;
  lastLook_ = processorTime();
}

// The files keep the position, as a rank may go on in another process.
WorkStep Stopwatch::take() {
  if (isRunning()) lap();
  if (!std::exchange(hasRun_, false)) return 0;
  WorkStep step = std::exchange(elapsed_, 0);
  {
    const EngineScope scope;
    const StepFile taken(takenStepsIn(folder_, port::rank()), O_WRONLY | O_CREAT);
    const long position = machine::systemCall(SYS_lseek, taken.descriptor, 0, SEEK_END);
    // Past the end of those that are given, it measures. The command then refuses the run.
    machine::systemCall(SYS_pread64, StepFile(givenStepsIn(folder_, port::rank()), O_RDONLY).descriptor,
                        &step, sizeof step, position);
    machine::systemCall(SYS_write, taken.descriptor, &step, sizeof step);
  }
  lastLook_ = processorTime();
  return step;
}

void chargeMeasuredWork() {
  if (!stopwatch.isWanted() || !this_rank::hasOwnProcess || !speaksForRank()) return;
  // The step has the time of these too.
  (EngineScope(), metering.restart(instruction_counter::take()));
  metering.take(0);
  if (const WorkStep step = stopwatch.take()) port::computeFor(1e-9 * static_cast<double>(step));
}

void setInMpi(bool inMpi) {
  if (!stopwatch.isWanted()) return;
  stopwatch.setInMpi(inMpi);
  if (inMpi) chargeMeasuredWork();
}

}  // namespace mpisim::own_process
