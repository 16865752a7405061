// How a rank starts and ends.
#include <fmt/core.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>

#include "mpi_shim/libc/boot_memory.hpp"
#include "mpi_shim/libc/descriptors.hpp"
#include "mpi_shim/libc/libc.hpp"
#include "mpi_shim/libc/own_process_calls.hpp"
#include "mpi_shim/libc/process.hpp"
#include "mpi_shim/libc/redirections.hpp"
#include "mpi_shim/threads/process_threads.hpp"
#include "simcore/process/own_process.hpp"
#include "simcore/protocol/port.hpp"
#include "simcore/ranks/host_signals.hpp"
#include "support/refusal.hpp"

extern "C" [[gnu::visibility("hidden")]] void* __dso_handle;
extern "C" [[gnu::weak, gnu::visibility("default")]] void __tsan_init();

namespace mpisim::libc {
namespace {

struct Program {
  MainFunction main = nullptr;
  int argumentCount = 0;
  char** arguments = nullptr;
};
constinit Program program;

// Registered by the constructors of libraries, which run once, and maybe before this library's own.
std::vector<ExitHandler>& libraryExitHandlers() {
  static auto* const handlers = new std::vector<ExitHandler>;
  return *handlers;
}

ExitHandler handlerFor(void (*function)(void*), void* argument) {
  return {reinterpret_cast<void (*)(void*, int)>(reinterpret_cast<void*>(function)), argument};
}

// It claims the addresses of our heaps, so this must come before the first allocation.
void refuseSanitizers() {
  if (!__tsan_init) return;
  constexpr std::string_view kMessage =
      "mpisim: error: -fsanitize=thread cannot work with simulated ranks; build the program without it, as "
      "`check` finds data races by itself\n";
  machine::systemCall(SYS_write, STDERR_FILENO, kMessage.data(), kMessage.size());
  machine::systemCall(SYS_exit_group, 2);
}

char* copyForRanks(const char* text, boot_memory::Part part) {
  const std::size_t size = std::strlen(text) + 1;
  return static_cast<char*>(std::memcpy(boot_memory::allocate(part, size), text, size));
}

std::span<char*> copyListForRanks(char** texts, boot_memory::Part part, std::size_t spare = 0) {
  std::size_t count = 0;
  while (texts[count]) ++count;
  const std::span list(static_cast<char**>(boot_memory::allocate(part, (count + spare + 1) * sizeof(char*))),
                       count);
  std::copy_n(texts, count, list.begin());
  return list;
}

// Each rank may change its copy.
void copyArgumentsAndEnvironment(char** arguments) {
  using boot_memory::Part;
  const std::span words = copyListForRanks(arguments, Part::Arguments);
  // The program's name comes last, as its length depends on the folder.
  for (std::size_t index = words.size(); index-- > 0;)
    words[index] = copyForRanks(words[index], Part::Arguments);
  program.arguments = words.data();
  program.argumentCount = static_cast<int>(words.size());
  if (!words.empty()) {
    char* slash = std::strrchr(words[0], '/');
    program_invocation_name = words[0];
    program_invocation_short_name = slash ? slash + 1 : words[0];
  }

  const std::span variables = copyListForRanks(environ, Part::EnvironmentList, boot_memory::kSpareVariables);
  for (char*& variable : variables) variable = copyForRanks(variable, Part::EnvironmentTexts);
  environ = variables.data();
}

[[noreturn]] void exitAtOnce(int status) {
  if (!runningAsRank) machine::systemCall(SYS_exit_group, status);
  if (!this_rank::hasOwnProcess || own_process::speaksForRank()) {
    if (status == 0) this_rank::verifyHeap();
    if (this_rank::atExit) this_rank::atExit(status & 0xff);
  }
  if (!this_rank::hasOwnProcess) closeAllDescriptors();
  this_rank::end(status & 0xff);
}

void runDestructors(int status) {
  const std::vector<LoadedFile>& files = programLayout->files();
  for (const LoadedFile::Destructor destructor : files.front().destructors) destructor();
  const std::vector<ExitHandler>& handlers = libraryExitHandlers();
  std::for_each(handlers.rbegin(), handlers.rend(),
                [&](const ExitHandler& each) { each.function(each.argument, status); });
  for (const LoadedFile& file : std::span(files).subspan(1)) {
    for (const LoadedFile::Destructor destructor : file.destructors) destructor();
  }
}

void finish(int status) {
  if (Process* state = processIfAny()) {
    runHandlers(state->threadExitHandlers, status);
    runHandlers(state->exitHandlers, status);
  }
  // A destructor may call exit again.
  if (!std::exchange(this_rank::libcState.exiting, true)) runDestructors(status);
  if (processIfAny() && !process().descriptors.empty()) std::fflush(nullptr);
}

[[noreturn]] void exitInOrder(int status) {
  if (runningAsRank) finish(status);
  exitAtOnce(status);
}

[[noreturn]] void fail(CrashCause cause, std::string_view detail = {}) {
  if (runningAsRank) this_rank::crash(cause, SIGABRT, detail);
  machine::systemCall(SYS_write, STDERR_FILENO, detail.data(), detail.size());
  host_signals::dieOf(SIGABRT);
}

[[noreturn]] void abortRank() { fail(CrashCause::Abort); }
[[noreturn]] void failAssertion(const char* condition) { fail(CrashCause::Assertion, condition); }
[[noreturn]] void reportOverrun() { fail(CrashCause::StackOverrun); }

// The exception belongs to the program's C++ runtime, which is not the one that this library has.
const std::type_info* (*currentExceptionType)() = nullptr;
// Returned as a std::exception_ptr is, since it too has a destructor.
struct ExceptionPointer {
  void* object;
  ~ExceptionPointer() {}  // NOLINT(modernize-use-equals-default): that would be trivial
};
ExceptionPointer (*currentException)() = nullptr;

std::string describeUncaughtException() {
  const std::type_info* type = currentExceptionType();
  if (!type) return "a call to std::terminate";
  void* object = currentException().object;
  std::string text = fmt::format("an uncaught exception of type {}", readableName(*type));
  if (typeid(std::exception).__do_catch(type, &object, 1)) {
    text += fmt::format(": {}", static_cast<const std::exception*>(object)->what());
  }
  return text;
}

[[noreturn]] void reportUncaughtException() { fail(CrashCause::Exception, describeUncaughtException()); }

void doNothing() {}
bool stayInStepWithStdio() { return true; }

}  // namespace

void runHandlers(std::vector<ExitHandler>& handlers, int status) {
  while (!handlers.empty()) {
    const ExitHandler handler = handlers.back();
    handlers.pop_back();
    handler.function(handler.argument, status);
  }
}

void redirectLifetime(Runtimes& runtimes) {
  runtimes.c.redirect({
      {"_exit", exitAtOnce},
      {"abort", abortRank},
      {"__assert_fail", failAssertion},
      {"__stack_chk_fail", reportOverrun},
      {"__chk_fail", reportOverrun},
  });
  if (!this_rank::hasOwnProcess) runtimes.c.redirect({{"exit", exitInOrder}});
  if (!runtimes.cxx.isLoaded()) return;
  currentExceptionType = runtimes.cxx.function<const std::type_info*()>("__cxa_current_exception_type");
  currentException = runtimes.cxx.function<ExceptionPointer()>("_ZSt17current_exceptionv");
  runtimes.cxx.redirect({{"_ZN9__gnu_cxx27__verbose_terminate_handlerEv", reportUncaughtException},
                         {"_ZNSt8ios_base15sync_with_stdioEb", stayInStepWithStdio}});
  if (this_rank::hasOwnProcess) return;
  // The streams are set up once for all ranks, and stay unbuffered.
  auto* const startStreams = runtimes.cxx.function<void(void*)>("_ZNSt8ios_base4InitC1Ev");
  boot_memory::open = true;
  startStreams(&program);
  leaveBoot();
  runtimes.cxx.redirect({{"_ZNSt8ios_base4InitC1Ev", doNothing}, {"_ZNSt8ios_base4InitD1Ev", doNothing}});
}

void leaveBoot() { boot_memory::open = false; }

std::vector<Range> prepare(const ProgramLayout& layout, MainFunction main, char** arguments) {
  programLayout = &layout;
  refuseSanitizers();
  libraryExitHandlers();  // made now, in the engine's heap

  Runtimes runtimes{{layout, "libc.so"}, {layout, "libstdc++.so"}};
  if (!runtimes.c.isLoaded()) throw Refusal("mpisim runs only programs that load glibc (libc.so.6)");
  const auto holdsErrno = [](const LoadedFile& file) { return file.threadLocals.contains(&errno); };
  runtimes.c.require(std::ranges::any_of(layout.files(), holdsErrno), "errno is among its thread-locals");

  // A buffer would lose text in a crash, and its stale contents would make equal states differ.
  std::setvbuf(stdout, nullptr, _IONBF, 0);
  runtimes.c.require(stdout->_IO_buf_base == stdout->_shortbuf,
                     "an unbuffered stream keeps its character in _shortbuf");
  program.main = main;
  copyArgumentsAndEnvironment(arguments);

  for (const auto redirect : {redirectAllocation, redirectSystemCalls, redirectLifetime, redirectExceptions,
                              redirectIdentity, redirectSignals, redirectFileTimes, redirectRareCalls}) {
    redirect(runtimes);
  }
  runtimes.c.patch();
  runtimes.cxx.patch();
  verifyAllocation(runtimes.c);
  verifySystemCalls(runtimes.c);
  return boot_memory::used();
}

void prepareOwnProcess(const ProgramLayout& layout) {
  programLayout = &layout;
  refuseSanitizers();
  Runtimes runtimes{{layout, "libc.so"}, {layout, "libstdc++.so"}};
  for (const auto redirect : {redirectAllocation, redirectSystemCalls, redirectLifetime, redirectExceptions,
                              redirectIdentity, redirectFileTimes, redirectOwnProcess}) {
    redirect(runtimes);
  }
  runtimes.c.patch();
  runtimes.cxx.patch();
  auto* const registerHandler = original<int(void (*)(void*), void*, void*)>("__cxa_atexit");
  for (const ExitHandler& handler : libraryExitHandlers())
    registerHandler(reinterpret_cast<void (*)(void*)>(reinterpret_cast<void*>(handler.function)),
                    handler.argument, nullptr);
}

void startOwnProcess() {
  if (port::exploring()) noteRealDirectory();
  if (const OpenFile* output = ownFileOf(STDOUT_FILENO);
      output != nullptr && output->kind == FileKind::Output)
    original<decltype(setvbuf)>("setvbuf")(stdout, nullptr, _IONBF, 0);
  threads::startBootThreads();
}

void runProgram() {
  threads::startBootThreads();
  for (const LoadedFile::Constructor constructor : programLayout->files().front().constructors) {
    constructor(program.argumentCount, program.arguments, environ);
  }
  exitInOrder(program.main(program.argumentCount, program.arguments, environ));
}

MPISIM_INTERPOSE int __cxa_atexit(void (*function)(void*), void* argument, void* library) noexcept {
  refuseSanitizers();
  // The worker ends without destroying anything of the engine's.
  if (library == &__dso_handle || !(runningAsRank || boot_memory::open)) return 0;
  if (this_rank::hasOwnProcess)
    return original<decltype(__cxa_atexit)>("__cxa_atexit")(function, argument, library);
  std::vector<ExitHandler>& handlers = runningAsRank ? process().exitHandlers : libraryExitHandlers();
  handlers.push_back(handlerFor(function, argument));
  return 0;
}

MPISIM_INTERPOSE int __cxa_thread_atexit_impl(void (*function)(void*), void* argument, void* library) {
  if (this_rank::hasOwnProcess && this_rank::threads.running == 0)
    return original<decltype(__cxa_thread_atexit_impl)>("__cxa_thread_atexit_impl")(function, argument,
                                                                                    library);
  if (runningAsRank && library != &__dso_handle) {
    process().threadExitHandlers.push_back(handlerFor(function, argument));
  }
  return 0;
}

MPISIM_INTERPOSE int on_exit(void (*function)(int, void*), void* argument) noexcept {
  if (this_rank::hasOwnProcess) return original<decltype(on_exit)>("on_exit")(function, argument);
  using Pair = std::pair<void (*)(int, void*), void*>;
  const auto call = [](void* pair, int status) {
    static_cast<Pair*>(pair)->first(status, static_cast<Pair*>(pair)->second);
  };
  if (runningAsRank)
    process().exitHandlers.push_back({call, std::make_unique<Pair>(function, argument).release()});
  return 0;
}

MPISIM_INTERPOSE void __cxa_finalize(void* library) {
  // The shim is needed until the very end.
  if (this_rank::hasOwnProcess && library != &__dso_handle) original<void(void*)>("__cxa_finalize")(library);
}

}  // namespace mpisim::libc
