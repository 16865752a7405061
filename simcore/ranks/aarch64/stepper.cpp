#include "simcore/ranks/aarch64/stepper.hpp"

#include <sys/mman.h>
#include <sys/syscall.h>

#include <cstring>

#include "simcore/ranks/address_space.hpp"

namespace mpisim::machine::stepper {
namespace {

using Word = std::uint32_t;

constexpr Word kBreakpoint = 0xd4200000;
constexpr unsigned kZeroRegister = 31;
constexpr unsigned kLinkRegister = 30;

// Places in `workshop`.
enum Place : std::uint8_t { kPrelude, kCopy, kWentOn, kBranched, kLiteral, kEnd = kLiteral + 4 };

// It lies among mpisim's variables, which are no part of any rank's state.
alignas(kLargestPageSize) std::array<Word, kLargestPageSize / sizeof(Word)> workshop;
Address origin = 0;
Address target = 0;

Address addressOf(Place place) { return reinterpret_cast<Address>(&workshop[place]); }

struct Field {
  unsigned first;
  unsigned width;

  Word in(Word instruction) const { return instruction >> first & ((1U << width) - 1); }
  std::int64_t signedIn(Word instruction) const {
    return static_cast<std::int32_t>(in(instruction) << (32 - width)) >> (32 - width);
  }
  Word replaced(Word instruction, Word value) const {
    return instruction ^ (in(instruction) ^ value) << first;
  }
};
constexpr Field kResult{0, 5};
constexpr Field kBase{5, 5};
constexpr Field kDistance{5, 19};

Address reachedBy(Word instruction, Field distance) {
  return origin + distance.signedIn(instruction) * sizeof(Word);
}

Place run(Word instruction) {
  workshop[kCopy] = instruction;
  return kCopy;
}

Place branchAlways(mcontext_t& registers, Address destination, bool links) {
  target = destination;
  if (links) registers.regs[kLinkRegister] = origin + sizeof(Word);
  return kBranched;
}

Place branchByRegister(mcontext_t& registers, Word instruction) {
  // The returns that authenticate name no register.
  const unsigned source = kBase.in(instruction) != kZeroRegister ? kBase.in(instruction) : kLinkRegister;
  return branchAlways(registers, plainAddress(registers.regs[source]), Field{21, 3}.in(instruction) == 1);
}

Place branchOnCondition(Word instruction, Field distance) {
  target = reachedBy(instruction, distance);
  return run(distance.replaced(instruction, kBranched - kCopy));
}

Place formAddress(mcontext_t& registers, Word instruction) {
  const std::int64_t distance = kDistance.signedIn(instruction) * 4 + Field{29, 2}.in(instruction);
  const bool inPages = instruction >> 31 != 0;
  if (kResult.in(instruction) != kZeroRegister) {
    registers.regs[kResult.in(instruction)] =
        inPages ? roundDown(origin, kSmallestPageSize) + distance * kSmallestPageSize : origin + distance;
  }
  return kWentOn;
}

Place loadLiteral(Word instruction) {
  const Word kind = instruction >> 30;
  const std::size_t size = Field{26, 1}.in(instruction) != 0 ? 4U << kind : kind == 1 ? 8 : 4;
  std::memcpy(&workshop[kLiteral], reinterpret_cast<const void*>(reachedBy(instruction, kDistance)), size);
  return run(kDistance.replaced(instruction, kLiteral - kCopy));
}

// The signal after its load would make it fail each time. No other thread runs, so it may just succeed.
Place storeExclusively(Word instruction) {
  const bool isPair = Field{21, 1}.in(instruction) != 0;
  const Word pair =
      (Field{30, 1}.in(instruction) != 0 ? 0xa9000000 : 0x29000000) | (instruction & 0x7fff);  // stp
  const Word single = 0x089ffc00 | (instruction & 0xc00003ff);                                 // stlr
  workshop[kPrelude] = isPair ? pair : single;
  workshop[kCopy] = 0x52800000 | Field{16, 5}.in(instruction);  // mov of 0 to its status
  return kPrelude;
}

// Where the code is to go on.
Place prepare(mcontext_t& registers, Word instruction) {
  const auto is = [instruction](Word mask, Word bits) { return (instruction & mask) == bits; };
  if (is(0x7c000000, 0x14000000))  // b, bl
    return branchAlways(registers, reachedBy(instruction, {0, 26}), instruction >> 31 != 0);
  if (is(0xfe000000, 0xd6000000)) return branchByRegister(registers, instruction);
  if (is(0xff000000, 0x54000000) || is(0x7e000000, 0x34000000))  // b.cond, cbz, cbnz
    return branchOnCondition(instruction, kDistance);
  if (is(0x7e000000, 0x36000000)) return branchOnCondition(instruction, {5, 14});  // tbz, tbnz
  if (is(0x1f000000, 0x10000000)) return formAddress(registers, instruction);
  if (is(0x3b000000, 0x18000000)) return loadLiteral(instruction);
  if (is(0x3fe00000, 0x08000000) || is(0xbfe00000, 0x88200000)) return storeExclusively(instruction);
  return run(instruction);
}

bool isInWorkshop(Address instruction) {
  return Range{addressOf(kPrelude), addressOf(kLiteral)}.contains(instruction);
}

}  // namespace

void begin(mcontext_t& registers) {
  if (isInWorkshop(registers.pc)) return;
  if (origin == 0) {
    if (failed(systemCall(SYS_mprotect, workshop.data(), pageSize(), PROT_READ | PROT_WRITE | PROT_EXEC)))
      runOutOfMemory();
  }
  origin = registers.pc;
  workshop[kWentOn] = workshop[kBranched] = kBreakpoint;
  registers.pc = addressOf(prepare(registers, *reinterpret_cast<const Word*>(origin)));
  __builtin___clear_cache(reinterpret_cast<char*>(addressOf(kPrelude)),
                          reinterpret_cast<char*>(addressOf(kEnd)));
  // Otherwise the processor would want a landing pad at the place to which the step comes back.
  constexpr std::uint64_t kKindOfLastBranch = 0xc00;
  registers.pstate &= ~kKindOfLastBranch;
}

bool isDone(const mcontext_t& registers) {
  return registers.pc == addressOf(kWentOn) || registers.pc == addressOf(kBranched);
}

Address placeOf(const mcontext_t& registers) {
  if (!isInWorkshop(registers.pc)) return registers.pc;
  if (registers.pc == addressOf(kBranched)) return target;
  return registers.pc == addressOf(kWentOn) ? origin + sizeof(Word) : origin;
}

}  // namespace mpisim::machine::stepper
