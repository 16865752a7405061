// An instruction of AArch64 does not name the variable that it accesses, nor a function that it calls through
// the offset table: earlier ones have put the address into a register. This follows such addresses through a
// function.
#include <map>
#include <set>

#include "toolchain/rewriting/aarch64/assembly.hpp"
#include "toolchain/rewriting/listing.hpp"

namespace mpisim::rewriting::processor {
namespace {

using Memory = Annotation::Memory;

// What a register holds, on every path that has been followed to a place.
struct Content {
  enum class Kind : std::uint8_t { Unreached, Number, Variable, Constant, CallersValue, Unknown };

  bool operator==(const Content&) const = default;
  bool isAddress() const { return kind == Kind::Variable || kind == Kind::Constant; }

  Kind kind = Kind::Unreached;
  std::string_view symbol;
  std::int64_t offset = 0;
};

constexpr Content kUnknown{Content::Kind::Unknown};
constexpr Content kInFrame{Content::Kind::Variable, "the frame"};

// Of a symbol with or without the name of a relocation, as in `:lo12:table+8`.
Content addressOf(std::string_view operand) {
  const std::string_view symbol = operand.substr(operand.rfind(':') + 1);
  const bool isConstant = containsAny(operand, {":got", ":tlsdesc", "_GLOBAL_OFFSET_TABLE_"}) ||
                          symbol.starts_with(".LC") || isJumpTable(symbol);
  return {isConstant ? Content::Kind::Constant : Content::Kind::Variable, symbol};
}

class Registers {
 public:
  static Registers atEntry() {
    Registers registers;
    for (int index = 0; index < kFollowed; ++index)
      registers.contents_[index] =
          Register{index}.isPreserved() ? Content{Content::Kind::CallersValue} : kUnknown;
    return registers;
  }

  Content at(Register place) const { return place.index < kFollowed ? contents_[place.index] : kUnknown; }
  void set(Register place, const Content& content) {
    if (place.index < kFollowed) contents_[place.index] = content;
  }

  // Returns whether the other path has made a difference.
  bool join(const Registers& other) {
    bool changed = false;
    for (int index = 0; index < kFollowed; ++index) {
      Content& own = contents_[index];
      const Content& theirs = other.contents_[index];
      if (own == theirs || own == kUnknown || theirs.kind == Content::Kind::Unreached) continue;
      own = own.kind == Content::Kind::Unreached ? theirs : kUnknown;
      changed = true;
    }
    return changed;
  }

  void passCall() {
    for (int index = 0; index < kFollowed; ++index) {
      if (!Register{index}.isPreserved() || index == Register::kLink) contents_[index] = kUnknown;
    }
  }

 private:
  static constexpr int kFollowed = Register::kFirstVector + 16;

  std::array<Content, kFollowed> contents_{};
};

class OriginFinder {
 public:
  OriginFinder(Listing& listing, std::span<const Statement> body)
      : listing_(listing),
        statements_(listing.statements.begin() + (body.data() - listing.statements.data()), body.size()),
        around_(listing.functions[body.front().function].surroundings) {
    for (const Statement& statement : statements_)
      parts_.emplace_back(statement.kind == Statement::Kind::Instruction ? statement.text : "");
  }

  void run() {
    do {
      changed_ = false;
      now_ = Registers::atEntry();
      saves_.clear();
      for (std::size_t i = 0; i < statements_.size(); ++i) pass(statements_[i], parts_[i]);
    } while (changed_);
    for (std::size_t i = 0; i < statements_.size(); ++i) {
      if (parts_[i].address && !parts_[i].stores() && restores(parts_[i]))
        statements_[i].annotation.memory = Memory::Restore;
    }
  }

 private:
  void pass(Statement& statement, const Parts& parts) {
    if (statement.kind == Statement::Kind::Label) return passLabel(statement.text);
    if (statement.kind != Statement::Kind::Instruction) return;
    if (parts.mnemonic == "blr") {
      const Content callee = contentOf(parts.operand(0));
      statement.instruction = callOf(callee.kind == Content::Kind::Variable ? callee.symbol : "");
    }
    if (parts.address) statement.annotation.memory = memoryOf(parts);
    if (statement.annotation.memory == Memory::Save) passSave(parts);
    const Content result = resultOf(parts);
    for (const Register written : parts.results()) now_.set(written, result);
    if (parts.address && parts.address->movesBase) now_.set(Register::named(parts.address->base), kUnknown);
    if (parts.mnemonic == threadLocalCall) now_.set({0}, kUnknown);
    passFlow(statement.instruction);
  }

