#include "toolchain/rewriting/aarch64/assembly.hpp"

#include <algorithm>
#include <charconv>

namespace mpisim::rewriting::processor {
namespace {

// In opposite pairs. The last ten are SVE's names for the others.
constexpr std::array<std::string_view, 26> kConditions{
    "eq", "ne", "cs", "cc",   "hs",  "lo",    "mi",   "pl",    "vs",    "vc",    "hi",    "ls",    "ge",
    "lt", "gt", "le", "none", "any", "nlast", "last", "first", "nfrst", "pmore", "plast", "tcont", "tstop"};

// The place of a branch's condition among those, or `nowhere`.
std::size_t conditionOf(std::string_view mnemonic) {
  if (!mnemonic.starts_with('b')) return nowhere;
  const std::size_t dot = mnemonic.find('.');
  const auto* found = std::ranges::find(kConditions, mnemonic.substr(dot == nowhere ? 1 : dot + 1));
  return found == kConditions.end() ? nowhere : found - kConditions.begin();
}

bool branchesByRegister(std::string_view mnemonic) {
  return isOneOf(mnemonic, {"cbz", "cbnz", "tbz", "tbnz"});
}

unsigned bytesOfLetter(char letter) {
  const std::size_t log = std::string_view("bhsdq").find(letter);
  return log == nowhere ? 0 : 1U << log;
}

Flags effectOnFlags(std::string_view mnemonic, std::string_view operands) {
  if (startsWithAny(mnemonic,
                    {"cs",    "cinc",  "cinv", "cneg", "ccm",  "fcsel", "fccmp", "adc",   "sbc",  "ngc",
                     "cterm", "cfinv", "rmif", "setf", "cpym", "cpye",  "cpyfm", "cpyfe", "setm", "sete"}) ||
      (mnemonic == "mrs" && contains(operands, "nzcv"))) {
    return Flags::Reads;
  }
  const bool sets = isOneOf(mnemonic, {"cmp", "cmn", "tst", "adds", "subs", "negs", "ands", "bics", "fcmp",
                                       "fcmpe", "ptest"}) ||
                    mnemonic.starts_with("while");
  return sets ? Flags::Clobbers : Flags::Keeps;
}

// Whether the result is made of the destination's old value too.
bool readsDestination(const Parts& parts) {
  const std::string_view destination = parts.operand(0);
  return startsWithAny(parts.mnemonic,
                       {"movk", "bfi", "bfxil", "bfc", "fmla", "fmls", "fcmla", "mla", "mls", "bsl", "bit",
                        "bif", "smlal", "umlal", "sdot", "udot", "cas", "inc", "dec"}) ||
         destination.ends_with(']') || parts.operand(1).ends_with("/m");
}

bool hasNoResult(const Parts& parts) {
  return parts.compares() || branchesByRegister(parts.mnemonic) || conditionOf(parts.mnemonic) != nowhere ||
         isOneOf(parts.mnemonic, {"b", "bl", "br", "blr", "ret", "msr", "prfm", "prfum", threadLocalCall});
}

bool namesSymbol(std::string_view mnemonic) { return isOneOf(mnemonic, {"adr", "adrp", "b", "bl"}); }

bool usesScalableVectors(const Parts& parts) {
  return !namesSymbol(parts.mnemonic) && std::ranges::any_of(parts.operands, [](std::string_view operand) {
    if (operand.starts_with('{')) operand.remove_prefix(1);
    operand = unindented(operand);
    return (operand.starts_with('z') || operand.starts_with('p')) &&
           numberIn(operand.substr(1, operand.find_first_of("./") - 1));
  });
}

// Of a register in a directive for the unwinder: GCC gives its number there, and Clang its name.
Register unwoundRegister(std::string_view operand) {
  constexpr int kFirstVectorNumber = 64;
  const auto number = numberIn(operand);
  if (!number) return Register::named(operand);
  if (*number <= Register::kLink) return {static_cast<int>(*number)};
  const std::int64_t index = *number - kFirstVectorNumber + Register::kFirstVector;
  return *number >= kFirstVectorNumber && index < Register::kCount ? Register{static_cast<int>(index)}
                                                                   : Register{};
}

}  // namespace

Register Register::named(std::string_view operand) {
  if (operand == "sp") return {kStackPointer, 8};
  if (operand == "xzr" || operand == "wzr") return {kNone, operand[0] == 'x' ? 8U : 4U};
  if (operand.size() < 2) return {};
  const std::size_t dot = std::min(operand.find('.'), operand.size());
  int number = 0;
  const auto [end, error] = std::from_chars(operand.begin() + 1, operand.end(), number);
  if (error != std::errc() || end != operand.begin() + dot || number < 0 || number > 31) return {};
  const char bank = operand[0];
  if (bank == 'x' || bank == 'w') return {number, bank == 'x' ? 8U : 4U};
  if (bytesOfLetter(bank) != 0) return {kFirstVector + number, bytesOfLetter(bank)};
  if (bank == 'z') return {kFirstVector + number};
  if (bank != 'v' || dot == operand.size()) return {};
  unsigned lanes = 1;
  const char* letter = std::from_chars(operand.begin() + dot + 1, operand.end(), lanes).ptr;
  return {kFirstVector + number, letter == operand.end() ? 0 : lanes * bytesOfLetter(*letter)};
}

std::optional<std::int64_t> numberIn(std::string_view operand) {
  if (operand.starts_with('#')) operand.remove_prefix(1);
  const bool hexadecimal = operand.starts_with("0x");
  std::int64_t number = 0;
  const auto [end, error] =
      std::from_chars(operand.begin() + (hexadecimal ? 2 : 0), operand.end(), number, hexadecimal ? 16 : 10);
  if (error != std::errc() || end != operand.end()) return std::nullopt;
  return number;
}

std::vector<std::string_view> operandsIn(std::string_view text) {
  std::vector<std::string_view> operands;
  std::size_t start = 0;
  bool inBrackets = false;
  for (std::size_t i = 0; i <= text.size() && !text.empty(); ++i) {
    if (i == text.size() || (text[i] == ',' && !inBrackets)) {
      operands.push_back(unindented(text.substr(start, i - start)));
      start = i + 1;
    } else if (text[i] == '[' || text[i] == '{') {
      inBrackets = true;
    } else if (text[i] == ']' || text[i] == '}') {
      inBrackets = false;
    }
  }
  return operands;
}

std::vector<Register> registersIn(std::string_view operand) {
  if (!operand.starts_with('{')) return {Register::named(operand)};
  std::vector<Register> registers;
  for (const std::string_view item : operandsIn(operand.substr(1, operand.find('}') - 1))) {
    const std::size_t dash = item.find('-');
    registers.push_back(Register::named(unindented(item.substr(0, dash))));
    if (dash == nowhere) continue;
    const Register last = Register::named(unindented(item.substr(dash + 1)));
    while (last.isVector() && registers.back().index != last.index)
      registers.push_back({Register::kFirstVector + (registers.back().index + 1) % 32, last.bytes});
  }
  return registers;
}

MemoryAddress MemoryAddress::of(std::string_view operand) {
  std::vector<std::string_view> inner = operandsIn(operand.substr(1, operand.find(']') - 1));
  inner.resize(3);
  return {operand, inner[0], inner[1], inner[2], operand.ends_with('!')};
}

Parts::Parts(std::string_view text) : mnemonic(takeWord(text)), operands(operandsIn(text)) {
  const auto found =
      std::ranges::find_if(operands, [](std::string_view each) { return each.starts_with('['); });
  if (found == operands.end()) return;
  address = MemoryAddress::of(*found);
  address->movesBase |= found + 1 != operands.end();
  operands.erase(found, operands.end());
}

bool Parts::isAtomicUpdate() const {
  return startsWithAny(mnemonic, {"cas", "swp"}) ||
         (startsWithAny(mnemonic, {"ld", "st"}) &&
          startsWithAny(mnemonic.substr(2), {"add", "clr", "eor", "set", "smax", "smin", "umax", "umin"}));
}

bool Parts::compares() const {
  return isOneOf(mnemonic,
                 {"cmp", "cmn", "tst", "ccmp", "ccmn", "fcmp", "fcmpe", "fccmp", "fccmpe", "ptest"});
}

std::vector<Register> Parts::transferred() const {
  if (mnemonic.starts_with("casp")) return {Register::named(operand(0)), Register::named(operand(1))};
  if (isAtomicUpdate() || operand(0).starts_with('{')) return registersIn(operand(0));
  std::vector<Register> registers;
  for (std::size_t i = isExclusiveStore() ? 1 : 0; i < operands.size(); ++i) {
    if (!operands[i].starts_with('p')) registers.push_back(Register::named(operands[i]));
  }
  return registers;
}

std::vector<Register> Parts::results() const {
  if (operands.empty() || hasNoResult(*this) || (stores() && !isExclusiveStore())) return {};
  if (isAtomicUpdate() && !mnemonic.starts_with("cas")) return registersIn(operand(1));
  return address && !stores() ? transferred() : registersIn(operand(0));
}

std::vector<Register> Parts::sources() const {
  std::vector<Register> registers;
  if (namesSymbol(mnemonic)) return registers;
  const bool readsFirst =
      hasNoResult(*this) || (stores() && !isExclusiveStore()) || isAtomicUpdate() || readsDestination(*this);
  const bool isLoad = address && !stores() && !mnemonic.starts_with("cas");
  for (std::size_t i = readsFirst ? 0 : 1; i < (isLoad ? 1 : operands.size()); ++i) {
    for (const Register each : registersIn(operand(i))) {
      if (each.exists()) registers.push_back(each);
    }
  }
  return registers;
}

BlockOperands::BlockOperands(std::string_view text) {
  const bool copies = takeWord(text).starts_with("cpy");
  const std::vector<std::string_view> operands = operandsIn(text);
  destination = Register::named(MemoryAddress::of(operands.at(0)).base);
  if (copies) source = Register::named(MemoryAddress::of(operands.at(1)).base);
  const std::string_view counted = operands.at(copies ? 2 : 1);
  size = Register::named(counted.substr(0, counted.find('!')));
}

Instruction callOf(std::string_view function) {
  const bool isAtomic = startsWithAny(function, {"__aarch64_cas", "__aarch64_swp", "__aarch64_ld"});
  return {isAtomic ? Flow::Helper : Flow::Call, Flags::Clobbers, function};
}

Instruction decode(std::string_view text) {
  const std::string_view mnemonic = takeWord(text);
  if (mnemonic == "bl") return callOf(text);
  if (mnemonic == "blr") return callOf("");
  if (mnemonic == "b") return {Flow::Jump, Flags::Keeps, text};
  if (mnemonic == "br") return {Flow::Jump};
  if (isOneOf(mnemonic, {"ret", "retaa", "retab", "brk", "udf"})) return {Flow::Leave, Flags::Clobbers};
  if (conditionOf(mnemonic) != nowhere) return {Flow::Branch, Flags::Reads, text};
  if (branchesByRegister(mnemonic)) return {Flow::Branch, Flags::Keeps, operandsIn(text).back()};
  if (startsWithAny(mnemonic, {"cpyp", "cpyfp", "setp"})) return {Flow::Repeat, Flags::Clobbers};
  return {Flow::Next, effectOnFlags(mnemonic, text)};
}

std::string oppositeBranch(std::string_view branch, const std::string& target) {
  const std::string_view mnemonic = takeWord(branch);
  if (const std::size_t condition = conditionOf(mnemonic); condition != nowhere)
    return "\tb." + std::string(kConditions.at(condition ^ 1U)) + ' ' + target + '\n';
  return '\t' + std::string(mnemonic.substr(0, 2)) + (mnemonic.ends_with("nz") ? "z " : "nz ") +
         std::string(branch.substr(0, branch.rfind(',') + 1)) + ' ' + target + '\n';
}

bool namesStackPointer(std::string_view text) { return std::ranges::count(Parts(text).operands, "sp") > 0; }

void Surroundings::observe(std::string_view text) {
  if (text.starts_with('.') && !text.starts_with(".cfi_offset")) return;
  const Parts parts(text);
  if (text.starts_with('.')) {
    if (const Register saved = unwoundRegister(parts.operand(0)); saved.exists())
      savedRegisters |= std::uint64_t{1} << saved.index;
    return;
  }
  scalableVectors |= usesScalableVectors(parts);
  comparesLanes |= startsWithAny(parts.mnemonic, {"cmp", "fcm", "fac"}) && parts.operand(0).starts_with('p');
  const std::string_view source = parts.operand(1);
  if (parts.operand(0) == "x29" && source == "sp") {
    hasFramePointer = true;
  } else if (parts.operand(0) != "sp" && !parts.address && !namesSymbol(parts.mnemonic)) {
    frameEscapes |= source == "sp" || (hasFramePointer && (source == "x29" || parts.operand(2) == "x29"));
  }
}

}  // namespace mpisim::rewriting::processor
