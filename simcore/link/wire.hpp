// How the command and the worker talk. The worker inherits a few descriptors at fixed, high numbers,
// and an environment variable that says so. Nothing here may be called as a rank: hold an EngineScope.
#pragma once

#include <array>
#include <functional>
#include <string_view>

#include "simcore/job/heartbeat.hpp"
#include "simcore/job/job.hpp"
#include "simcore/job/outcome.hpp"

namespace mpisim {

// The decoders throw Refusal if the bytes are cut short.
std::string encodeJob(const Job& job);
Job decodeJob(std::string_view bytes);
std::string encodeOutcome(const Outcome& outcome);
Outcome decodeOutcome(std::string_view bytes);

// The worker's end. All but attach() and answer() also work in processes forked from the worker.
namespace command_link {

struct Assignment {
  Job job;
  Heartbeat* heartbeat = nullptr;
};

// Call once, before any rank runs. Empty if the program was started directly, not by the command.
// Throws Refusal if the command is of another version.
std::optional<Assignment> attach();

// Fills in the modules and hands the outcome over. Flush the program's output first, and _exit after.
void answer(Outcome outcome);

// Reads standard input as if it were a file, and returns 0 at its end. It takes from the real input only
// what is asked for, and keeps that: for other schedules, for other processes and for the schedule file.
std::size_t readStandardInput(std::uint64_t offset, std::span<std::byte> into);

// Call just before writing the program's output, to get the command's progress line out of its way.
void aboutToPrint(std::string_view text);

// Waits for the command's reply, which is empty if there is no command. Both are at most kLongestQuestion.
std::string ask(std::string_view question);
constexpr std::size_t kLongestQuestion = 65536;

}  // namespace command_link

struct SharedWithWorker {
  Heartbeat heartbeat;
  volatile bool progressShown = false;
  volatile bool outputMidLine = false;
  volatile bool awaitingInput = false;
};

// The command's end, for one worker.
class WorkerLink {
 public:
  // The program reads `input` before it reads the worker's own standard input.
  WorkerLink(const Job& job, std::string_view input);
  ~WorkerLink();
  WorkerLink(const WorkerLink&) = delete;
  WorkerLink& operator=(const WorkerLink&) = delete;

  // NAME=VALUE, for the worker's environment.
  static std::string environmentEntry();
  // Puts the descriptors where the worker expects them. Call between fork and exec.
  void passToThisProcess() const;

  SharedWithWorker& shared() const { return *shared_; }

  // Readable when a question waits.
  int questionDescriptor() const { return questions_; }
  void replyToQuestion(const std::function<std::string(std::string_view)>& reply) const;

  // The files that were loaded when the worker attached; empty if it never did.
  std::vector<Module> modulesAtStart() const;
  // Empty if the worker has not answered.
  std::optional<Outcome> outcome() const;
  // All that the program took from standard input.
  std::string inputRead() const;

 private:
  std::array<int, 4> inherited_{};
  int questions_ = -1;
  SharedWithWorker* shared_ = nullptr;
};

}  // namespace mpisim
