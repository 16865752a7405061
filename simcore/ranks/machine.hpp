// All that running ranks needs to know about the processor. A folder for each processor implements it.
#pragma once

#include <array>
#include <csignal>

#include "simcore/base/conventions.hpp"
#include "simcore/base/fingerprint.hpp"

// clang-format off
#include MPISIM_FOR_PROCESSOR(simcore/ranks, inline_assembly.hpp)
#include MPISIM_FOR_PROCESSOR(simcore/ranks, instruction_counter.hpp)
// clang-format on

namespace mpisim::machine {

// For what must not depend on pageSize().
constexpr std::size_t kSmallestPageSize = 4096;

// Makes an empty stack look as if switchStacks had left it, about to call `start`, which must not return.
Address prepareStack(Address top, void (*start)());
// Calls a function as if the code that left a stack at `pointer` did. It changes only dead memory there.
extern "C" void mpisimCallOnStack(void* argument, void (*function)(void*), Address pointer);

// Goes to the kernel without libc, whose wrappers are redirected. An error comes back as -errno.
long enterKernel(long number, long a, long b, long c, long d, long e, long f);

template <class... Arguments>
long systemCall(long number, Arguments... arguments) {
  const std::array<long, 6> words{(long)arguments...};
  return enterKernel(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}
inline bool failed(long result) { return result < 0 && result > -4096; }

// Overwrites the start of `function`, which must be writable, with a jump.
void redirect(void* function, const void* replacement);
// How many bytes that overwrites.
std::size_t sizeOfRedirection(const void* function, const void* replacement);

// Gives the stack protector the same value on every run. No protected frame may be left afterwards.
void fixStackCanary();
constexpr std::uint64_t kStackCanary = 0x5d1c0ffee7a3b900;

// Zeroes the stack from `floor` up to the caller's frame, and the scratch registers.
extern "C" void mpisimZeroDeadStack(Address floor);

// The handler runs on the alternate stack, with no signal blocked, and need not return.
using SignalHandler = void (*)(int, siginfo_t*, void*);
void setSignalHandler(int signal, SignalHandler handler);
long setSignalAction(int signal, const struct sigaction* action, struct sigaction* previous);

// The registers of the code that a signal interrupted.
class Interrupted {
 public:
  explicit Interrupted(void* signalContext) : context_(static_cast<ucontext_t*>(signalContext)) {}

  Address instruction() const;
  Address stackPointer() const;
  std::uint64_t instructionsCounted() const;
  // Leaves out what counting instructions changes.
  Fingerprint fingerprint() const;
  // With stepping on, a signal follows the next instruction. This comes last in a handler.
  void setStepping(bool on);
  // True if it is that signal.
  bool endStep(const siginfo_t& info);
  // For a fault that ends the rank. Goes back to the instruction to blame, such as a call through a bad
  // pointer, and gives the signal that the mistake has on every processor.
  siginfo_t blame(const siginfo_t& info);

  // After SIGSYS: has the interrupted code call `handler` on its own stack, in place of the kernel. Only with
  // kDivertsSystemCalls.
  using SystemCallHandler = long (*)(long number, const long* arguments);
  void divertSystemCall(SystemCallHandler handler);

 private:
  ucontext_t* context_;
};

}  // namespace mpisim::machine
