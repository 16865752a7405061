// The command's end of its link to one worker.
#pragma once

#include <functional>

#include "simcore/job/job.hpp"
#include "simcore/job/outcome.hpp"
#include "simcore/link/channels.hpp"

namespace mpisim {

class WorkerLink {
 public:
  // The program reads `input` before it reads the worker's own standard input.
  WorkerLink(const Job& job, std::string_view input);
  ~WorkerLink();
  WorkerLink(const WorkerLink&) = delete;
  WorkerLink& operator=(const WorkerLink&) = delete;

  // NAME=VALUE, for the worker's environment.
  std::string environmentEntry() const;
  // Lets the worker inherit the descriptors. Call between fork and exec.
  void passToThisProcess() const;

  SharedWithWorker& shared() const { return *shared_; }

  // One of them is readable when a question or events wait.
  std::array<int, 2> descriptorsToWatch() const { return {questions_, events_}; }
  // Neither waits for something to come. The second returns whether anything had.
  void replyToQuestion(const std::function<std::string(std::string_view)>& reply) const;
  bool passEvents(const std::function<void(std::string_view)>& take) const;

  // The files that were loaded when the worker attached; empty if it never did.
  std::vector<Module> modules() const;
  // Grows whenever there are more of them.
  std::size_t answersSize() const;
  // Empty if the worker has not answered.
  std::optional<Outcome> outcome() const;
  // All that the program took from standard input.
  std::string inputRead() const;

 private:
  channels::Descriptors inherited_{};
  int questions_ = -1;
  int events_ = -1;
  SharedWithWorker* shared_ = nullptr;
};

}  // namespace mpisim
