// Inserted code uses %r11, which carries no argument or result, and saves it if the function has a use
// for it. An executable reaches the counter directly, and a shared library through its offset table.
// The accumulator is %r11 if that is free for it, and else %xmm15. The runtime knows both: see
// simcore/ranks/x86_64/instruction_counter.hpp.
#include "toolchain/rewriting/x86_64/assembly.hpp"

namespace mpisim::rewriting::processor {
namespace {

// Loads the counter's address into `scratch` if it must, and returns the counter as an operand.
std::string counterOperand(Insertion& code, const std::string& scratch) {
  if (!code.around().sharedLibrary) return "mpisim_executed(%rip)";
  code.add("movq mpisim_executed@GOTPCREL(%rip), " + scratch);
  return '(' + scratch + ')';
}

void addScaledScratch(Insertion& code, int scale) {
  if (scale != 0) code.add((scale < 0 ? "shrq $" : "shlq $") + std::to_string(std::abs(scale)) + ", %r11");
  code.add("addq %r11, " + counterOperand(code, "%r10"));
}

bool accumulatesInScratch(const Surroundings& around) {
  return !around.scratchInUse && !around.sharedLibrary && !around.checksAccesses;
}

std::string moveAccumulator(bool toMemory, const Surroundings& around) {
  Insertion code(around);
  const bool saveScratch = around.sharedLibrary && around.scratchInUse;
  if (saveScratch) code.save("%r11");
  const std::string counter = counterOperand(code, "%r11");
  const std::string accumulator = accumulatesInScratch(around) ? "%r11" : "%xmm15";
  const std::string move = around.wideVectors && !accumulatesInScratch(around) ? "vmovq " : "movq ";
  code.add(move + (toMemory ? accumulator + ", " + counter : counter + ", " + accumulator));
  if (saveScratch) code.restore("%r11");
  return code.text();
}

}  // namespace

bool Surroundings::hasAccumulator() const { return accumulatesInScratch(*this) || !vectorInUse; }

std::string alignLoop(std::size_t instructions) {
  const std::size_t likelyBytes = 4 * instructions + 12;
  return likelyBytes < 80 ? "\t.p2align 6,," + std::to_string(std::min<std::size_t>(likelyBytes, 63)) + "\n"
                          : "";
}

std::string oppositeBranch(std::string_view branch, const std::string& target) {
  const std::string condition(takeWord(branch).substr(1));
  return "\tj" + (condition.starts_with('n') ? condition.substr(1) : 'n' + condition) + ' ' + target + '\n';
}

std::string jumpAtLimit(std::size_t limit, bool inAccumulator, bool /*flagsInUse*/, const std::string& target,
                        const Surroundings& around) {
  Insertion code(around);
  if (inAccumulator && !accumulatesInScratch(around)) {
    // As doubles, the counter's values are negative and fall as it counts.
    code.add((around.wideVectors ? "vucomisd " : "ucomisd ") + hookAt(limit) + ", %xmm15\n\tjbe " + target);
    return code.text();
  }
  const std::string spilled = hookAt(offsetof(HookArea, spilled));
  if (around.scratchInUse) code.add("movq %r11, " + spilled);
  if (!inAccumulator) code.add("movq " + counterOperand(code, "%r11") + ", %r11");
  code.add("cmpq " + hookAt(limit) + ", %r11");
  if (around.scratchInUse) code.add("movq " + spilled + ", %r11");
  code.add("jae " + target);
  return code.text();
}

std::string loadAccumulator(const Surroundings& around) { return moveAccumulator(false, around); }

std::string storeAccumulator(const Surroundings& around) { return moveAccumulator(true, around); }

std::string addToAccumulator(std::int64_t amount, const Surroundings& around) {
  Insertion code(around);
  if (accumulatesInScratch(around)) {
    code.add("leaq " + std::to_string(amount) + "(%r11), %r11");
    return code.text();
  }
  const std::string constant = ".Lmpisim" + std::to_string(static_cast<std::uint64_t>(amount));
  code.add(".ifndef " + constant + "\n\t.pushsection .rodata\n\t.p2align 4\n" + constant + ":");
  code.add(".quad " + std::to_string(amount) + ", 0\n\t.popsection\n\t.endif");
  code.add(around.wideVectors ? "vpaddq " + constant + "(%rip), %xmm15, %xmm15"
                              : "paddq " + constant + "(%rip), %xmm15");
  return code.text();
}

std::string addConstant(std::int64_t amount, bool flagsInUse, const Surroundings& around) {
  Insertion code(around);
  const bool saveScratch = around.scratchInUse && (flagsInUse || around.sharedLibrary);
  const bool saveSecond = flagsInUse && around.sharedLibrary;
  if (saveScratch) code.save("%r11");
  if (saveSecond) code.save("%r10");
  if (flagsInUse) {
    const std::string counter = counterOperand(code, "%r10");
    code.add("movq " + counter + ", %r11");
    code.add("leaq " + std::to_string(amount) + "(%r11), %r11");
    code.add("movq %r11, " + counter);
  } else {
    code.add("addq $" + std::to_string(amount) + ", " + counterOperand(code, "%r11"));
  }
  if (saveSecond) code.restore("%r10");
  if (saveScratch) code.restore("%r11");
  return code.text();
}

std::string addSize(const LibraryCost& cost, const Surroundings& around) {
  Insertion code(around);
  if (cost.size == Size::Result) {
    code.add("movq %rax, %r11");
  } else {
    code.add(cost.size == Size::Argument3 ? "movq %rdx, %r11" : "movq %rsi, %r11");
  }
  if (cost.size == Size::ArgumentProduct) code.add("imulq %rdi, %r11");
  addScaledScratch(code, cost.scale);
  return code.text();
}

std::string addRepeats(std::string_view text, bool flagsInUse, const Surroundings& around) {
  takeWord(text);
  const std::string_view mnemonic = takeWord(text);
  const int bytesScale = mnemonic.ends_with('q') ? 3 : mnemonic.ends_with('l') ? 2 : 0;
  const LibraryCost& cost = *libraryCost(mnemonic.starts_with("movs") ? "memcpy" : "memset");

  Insertion code(around);
  if (flagsInUse) code.save("flags");
  if (around.scratchInUse) code.save("%r11");
  if (around.sharedLibrary) code.save("%r10");
  code.add("movq %rcx, %r11");
  addScaledScratch(code, cost.scale + bytesScale);
  if (around.sharedLibrary) code.restore("%r10");
  if (around.scratchInUse) code.restore("%r11");
  if (flagsInUse) code.restore("flags");
  return code.text();
}

}  // namespace mpisim::rewriting::processor
