// Reading the assembly language of AArch64.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "toolchain/rewriting/lines.hpp"
#include "toolchain/rewriting/processor.hpp"

namespace mpisim::rewriting::processor {

// One line for the call that finds a thread-local variable and the directive that must stay with it. Unlike
// other calls it keeps all registers but x0 and x30.
inline constexpr std::string_view threadLocalCall = "tlsdesccall";
// The runtime takes this for an integer division by zero, which else gives 0.
inline constexpr std::string_view dividedByZero = "udf 0xd1";

struct Register {
  static constexpr int kFramePointer = 29;
  static constexpr int kLink = 30;
  static constexpr int kStackPointer = 31;
  static constexpr int kFirstVector = 32;
  static constexpr int kCount = 64;
  static constexpr int kNone = kCount;  // also the zero register and predicates

  // Of an operand such as `w3`, `q0` or `v2.4s`.
  static Register named(std::string_view operand);

  bool exists() const { return index != kNone; }
  bool isVector() const { return exists() && index >= kFirstVector; }
  // Whether a function must keep it for its caller. Of a vector, that is the low half.
  bool isPreserved() const {
    return (index >= 19 && index <= kLink) || (index >= kFirstVector + 8 && index < kFirstVector + 16);
  }

  int index = kNone;
  unsigned bytes = 0;  // of one element, if the operand names that; 0 for a scalable vector
};

// The number that an operand is, with or without its `#`.
std::optional<std::int64_t> numberIn(std::string_view operand);
// The pieces between the commas that are in no brackets.
std::vector<std::string_view> operandsIn(std::string_view text);
// Of `x0` or `{v0.4s - v2.4s}`.
std::vector<Register> registersIn(std::string_view operand);

// An operand in square brackets.
struct MemoryAddress {
  static MemoryAddress of(std::string_view operand);

  std::string_view text;
  std::string_view base;
  std::string_view offset;  // a number, a part of a symbol's address, a register or nothing
  std::string_view scale;   // of that register, such as `sxtw 2`
  bool movesBase = false;   // before or after the access
};

struct Parts {
  explicit Parts(std::string_view text);

  std::string_view operand(std::size_t index) const { return index < operands.size() ? operands[index] : ""; }
  bool stores() const { return mnemonic.starts_with("st"); }
  bool isExclusiveLoad() const { return startsWithAny(mnemonic, {"ldxr", "ldaxr", "ldxp", "ldaxp"}); }
  bool isExclusiveStore() const { return startsWithAny(mnemonic, {"stxr", "stlxr", "stxp", "stlxp"}); }
  // One instruction that reads and writes memory.
  bool isAtomicUpdate() const;
  bool compares() const;

  // The registers that a load or store moves.
  std::vector<Register> transferred() const;
  // These leave out the registers of the address.
  std::vector<Register> results() const;
  std::vector<Register> sources() const;

  std::string_view mnemonic;
  std::vector<std::string_view> operands;  // the destination is first
  std::optional<MemoryAddress> address;
};

// Of `cpyfp [x0]!, [x1]!, x2!` or `setp [x0]!, x2!, x1`, which begin to copy or fill a block of memory.
struct BlockOperands {
  explicit BlockOperands(std::string_view text);

  Register destination;
  Register source;
  Register size;
};

// As if the function were called by its name.
Instruction callOf(std::string_view function);

}  // namespace mpisim::rewriting::processor
