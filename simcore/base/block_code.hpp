// How the compiler plugin describes a program's code to the processor model, in terms that fit any
// instruction set. Programs have these layouts compiled in.
#pragma once

#include <array>
#include <cstdint>
#include <span>

namespace mpisim {

// One instruction: what it waits for, which part of a core it uses, and what it produces.
struct MicroOperation {
  enum Unit : std::uint8_t {
    Move,
    Integer,
    IntegerMultiply,
    IntegerDivide,
    Vector,  // logic, integer arithmetic and shuffles
    Add,
    Multiply,
    Convert,
    Divide,
    SingleDivide,
    Root,
    Serial,  // atomic, or done by microcode
    Branch,  // conditional
    Jump,
    ComputedJump,
    Library,  // a call with a listed cost
  };
  static constexpr int kUnits = Library + 1;

  // The first three have an address in the trace. The others use the slot of the frame `address[0]`.
  enum Memory : std::uint8_t { None, Load, Store, Update, FrameLoad, FrameStore, FrameUpdate };

  // A register, or a slot of the frame.
  using Holder = std::uint8_t;
  static constexpr Holder kConstant = 0;
  static constexpr Holder kDiscarded = 1;
  static constexpr Holder kFlags = 2;
  static constexpr Holder kFirstInteger = 3;
  static constexpr Holder kFirstVector = kFirstInteger + 32;
  static constexpr Holder kFirstSlot = kFirstVector + 33;

  bool isTraced() const { return memory >= Load && memory <= Update; }
  bool loads() const { return memory != None && memory != Store && memory != FrameStore; }
  bool stores() const { return memory != None && memory != Load && memory != FrameLoad; }
  // Of Library, which has no address.
  int instructions() const { return address[0] | address[1] << 8; }
  void setInstructions(int count) { address = {static_cast<Holder>(count), static_cast<Holder>(count >> 8)}; }

  Unit unit : 5 = Move;
  Memory memory : 3 = None;
  std::array<Holder, 2> results{kDiscarded, kDiscarded};
  std::array<Holder, 3> sources{};
  std::array<Holder, 2> address{};
};

// A run of instructions that is entered only at its start. Its operations follow it, and then comes the
// block that control falls into.
struct BlockCode {
  std::span<const MicroOperation> operations() const {
    return {reinterpret_cast<const MicroOperation*>(this + 1), length};
  }
  const BlockCode* following() const { return this + 1 + length; }

  std::uint32_t length = 0;
  std::uint32_t number = 0;  // stands in for its address, which may depend on the host
};

static_assert(sizeof(MicroOperation) == 8 && sizeof(BlockCode) == 8);

// What a program has executed: blocks, each followed by the addresses that it accessed.
class TracedStep {
 public:
  bool isBlock() const { return word_ < 0; }
  const BlockCode* block() const { return reinterpret_cast<const BlockCode*>(~word_); }
  std::uint64_t address() const { return word_; }

  static TracedStep of(const BlockCode* block) { return TracedStep(~reinterpret_cast<std::int64_t>(block)); }
  static TracedStep at(std::uint64_t address) { return TracedStep(static_cast<std::int64_t>(address)); }
  constexpr TracedStep() = default;
  bool operator==(const TracedStep&) const = default;

 private:
  explicit TracedStep(std::int64_t word) : word_(word) {}

  std::int64_t word_ = 0;
};

}  // namespace mpisim
