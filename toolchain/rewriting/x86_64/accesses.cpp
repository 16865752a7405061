// Which memory an instruction accesses, and the code that checks it. Where a size is not sure, it errs low.
#include <bit>

#include "toolchain/rewriting/listing.hpp"
#include "toolchain/rewriting/x86_64/assembly.hpp"

namespace mpisim::rewriting::processor {
namespace {

unsigned sizeOfSuffix(char letter) { return letter == 'q' ? 8 : letter == 'l' ? 4 : letter == 'w' ? 2 : 1; }
unsigned sizeOfElement(char letter) { return sizeOfSuffix(letter == 'd' ? 'l' : letter); }

unsigned sizeOfRegister(std::string_view name) {
  if (!name.starts_with('%') || contains(name, ":")) return 0;
  if (contains(name, "mm")) return name[1] == 'z' ? 64 : name[1] == 'y' ? 32 : name[1] == 'x' ? 16 : 4;
  if (name[1] == 'k' || name.ends_with('l') || name.ends_with('h') || name.ends_with('b')) return 1;
  if (name[1] == 'e' || name.ends_with('d')) return 4;
  return name[1] == 'r' && !name.ends_with('w') ? 8 : 2;
}

unsigned sizeForX87(std::string_view mnemonic) {
  if (mnemonic.starts_with("fi")) {
    if (mnemonic.ends_with("ll") || mnemonic.ends_with('q')) return 8;
    return mnemonic.ends_with('l') ? 4 : 2;
  }
  return mnemonic.ends_with('t') ? 10 : mnemonic.ends_with('l') ? 8 : mnemonic.ends_with('s') ? 4 : 2;
}

unsigned sizeForConversion(std::string_view name, unsigned width) {
  if (startsWithAny(name, {"cvtsi2", "cvtusi2"})) return name.ends_with('q') ? 8 : 4;
  if (contains(name, "ss2")) return 4;
  if (contains(name, "sd2")) return 8;
  if (isOneOf(name, {"cvtdq2ps", "cvtps2dq", "cvttps2dq"}) || contains(name, "pd2")) return width;
  return containsAny(name, {"h2", "2ph", "bf16"}) ? 2 : width / 2;
}

// `name` is without the v of AVX.
unsigned sizeForVector(std::string_view name, unsigned width) {
  if (name.starts_with("cvt")) return sizeForConversion(name, width);
  if (startsWithAny(name, {"pmovzx", "pmovsx"}) && name.size() == 8) {
    return width * sizeOfElement(name[6]) / sizeOfElement(name[7]);
  }
  if (startsWithAny(name, {"pinsr", "pextr", "pbroadcast"}) || isOneOf(name, {"movd", "movq", "movw"})) {
    return sizeOfElement(name.back());
  }
  if (name.starts_with("pmov") || containsAny(name, {"compress", "expand"})) return 1;
  if (startsWithAny(name, {"psll", "psrl", "psra"})) return 16;
  if (name.starts_with('p')) return width;
  if (name.ends_with("ss") || isOneOf(name, {"insertps", "extractps"})) return 4;
  if (name.ends_with("sd") || startsWithAny(name, {"movlp", "movhp"}) || name.ends_with("32x2")) return 8;
  if (name.ends_with("sh")) return 2;
  if (name == "movddup" && width == 16) return 8;
  if (startsWithAny(name, {"insert", "extract", "broadcast"}))
    return containsAny(name, {"64x4", "32x8"}) ? 32 : 16;
  return width;
}

unsigned sizeOfAccess(const Parts& parts, std::string_view operand) {
  const std::string_view mnemonic = parts.mnemonic;
  unsigned width = 0;
  for (const std::string_view other : parts.operands) width = std::max(width, sizeOfRegister(other));
  if (contains(operand, "{1to")) return 4;
  if (mnemonic.starts_with('f')) return sizeForX87(mnemonic);
  if (width >= 16 || contains(mnemonic, "cvt")) {
    return sizeForVector(mnemonic.substr(mnemonic.starts_with('v') ? 1 : 0), std::max(width, 16U));
  }
  if (mnemonic.size() == 6 && startsWithAny(mnemonic, {"movz", "movs"})) return sizeOfSuffix(mnemonic[4]);
  if (startsWithAny(mnemonic, {"call", "jmp"})) return 8;
  if (mnemonic.starts_with("set")) return 1;
  const bool bySuffix = width == 0 || mnemonic.starts_with("crc32") || parts.operands[0] == "%cl";
  return bySuffix ? sizeOfSuffix(mnemonic.back()) : width;
}

bool writesTo(const Parts& parts, std::string_view operand) {
  const std::string_view mnemonic = parts.mnemonic;
  if (mnemonic.starts_with('f')) return startsWithAny(mnemonic, {"fst", "fist", "fnst"});
  if (mnemonic.starts_with("xchg")) return true;
  return operand.data() == parts.operands.back().data() && !contains(mnemonic, "ldmxcsr") &&
         !isMnemonic(mnemonic, {"cmp", "test", "bt", "push", "div", "idiv", "mul", "imul", "call", "jmp"});
}

bool isStringInstruction(const Parts& parts) {
  return isMnemonic(parts.mnemonic, {"movs", "stos"}) &&
         (parts.operands.empty() || contains(parts.operands.back(), "es:"));
}

// Masks and gathers take only some of their elements, and probes of the stack change nothing.
bool isUnchecked(std::string_view text, const Parts& parts) {
  return parts.repeated || startsWithAny(parts.mnemonic, {"lea", "nop", "prefetch", "movabs", "clflush"}) ||
         containsAny(text, {"{%k", "maskmov", "gather", "scatter"}) ||
         (isMnemonic(parts.mnemonic, {"or", "xor"}) && parts.operands.at(0) == "$0");
}

// Not the constants and tables of the compiler and the loader, nor the thread's control block.
bool isProgramMemory(std::string_view operand) {
  if (operand.starts_with("%fs:")) return containsAny(operand, {"(", "@"});
  return !startsWithAny(operand, {"%", "$", "{", ".LC", ".LJTI"}) &&
         !containsAny(operand, {"@GOT", "@got", "@TLS", "@tls"}) &&
         !isJumpTable(operand.substr(0, operand.find('(')));
}

MemoryOperand::Place placeOf(std::string_view address, const Surroundings& around) {
  if (address.ends_with("(%rsp)") || (around.hasFramePointer && address.ends_with("(%rbp)"))) {
    return MemoryOperand::Place::Frame;
  }
  return address.ends_with("(%rip)") ? MemoryOperand::Place::Global : MemoryOperand::Place::Pointer;
}

std::vector<MemoryOperand> operandsInMemory(std::string_view text, const Surroundings& around) {
  const Parts parts(text);
  if (isUnchecked(text, parts)) return {};
  if (isStringInstruction(parts)) {
    const unsigned size = sizeOfSuffix(parts.mnemonic.back());
    if (parts.mnemonic.starts_with("stos")) return {{"(%rdi)", size, true}};
    return {{"(%rsi)", size, false}, {"(%rdi)", size, true}};
  }
  const bool goesThere = startsWithAny(parts.mnemonic, {"j", "call", "loop"});
  for (const std::string_view operand : parts.operands) {
    if (goesThere && !operand.starts_with('*')) continue;
    std::string_view address = operand.substr(goesThere ? 1 : 0);
    if (!isProgramMemory(address)) continue;
    address = address.substr(0, address.find('{'));
    return {{address, sizeOfAccess(parts, operand), writesTo(parts, operand), placeOf(address, around)}};
  }
  return {};
}

}  // namespace

std::vector<MemoryOperand> memoryOperands(const Listing& listing, std::size_t index) {
  const std::string_view text = listing.statements[index].text;
  std::vector<MemoryOperand> operands = operandsInMemory(text, listing.surroundingsOf(index));
  for (MemoryOperand& operand : operands) {
    operand.isVector = operand.size >= 16;
    operand.isCompared = compares(text);
    operand.atomic = startsWithAny(text, {"lock", "xchg"});
    operand.declaredAtomic =
        operand.atomic && containsAny(text, {"xadd", "xchg"}) && !contains(text, "cmpxchg");
  }
  return operands;
}

std::vector<ArgumentCode> repeatedOperands(std::string_view text) {
  if (decode(text).flow != Flow::Repeat) return {};
  // The destination, the source and the count are in the registers of arguments 0, 1 and 3.
  const std::string_view mnemonic = Parts(text).mnemonic;
  const auto unitLog = static_cast<unsigned>(std::countr_zero(sizeOfSuffix(mnemonic.back())));
  const ArgumentCode destination{.pointer = 0, .writes = 1, .first = 3, .unitLog = unitLog};
  if (mnemonic.starts_with("stos")) return {destination};
  return {{.pointer = 1, .first = 3, .unitLog = unitLog}, destination};
}

bool selects(std::string_view text, const Surroundings& /*around*/) {
  const std::string_view mnemonic = takeWord(text);
  // Between registers or with a constant, this more likely takes an absolute value.
  if (contains(mnemonic, "andp")) return contains(text, "(") && !contains(text, ".LC");
  return startsWithAny(mnemonic, {"cmov", "fcmov", "set", "sbb"}) || contains(text, "{%k") ||
         containsAny(mnemonic,
                     {"blend", "andn", "pand", "pcmp", "cmplt", "cmple", "cmpeq", "cmpn", "cmpg", "ternlog"});
}

bool shuffles(std::string_view text) {
  return containsAny(takeWord(text),
                     {"shuf", "unpck", "perm", "pack", "align", "ldq", "movhl", "movlh", "movlp", "movhp",
                      "dup", "extr", "insert", "blend", "pand", "pmov", "pinsr"});
}

bool compares(std::string_view text) { return isMnemonic(takeWord(text), {"cmp", "test"}); }

std::string jumpIfWatching(HookArea::Watching least, const std::string& target) {
  return "\tcmpb $" + std::to_string(static_cast<int>(least)) + ", " + hookAt(offsetof(HookArea, watching)) +
         "\n\tjae " + target + '\n';
}

std::string checkAccess(const MemoryOperand& operand, AccessCode access, bool flagsInUse,
                        const Surroundings& around) {
  const std::string spilledScratch = hookAt(offsetof(HookArea, spilled));
  const std::string spilledRax = hookAt(offsetof(HookArea, spilled) + 8);
  const std::size_t slot = offsetof(HookArea, slots) + access.slot() * sizeof(AccessSlot);
  const bool threadLocal = operand.address.starts_with("%fs:");

  Insertion code(around);
  if (around.scratchInUse) code.add("movq %r11, " + spilledScratch);
  code.add("leaq " + std::string(operand.address.substr(threadLocal ? 4 : 0)) + ", %r11");
  if (flagsInUse) code.add("movq %rax, " + spilledRax + "\n\tlahf\n\tseto %al");
  if (threadLocal) code.add("addq %fs:0, %r11");
  code.add("subq " + hookAt(slot + offsetof(AccessSlot, begin)) + ", %r11");
  code.add("cmpq " + hookAt(slot + offsetof(AccessSlot, length)) + ", %r11");
  code.add("jb 8426f");
  if (operand.isHot) {
    // What the routine begins with, where the call would double the cost of a run.
    code.add("jne 8427f\n\tdecq " + hookAt(slot + offsetof(AccessSlot, turns)) + "\n\tjs 8427f");
    code.add("movq " + hookAt(slot + offsetof(AccessSlot, stride)) + ", %r11");
    code.add("addq %r11, " + hookAt(slot + offsetof(AccessSlot, begin)) + "\n\tjmp 8426f\n8427:");
  }
  code.callHook(offsetof(HookArea, accessMissed), std::bit_cast<std::uint32_t>(access));
  code.add("8426:");
  if (flagsInUse) code.add("addb $127, %al\n\tsahf\n\tmovq " + spilledRax + ", %rax");
  if (around.scratchInUse) code.add("movq " + spilledScratch + ", %r11");
  return code.text();
}

std::string checkArgument(ArgumentCode argument, const Surroundings& around) {
  Insertion code(around);
  code.callHook(offsetof(HookArea, argumentUsed), std::bit_cast<std::uint32_t>(argument));
  return code.text();
}

}  // namespace mpisim::rewriting::processor
