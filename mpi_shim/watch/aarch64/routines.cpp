// The routines that toolchain/rewriting/aarch64 calls. The program's x30 comes in x14, and they put it back.
// They keep the flags and all registers but x14 and x15.
#include "mpi_shim/watch/routines.hpp"

#include <bit>
#include <cstring>

#include "mpi_shim/watch/hooks.hpp"
#include "simcore/base/aarch64/lanes_code.hpp"

namespace mpisim::hooks {

static_assert(sizeof(SavedFrame) == 176 && offsetof(SavedFrame, x29) == 160);

// Takes each element that the predicate chooses for an access of its own. A predicate has a bit for each byte
// of a vector.
extern "C" [[gnu::used]] void mpisimHandleLanes(const SavedFrame& frame, const std::uint8_t* predicates,
                                                std::size_t vectorBytes) {
  auto code = std::bit_cast<AccessCode>(frame.code());
  const auto lanes = std::bit_cast<LanesCode>(static_cast<std::uint8_t>(code.lanes));
  // Of an element alone, nobody can tell whether the source asks for it.
  if (code.mayBeWider != 0) code.certainty = static_cast<unsigned>(Certainty::Doubtful);
  const AccessSlot& slot = hookArea.slots[code.slot()];
  const std::uint8_t* chosen = predicates + lanes.predicate * vectorBytes / 8;
  Address address = slot.begin + SavedFrame::distanceFromSlot();
  for (std::size_t byte = 0; byte < vectorBytes; byte += 1U << lanes.laneLog) {
    for (int vector = 0; vector <= lanes.moreVectors;
         ++vector, address += AccessCode::kSizes[code.sizeIndex]) {
      if ((chosen[byte / 8] >> byte % 8 & 1) != 0 && address - slot.begin >= slot.length)
        onAccessMissed(address, code, frame.returnAddress);
    }
  }
}

// Programs find the hook area by its name.
void prepareProcessor() {}

void keepingAllRegisters(void (*function)()) {
  std::uint64_t status = 0;
  asm volatile("mrs %0, fpsr" : "=r"(status));
  function();
  asm volatile("msr fpsr, %0" : : "r"(status));
}

void startVariableArguments(const Arguments& arguments, unsigned named, std::va_list& list) {
  // As the procedure call standard lays a va_list out.
  const struct {
    const void* onStack;
    const void* endOfIntegers;
    const void* endOfFloats;
    std::int32_t integerOffset;
    std::int32_t floatOffset;
  } start{arguments.onStack, arguments.inRegisters.data() + arguments.inRegisters.size(), nullptr,
          static_cast<std::int32_t>(named * 8 - sizeof arguments.inRegisters), 0};
  std::memcpy(&list, &start, sizeof start);
}

}  // namespace mpisim::hooks

