// What the routines that inserted code calls have in common. Each processor has them in its routines.cpp.
#pragma once

#include "simcore/base/hook_area.hpp"

namespace mpisim::hooks {

extern "C" {

void mpisimFillStack();
void mpisimFillRegisters();
void mpisimAccessMissed();
void mpisimWideAccessMissed();
void mpisimArgumentUsed();
void mpisimWideArgumentUsed();
void mpisimGateReached();
void mpisimWideGateReached();
void mpisimLibraryCalled();
void mpisimWideLibraryCalled();
void mpisimAccessTraced();

}  // extern "C"

// Runs while the loader relocates, so it can call no library.
void prepareProcessor();

static_assert(offsetof(HookArea, bytesToFill) == 24 && offsetof(HookArea, spilled) == 32 &&
              offsetof(HookArea, deepestFilled) == 112 && offsetof(HookArea, bytesRefilled) == 120 &&
              offsetof(HookArea, slots) == 256 && sizeof(AccessSlot) == 32 && AccessCode::kSlots == 1 << 16);
static_assert(offsetof(HookArea, ageOfValidRanges) == 128 && offsetof(HookArea, recentRanges) == 0x200100 &&
              sizeof(RecentRange) == 32 && RecentRange::kUnit == 64 && RecentRange::kCount == 1 << 16);
static_assert(offsetof(HookArea, traceRoom) == 152 && offsetof(HookArea, trace) == 0x600100);

}  // namespace mpisim::hooks

// For the assembler: the layout of the hook area, and a macro that begins a routine.
asm(R"(
  .set .Lfill, 0
  .set .LbytesToFill, 24
  .set .Lspilled, 32
  .set .LdeepestFilled, 112
  .set .LbytesRefilled, 120
  .set .LageOfValidRanges, 128
  .set .LtraceRoom, 152
  .set .Lslots, 256
  .set .LrecentRanges, 0x200100
  .set .Ltrace, 0x600100

  .macro mpisim_routine name
  .globl \name
  .hidden \name
  .type \name, %function
  .p2align 4
\name:
  .cfi_startproc
  .endm
)");
