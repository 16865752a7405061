// The worker's end of its link to the command. Nothing here may be called as a rank: hold an EngineScope.
// All but attach() and answer() also work in processes forked from the worker.
#pragma once

#include <string_view>

#include "simcore/job/heartbeat.hpp"
#include "simcore/job/job.hpp"
#include "simcore/job/outcome.hpp"

namespace mpisim::command_link {

struct Assignment {
  Job job;
  Heartbeat* heartbeat = nullptr;
  int events = -1;  // where to write them, if the job records them
};

// Call once, before any rank runs. Empty if the program was started directly, not by the command.
// Throws Refusal if the command is of another version.
std::optional<Assignment> attach();

std::vector<Module> loadedModules();
// Those that sites refer to. They start as this process's own, and others may be added.
std::vector<Module>& modules();

// In a rank's own process, it stands in for the command in ask() and readStandardInput().
class Deputy {
 public:
  virtual std::string askCommand(std::string_view question) = 0;
  virtual std::size_t readInput(std::uint64_t offset, std::span<std::byte> into) = 0;

 protected:
  ~Deputy() = default;
};
inline Deputy* deputy = nullptr;

// Fills in the modules and hands the outcome over. Flush the program's output first, and _exit after.
void answer(Outcome outcome);

// Reads standard input as if it were a file, and returns 0 at its end. It takes from the real input only
// what is asked for, and keeps that: for other schedules, for other processes and for the schedule file.
std::size_t readStandardInput(std::uint64_t offset, std::span<std::byte> into);

// Call just before writing the program's output, to get the command's progress line out of its way.
void aboutToPrint(std::string_view text);

// These two are safe in a signal handler, and allocate nothing.
void reportLostOutput(int stream, int error, std::size_t bytes);
void reportOutOfMemory();
// The program has so far changed nothing but its output. The worker must then end.
void askToStartAgain(Hosting hosting, std::uint64_t bytesShown);

// Waits for the command's reply, which is empty if there is no command. Both are at most kLongestQuestion.
std::string ask(std::string_view question);
constexpr std::size_t kLongestQuestion = 65536;

}  // namespace mpisim::command_link
