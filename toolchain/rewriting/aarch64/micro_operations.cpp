// Describes instructions to the processor model. A rare one may be described wrongly, which costs only
// accuracy.
#include "toolchain/rewriting/aarch64/assembly.hpp"
#include "toolchain/rewriting/block_codes.hpp"

namespace mpisim::rewriting::processor {
namespace {

using Holder = MicroOperation::Holder;
using Unit = MicroOperation::Unit;

// The stack pointer is always ready, like a constant.
Holder holderOf(Register place) {
  static_assert(MicroOperation::kFirstVector - MicroOperation::kFirstInteger == Register::kFirstVector);
  if (!place.exists() || place.index == Register::kStackPointer) return MicroOperation::kConstant;
  return MicroOperation::kFirstInteger + place.index;
}

Unit vectorUnit(const Parts& parts) {
  const std::string_view mnemonic = parts.mnemonic;
  const bool single = parts.operand(0).starts_with('s') || parts.operand(0).ends_with('s');
  if (contains(mnemonic, "cvt") || mnemonic.starts_with("frint")) return Unit::Convert;
  if (contains(mnemonic, "div")) return single ? Unit::SingleDivide : Unit::Divide;
  if (mnemonic == "fsqrt") return single ? Unit::Divide : Unit::Root;
  if (containsAny(mnemonic, {"mul", "mla", "mls", "mad", "msub", "frec", "frsqrt", "dot"}))
    return Unit::Multiply;
  if (startsWithAny(mnemonic, {"fadd", "fsub", "fabd", "fcmp", "fccmp", "addv", "umov", "smov", "tbl"}))
    return Unit::Add;
  if (!isOneOf(mnemonic, {"mov", "fmov", "movi", "mvni"}) || parts.operand(0).ends_with(']'))
    return Unit::Vector;
  const Register source = Register::named(parts.operand(1));
  const bool crossesBanks =
      source.exists() && source.isVector() != Register::named(parts.operand(0)).isVector();
  return crossesBanks ? Unit::Add : Unit::Move;
}

Unit integerUnit(std::string_view mnemonic) {
  if (contains(mnemonic, "div")) return Unit::IntegerDivide;
  if (containsAny(mnemonic, {"mul", "madd", "msub", "mneg", "crc32"})) return Unit::IntegerMultiply;
  return isOneOf(mnemonic, {"mov", "nop", "adrp"}) ? Unit::Move : Unit::Integer;
}

Unit unitOf(const Parts& parts, const Instruction& instruction) {
  if (instruction.flow == Flow::Branch) return Unit::Branch;
  if (instruction.flow == Flow::Leave) return Unit::Jump;
  if (instruction.flow == Flow::Jump || instruction.flow == Flow::Call)
    return instruction.target.empty() ? Unit::ComputedJump : Unit::Jump;
  if (instruction.flow != Flow::Next || parts.isAtomicUpdate() || parts.isExclusiveStore() ||
      parts.mnemonic == "dmb")
    return Unit::Serial;
  if (parts.address) return Unit::Move;
  const auto isVector = [](std::string_view operand) { return Register::named(operand).isVector(); };
  const bool onVectors =
      isVector(parts.operand(0)) || (parts.mnemonic != "adrp" && isVector(parts.operand(1)));
  return onVectors ? vectorUnit(parts) : integerUnit(parts.mnemonic);
}

// A base that moves on is left as it was: it does not wait for the memory, as a result would.
void findHolders(const Parts& parts, const Instruction& instruction, MicroOperation& operation) {
  std::vector<Holder> sources;
  std::vector<Holder> results;
  if (instruction.flags == Flags::Reads) sources.push_back(MicroOperation::kFlags);
  if (instruction.flags == Flags::Clobbers || parts.compares()) results.push_back(MicroOperation::kFlags);
  for (const Register source : parts.sources()) sources.push_back(holderOf(source));
  for (const Register result : parts.results()) results.push_back(holderOf(result));
  std::erase(results, MicroOperation::kConstant);
  std::copy_n(sources.begin(), std::min(sources.size(), operation.sources.size()), operation.sources.begin());
  std::copy_n(results.begin(), std::min(results.size(), operation.results.size()), operation.results.begin());
}

void addAccess(const MemoryOperand& access, std::size_t function, MicroOperation& operation) {
  const MemoryAddress address = MemoryAddress::of(access.address);
  if (access.place == MemoryOperand::Place::Frame) {
    operation.address[0] = slotOfFrame(numberIn(address.offset).value_or(0), function);
    operation.memory = access.writes ? MicroOperation::FrameStore : MicroOperation::FrameLoad;
  } else {
    operation.address = {holderOf(Register::named(address.base)), holderOf(Register::named(address.offset))};
    operation.memory = access.atomic   ? MicroOperation::Update
                       : access.writes ? MicroOperation::Store
                                       : MicroOperation::Load;
  }
}

}  // namespace

std::vector<MicroOperation> microOperations(const Listing& listing, std::size_t index) {
  const Statement& statement = listing.statements[index];
  const Parts parts(statement.text);
  MicroOperation operation{.unit = unitOf(parts, statement.instruction)};
  findHolders(parts, statement.instruction, operation);
  std::vector<MicroOperation> operations;
  for (const MemoryOperand& access : memoryOperands(listing, index))
    addAccess(access, statement.function, operations.emplace_back(operation));
  if (!operations.empty()) return operations;

  if (parts.address)
    operation.memory = parts.stores() ? MicroOperation::FrameStore : MicroOperation::FrameLoad;
  if (parts.stores()) operation.address[0] = MicroOperation::kDiscarded;
  return {operation};
}

MicroOperation libraryOperation(int instructions, bool isMath) {
  constexpr Holder kV0 = MicroOperation::kFirstVector;
  MicroOperation operation{.unit = Unit::Library,
                           .results = {kV0, MicroOperation::kFirstInteger},
                           .sources = {isMath ? kV0 : MicroOperation::kConstant}};
  operation.setInstructions(instructions);
  return operation;
}

}  // namespace mpisim::rewriting::processor