asm(R"(
  .pushsection .text
  .arch_extension sve

  // For the unwinder, the column of x15 stands for the place to return to.
  .macro mpisim_begin name
  mpisim_routine \name
  .cfi_return_column x15
  .cfi_register x15, x30
  .cfi_register x30, x14
  hint 34
  .endm

  .macro mpisim_return
  mov x15, x30
  .cfi_remember_state
  .cfi_same_value x15
  mov x30, x14
  ret x15
  .cfi_restore_state
  .endm

  .macro mpisim_find_area
  adrp x15, _ZN6mpisim8hookAreaE
  add x15, x15, :lo12:_ZN6mpisim8hookAreaE
  .endm

  // Fills the bytes that the caller has just taken from the stack, but for as many words at their start as the
  // low bits of their number say. It uses no stack, and goes downwards, so it meets the guard of one that is full.
  mpisim_begin mpisimFillStack
  mpisim_find_area
  stp x0, x1, [x15, .Lspilled+8]
  str x2, [x15, .Lspilled+24]
  ldr x0, [x15, .LbytesToFill]
  sub x1, x0, 16
  tbnz x1, 63, 6f
  ldr x1, [x15, .LdeepestFilled]
  mov x2, sp
  lsr x1, x1, 1
  sub x1, x1, x2, lsr 1
  sub x1, x1, 1
  tbz x1, 63, 1f
  // The allowance for filling again is 256 KiB, and 2 bytes for each instruction counted.
  adrp x1, :got:mpisim_executed
  ldr x1, [x1, :got_lo12:mpisim_executed]
  ldr x1, [x1]
  sbfiz x1, x1, 1, 48
  add x1, x1, 0x40000
  ldr x2, [x15, .LbytesRefilled]
  sub x1, x1, x2
  tbnz x1, 63, 6f
  add x2, x2, x0
  str x2, [x15, .LbytesRefilled]
  b 2f
1:
  str x2, [x15, .LdeepestFilled]
2:
  and x1, x0, -16
  and x0, x0, 15
  sub x0, x1, x0, lsl 3
  add x1, sp, x1
  ldr x2, [x15, .Lfill]
  b 4f
3:
  .irp offset, -16, -32, -48
  stp x2, x2, [x1, \offset]
  .endr
  stp x2, x2, [x1, -64]!
4:
  sub x0, x0, 64
  tbz x0, 63, 3b
  add x0, x0, 64
5:
  cbz x0, 6f
  str x2, [x1, -8]!
  sub x0, x0, 8
  b 5b
6:
  ldp x0, x1, [x15, .Lspilled+8]
  ldr x2, [x15, .Lspilled+24]
  mpisim_return
  .cfi_endproc

  // Those that hold nothing after a call, whatever it returns, and are no arguments of main.
  mpisim_begin mpisimFillRegisters
  mpisim_find_area
  ldr x3, [x15, .Lfill]
  .irp index, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 16, 17, 18
  mov x\index, x3
  .endr
  dup v4.2d, x3
  .irp index, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
  mov v\index\().16b, v4.16b
  .endr
  mpisim_return
  .cfi_endproc

  .macro mpisim_move_integers move
  \move x0, x1, [sp]
  \move x2, x3, [sp, 16]
  \move x4, x5, [sp, 32]
  \move x6, x7, [sp, 48]
  \move x8, x9, [sp, 64]
  \move x10, x11, [sp, 80]
  \move x12, x13, [sp, 96]
  \move x16, x17, [sp, 112]
  .endm

  // Scalable vectors have their predicates ahead of them, eight to the length of one.
  .macro mpisim_move_vectors move, wide
  .irp index, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
  .if \wide
  \move z\index, [sp, 2+\index, mul vl]
  .if \index < 16
  \move p\index, [sp, \index, mul vl]
  .endif
  .else
  \move q\index, [sp, 16*\index]
  .endif
  .endr
  .endm

  // Calls `handler` with a SavedFrame, and returns. A wide one also gets the predicates and a vector's length.
  .macro mpisim_call_saving handler, wide
  sub sp, sp, 176
  .cfi_def_cfa_offset 176
  mpisim_move_integers stp
  mrs x15, nzcv
  stp x18, x15, [sp, 128]
  stp x14, xzr, [sp, 144]
  stp x29, x30, [sp, 160]
  add x29, sp, 160
  .cfi_def_cfa x29, 16
  .cfi_offset x30, -32
  .cfi_offset x29, -16
  .cfi_offset x15, -8
  mov x0, sp
  .if \wide
  addvl sp, sp, -32
  addvl sp, sp, -2
  .else
  sub sp, sp, 512
  .endif
  mpisim_move_vectors str, \wide
  .if \wide
  mov x1, sp
  rdvl x2, 1
  .endif
  bl \handler
  mpisim_move_vectors ldr, \wide
  sub sp, x29, 160
  .cfi_def_cfa sp, 176
  mpisim_move_integers ldp
  ldp x18, x15, [sp, 128]
  msr nzcv, x15
  ldr x30, [sp, 144]
  ldp x29, x15, [sp, 160]
  add sp, sp, 176
  .cfi_def_cfa_offset 0
  .irp name, x15, x29, x30
  .cfi_same_value \name
  .endr
  ret x15
  .cfi_endproc
  .endm

  .macro mpisim_restore_five
  ldp x0, x4, [sp, 32]
  msr nzcv, x0
  ldp x2, x3, [sp, 16]
  ldp x0, x1, [sp], 48
  .cfi_def_cfa_offset 0
  .endm

  // The first spilled word is the address less the slot's `begin`.
  .macro mpisim_access_missed name, wide
  mpisim_begin \name
  .if \wide
  // This bit is LanesCode::present.
  ldr w15, [x30, 4]
  tbnz w15, 12, mpisimLanesMissed
  .endif
  stp x0, x1, [sp, -48]!
  .cfi_def_cfa_offset 48
  stp x2, x3, [sp, 16]
  mrs x0, nzcv
  stp x0, x4, [sp, 32]
  mpisim_find_area
  ldr w0, [x30]
  ubfx w0, w0, 5, 16
  add x1, x15, x0, lsl 5
  ldr x2, [x15, .Lspilled]
  ldp x3, x4, [x1, .Lslots]
  cmp x2, x4
  b.ne 2f
  ldr x4, [x1, .Lslots+24]
  subs x4, x4, 1
  str x4, [x1, .Lslots+24]
  b.mi 1f
  ldr x4, [x1, .Lslots+16]
  add x3, x3, x4
  str x3, [x1, .Lslots]
  b 4f
1:
  mov x4, x2
2:
  // Only a slot that is open, and has no run, may take a recent range.
  cbz x4, 3f
  ldr x4, [x1, .Lslots+16]
  cbnz x4, 3f
  add x2, x2, x3
  lsr x3, x0, 15
  ubfx x4, x2, 6, 16
  orr x3, x4, x3, lsl 16
  ldr x4, [x15, .LageOfValidRanges]
  add x15, x15, x3, lsl 5
  add x15, x15, .LrecentRanges >> 12, lsl 12
  ldr x3, [x15, (.LrecentRanges & 0xfff) + 16]
  cmp x3, x4
  b.ne 3f
  ldp x3, x4, [x15, .LrecentRanges & 0xfff]
  ubfx x0, x0, 12, 3
  adrp x15, mpisimAccessSizes
  add x15, x15, :lo12:mpisimAccessSizes
  ldrb w0, [x15, x0]
  sub x4, x4, x3
  subs x4, x4, x0
  b.lo 3f
  add x4, x4, 1
  sub x2, x2, x3
  cmp x2, x4
  b.hs 3f
  stp x3, x4, [x1, .Lslots]
4:
  mpisim_restore_five
  mpisim_return
3:
  .cfi_def_cfa_offset 48
  mpisim_restore_five
  mpisim_call_saving mpisimHandleAccess, \wide
  .endm

  mpisim_access_missed mpisimAccessMissed, 0
  mpisim_access_missed mpisimWideAccessMissed, 1
  mpisim_begin mpisimLanesMissed
  mpisim_call_saving mpisimHandleLanes, 1
  mpisim_begin mpisimArgumentUsed
  mpisim_call_saving mpisimHandleArgument, 0
  mpisim_begin mpisimWideArgumentUsed
  mpisim_call_saving mpisimHandleArgument, 1
  mpisim_begin mpisimGateReached
  mpisim_call_saving mpisimHandleGate, 0
  mpisim_begin mpisimWideGateReached
  mpisim_call_saving mpisimHandleGate, 1
  mpisim_begin mpisimLibraryCalled
  mpisim_call_saving mpisimHandleLibrary, 0
  mpisim_begin mpisimWideLibraryCalled
  mpisim_call_saving mpisimHandleLibrary, 1

  // No slot is open, so the first spilled word is the address. The bit that it tests is AccessCode::inFrame.
  mpisim_begin mpisimAccessTraced
  ldr w15, [x30, 4]
  tbnz w15, 10, 2f
  stp x0, x1, [sp, -16]!
  .cfi_def_cfa_offset 16
  mpisim_find_area
  ldr x0, [x15, .LtraceRoom]
  cbz x0, 1f
  sub x0, x0, 1
  str x0, [x15, .LtraceRoom]
  ldr x1, [x15, .Lspilled]
  and x1, x1, 0x7fffffffffffffff
  add x15, x15, x0, lsl 3
  add x15, x15, .Ltrace >> 12, lsl 12
  str x1, [x15, .Ltrace & 0xfff]
1:
  ldp x0, x1, [sp], 16
  .cfi_def_cfa_offset 0
2:
  mpisim_return
  .cfi_endproc
  .popsection
)");
