// Gives unset variables the runtime's fill. Stack is filled where it is taken, whether for a frame, an array
// of variable length, or one page of either. Optimised code also keeps variables in registers, so those are
// filled wherever they would else hold what a library left there.
#include <span>
#include <utility>

#include "toolchain/rewriting/edits.hpp"
#include "toolchain/rewriting/fills.hpp"
#include "toolchain/rewriting/library_buffers.hpp"
#include "toolchain/rewriting/x86_64/assembly.hpp"

namespace mpisim::rewriting::processor {
namespace {

constexpr std::int64_t pageSize = 4096;

// The operand that says by how much an instruction lowers the stack pointer, or nothing.
std::string bytesTaken(const Parts& parts) {
  if (parts.operands.size() != 2 || parts.operands[1] != "%rsp") return "";
  const std::string_view source = parts.operands[0];
  const bool subtracts = isMnemonic(parts.mnemonic, {"sub"});
  if (subtracts && source.starts_with('%')) return std::string(source);
  const bool adds = isMnemonic(parts.mnemonic, {"add"}) && source.starts_with('$');
  const bool moves = isMnemonic(parts.mnemonic, {"lea"}) && source.ends_with("(%rsp)");
  if (!adds && !moves && !(subtracts && source.starts_with('$'))) return "";
  const std::int64_t bytes = numberIn(source).value_or(0) * (subtracts ? 1 : -1);
  return bytes > 0 ? '$' + std::to_string(bytes) : "";
}

class FrameFiller {
 public:
  FrameFiller(std::span<const Statement> statements, const Listing& listing, Edits& edits)
      : statements_(statements),
        around_(listing.functions[statements.front().function].surroundings),
        listing_(listing),
        optimised_(listing.compilation.optimised),
        hasLoop_(listing.functions[statements.front().function].hasLoop),
        edits_(edits) {}

  void run() {
    for (std::size_t i = 0; i < statements_.size(); ++i) {
      const Statement& statement = statements_[i];
      if (statement.kind == Statement::Kind::Label && statement.text == "main") startMain(i);
      if (statement.kind == Statement::Kind::Label && isLocal(statement.text) &&
          listing_.isReached(statement.text)) {
        straightFromEntry_ = false;
      }
      if (statement.kind != Statement::Kind::Instruction) continue;
      const Parts parts(statement.text);
      if (inPrologue_) passPrologue(statement, parts);
      if (optimised_ && straightFromEntry_ && isMnemonic(parts.mnemonic, {"push"}) &&
          (around_.callsForeignCode || hasLoop_)) {
        fillIfSaved(statement, parts.operands.at(0));
      }
      if (const std::string bytes = bytesTaken(parts); !bytes.empty() && around_.addressesStack)
        fillTaken(i, bytes);
      if (optimised_ && statement.instruction.flow == Flow::Call &&
          leavesForeignValues(statement.instruction.target)) {
        fillRegistersAfter(statement);
      }
      straightFromEntry_ &= statement.instruction.flow == Flow::Next;
      spareVectorUsed_ |= contains(statement.text, "mm14");
      // Tuned for old processors, GCC saves registers below the stack pointer and only then lowers that.
      if (!frameTaken_ && !parts.operands.empty() && isBelowFrameTop(parts.operands.back()))
        frameInUse_ = true;
    }
  }

 private:
  static bool isBelowFrameTop(std::string_view operand) {
    return operand.starts_with('-') && (operand.ends_with("(%rsp)") || operand.ends_with("(%rbp)"));
  }

  void startMain(std::size_t label) {
    const auto first =
        std::find_if(statements_.begin() + static_cast<std::ptrdiff_t>(label), statements_.end(),
                     [](const Statement& next) { return next.kind == Statement::Kind::Fork; });
    if (!optimised_ || first == statements_.end()) return;
    // Its first two registers hold arguments.
    Insertion code(around_);
    for (const std::string name : {"%rcx", "%r8", "%r9", "%r10", "%xmm0", "%xmm1"}) code.add(loadFill(name));
    edits_.insertBefore(*first, code.text());
  }

  void passPrologue(const Statement& statement, const Parts& parts) {
    if (parts.mnemonic == "endbr64" || (parts.operands.size() == 2 && parts.operands[0] == "%rsp")) return;
    if (!isMnemonic(parts.mnemonic, {"push"})) {
      inPrologue_ = false;
      if (!around_.lowersStack && !around_.calls) fillRedZoneBefore(statement);
      return;
    }
    // This takes 8 bytes for the frame.
    if (!isOneOf(parts.operands.at(0), {"%rax", "%rcx"}) || !around_.addressesStack) return;
    Insertion code(around_);
    fillRange(code, 0, 8);
    edits_.insertAfter(statement, code.text());
  }

