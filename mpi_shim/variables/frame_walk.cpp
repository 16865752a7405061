#include "mpi_shim/variables/frame_walk.hpp"

#include <unwind.h>

#include <unordered_map>
#include <vector>

#include "simcore/base/engine_scope.hpp"
#include "simcore/ranks/machine.hpp"
#include "simcore/ranks/this_rank.hpp"

namespace mpisim {
namespace {

constexpr std::size_t kDeepestWalk = 256;
constexpr std::size_t kMostWalksFromOnePlace = 64;
constexpr std::size_t kMostPlaces = 16384;

constexpr std::size_t kRecordSize = 2 * sizeof(Address);

struct WalkedFrame : StackFrame {
  const Address* returnAddress = nullptr;  // where the function that it calls keeps `resumesAt`, if known

  bool isStillThere() const {
    return returnAddress != nullptr && machine::plainAddress(*returnAddress) == resumesAt;
  }
};

// Innermost first, as far as the frame that was wanted.
using Walk = std::vector<WalkedFrame>;

// Null if the callee has no record in its frame.
const Address* placeOfReturnAddress(const StackFrame& callee, Address stackPointer) {
  if (machine::kRecordEndsFrame) return reinterpret_cast<const Address*>(stackPointer) - 1;
  const bool hasRecord = callee.framePointer >= callee.stackPointer && callee.framePointer < stackPointer;
  return hasRecord ? reinterpret_cast<const Address*>(callee.framePointer) + 1 : nullptr;
}

struct Wanted {
  Address holding = 0;
  Address resumingAt = 0;
  Address above = 0;
  bool (*accepts)(Address returnAddress) = nullptr;

  bool operator()(const StackFrame& frame) const {
    if (accepts != nullptr) return frame.stackPointer >= above && accepts(frame.resumesAt);
    return frame.resumesAt == resumingAt || (frame.stackPointer <= holding && holding < frame.frameAddress);
  }
};

struct Unwinding {
  Wanted wanted;
  Address start = 0;
  Walk walk;
  bool found = false;
};

// The unwinder gives a frame's stack pointer, which is the frame address of the frame before.
_Unwind_Reason_Code visitFrame(_Unwind_Context* context, void* state) {
  auto& [wanted, start, walk, found] = *static_cast<Unwinding*>(state);
  const Address stackPointer = _Unwind_GetCFA(context);
  if (stackPointer <= start) return _URC_NO_REASON;
  if (!walk.empty()) {
    walk.back().frameAddress = stackPointer;
    found = wanted(walk.back());
    if (found || walk.size() == kDeepestWalk) return _URC_END_OF_STACK;
  }
  const StackFrame callee = walk.empty() ? StackFrame{.framePointer = start} : walk.back();
  walk.push_back(
      {{_Unwind_GetIP(context), stackPointer, _Unwind_GetGR(context, machine::kFramePointerRegister)},
       placeOfReturnAddress(callee, stackPointer)});
  return _URC_NO_REASON;
}

[[gnu::noinline]] std::optional<StackFrame> findFrame(Wanted wanted) {
  static auto& remembered = *new std::unordered_map<Address, std::vector<Walk>>;
  if (remembered.size() > kMostPlaces) remembered.clear();
  const auto start = reinterpret_cast<Address>(__builtin_frame_address(0));
  std::vector<Walk>& walks = remembered[start];
  for (const Walk& walk : walks) {
    for (auto frame = walk.begin(); frame != walk.end() && frame->isStillThere(); ++frame) {
      if (wanted(*frame)) return *frame;
    }
  }
  Unwinding unwinding{wanted, start};
  _Unwind_Backtrace(visitFrame, &unwinding);
  if (!unwinding.found) return std::nullopt;
  if (walks.size() == kMostWalksFromOnePlace) walks.clear();
  return walks.emplace_back(std::move(unwinding.walk)).back();
}

}  // namespace

std::optional<StackFrame> frameHolding(Address address) { return findFrame({.holding = address}); }

std::optional<StackFrame> frameResumingAt(Address returnAddress) {
  return findFrame({.resumingAt = this_rank::addressOfSite(returnAddress)});
}

std::optional<StackFrame> frameAbove(Address stackPointer, bool (*accepts)(Address returnAddress)) {
  return findFrame({.above = stackPointer, .accepts = accepts});
}

Address callerStackPointer(const void* record) {
  const Address end = reinterpret_cast<Address>(record) + kRecordSize;
  if (machine::kRecordEndsFrame) return end;
  const EngineScope scope;
  const std::optional<StackFrame> caller = frameAbove(end, [](Address) { return true; });
  return caller ? caller->stackPointer : end;
}

}  // namespace mpisim
