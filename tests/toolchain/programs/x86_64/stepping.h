// The trap flag gives a signal after each instruction.
#include <signal.h>
#include <string.h>
#include <ucontext.h>

#define START_STEPPING() asm volatile("pushfq; orq $0x100, (%rsp); popfq")
#define STOP_STEPPING() asm volatile("pushfq; andq $~0x100, (%rsp); popfq")
// It also changes the register that may hold the count.
#define ADD_THREE(sum) asm volatile("addq $2, %0\n\tincq %0" : "+r"(sum) : : "xmm15")

static void onStep(int, siginfo_t*, void* context) {
  const char* next = reinterpret_cast<char*>(static_cast<ucontext_t*>(context)->uc_mcontext.gregs[REG_RIP]);
  if (next < &__executable_start || next >= &etext) return;
  // Neither padding nor the linker's jumps to shared libraries are counted.
  if (next[0] == '\xff' && next[1] == '\x25') return;
  next += strspn(next, "\x66\x2e");
  if (next[0] != '\x90' && !(next[0] == '\x0f' && next[1] == '\x1f')) mpisim_executed = mpisim_executed + 1;
}

static void prepareStepping() {
  struct sigaction action = {};
  action.sa_sigaction = onStep;
  action.sa_flags = SA_SIGINFO;
  sigaction(SIGTRAP, &action, nullptr);
}
