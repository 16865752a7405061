// Inserted code uses %r11, which carries no argument or result, and saves it if the function has a use
// for it. An executable reaches the counter directly, and a shared library through its offset table.
// The accumulator is %r11 if that is free for it, and else %xmm15. The runtime knows both: see
// simcore/ranks/instruction_counter.hpp.
#include <algorithm>
#include <initializer_list>

#include "toolchain/counting/processor.hpp"

namespace mpisim::counting::processor {
namespace {

using Names = std::initializer_list<std::string_view>;

std::string_view takeWord(std::string_view& text) {
  const std::string_view word = text.substr(0, text.find_first_of(" \t;"));
  text.remove_prefix(std::min(text.find_first_not_of(" \t;", word.size()), text.size()));
  return word;
}

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

// The linker rewrites a thread-local access as one piece, so nothing may come before its call.
bool isThreadLocalCall(std::string_view text) {
  return contains(text, "__tls_get_addr") || contains(text, "@TLSCALL");
}

// With or without the letter for the operand's size.
bool isOneOf(std::string_view mnemonic, Names names) {
  const bool sized = mnemonic.find_last_of("bwlq") + 1 == mnemonic.size();
  return std::any_of(names.begin(), names.end(), [&](std::string_view name) {
    return mnemonic == name || (sized && mnemonic.substr(0, mnemonic.size() - 1) == name);
  });
}

bool startsWithAny(std::string_view mnemonic, Names names) {
  return std::any_of(names.begin(), names.end(), [&](auto name) { return mnemonic.starts_with(name); });
}

Flags effectOnFlags(std::string_view mnemonic) {
  if (startsWithAny(mnemonic, {"set", "cmov", "fcmov", "cfcmov", "ccmp", "ctest", "adc", "adox", "sbb", "rcl",
                               "rcr", "pushf", "lahf", "cmc", "loop"})) {
    return Flags::Reads;
  }
  if (isOneOf(mnemonic, {"cmp", "test", "add", "sub", "and", "or", "xor", "neg", "imul"}) ||
      startsWithAny(mnemonic,
                    {"comis", "ucomis", "vcomis", "vucomis", "fcomi", "fucomi", "ptest", "vptest"})) {
    return Flags::Clobbers;
  }
  // A compiler never relies on a flag that one of these leaves alone.
  if (isOneOf(mnemonic, {"inc", "dec", "shl", "sal", "shr", "sar", "bt"})) return Flags::Clobbers;
  return Flags::Keeps;
}

std::string_view targetOf(std::string_view operands) {
  const std::string_view operand = takeWord(operands);
  if (!operand.starts_with('*')) return operand.substr(0, operand.find('@'));
  const std::size_t table = operand.find("@GOTPCREL");
  return table == std::string_view::npos ? std::string_view() : operand.substr(1, table - 1);
}

// Builds a run of inserted instructions.
class Insertion {
 public:
  explicit Insertion(const Surroundings& around) : around_(around) {}

  void add(const std::string& instruction) { text_ += '\t' + instruction + '\n'; }

  // Loads the counter's address into `scratch` if it must, and returns the counter as an operand.
  std::string counter(const std::string& scratch) {
    if (!around_.sharedLibrary) return "mpisim_executed(%rip)";
    add("movq mpisim_executed@GOTPCREL(%rip), " + scratch);
    return '(' + scratch + ')';
  }

  void save(const std::string& what) {
    if (depth_++ == 0) moveStack("leaq -128(%rsp), %rsp", redZone);
    moveStack(what == "flags" ? "pushfq" : "pushq " + what, 8);
  }

  void restore(const std::string& what) {
    moveStack(what == "flags" ? "popfq" : "popq " + what, -8);
    if (--depth_ == 0) moveStack("leaq 128(%rsp), %rsp", -redZone);
  }

  void addScaledScratch(int scale) {
    if (scale != 0) add((scale < 0 ? "shrq $" : "shlq $") + std::to_string(std::abs(scale)) + ", %r11");
    add("addq %r11, " + counter("%r10"));
  }

