// All that running ranks needs to know about the processor. machine_x86_64.cpp implements it.
#pragma once

#include <array>
#include <csignal>

#include "simcore/base/fingerprint.hpp"

namespace mpisim::machine {

constexpr std::size_t kPageSize = 4096;
constexpr std::size_t kCacheLine = 64;
// How much memory below the stack pointer a function may use.
constexpr std::size_t kRedZone = 128;

[[gnu::always_inline]] inline Address stackPointer() {
  Address pointer = 0;
  asm("mov %%rsp, %0" : "=r"(pointer));
  return pointer;
}

// Raises SIGTRAP, and changes neither memory nor registers.
[[gnu::always_inline]] inline void trap() { asm volatile("int3" ::: "memory"); }

inline void prefetch(Address begin, std::size_t size) {
  for (std::size_t offset = 0; offset < size; offset += kCacheLine) {
    asm volatile("prefetcht0 (%0)" : : "r"(begin + offset));
  }
}

// Goes to the kernel without libc, whose wrappers are redirected. An error comes back as -errno.
long enterKernel(long number, long a, long b, long c, long d, long e, long f);

template <class... Arguments>
long systemCall(long number, Arguments... arguments) {
  const std::array<long, 6> words{(long)arguments...};
  return enterKernel(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}
inline bool failed(long result) { return result < 0 && result > -4096; }

// Overwrites the start of `function`, which must be writable, with a jump.
constexpr std::size_t kRedirectSize = 12;
void redirect(void* function, const void* replacement);

// Gives the stack protector the same value on every run. No protected frame may be left afterwards.
void fixStackCanary();
void resetFloatingPoint();

// Zeroes the stack from `floor` up to the caller's frame, and the scratch registers.
extern "C" void mpisimZeroDeadStack(Address floor);

// What Boost.Context leaves on a suspended stack, at the address that stands for the context.
struct SavedRegisters {
  std::uint32_t vectorControl;
  std::uint16_t floatControl;
  std::uint16_t unwritten;
  std::array<Address, 6> calleeSaved;  // r12, r13, r14, r15, rbx, rbp
  Address instruction;
};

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
  Address framePointer() const;
  // Whether the register of a first or second argument has this value.
  bool holdsAsArgument(Address value) const;
  bool faultWasWrite() const;
  std::uint64_t instructionsCounted() const;
  // Leaves out what counting instructions changes.
  Fingerprint fingerprint() const;
  // With stepping on, SIGTRAP follows each instruction.
  void setStepping(bool on);
  // After a call through a bad pointer: goes back into the call instruction.
  void undoCall();

  // After SIGSYS: has the interrupted code call `handler` on its own stack, in place of the kernel.
  using SystemCallHandler = long (*)(long number, const long* arguments);
  void divertSystemCall(SystemCallHandler handler);

 private:
  ucontext_t* context_;
};

}  // namespace mpisim::machine
