// How a rank starts and ends.
#include <cxxabi.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstring>

#include "mpi_shim/libc/boot_heap.hpp"
#include "mpi_shim/libc/descriptors.hpp"
#include "mpi_shim/libc/libc.hpp"
#include "mpi_shim/libc/process.hpp"
#include "simcore/ranks/host_signals.hpp"
#include "support/refusal.hpp"

extern "C" [[gnu::visibility("hidden")]] void* __dso_handle;
extern "C" [[gnu::weak, gnu::visibility("default")]] void __asan_init();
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

// They claim the addresses of our heaps, so this must come before the first allocation.
void refuseSanitizers() {
  if (!__asan_init && !__tsan_init) return;
  constexpr std::string_view kMessage =
      "mpisim: error: -fsanitize=address and -fsanitize=thread cannot work with simulated ranks; build the "
      "program without them\n";
  machine::systemCall(SYS_write, STDERR_FILENO, kMessage.data(), kMessage.size());
  machine::systemCall(SYS_exit_group, 2);
}

// In the boot heap, where each rank may change them for itself.
char** copyForRanks(char** texts) {
  std::size_t count = 0;
  while (texts[count]) ++count;
  auto** copies =
      static_cast<char**>(boot_heap::allocate((count + 1) * sizeof(char*), alignof(std::max_align_t)));
  for (std::size_t index = 0; index < count; ++index) {
    const std::size_t size = std::strlen(texts[index]) + 1;
    copies[index] = static_cast<char*>(boot_heap::allocate(size, alignof(std::max_align_t)));
    std::memcpy(copies[index], texts[index], size);
  }
  return copies;
}

void applyRedirections(const Redirections& redirections) {
  std::vector<std::pair<void*, void*>> jumps;
  for (const Redirection& redirection : redirections) {
    if (void* function = original<void>(redirection.name))
      jumps.emplace_back(function, redirection.replacement);
  }
  for (const LoadedFile& file : programLayout->files()) {
    const auto inFile = [&](const auto& jump) { return file.code.contains(jump.first); };
    if (!file.system || std::none_of(jumps.begin(), jumps.end(), inFile)) continue;
    const Range code{roundDown(file.code.begin, machine::kPageSize), file.code.end};
    if (machine::systemCall(SYS_mprotect, code.begin, code.size(), PROT_READ | PROT_WRITE | PROT_EXEC) != 0) {
      throw Refusal("this system's security policy does not let mpisim adapt " + file.path + " in memory");
    }
    for (const auto& jump : jumps) {
      if (inFile(jump)) machine::redirect(jump.first, jump.second);
    }
    machine::systemCall(SYS_mprotect, code.begin, code.size(), PROT_READ | PROT_EXEC);
  }
}

void runHandlers(std::vector<ExitHandler>& handlers, int status) {
  while (!handlers.empty()) {
    const ExitHandler handler = handlers.back();
    handlers.pop_back();
    handler.function(handler.argument, status);
  }
}

[[noreturn]] void exitAtOnce(int status) {
  if (!runningAsRank) machine::systemCall(SYS_exit_group, status);
  if (this_rank::atExit) this_rank::atExit(status & 0xff);
  closeAllDescriptors();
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

[[noreturn]] void exitThread(void*) { exitInOrder(0); }

[[noreturn]] void fail(CrashCause cause, std::string_view detail = {}) {
  if (runningAsRank) this_rank::crash(cause, SIGABRT, detail);
  machine::systemCall(SYS_write, STDERR_FILENO, detail.data(), detail.size());
  host_signals::dieOf(SIGABRT);
}

[[noreturn]] void abortRank() { fail(CrashCause::Abort); }
[[noreturn]] void failAssertion(const char* condition) { fail(CrashCause::Assertion, condition); }
[[noreturn]] void reportOverrun() { fail(CrashCause::StackOverrun); }

// The exception belongs to the program's C++ runtime, which is not the one that this library has.
std::string describeUncaughtException() {
  const std::type_info* type = original<const std::type_info*()>("__cxa_current_exception_type")();
  if (!type) return "a call to std::terminate";
  void* object = nullptr;
  original<void(void**)>("_ZSt17current_exceptionv")(&object);
  const char* readable = abi::__cxa_demangle(type->name(), nullptr, nullptr, nullptr);
  std::string text = fmt::format("an uncaught exception of type {}", readable ? readable : type->name());
  if (typeid(std::exception).__do_catch(type, &object, 1)) {
    text += fmt::format(": {}", static_cast<const std::exception*>(object)->what());
  }
  return text;
}

[[noreturn]] void reportUncaughtException() { fail(CrashCause::Exception, describeUncaughtException()); }

void doNothing() {}
bool stayInStepWithStdio() { return true; }

}  // namespace