  std::string text() const {
    return around_.otherSyntax ? "\t.att_syntax\n" + text_ + "\t.intel_syntax noprefix\n" : text_;
  }

 private:
  // A function may keep data in this many bytes below the stack pointer.
  static constexpr int redZone = 128;

  void moveStack(const std::string& instruction, int bytes) {
    add(instruction);
    if (around_.unwindsByStackPointer) add(".cfi_adjust_cfa_offset " + std::to_string(bytes));
  }

  const Surroundings& around_;
  std::string text_;
  int depth_ = 0;
};

bool accumulatesInScratch(const Surroundings& around) {
  return !around.scratchInUse && !around.sharedLibrary;
}

std::string moveAccumulator(bool toMemory, const Surroundings& around) {
  Insertion code(around);
  const bool saveScratch = around.sharedLibrary && around.scratchInUse;
  if (saveScratch) code.save("%r11");
  const std::string counter = code.counter("%r11");
  const std::string accumulator = accumulatesInScratch(around) ? "%r11" : "%xmm15";
  const std::string move = around.wideVectors && !accumulatesInScratch(around) ? "vmovq " : "movq ";
  code.add(move + (toMemory ? accumulator + ", " + counter : counter + ", " + accumulator));
  if (saveScratch) code.restore("%r11");
  return code.text();
}

}  // namespace

Instruction decode(std::string_view text) {
  std::string_view mnemonic = takeWord(text);
  const bool repeated = mnemonic.starts_with("rep");
  if (repeated || isOneOf(mnemonic, {"lock", "notrack", "rex64", "data16"})) {
    if (text.empty() || text.starts_with('#')) return {Flow::Prefix};
    mnemonic = takeWord(text);
  }
  if (repeated && startsWithAny(mnemonic, {"movs", "stos"})) return {Flow::Repeat};
  if (isOneOf(mnemonic, {"ret", "ud2"})) return {Flow::Leave, Flags::Clobbers};
  if (isOneOf(mnemonic, {"call"}) && !isThreadLocalCall(text))
    return {Flow::Call, Flags::Clobbers, targetOf(text)};
  if (isOneOf(mnemonic, {"jmp"})) return {Flow::Jump, Flags::Keeps, targetOf(text)};
  if (mnemonic.starts_with('j')) return {Flow::Branch, Flags::Reads, targetOf(text)};
  return {Flow::Next, effectOnFlags(mnemonic)};
}

void Surroundings::observe(std::string_view text) {
  if (!text.starts_with('.')) {
    const bool hiddenCall = isThreadLocalCall(text);
    scratchInUse |= hiddenCall || contains(text, "r11");
    vectorInUse |= hiddenCall || contains(text, "mm15") || text.starts_with("vzeroall");
    wideVectors |= contains(text, "ymm") || contains(text, "zmm");
  } else if (text.starts_with(".cfi_startproc")) {
    unwindsByStackPointer = true;
  } else if (startsWithAny(text, {".cfi_def_cfa_register", ".cfi_def_cfa 6,", ".cfi_escape"})) {
    unwindsByStackPointer = false;
  } else if (text.starts_with(".intel_syntax")) {
    otherSyntax = true;
  }
}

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
    const std::string counter = code.counter("%r10");
    code.add("movq " + counter + ", %r11");
    code.add("leaq " + std::to_string(amount) + "(%r11), %r11");
    code.add("movq %r11, " + counter);
  } else {
    code.add("addq $" + std::to_string(amount) + ", " + code.counter("%r11"));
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
  code.addScaledScratch(cost.scale);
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
  code.addScaledScratch(cost.scale + bytesScale);
  if (around.sharedLibrary) code.restore("%r10");
  if (around.scratchInUse) code.restore("%r11");
  if (flagsInUse) code.restore("flags");
  return code.text();
}

}  // namespace mpisim::counting::processor
