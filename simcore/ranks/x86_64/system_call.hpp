#pragma once

namespace mpisim::machine {

// For code without libc. All else uses enterKernel.
[[gnu::always_inline]] inline long trapIntoKernel(long number, long a, long b, long c, long d, long e,
                                                  long f) {
  register long r10 asm("r10") = d;
  register long r8 asm("r8") = e;
  register long r9 asm("r9") = f;
  asm volatile("syscall"
               : "+a"(number)
               : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
               : "rcx", "r11", "memory");
  return number;
}

}  // namespace mpisim::machine