void redirectLifetime(Redirections& redirections) {
  redirections.insert(redirections.end(),
                      {
                          {"exit", exitInOrder},
                          {"_exit", exitAtOnce},
                          {"pthread_exit", exitThread},
                          {"abort", abortRank},
                          {"__assert_fail", failAssertion},
                          {"__stack_chk_fail", reportOverrun},
                          {"__chk_fail", reportOverrun},
                          {"_ZN9__gnu_cxx27__verbose_terminate_handlerEv", reportUncaughtException},
                          // The streams are set up once for all ranks, and stay unbuffered.
                          {"_ZNSt8ios_base4InitC1Ev", doNothing},
                          {"_ZNSt8ios_base4InitD1Ev", doNothing},
                          {"_ZNSt8ios_base15sync_with_stdioEb", stayInStepWithStdio},
                      });
}

void leaveBoot() { boot_heap::open = false; }

Range prepare(const ProgramLayout& layout, MainFunction main, char** arguments) {
  programLayout = &layout;
  refuseSanitizers();
  libraryExitHandlers();  // made now, in the engine's heap

  // A buffer would lose text in a crash, and its stale contents would make equal states differ.
  std::setvbuf(stdout, nullptr, _IONBF, 0);
  if (auto* startStreams = original<void(void*)>("_ZNSt8ios_base4InitC1Ev")) {
    boot_heap::open = true;
    startStreams(&program);
    leaveBoot();
  }
  program.main = main;
  program.arguments = copyForRanks(arguments);
  while (arguments[program.argumentCount]) ++program.argumentCount;
  environ = copyForRanks(environ);

  Redirections redirections;
  redirectSystemCalls(redirections);
  redirectLifetime(redirections);
  redirectIdentity(redirections);
  redirectSignals(redirections);
  applyRedirections(redirections);
  return boot_heap::used();
}

void runProgram() {
  for (const LoadedFile::Constructor constructor : programLayout->files().front().constructors) {
    constructor(program.argumentCount, program.arguments, environ);
  }
  exitInOrder(program.main(program.argumentCount, program.arguments, environ));
}

MPISIM_INTERPOSE int __cxa_atexit(void (*function)(void*), void* argument, void* library) noexcept {
  refuseSanitizers();
  // The worker ends without destroying anything of the engine's.
  if (library == &__dso_handle || !(runningAsRank || boot_heap::open)) return 0;
  std::vector<ExitHandler>& handlers = runningAsRank ? process().exitHandlers : libraryExitHandlers();
  handlers.push_back(handlerFor(function, argument));
  return 0;
}

MPISIM_INTERPOSE int __cxa_thread_atexit_impl(void (*function)(void*), void* argument, void* library) {
  if (runningAsRank && library != &__dso_handle) {
    process().threadExitHandlers.push_back(handlerFor(function, argument));
  }
  return 0;
}

MPISIM_INTERPOSE int on_exit(void (*function)(int, void*), void* argument) noexcept {
  using Pair = std::pair<void (*)(int, void*), void*>;
  const auto call = [](void* pair, int status) {
    static_cast<Pair*>(pair)->first(status, static_cast<Pair*>(pair)->second);
  };
  if (runningAsRank)
    process().exitHandlers.push_back({call, std::make_unique<Pair>(function, argument).release()});
  return 0;
}

MPISIM_INTERPOSE void __cxa_finalize(void*) {}

}  // namespace mpisim::libc
