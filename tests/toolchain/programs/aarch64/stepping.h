// Only a tracer can have the processor step. The program goes on in a child, and its parent counts.
#include <elf.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#define START_STEPPING() asm volatile("brk 1" : : : "memory")
#ifdef SINGLE_STEP
#define STOP_STEPPING() asm volatile("brk 2" : : : "memory")
#else
#define STOP_STEPPING() asm volatile("" : : : "memory")
#endif
#define ADD_THREE(sum) asm volatile("add %0, %0, 2\n\tadd %0, %0, 1" : "+r"(sum))

#ifdef SINGLE_STEP
// The plugin would have replaced its calls.
extern "C" [[gnu::weak]] void __ubsan_handle_divrem_overflow_abort() { abort(); }

const unsigned kStart = 0xd4200020, kStop = 0xd4200040, kNop = 0xd503201f, kBranchToX17 = 0xd61f0220;

// Neither padding nor the linker's jumps to shared libraries, of four instructions each, are counted.
static bool isCounted(const unsigned* next) {
  if ((const char*)next < &__executable_start || (const char*)next >= &etext) return false;
  return *next != kNop && ((const unsigned*)((long)next & -16))[3] != kBranchToX17;
}

static void prepareStepping() {
  const pid_t child = fork();
  if (child == 0) return (void)ptrace(PTRACE_TRACEME, 0, 0, 0);
  long steps = 0;
  int status = 0;
  while (waitpid(child, &status, 0) == child && WIFSTOPPED(status) && WSTOPSIG(status) == SIGTRAP) {
    user_regs_struct registers;
    iovec place = {&registers, sizeof registers};
    ptrace(PTRACE_GETREGSET, child, NT_PRSTATUS, &place);
    const unsigned next = *(const unsigned*)registers.pc;
    if (next == kStart || next == kStop) {
      registers.pc += 4;
      ptrace(PTRACE_SETREGSET, child, NT_PRSTATUS, &place);
      ptrace(PTRACE_POKEDATA, child, &mpisim_executed, steps);
    }
    steps += next != kStop && isCounted((const unsigned*)registers.pc);
    ptrace(next == kStop ? PTRACE_CONT : PTRACE_SINGLESTEP, child, 0, 0);
  }
  _exit(status != 0);
}
#else
static void prepareStepping() {}
#endif
