// Gives unset variables the runtime's fill. Stack is filled where it is taken, whether for a frame or an
// array of variable length. Optimised code also keeps variables in registers, so those are filled wherever
// they would else hold what a library left there.
#include <span>
#include <utility>

#include "toolchain/rewriting/aarch64/insertion.hpp"
#include "toolchain/rewriting/edits.hpp"
#include "toolchain/rewriting/fills.hpp"
#include "toolchain/rewriting/library_buffers.hpp"

namespace mpisim::rewriting::processor {
namespace {

using Kind = Statement::Kind;

// The stack that an instruction takes.
struct Taken {
  std::optional<std::int64_t> bytes;  // unless they are known only as it runs
  std::int64_t stored = 0;            // at their start, by the same instruction
};

std::optional<Taken> stackTakenBy(const Parts& parts) {
  if (parts.address) {
    const std::int64_t offset = numberIn(parts.address->offset).value_or(0);
    if (parts.address->base != "sp" || !parts.address->movesBase || offset >= 0) return std::nullopt;
    std::int64_t stored = 0;
    for (const Register each : parts.transferred()) stored += each.bytes;
    return Taken{-offset, stored};
  }
  // From the frame pointer, the stack pointer only ever goes back up.
  if (parts.operand(0) != "sp" || parts.operand(1) == "x29" || parts.results().empty()) return std::nullopt;
  const auto number = numberIn(parts.operand(2));
  if (parts.operand(1) != "sp") return Taken{};
  if (parts.mnemonic == "add" || (parts.mnemonic == "addvl" && number > 0)) return std::nullopt;
  if (parts.mnemonic != "sub" || !number) return Taken{};
  return Taken{*number << (parts.operand(3).ends_with("12") ? 12 : 0)};
}

class FrameFiller {
 public:
  FrameFiller(std::span<const Statement> statements, const Listing& listing, Edits& edits)
      : statements_(statements),
        function_(listing.functions[statements.front().function]),
        listing_(listing),
        optimised_(listing.compilation.optimised),
        edits_(edits) {}

  void run() {
    const bool fillsSaved =
        optimised_ && (function_.hasLoop || std::ranges::any_of(statements_, callsForeignCode));
    for (const Statement& statement : statements_) {
      if (statement.kind == Kind::Label && statement.text == "main") startMain(statement);
      if (endsStraightStart(statement)) straightFromEntry_ = false;
      if (statement.kind != Kind::Instruction) continue;
      const Parts parts(statement.text);
      if (const auto taken = stackTakenBy(parts)) fillTaken(statement, *taken);
      if (fillsSaved && straightFromEntry_ && statement.annotation.memory == Annotation::Memory::Save)
        fillSaved(statement, parts);
      if (optimised_ && callsForeignCode(statement))
        edits_.insertAfter(statement,
                           fillRegisters(returnsOneWordAtMost(statement.instruction.target) ? 1 : 2));
      if (&statement == prologueEnd_) edits_.insertAfter(statement, tell(ArgumentCode::FrameFilled));
    }
  }

 private:
  static bool callsForeignCode(const Statement& statement) {
    return statement.instruction.flow == Flow::Call && leavesForeignValues(statement.instruction.target);
  }

  bool endsStraightStart(const Statement& statement) const {
    return statement.instruction.flow != Flow::Next ||
           (statement.kind == Kind::Label && isLocal(statement.text) && listing_.isReached(statement.text));
  }

  const Statement* end() const { return statements_.data() + statements_.size(); }

  std::string tell(ArgumentCode::Extent what) const {
    return tellOfFill(what, listing_.compilation, function_.surroundings);
  }

  void startMain(const Statement& label) {
    const auto* fork =
        std::find_if(&label, end(), [](const Statement& next) { return next.kind == Kind::Fork; });
    if (optimised_ && fork != end()) edits_.insertBefore(*fork, fillRegisters(3));
  }

  // All that calls may change, but the first integer registers. If two of those hold a result, so may four
  // vectors.
  static std::string fillRegisters(int inUse) {
    Insertion code;
    code.findHookArea();
    code.callRoutine(offsetof(HookArea, fillRegisters));
    for (int index = inUse; index < 3; ++index) code.add("mov x" + std::to_string(index) + ", x3");
    for (int index = 0; index < 4 && inUse != 2; ++index)
      code.add("mov v" + std::to_string(index) + ".16b, v4.16b");
    return code.text();
  }

