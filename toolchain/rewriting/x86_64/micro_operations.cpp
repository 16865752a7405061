// Describes instructions to the processor model. A rare one may be described wrongly, which costs only
// accuracy.
#include "toolchain/rewriting/x86_64/assembly.hpp"

#include "toolchain/rewriting/block_codes.hpp"

namespace mpisim::rewriting::processor {
namespace {

using Holder = MicroOperation::Holder;
using Unit = MicroOperation::Unit;

constexpr Holder kRax = MicroOperation::kFirstInteger;
constexpr Holder kRdx = kRax + 2;
constexpr Holder kX87 = MicroOperation::kFirstSlot - 1;

// The stack pointer is always ready, like a constant.
Holder holderOf(std::string_view operand) {
  if (operand.starts_with('*')) operand.remove_prefix(1);
  if (!operand.starts_with('%') || contains(operand, ":")) return MicroOperation::kConstant;
  const std::size_t digit = operand.find_first_of("0123456789");
  const int number =
      digit == nowhere ? -1 : static_cast<int>(numberIn(operand.substr(digit)).value_or(0)) % 32;
  if (operand.starts_with("%st")) return kX87;
  if (contains(operand, "mm")) return MicroOperation::kFirstVector + number;
  if (operand.starts_with("%k")) return kRax + 16 + number % 8;
  if (number >= 0) return kRax + number;
  constexpr std::array<std::string_view, 7> kNames{"a", "c", "d", "b", "bp", "si", "di"};
  const auto* name = std::ranges::find(kNames, storageOf(operand));
  return name == kNames.end() ? MicroOperation::kConstant : kRax + (name - kNames.begin());
}

std::array<Holder, 2> holdersInAddress(std::string_view address) {
  std::array<Holder, 2> holders{};
  std::size_t at = address.find('(');
  for (Holder& holder : holders) {
    if (at != nowhere) at = address.find('%', at + 1);
    if (at != nowhere) holder = holderOf(address.substr(at, address.find_first_of(",)", at) - at));
  }
  return holders;
}

// `name` is without the v of AVX.
Unit vectorUnit(std::string_view name) {
  if (containsAny(name, {"gather", "scatter"})) return Unit::Serial;
  if (name.starts_with("cvt") || name.starts_with("round")) return Unit::Convert;
  if (name.starts_with("div")) return name.ends_with('s') ? Unit::SingleDivide : Unit::Divide;
  if (name.starts_with("sqrt")) return name.ends_with('s') ? Unit::Divide : Unit::Root;
  if (startsWithAny(name, {"mul", "fm", "fnm", "pmul", "pmadd", "rcp", "rsqrt", "dpp"}))
    return Unit::Multiply;
  if (startsWithAny(name, {"add", "sub", "hadd", "hsub", "comis", "ucomis", "perm", "extract"}) ||
      isOneOf(name, {"movd", "pmovmskb", "movmskps", "movmskpd"})) {
    return Unit::Add;
  }
  return startsWithAny(name, {"mov", "broadcast"}) ? Unit::Move : Unit::Vector;
}

Unit x87Unit(std::string_view mnemonic) {
  if (contains(mnemonic, "div")) return Unit::Divide;
  if (mnemonic.starts_with("fsqrt")) return Unit::Root;
  return containsAny(mnemonic, {"add", "sub", "mul", "fi"}) ? Unit::Convert : Unit::Move;
}

Unit integerUnit(std::string_view mnemonic) {
  if (isMnemonic(mnemonic, {"div", "idiv"})) return Unit::IntegerDivide;
  if (startsWithAny(mnemonic, {"imul", "mul", "crc32", "pdep", "pext"})) return Unit::IntegerMultiply;
  return isMnemonic(mnemonic, {"mov", "movabs", "push", "pop", "nop", "leave"}) ||
                 mnemonic.starts_with("movz")
             ? Unit::Move
             : Unit::Integer;
}

Unit unitOf(std::string_view text, const Parts& parts, const Instruction& instruction) {
  if (instruction.flow == Flow::Branch) return Unit::Branch;
  if (instruction.flow == Flow::Leave) return Unit::Jump;
  if (instruction.flow == Flow::Jump || instruction.flow == Flow::Call)
    return instruction.target.empty() ? Unit::ComputedJump : Unit::Jump;
  if (parts.repeated && instruction.flow == Flow::Repeat) return Unit::Serial;
  if (text.starts_with("lock")) return Unit::Serial;
  if (parts.mnemonic.starts_with('f')) return x87Unit(parts.mnemonic);
  if (containsAny(text, {"%xmm", "%ymm", "%zmm"}))
    return vectorUnit(parts.mnemonic.substr(parts.mnemonic.starts_with('v') ? 1 : 0));
  return integerUnit(parts.mnemonic);
}

bool readsDestination(const Parts& parts) {
  const std::string_view mnemonic = parts.mnemonic;
  if (mnemonic.starts_with('v')) return startsWithAny(mnemonic, {"vfm", "vfnm", "vpternlog"});
  if (startsWithAny(mnemonic, {"movhp", "movlp", "movlhp"})) return true;
  if (parts.operands.size() >= 3) return startsWithAny(mnemonic, {"shuf", "pinsr", "blend", "insert", "cmp"});
  return !startsWithAny(mnemonic,
                        {"mov", "lea", "set", "pop", "cvt", "sqrt", "pmov", "lzcnt", "tzcnt", "bsf", "bsr"});
}

void findHolders(const Parts& parts, const Instruction& instruction, MicroOperation& operation) {
  const std::string_view mnemonic = parts.mnemonic;
  const std::vector<std::string_view>& operands = parts.operands;
  std::size_t sources = 0;
  const auto read = [&](Holder holder) {
    if (holder != MicroOperation::kConstant && sources < operation.sources.size())
      operation.sources[sources++] = holder;
  };
  const bool usesRaxAndRdx = operands.size() == 1 && isMnemonic(mnemonic, {"div", "idiv", "mul", "imul"});
  const bool hasDestination = instruction.flow == Flow::Next && !operands.empty() && !usesRaxAndRdx &&
                              !compares(mnemonic) && !containsAny(mnemonic, {"comi", "ptest", "push"});
  const bool zeroes =
      operands.size() >= 2 && operands[0] == operands[1] && containsAny(mnemonic, {"xor", "sub"});
  for (std::size_t i = 0; i < operands.size() && !zeroes; ++i) {
    if (!hasDestination || i + 1 < operands.size() || readsDestination(parts)) read(holderOf(operands[i]));
  }
  if (zeroes) operation.unit = Unit::Move;
  if (hasDestination && holderOf(operands.back()) != MicroOperation::kConstant)
    operation.results[0] = holderOf(operands.back());
  if (instruction.flags == Flags::Reads) read(MicroOperation::kFlags);
  if (instruction.flags == Flags::Clobbers) operation.results[1] = MicroOperation::kFlags;

  if (mnemonic.starts_with("lea") && operands.size() == 2) {
    for (const Holder holder : holdersInAddress(operands[0])) read(holder);
  } else if (usesRaxAndRdx || isOneOf(mnemonic, {"cltq", "cwtl", "cltd", "cqto"})) {
    read(kRax);
    operation.results = {kRax, isOneOf(mnemonic, {"cltq", "cwtl"}) ? kRax : kRdx};
  } else if (mnemonic.starts_with('f')) {
    if (!mnemonic.starts_with("fld")) read(kX87);
    operation.results[0] = kX87;
  }
}

void addAccess(const MemoryOperand& access, std::size_t function, const Parts& parts,
               MicroOperation& operation) {
  const bool updates = access.writes && operation.unit != Unit::Move && readsDestination(parts);
  if (access.place == MemoryOperand::Place::Frame) {
    operation.address[0] = slotOfFrame(numberIn(access.address).value_or(0), function);
    operation.memory = updates         ? MicroOperation::FrameUpdate
                       : access.writes ? MicroOperation::FrameStore
                                       : MicroOperation::FrameLoad;
  } else {
    operation.address = holdersInAddress(access.address);
    operation.memory = updates         ? MicroOperation::Update
                       : access.writes ? MicroOperation::Store
                                       : MicroOperation::Load;
  }
  // Widening is part of the load.
  if (parts.mnemonic.starts_with("mov")) operation.unit = Unit::Move;
}

}  // namespace

std::vector<MicroOperation> microOperations(const Listing& listing, std::size_t index) {
  const std::string_view text = listing.statements[index].text;
  const Parts parts(text);
  const Instruction instruction = decode(text);
  MicroOperation operation{.unit = unitOf(text, parts, instruction)};
  findHolders(parts, instruction, operation);
  std::vector<MicroOperation> operations;
  for (const MemoryOperand& access : memoryOperands(listing, index))
    addAccess(access, listing.statements[index].function, parts, operations.emplace_back(operation));
  if (!operations.empty()) return operations;

  if (isMnemonic(parts.mnemonic, {"push", "call"})) {
    operation.memory = MicroOperation::FrameStore;
    operation.address[0] = MicroOperation::kDiscarded;
  } else if (isMnemonic(parts.mnemonic, {"pop", "ret"}) ||
             (contains(text, "(%rip)") && !parts.mnemonic.starts_with("lea"))) {
    operation.memory = MicroOperation::FrameLoad;
  }
  return {operation};
}

MicroOperation libraryOperation(int instructions, bool isMath) {
  constexpr Holder kXmm0 = MicroOperation::kFirstVector;
  MicroOperation operation{.unit = Unit::Library,
                           .results = {kXmm0, kRax},
                           .sources = {isMath ? kXmm0 : MicroOperation::kConstant}};
  operation.setInstructions(instructions);
  return operation;
}

}  // namespace mpisim::rewriting::processor
