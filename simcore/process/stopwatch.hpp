// Measures the work of code whose instructions are not counted, or repeats an earlier measurement.
#pragma once

#include "simcore/job/work_steps.hpp"

namespace mpisim::own_process {

// Where its steps end depends on what the rank does alone, and never on the time that it measures.
class Stopwatch {
 public:
  // As the process starts.
  void start();
  bool isWanted() const { return folder_ != nullptr; }

  void setInMpi(bool inMpi);
  // These nest.
  void hold();
  void release();
  bool isHeld() const { return holds_ > 0; }

  // Forgets all of the present step so far.
  void dropStep();
  // Ends the step. 0 if the watch has stood still since the last.
  WorkStep take();

 private:
  bool isRunning() const { return !inMpi_ && !isHeld(); }
  void lap();

  const char* folder_ = nullptr;
  WorkStep lastLook_ = 0;
  WorkStep elapsed_ = 0;
  int holds_ = 0;
  bool inMpi_ = false;
  bool hasRun_ = false;
};

inline constinit Stopwatch stopwatch;

}  // namespace mpisim::own_process