  // A register that the function saves as it starts still holds its caller's value.
  void fillIfSaved(const Statement& push, std::string_view name) {
    if (!isOneOf(name, {"%rbx", "%rbp", "%r12", "%r13", "%r14", "%r15"})) return;
    if (name == "%rbp" && around_.hasFramePointer) return;
    const auto restores = [name](const Statement& other) {
      return other.text.starts_with("pop") && other.text.ends_with(name);
    };
    // Without its first letter, the name also finds %ebx.
    const auto isEarlierUse = [name](const Statement& other) {
      return other.kind == Statement::Kind::Instruction &&
             contains(other.text, name.substr(name[2] == 'b' ? 2 : 1));
    };
    if (std::any_of(statements_.data(), &push, isEarlierUse) ||
        std::none_of(statements_.begin(), statements_.end(), restores))
      return;
    edits_.insertAfter(push, '\t' + loadFill(std::string(name)) + '\n');
  }

  void fillRedZoneBefore(const Statement& first) {
    Insertion code(around_);
    // An optimiser may put off saving registers, and the variables lie below those.
    const auto pushes = std::count_if(&first, statements_.data() + statements_.size(),
                                      [](const Statement& later) { return later.text.starts_with("push"); });
    if (!around_.usesRedZone()) return;
    fillRange(code, -around_.deepestOffset - 8 * pushes, 0);
    // A label before the instruction may be the head of a loop.
    const Statement* last = &first - 1;
    while (last->kind == Statement::Kind::Label && last != statements_.data()) --last;
    edits_.insertAfter(
        *last, tellRuntime(ArgumentCode::ChooseFill) + code.text() + tellRuntime(ArgumentCode::FrameFilled));
  }

  void fillTaken(std::size_t index, const std::string& bytes) {
    const bool first = !std::exchange(frameTaken_, true);
    if (frameInUse_ && first) {
      redZoneFilled_ = true;
      return;
    }
    const std::int64_t size = bytes.starts_with('$') ? numberIn(bytes).value_or(0) : -1;
    const bool inlined = size >= 0 && size <= mostFilledInline && !freeVector().empty();
    const bool changesFlags = !statements_[index].text.starts_with("lea");
    if (changesFlags) edits_.insertBefore(statements_[index], tellRuntime(ArgumentCode::ChooseFill));
    Insertion code(around_);
    if (!inlined) {
      code.add("movq " + bytes + ", " + hookAt(offsetof(HookArea, bytesToFill)));
      code.add("call *" + hookAt(offsetof(HookArea, fillStack)));
    }
    // A frame of several pages reaches into the red zone only once it has all of them.
    const bool withRedZone =
        around_.usesRedZone() && size >= 0 && size != pageSize && !std::exchange(redZoneFilled_, true);
    fillRange(code, withRedZone ? -redZone : 0, inlined ? size : 0);
    const bool isFrame = changesFlags && size >= 0;
    // Clang probes a new page by storing into it.
    const bool probed = index + 1 < statements_.size() && statements_[index + 1].text == "movq\t$0, (%rsp)" &&
                        size == pageSize;
    edits_.insertAfter(statements_[index + (probed ? 1 : 0)],
                       code.text() + (isFrame ? tellRuntime(ArgumentCode::FrameFilled) : ""));
  }

  // Changes the flags.
  std::string tellRuntime(ArgumentCode::Extent what) const {
    return tellOfFill(what, listing_.compilation, around_);
  }

  void fillRegistersAfter(const Statement& call) {
    Insertion code(around_);
    code.add("call *" + hookAt(offsetof(HookArea, fillRegisters)));
    if (returnsOneWordAtMost(call.instruction.target)) {
      for (const std::string name : {"%rdx", "%xmm0", "%xmm1"}) code.add(loadFill(name));
    }
    edits_.insertAfter(call, code.text());
  }

  // From the stack pointer. Both ends are multiples of 8, or `begin` is rounded down to one.
  void fillRange(Insertion& code, std::int64_t begin, std::int64_t end) const {
    const std::string vector = freeVector();
    begin &= ~std::int64_t{7};
    if (begin >= end || vector.empty()) return;
    const std::string prefix = around_.wideVectors ? "v" : "";
    code.add(prefix + "movups " + hookAt(offsetof(HookArea, fill)) + ", " + vector);
    for (; begin < end; begin += 16) {
      code.add(prefix + (end - begin < 16 ? "movq " : "movups ") + vector + ", " + std::to_string(begin) +
               "(%rsp)");
    }
  }

  static std::string loadFill(const std::string& name) {
    return "movq " + hookAt(offsetof(HookArea, fill)) + ", " + name;
  }

  // It carries no argument, nor the count. So it is free until control branches or the function uses it.
  std::string freeVector() const {
    return around_.spareVectorInUse && (spareVectorUsed_ || !straightFromEntry_) ? "" : "%xmm14";
  }

  std::span<const Statement> statements_;
  const Surroundings& around_;
  const Listing& listing_;
  bool optimised_;
  bool hasLoop_;
  Edits& edits_;
  bool inPrologue_ = true;
  bool frameTaken_ = false;
  bool frameInUse_ = false;
  bool redZoneFilled_ = false;
  bool straightFromEntry_ = true;
  bool spareVectorUsed_ = false;
};

}  // namespace

bool takesStack(std::string_view text) { return contains(text, "%rsp") && !bytesTaken(Parts(text)).empty(); }

void fillFrames(const Listing& listing, Edits& edits) {
  for (const std::span<const Statement> body : listing.bodies()) FrameFiller(body, listing, edits).run();
}

}  // namespace mpisim::rewriting::processor