  void passLabel(std::string_view label) {
    if (!isLocal(label) || !listing_.isReached(label)) return;
    if (listing_.entries.contains(label) || listing_.cases.contains(label)) now_.join(atLabels_[""]);
    now_.join(atLabels_[label]);
  }

  // What computed jumps bring is kept under no name.
  void passFlow(const Instruction& instruction) {
    const Flow flow = instruction.flow;
    if (flow == Flow::Call || flow == Flow::Helper) now_.passCall();
    if (flow == Flow::Branch || flow == Flow::Jump) changed_ |= atLabels_[instruction.target].join(now_);
    if (flow == Flow::Jump || flow == Flow::Leave) now_ = {};
  }

  void passSave(const Parts& parts) {
    for (const Register saved : parts.transferred()) now_.set(saved, kUnknown);
    saves_.emplace(parts.operand(0), parts.address->text);
  }

  bool restores(const Parts& parts) const {
    return (parts.address->base == "sp" && parts.address->movesBase) ||
           saves_.contains({parts.operand(0), parts.address->text});
  }

  Content contentOf(std::string_view operand) const {
    if (operand == "sp" || (operand == "x29" && around_.hasFramePointer)) return kInFrame;
    if (const auto number = numberIn(operand)) return {Content::Kind::Number, "", *number};
    const Content content = now_.at(Register::named(operand));
    return content.kind == Content::Kind::CallersValue ? kUnknown : content;
  }

  Content sumOf(std::string_view base, std::string_view offset, int sign = 1) const {
    if (contains(offset, ":")) return addressOf(offset);
    Content sum = contentOf(base);
    const Content more = contentOf(offset.empty() ? "0" : offset);
    if (sum.kind == Content::Kind::Unreached || more.kind == Content::Kind::Unreached) return {};
    if (!sum.isAddress() || more.kind != Content::Kind::Number) return kUnknown;
    sum.offset += sign * (more.offset & 0xffff'ffff);
    return sum;
  }

  Content resultOf(const Parts& parts) const {
    const std::string_view mnemonic = parts.mnemonic;
    if (mnemonic == "adrp" || mnemonic == "adr") return addressOf(parts.operand(1));
    if (mnemonic == "mov") return contentOf(parts.operand(1));
    if (mnemonic == "add" || mnemonic == "sub")
      return sumOf(parts.operand(1), parts.operand(2), mnemonic == "add" ? 1 : -1);
    if (mnemonic == "ldr" && parts.address && containsAny(parts.address->offset, {":got_", ":gotpage"}))
      return {Content::Kind::Variable, addressOf(parts.address->offset).symbol};
    return kUnknown;
  }

  Memory memoryOf(const Parts& parts) const {
    const MemoryAddress& address = *parts.address;
    const auto isUnsaved = [&](Register each) {
      return now_.at(each).kind == Content::Kind::CallersValue &&
             (around_.savedRegisters >> each.index & 1U) != 0;
    };
    if (parts.stores() && address.base == "sp" && std::ranges::any_of(parts.transferred(), isUnsaved))
      return Memory::Save;
    if (contentOf(address.base).kind == Content::Kind::Constant) return Memory::Constant;
    return sumOf(address.base, address.offset).kind == Content::Kind::Variable ? Memory::Variable
                                                                               : Memory::Unknown;
  }

  const Listing& listing_;
  std::span<Statement> statements_;
  const Surroundings& around_;
  std::vector<Parts> parts_;
  std::map<std::string_view, Registers> atLabels_;
  std::set<std::pair<std::string_view, std::string_view>> saves_;  // their first register and address
  Registers now_;
  bool changed_ = false;
};

}  // namespace

void annotate(Listing& listing) {
  for (const std::span<const Statement> body : listing.bodies()) OriginFinder(listing, body).run();
}

}  // namespace mpisim::rewriting::processor
