// The line on a terminal that tells how far a long job has come.
#pragma once

#include "simcore/job/job.hpp"
#include "simcore/link/channels.hpp"

namespace mpisim {

class ProgressLine {
 public:
  ProgressLine(SharedWithWorker& shared, const Job& job, bool wanted);
  ~ProgressLine() { erase(); }
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;

  void show(double elapsed);

 private:
  void erase();
  void makeRoomForTyping();

  SharedWithWorker& shared_;
  const Job& job_;
  bool wanted_;
  bool prompted_ = false;
};

}  // namespace mpisim
