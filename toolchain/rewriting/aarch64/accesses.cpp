// Which memory an instruction accesses, and the code that checks it.
#include <bit>

#include "simcore/base/aarch64/lanes_code.hpp"
#include "toolchain/rewriting/aarch64/insertion.hpp"
#include "toolchain/rewriting/listing.hpp"

namespace mpisim::rewriting::processor {
namespace {

using Place = MemoryOperand::Place;

bool movesStructures(std::string_view mnemonic) {
  return startsWithAny(mnemonic, {"ld2", "ld3", "ld4", "st2", "st3", "st4"});
}

// 0 if it depends on the length of the processor's vectors.
unsigned sizeOfAccess(const Parts& parts) {
  const std::string_view mnemonic = parts.mnemonic;
  const std::vector<Register> registers = parts.transferred();
  if (registers.empty() || registers[0].bytes == 0) return 0;
  unsigned each = registers[0].bytes;
  if (const std::string_view list = parts.operand(0); list.starts_with('{')) {
    // These repeat one element in all lanes.
    const std::string element = {list[list.find_last_of("bhsd")], '0'};
    if (mnemonic.ends_with('r')) each = Register::named(element).bytes;
  } else if (mnemonic.ends_with('b') || mnemonic.ends_with('h') || mnemonic.ends_with("sw")) {
    each = mnemonic.ends_with('b') ? 1 : mnemonic.ends_with('h') ? 2 : 4;
  }
  return each * registers.size();
}

// Of a load or store of SVE. Gathers, and loads that may stop early, are left out.
std::vector<MemoryOperand> scalableOperands(const Parts& parts) {
  const std::string_view mnemonic = parts.mnemonic;
  const std::string_view vectors = parts.operand(0);
  const std::size_t sizeLog = std::string_view("bhwd").find(mnemonic.back());
  const auto predicate = numberIn(
      parts.operand(1).substr(0, parts.operand(1).find('/')).substr(parts.operand(1).empty() ? 0 : 1));
  const std::size_t laneLog = std::string_view("bhsd").find(vectors[vectors.rfind('.') + 1]);
  if (sizeLog == nowhere || laneLog == nowhere || !predicate ||
      containsAny(parts.address->text, {"[z", " z"}) ||
      startsWithAny(mnemonic, {"ldff", "ldnf", "ld1rq", "ld1ro"})) {
    return {};
  }
  MemoryOperand operand{
      .address = parts.address->text, .size = 1U << sizeLog, .writes = parts.stores(), .isVector = true};
  // This one repeats a single element.
  if (mnemonic.starts_with("ld1r")) return {operand};
  operand.lanes = std::bit_cast<std::uint8_t>(
      LanesCode{.predicate = static_cast<std::uint8_t>(*predicate),
                .laneLog = static_cast<std::uint8_t>(laneLog),
                .moreVectors = static_cast<std::uint8_t>(registersIn(vectors).size() - 1)});
  return {operand};
}

// Adds to x15 as many bytes as a scalable vector has lanes, `times` over.
void addLanes(Insertion& code, LanesCode lanes, std::int64_t times) {
  constexpr std::int64_t kMost = 16;
  const std::string start =
      std::string(times < 0 ? "dec" : "inc") + "bhwd"[lanes.laneLog] + " x15, all, mul #";
  for (std::int64_t left = std::abs(times); left > 0; left -= kMost)
    code.add(start + std::to_string(std::min(left, kMost)));
}

Place placeOf(const Statement& statement, const MemoryAddress& address, const Surroundings& around) {
  const bool byFrame = address.base == "sp" || (around.hasFramePointer && address.base == "x29");
  if (byFrame && (address.offset.empty() || numberIn(address.offset))) return Place::Frame;
  return statement.annotation.memory == Annotation::Memory::Variable ? Place::Global : Place::Pointer;
}

// The first instruction after a statement that reads or replaces a register, or leaves the straight path.
const Statement* nextUse(const Listing& listing, std::size_t index, Register value) {
  constexpr std::size_t kFarthestLook = 32;
  const auto isIt = [&](Register each) { return each.index == value.index; };
  for (std::size_t i = index + 1; i < std::min(index + kFarthestLook, listing.statements.size()); ++i) {
    const Statement& statement = listing.statements[i];
    if (statement.kind != Statement::Kind::Instruction) continue;
    const Parts parts(statement.text);
    if (statement.instruction.flow != Flow::Next || std::ranges::any_of(parts.sources(), isIt) ||
        std::ranges::any_of(parts.results(), isIt) ||
        (parts.address &&
         (isIt(Register::named(parts.address->base)) || isIt(Register::named(parts.address->offset))))) {
      return &statement;
    }
  }
  return nullptr;
}

bool reads(const Parts& parts, Register value) {
  return std::ranges::any_of(parts.sources(), [&](Register each) { return each.index == value.index; });
}

bool isCompared(const Listing& listing, std::size_t index, const std::vector<Register>& loaded) {
  const Statement* use = loaded.size() == 1 ? nextUse(listing, index, loaded[0]) : nullptr;
  if (use == nullptr) return false;
  const Parts parts(use->text);
  return isOneOf(parts.mnemonic, {"cmp", "cmn", "tst", "cbz", "cbnz", "tbz", "tbnz"}) &&
         reads(parts, loaded[0]);
}

bool isParallelRegion(const Listing& listing, std::size_t index) {
  while (index > 0 && (listing.statements[index].kind != Statement::Kind::Label ||
                       isLocal(listing.statements[index].text)))
    --index;
  return containsAny(listing.statements[index].text, {"_omp_fn", "omp_outlined"});
}

// Where the straight path ends first, the value may be an argument or a result. The body of a parallel
// region, where reductions are, is taken to drop it.
bool isUsed(const Listing& listing, std::size_t index, Register value) {
  if (!value.exists()) return false;
  if (const Statement* use = nextUse(listing, index, value)) {
    const Parts parts(use->text);
    const bool addresses = parts.address && (Register::named(parts.address->base).index == value.index ||
                                             Register::named(parts.address->offset).index == value.index);
    if (reads(parts, value) || addresses) return true;
    if (use->instruction.flow == Flow::Next) return false;
  }
  return !isParallelRegion(listing, index);
}

// As on x86-64, the order of exchanges counts, and that of additions whose result is used.
bool showsOrder(std::string_view operation, const Listing& listing, std::size_t index, Register result) {
  return operation.starts_with("swp") || (operation.starts_with("ldadd") && isUsed(listing, index, result));
}

// Of a call such as `__aarch64_ldadd4_acq_rel`.
MemoryOperand operandOfHelper(const Listing& listing, std::size_t index) {
  const std::string_view name =
      listing.statements[index].instruction.target.substr(std::size("__aarch64_") - 1);
  const std::size_t digit = name.find_first_of("1248");
  const auto size = static_cast<unsigned>(numberIn(name.substr(digit, name.find('_') - digit)).value_or(1));
  return {.address = !name.starts_with("cas") ? "[x1]"
                     : size == 16             ? "[x4]"
                                              : "[x2]",
          .size = size,
          .writes = true,
          .atomic = true,
          .declaredAtomic = showsOrder(name, listing, index, {0})};
}

// The exclusive load stands for its whole loop, of which the next instruction tells the purpose.
bool loopShowsOrder(const Listing& listing, std::size_t load) {
  const Statement* next = &listing.statements[load + 1];
  while (next->kind != Statement::Kind::Instruction && next != &listing.statements.back()) ++next;
  const Parts parts(next->text);
  return parts.isExclusiveStore() ||
         (isOneOf(parts.mnemonic, {"add", "sub"}) && !isParallelRegion(listing, load));
}

bool isUnchecked(const Statement& statement, const Parts& parts) {
  using enum Annotation::Memory;
  const Annotation::Memory memory = statement.annotation.memory;
  return !parts.address || (memory != Unknown && memory != Variable) || parts.isExclusiveStore() ||
         !(startsWithAny(parts.mnemonic, {"ld", "st"}) || parts.isAtomicUpdate()) ||
         (parts.address->base == "sp" && parts.address->movesBase);
}

}  // namespace

std::vector<MemoryOperand> memoryOperands(const Listing& listing, std::size_t index) {
  const Statement& statement = listing.statements[index];
  if (statement.instruction.flow == Flow::Helper) return {operandOfHelper(listing, index)};
  const Parts parts(statement.text);
  if (isUnchecked(statement, parts)) return {};
  const unsigned size = sizeOfAccess(parts);
  if (size == 0) return parts.operands.empty() ? std::vector<MemoryOperand>() : scalableOperands(parts);
  const std::vector<Register> registers = parts.transferred();
  const bool atomic = parts.isAtomicUpdate() || parts.isExclusiveLoad();
  MemoryOperand operand{.address = parts.address->text,
                        .writes = parts.stores() || atomic,
                        .place = placeOf(statement, *parts.address, listing.surroundingsOf(index)),
                        .isVector = registers[0].bytes == 16 || movesStructures(parts.mnemonic),
                        .isCompared = !parts.stores() && isCompared(listing, index, registers),
                        .atomic = atomic};
  operand.declaredAtomic = parts.isExclusiveLoad() ? loopShowsOrder(listing, index)
                                                   : parts.mnemonic.starts_with("stlr") ||
                                                         showsOrder(parts.mnemonic, listing, index,
                                                                    Register::named(parts.operand(1)));
  // Three registers make two accesses.
  std::vector<MemoryOperand> operands;
  for (; operand.displacement < size; operand.displacement += operand.size) {
    operand.size = std::bit_floor(size - operand.displacement);
    operands.push_back(operand);
  }
  return operands;
}

// The runtime is shown only the registers of arguments, which compilers use first.
std::vector<ArgumentCode> repeatedOperands(std::string_view text) {
  constexpr unsigned kArguments = 8;
  if (decode(text).flow != Flow::Repeat) return {};
  const BlockOperands block(text);
  const auto size = static_cast<unsigned>(block.size.index);
  std::vector<ArgumentCode> codes;
  for (const bool writes : {false, true}) {
    const auto pointer = static_cast<unsigned>((writes ? block.destination : block.source).index);
    if (pointer < kArguments && size < kArguments)
      codes.push_back({.pointer = pointer, .writes = writes, .first = size});
  }
  return codes;
}

bool selects(std::string_view text, const Surroundings& around) {
  // Predicates also end loops, but only a comparison makes one that depends on data.
  if (around.comparesLanes && containsAny(text, {"/m", "/z"}) && !contains(text, "[")) return true;
  const std::string_view mnemonic = takeWord(text);
  const bool onVectors = Register::named(text.substr(0, text.find(','))).isVector();
  return startsWithAny(mnemonic, {"cs", "cinc", "cinv", "ccm", "fcsel", "fccmp", "sbc", "sel"}) ||
         (onVectors &&
          startsWithAny(mnemonic, {"bsl", "bit", "bif", "and", "bic", "cm", "fcmeq", "fcmg", "fcml"}));
}

bool shuffles(std::string_view text) {
  const Parts parts(text);
  const auto isLane = [](std::string_view operand) { return operand.ends_with(']'); };
  return startsWithAny(parts.mnemonic,
                       {"zip", "uzp", "trn", "tbl", "tbx", "xtn", "rev64", "ld2", "ld3", "ld4"}) ||
         parts.mnemonic == "ext" || std::ranges::any_of(parts.operands, isLane);
}

std::string checkAccess(const MemoryOperand& operand, AccessCode access, bool /*flagsInUse*/,
                        const Surroundings& around) {
  const std::size_t slot = offsetof(HookArea, slots) + access.slot() * sizeof(AccessSlot);
  const MemoryAddress address = MemoryAddress::of(operand.address);
  const auto number = address.offset.empty() ? 0 : numberIn(address.offset);

  Insertion code;
  code.findHookArea();
  code.addNumber("x14", static_cast<std::int64_t>(slot - slot % 4096));
  code.add("ldr x15, " + hookAt(slot % 4096 + offsetof(AccessSlot, begin)));
  code.add("ldr x14, " + hookAt(slot % 4096 + offsetof(AccessSlot, length)));
  code.add("sub x15, " + std::string(address.base) + ", x15");
  const auto lanes = std::bit_cast<LanesCode>(operand.lanes);
  if (lanes.present != 0) {
    addLanes(code, lanes, number.value_or(0) * operand.size);
  } else {
    code.addNumber("x15", number.value_or(0) + operand.displacement);
  }
  if (!number) {
    code.add("add x15, x15, " + std::string(address.offset) + (address.scale.empty() ? "" : ", ") +
             std::string(address.scale));
  }
  if (lanes.present != 0) {
    // The runtime looks at the predicate only if some lane lies outside the slot's range.
    const std::int64_t bytesOfLane = std::int64_t{operand.size} * (lanes.moreVectors + 1);
    code.add("tbnz x15, 63, 8427f");
    addLanes(code, lanes, bytesOfLane);
    code.add("sub x14, x14, x15\n\ttbz x14, 63, 8426f");
    addLanes(code, lanes, -bytesOfLane);
    code.add("8427:");
  } else {
    // An unsigned comparison that keeps the flags: no length has its top bit set.
    code.add("sub x14, x15, x14\n\tbic x14, x14, x15\n\ttbnz x14, 63, 8426f");
  }
  code.findHookArea();
  code.add("str x15, " + hookAt(offsetof(HookArea, spilled)));
  code.callHook(offsetof(HookArea, accessMissed), std::bit_cast<std::uint32_t>(access), around);
  return code.text() + "8426:\n";
}

std::string checkArgument(ArgumentCode argument, const Surroundings& around) {
  Insertion code;
  code.findHookArea();
  code.callHook(offsetof(HookArea, argumentUsed), std::bit_cast<std::uint32_t>(argument), around);
  return code.text();
}

}  // namespace mpisim::rewriting::processor