  // They still hold the caller's values.
  void fillSaved(const Statement& save, const Parts& parts) {
    Insertion code;
    for (const Register saved : parts.transferred()) {
      if (!saved.isPreserved() || saved.index == Register::kFramePointer || saved.index == Register::kLink ||
          (function_.surroundings.savedRegisters >> saved.index & 1U) == 0) {
        continue;
      }
      if (code.text().empty()) code.loadFromHookArea("x14", offsetof(HookArea, fill));
      code.add(saved.isVector() ? "fmov d" + std::to_string(saved.index - Register::kFirstVector) + ", x14"
                                : "mov x" + std::to_string(saved.index) + ", x14");
    }
    if (!code.text().empty()) insertAfter(save, code);
  }

  bool hasVariables() const {
    return function_.surroundings.frameEscapes ||
           std::ranges::any_of(statements_, [](const Statement& statement) {
             const Annotation::Memory memory = statement.annotation.memory;
             return containsAny(statement.text, {"[sp", "[x29"}) && memory != Annotation::Memory::Save &&
                    memory != Annotation::Memory::Restore;
           });
  }

  // Only from there on can the frame be unwound.
  const Statement* endOfPrologue(const Statement& first) const {
    const Statement* last = &first;
    for (const Statement* next = last; next != end() && next->kind != Kind::Fork && !endsStraightStart(*next);
         ++next) {
      if (next->kind == Kind::Instruction && (contains(next->lines, ".cfi_") || takesStack(next->text)))
        last = next;
    }
    return last;
  }

  void fillTaken(const Statement& statement, const Taken& taken) {
    const bool isSmall = taken.bytes && *taken.bytes <= mostFilledInline;
    if (isSmall && (taken.stored == taken.bytes || !hasVariables())) return;
    if (prologueEnd_ == nullptr || &statement > prologueEnd_) {
      edits_.insertBefore(statement, tell(ArgumentCode::ChooseFill));
      if (prologueEnd_ == nullptr && straightFromEntry_) prologueEnd_ = endOfPrologue(statement);
    }
    Insertion code;
    if (isSmall) {
      fillInline(code, taken.stored, *taken.bytes);
    } else {
      fillByRoutine(code, statement, taken);
    }
    insertAfter(statement, code);
  }

  static void fillInline(Insertion& code, std::int64_t begin, std::int64_t end) {
    code.loadFromHookArea("x14", offsetof(HookArea, fill));
    while (begin < end) {
      const std::int64_t bytes = begin % 16 == 0 ? 16 : begin & -begin;
      const char* store = bytes == 16  ? "stp x14, x14"
                          : bytes == 8 ? "str x14"
                          : bytes == 4 ? "str w14"
                          : bytes == 2 ? "strh w14"
                                       : "strb w14";
      code.add(store + (", [sp, " + std::to_string(begin) + ']'));
      begin += bytes;
    }
  }

  // The routine goes down from `bytesToFill` above the stack pointer, and leaves alone as many bytes at the
  // bottom as the low bits of that number say in words.
  void fillByRoutine(Insertion& code, const Statement& statement, const Taken& taken) {
    const std::string accumulator = "x15, " + hookAt(offsetof(HookArea, spilled));
    Insertion start;
    start.findHookArea();
    start.add("str " + accumulator + "\n\tmov x15, sp");
    edits_.insertRightBefore(statement, start.text());
    code.add("sub x15, sp, x15\n\tneg x15, x15");
    code.addNumber("x15", (taken.stored + 7) / 8);
    code.add("str x15, " + hookAt(offsetof(HookArea, bytesToFill)));
    code.callRoutine(offsetof(HookArea, fillStack));
    code.findHookArea();
    code.add("ldr " + accumulator);
  }

  // For code that has changed x14.
  void insertAfter(const Statement& statement, Insertion& code) {
    if (function_.hasLoop && function_.surroundings.hasAccumulator()) code.loadLimit();
    edits_.insertAfter(statement, code.text());
  }

  std::span<const Statement> statements_;
  const Function& function_;
  const Listing& listing_;
  bool optimised_;
  Edits& edits_;
  const Statement* prologueEnd_ = nullptr;
  bool straightFromEntry_ = true;
};

}  // namespace

bool takesStack(std::string_view text) { return contains(text, "sp") && stackTakenBy(Parts(text)); }

void fillFrames(const Listing& listing, Edits& edits) {
  for (const std::span<const Statement> body : listing.bodies()) FrameFiller(body, listing, edits).run();
}

}  // namespace mpisim::rewriting::processor
