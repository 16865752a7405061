// Reading and writing the AT&T syntax.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "toolchain/rewriting/lines.hpp"
#include "toolchain/rewriting/processor.hpp"

namespace mpisim::rewriting::processor {

// A function that calls no other may keep data in this many bytes below the stack pointer.
inline constexpr int redZone = 128;

// With or without the letter for the operand's size.
bool isMnemonic(std::string_view mnemonic, Names names);

bool compares(std::string_view text);

struct Parts {
  explicit Parts(std::string_view text);

  bool repeated = false;
  std::string_view mnemonic;               // empty if the line is only a prefix
  std::vector<std::string_view> operands;  // the destination is last
};

// One name for all the widths of a register.
std::string_view storageOf(std::string_view operand);

// The number at the start of an operand, such as -8 in `-8(%rbp)` or `$-8`.
std::optional<std::int64_t> numberIn(std::string_view operand);

// The operand for a byte of the hook area.
inline std::string hookAt(std::size_t offset) { return "%gs:" + std::to_string(offset); }

// Builds a run of inserted instructions.
class Insertion {
 public:
  explicit Insertion(const Surroundings& around) : around_(around) {}

  void add(const std::string& instruction) { text_ += '\t' + instruction + '\n'; }

  // Between these two, the stack may be used.
  void skipRedZone() { moveStack("leaq -128(%rsp), %rsp", redZone); }
  void returnToRedZone() { moveStack("leaq 128(%rsp), %rsp", -redZone); }

  void save(const std::string& what) {
    if (depth_++ == 0) skipRedZone();
    moveStack(what == "flags" ? "pushfq" : "pushq " + what, 8);
  }

  void restore(const std::string& what) {
    moveStack(what == "flags" ? "popfq" : "popq " + what, -8);
    if (--depth_ == 0) returnToRedZone();
  }

  // Calls one of a pair of routines in the hook area.
  void callHook(std::size_t routines, std::uint32_t argument) {
    callRoutine(routines + (around_.extendedState ? sizeof(HookArea::Routine) : 0), std::to_string(argument));
  }
  // The routine finds its argument in the no-op to which it returns.
  void callRoutine(std::size_t routine, const std::string& argument) {
    if (around_.usesRedZone()) skipRedZone();
    add("call *" + hookAt(routine));
    add(".byte 0x0f, 0x1f, 0x80\n\t.long " + argument);
    if (around_.usesRedZone()) returnToRedZone();
  }

  const Surroundings& around() const { return around_; }

  std::string text() const {
    return around_.otherSyntax ? "\t.att_syntax\n" + text_ + "\t.intel_syntax noprefix\n" : text_;
  }

 private:
  void moveStack(const std::string& instruction, int bytes) {
    add(instruction);
    if (around_.unwindsByStackPointer) add(".cfi_adjust_cfa_offset " + std::to_string(bytes));
  }

  const Surroundings& around_;
  std::string text_;
  int depth_ = 0;
};

}  // namespace mpisim::rewriting::processor
