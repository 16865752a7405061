// What the two ends of the link have in common. The worker inherits a few descriptors, and an environment
// variable that lists them.
#pragma once

#include <array>
#include <string>
#include <string_view>

#include "simcore/job/heartbeat.hpp"
#include "simcore/job/job.hpp"

namespace mpisim {

struct SharedWithWorker {
  Heartbeat heartbeat;
  volatile bool progressShown = false;
  volatile bool outputMidLine = false;
  volatile bool awaitingInput = false;
  volatile bool outOfMemory = false;
  std::array<volatile int, 3> writeErrors{};  // the first errno of standard output and error, by descriptor
  volatile std::uint64_t lostBytes = 0;
  volatile bool startsAgain = false;
  volatile Hosting nextHosting = Hosting::Fibers;
  volatile std::uint64_t bytesShown = 0;
};

namespace channels {

// Its value is kVersion and then the descriptors, each behind a space.
constexpr const char* kVariable = "MPISIM_WORKER";
constexpr int kVersion = 3;

enum Channel : int {
  kAssignment,  // a file: a SharedWithWorker, then the Job
  kAnswers,     // a file: Outcomes with modules only, then the real one; each behind its size and kind
  kInput,       // a file: what has been read from standard input
  kQuestions,   // datagrams, each behind the asker's process id
  kEvents,      // a pipe, as in trace_format.hpp; -1 unless the job records events
  kCount,
};
constexpr char kModulesRecord = 'm';
constexpr char kOutcomeRecord = 'o';
using Descriptors = std::array<int, kCount>;

// Throws Refusal if a system call's result is negative.
int checked(int result);

std::size_t sizeOf(int file);
std::string readFrom(int file, std::size_t offset);
void append(int file, std::string_view bytes);
SharedWithWorker* mapShared(int file);

// Empty if the other end is gone.
std::string receiveDatagram(int socket);
bool sendDatagram(int socket, const std::string& datagram);

}  // namespace channels
}  // namespace mpisim
