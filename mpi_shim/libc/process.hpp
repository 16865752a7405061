// What the kernel and libc would keep for a process, and the helpers that the parts of the libc share.
#pragma once

#include <dlfcn.h>

#include <csignal>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <typeinfo>
#include <vector>

#include "simcore/base/engine_scope.hpp"
#include "simcore/files/real_changes.hpp"
#include "simcore/ranks/program_layout.hpp"
#include "simcore/ranks/rank_process.hpp"

// Takes the place of a function of libc, for every caller outside libc itself.
#define MPISIM_INTERPOSE extern "C" [[gnu::visibility("default")]]

namespace mpisim::libc {

struct OpenFile;

struct ExitHandler {
  void (*function)(void* argument, int status);
  void* argument;
};

struct SignalAction {
  int signal;
  int flags;
  sighandler_t handler;
};

struct LiveException {
  const void* header;
  std::vector<Address> stack;  // of its throw
};

// It lives in the rank's heap, and is made only when needed: most ranks never need it.
struct Process {
  std::vector<std::shared_ptr<OpenFile>> descriptors;  // empty while they are the standard three
  std::string directory;                               // empty for where the job started
  std::vector<ExitHandler> exitHandlers;
  std::vector<ExitHandler> threadExitHandlers;
  std::vector<SignalAction> signalActions;
  std::vector<LiveException> exceptions;     // the latest last
  std::vector<const void*> threadSpecifics;  // of the running thread, like threadExitHandlers
  std::vector<void (*)(void*)> keyDestructors;
  std::map<const void*, std::uint64_t> streamLocks;          // of flockfile
  std::vector<std::pair<const void*, int>> commandStatuses;  // by the stream that popen returned
  std::vector<std::string> rankVariables;                    // the values that getenv has handed out
  bool rankVariablesInEnviron = false;
  std::uint64_t randomWordsDrawn = 0;
  Range dataBreak;
  bool alarmSet = false;
};

inline Process* processIfAny() { return static_cast<Process*>(this_rank::libcState.process); }
inline Process& process() {
  if (!this_rank::libcState.process) this_rank::libcState.process = new Process;
  return *processIfAny();
}

inline const ProgramLayout* programLayout = nullptr;

class SystemCall {
 public:
  SystemCall(long number, const long* arguments) : number_(number), arguments_(arguments) {}

  long number() const { return number_; }
  long operator[](int index) const { return arguments_[index]; }
  template <class T>
  T at(int index) const {
    return (T)arguments_[index];
  }

 private:
  long number_;
  const long* arguments_;
};

// Makes a system call: a simulated one for a rank, and a real one otherwise.
long dispatch(long number, long a, long b, long c, long d, long e, long f);

// Each answers the calls of its topic, and nothing to the others.
std::optional<long> descriptorCall(const SystemCall& call);
std::optional<long> pathCall(const SystemCall& call);
std::optional<long> timeCall(const SystemCall& call);
std::optional<long> identityCall(const SystemCall& call);
std::optional<long> memoryCall(const SystemCall& call);
std::optional<long> signalCall(const SystemCall& call);
std::optional<long> hintCall(const SystemCall& call);

// Turns a system call's result into libc's: -1, with errno set.
long withErrno(long result);

// Ends the job, at the line of the user's program that led here.
[[noreturn]] void refuse(const std::string& message);
// Comes before anything that reaches outside the job, and ends the rank if its host is sealed.
void reachOutside();

std::string readableName(const std::type_info& type);
// For what fibers cannot do. The job starts again with a process for each rank, or else is refused.
[[noreturn]] void needOwnProcess(const std::string& what);
// Set by the worker. It returns only if files have changed for good.
inline void (*startAgainAsProcesses)() = nullptr;
// After this the job may be unable to start again. So it does that now, if its program is likely to need it.
void aboutToChangeFiles(const FileChange& change = {});
inline bool mayNeedProcesses = false;
// Leads to the engine's RealChanges::note.
inline bool (*noteChangeOfFiles)(const FileChange&) = nullptr;
// If set, it comes first in reachOutside.
inline void (*onReachingOutside)() = nullptr;
[[noreturn]] void refuseSharedMapping();
[[noreturn]] void refuseTimer();
// Of a setitimer.
bool startsTimer(const SystemCall& call);

// A reading of the clock that only serves to set a deadline may be this, and then asks nothing of the engine.
constexpr time_t kStartOfDeadlines = 4'000'000'000;
void runHandlers(std::vector<ExitHandler>& handlers, int status);
// As aligned_alloc and free, called from `site`.
void* allocateAt(Address site, std::size_t size, std::size_t alignment);
void releaseAt(Address site, void* block);

void fillWithRandomBytes(std::span<std::byte> bytes);
int processId();

// The definition that MPISIM_INTERPOSE has hidden. Only for libc's documented names, which it always has.
template <class Function>
Function* original(const char* name) {
  const EngineScope scope;
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

}  // namespace mpisim::libc
