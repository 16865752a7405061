#include "toolchain/rewriting/x86_64/assembly.hpp"

#include <charconv>

#include "toolchain/rewriting/library_buffers.hpp"

namespace mpisim::rewriting::processor {
namespace {

// The linker rewrites a thread-local access as one piece, so nothing may come before its call.
bool isThreadLocalCall(std::string_view text) {
  return contains(text, "__tls_get_addr") || contains(text, "@TLSCALL");
}

Flags effectOnFlags(std::string_view mnemonic) {
  if (startsWithAny(mnemonic, {"set", "cmov", "fcmov", "cfcmov", "ccmp", "ctest", "adc", "adox", "sbb", "rcl",
                               "rcr", "pushf", "lahf", "cmc", "loop"})) {
    return Flags::Reads;
  }
  if (isMnemonic(mnemonic, {"cmp", "test", "add", "sub", "and", "or", "xor", "neg", "imul"}) ||
      startsWithAny(mnemonic,
                    {"comis", "ucomis", "vcomis", "vucomis", "fcomi", "fucomi", "ptest", "vptest"})) {
    return Flags::Clobbers;
  }
  // A compiler never relies on a flag that one of these leaves alone.
  if (isMnemonic(mnemonic, {"inc", "dec", "shl", "sal", "shr", "sar", "bt"})) return Flags::Clobbers;
  return Flags::Keeps;
}

std::string_view targetOf(std::string_view operands) {
  const std::string_view operand = takeWord(operands);
  if (!operand.starts_with('*')) return operand.substr(0, operand.find('@'));
  const std::size_t table = operand.find("@GOTPCREL");
  return table == std::string_view::npos ? std::string_view() : operand.substr(1, table - 1);
}

bool usesExtendedState(std::string_view text) {
  if (containsAny(text, {"ymm", "zmm", "%k"})) return true;
  for (std::size_t at = text.find("%xmm"); at != nowhere; at = text.find("%xmm", at + 1)) {
    if (numberIn(text.substr(at + 4)).value_or(0) > 15) return true;
  }
  return false;
}

void observeStack(std::string_view text, Surroundings& around) {
  const Parts parts(text);
  if (parts.operands.size() == 2 && parts.operands[0] == "%rsp" && parts.operands[1] == "%rbp") {
    around.hasFramePointer = true;
    return;
  }
  around.lowersStack |= takesStack(text);
  if (parts.operands.empty() || (parts.operands.back() == "%rsp" && !parts.mnemonic.starts_with("cmp")))
    return;
  const bool savesFramePointer = isMnemonic(parts.mnemonic, {"push", "pop"});
  for (const std::string_view operand : parts.operands) {
    const bool byFramePointer = around.hasFramePointer && contains(operand, "%rbp");
    if (!contains(operand, "%rsp") && !(byFramePointer && !(savesFramePointer && operand == "%rbp")))
      continue;
    around.addressesStack = true;
    around.frameEscapes |= operand.starts_with('%') || parts.mnemonic.starts_with("lea");
    const std::int64_t depth = -numberIn(operand).value_or(0);
    around.deepestOffset = static_cast<int>(std::clamp<std::int64_t>(depth, around.deepestOffset, redZone));
  }
}

}  // namespace

std::string prepared(std::string_view assembly) { return std::string(assembly); }

std::string finished(std::string_view text) { return std::string(text); }

void annotate(Listing& /*listing*/) {}

bool namesStackPointer(std::string_view text) { return contains(text, "%rsp"); }

bool isMnemonic(std::string_view mnemonic, Names names) {
  const bool sized = mnemonic.find_last_of("bwlq") + 1 == mnemonic.size();
  return std::any_of(names.begin(), names.end(), [&](std::string_view name) {
    return mnemonic == name || (sized && mnemonic.substr(0, mnemonic.size() - 1) == name);
  });
}

Parts::Parts(std::string_view text) {
  text = unindented(text.substr(0, text.find('#')));
  mnemonic = takeWord(text);
  repeated = mnemonic.starts_with("rep");
  if (repeated || isMnemonic(mnemonic, {"lock", "notrack", "rex64", "data16", "{vex}", "{evex}"})) {
    mnemonic = takeWord(text);
  }
  std::size_t start = 0;
  bool inBrackets = false;
  for (std::size_t i = 0; i <= text.size() && !text.empty(); ++i) {
    if (i == text.size() || (text[i] == ',' && !inBrackets)) {
      operands.push_back(unindented(text.substr(start, i - start)));
      start = i + 1;
    } else if (text[i] == '(' || text[i] == ')') {
      inBrackets = text[i] == '(';
    }
  }
}

std::string_view storageOf(std::string_view operand) {
  if (!operand.starts_with('%') || containsAny(operand, {":", "mm"})) return operand;
  operand.remove_prefix(operand[1] == 'e' || operand[1] == 'r' ? 2 : 1);
  if (const std::size_t digit = operand.find_last_of("0123456789"); digit != std::string_view::npos)
    return operand.substr(0, digit + 1);
  return operand.substr(0, containsAny(operand, {"i", "p"}) ? 2 : 1);
}

std::optional<std::int64_t> numberIn(std::string_view operand) {
  if (operand.starts_with('$')) operand.remove_prefix(1);
  std::int64_t number = 0;
  if (std::from_chars(operand.begin(), operand.end(), number).ec != std::errc()) return std::nullopt;
  return number;
}

Instruction decode(std::string_view text) {
  std::string_view mnemonic = takeWord(text);
  const bool repeated = mnemonic.starts_with("rep");
  if (repeated || isMnemonic(mnemonic, {"lock", "notrack", "rex64", "data16"})) {
    if (text.empty() || text.starts_with('#')) return {Flow::Prefix};
    mnemonic = takeWord(text);
  }
  if (repeated && startsWithAny(mnemonic, {"movs", "stos"})) return {Flow::Repeat};
  if (isMnemonic(mnemonic, {"ret", "ud2"})) return {Flow::Leave, Flags::Clobbers};
  if (isMnemonic(mnemonic, {"call"}) && !isThreadLocalCall(text))
    return {Flow::Call, Flags::Clobbers, targetOf(text)};
  if (isMnemonic(mnemonic, {"jmp"})) return {Flow::Jump, Flags::Keeps, targetOf(text)};
  if (mnemonic.starts_with('j')) return {Flow::Branch, Flags::Reads, targetOf(text)};
  return {Flow::Next, effectOnFlags(mnemonic)};
}

void Surroundings::observe(std::string_view text) {
  if (!text.starts_with('.')) {
    const bool hiddenCall = isThreadLocalCall(text);
    scratchInUse |= hiddenCall || contains(text, "r11");
    vectorInUse |= hiddenCall || contains(text, "mm15") || text.starts_with("vzeroall");
    spareVectorInUse |= contains(text, "mm14");
    wideVectors |= contains(text, "ymm") || contains(text, "zmm");
    extendedState |= usesExtendedState(text);
    if (text.starts_with("call")) {
      calls = true;
      callsForeignCode |= leavesForeignValues(decode(text).target);
    }
    if (containsAny(text, {"%rsp", "%rbp"})) observeStack(text, *this);
  } else if (text.starts_with(".cfi_startproc")) {
    unwindsByStackPointer = true;
  } else if (startsWithAny(text, {".cfi_def_cfa_register", ".cfi_def_cfa 6,", ".cfi_escape"})) {
    unwindsByStackPointer = false;
  } else if (text.starts_with(".intel_syntax")) {
    otherSyntax = true;
  }
}

}  // namespace mpisim::rewriting::processor
