#include "mpi_shim/variables/frame_walk.hpp"

#include <unwind.h>

#include <unordered_map>
#include <vector>

#include "simcore/ranks/this_rank.hpp"

namespace mpisim {
namespace {

#if defined(__x86_64__)
constexpr int kFramePointerRegister = 6;
// A call pushes its return address, so it lies just below the caller's stack pointer.
bool isStillThere(const StackFrame& frame) {
  return reinterpret_cast<const Address*>(frame.stackPointer)[-1] == frame.resumesAt;
}
#else
constexpr int kFramePointerRegister = 29;
bool isStillThere(const StackFrame& /*frame*/) { return false; }
#endif

constexpr std::size_t kDeepestWalk = 256;
constexpr std::size_t kMostWalksFromOnePlace = 64;
constexpr std::size_t kMostPlaces = 16384;

// Innermost first, as far as the frame that was wanted.
using Walk = std::vector<StackFrame>;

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
  walk.push_back({_Unwind_GetIP(context), stackPointer, _Unwind_GetGR(context, kFramePointerRegister)});
  return _URC_NO_REASON;
}

[[gnu::noinline]] std::optional<StackFrame> findFrame(Wanted wanted) {
  static auto& remembered = *new std::unordered_map<Address, std::vector<Walk>>;
  if (remembered.size() > kMostPlaces) remembered.clear();
  const auto start = reinterpret_cast<Address>(__builtin_frame_address(0));
  std::vector<Walk>& walks = remembered[start];
  for (const Walk& walk : walks) {
    for (auto frame = walk.begin(); frame != walk.end() && isStillThere(*frame); ++frame) {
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

}  // namespace mpisim
