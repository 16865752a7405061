// The code that serves the processor model, and goes from one copy to the other.
#include <bit>

#include "toolchain/rewriting/aarch64/insertion.hpp"

namespace mpisim::rewriting::processor {
namespace {

// Leaves the hook area in x14.
std::string testByte(std::size_t byte, const std::string& branch) {
  Insertion code;
  code.findHookArea();
  code.add("ldrb w15, " + hookAt(byte));
  code.add(branch);
  return code.text();
}

}  // namespace

std::string traceBlock(const std::string& label, bool /*flagsInUse*/, const Surroundings& /*around*/) {
  constexpr std::size_t kTrace = offsetof(HookArea, trace);
  const std::string room = hookAt(offsetof(HookArea, traceRoom));
  Insertion code;
  code.findHookArea();
  code.add("ldr x15, " + room + "\n\tcbz x15, 8430f");
  code.add("sub x15, x15, 1\n\tstr x15, " + room);
  code.add("add x14, x14, x15, lsl 3");
  code.addNumber("x14", kTrace - kTrace % 4096);
  code.add("adrp x15, " + label + "\n\tadd x15, x15, :lo12:" + label);
  code.add("mvn x15, x15\n\tstr x15, " + hookAt(kTrace % 4096));
  return code.text() + "8430:\n";
}

std::string jumpIfWatching(HookArea::Watching least, const std::string& target) {
  static_assert(HookArea::Accesses == 1 && HookArea::AccessesAndFills == 2);
  return testByte(offsetof(HookArea, watching),
                  (least == HookArea::Accesses ? "cbnz w15, " : "tbnz w15, 1, ") + target);
}

std::string jumpUnlessWatching(const std::string& target) {
  return testByte(offsetof(HookArea, watching), "cbz w15, " + target);
}

std::string jump(const std::string& target) { return "\tb " + target + '\n'; }

std::string callGate(const Surroundings& around) {
  Insertion code;
  code.findHookArea();
  code.callHook(offsetof(HookArea, gateReached), 0, around);
  return code.text();
}

std::string leaveSample(const std::string& target, const Surroundings& around) {
  Insertion code;
  code.callHook(offsetof(HookArea, gateReached), 1, around);
  return testByte(offsetof(HookArea, metering), "cbz w15, 8431f") + code.text() + jump(target) + "8431:\n";
}

std::string tellLibraryCall(LibraryCode call, const Surroundings& around) {
  Insertion code;
  if (call.event == LibraryCode::Copies || call.event == LibraryCode::Fills)
    code.add("cmp x2, " + std::to_string(LibraryCode::kLeastBytes) + "\n\tb.lt 8432f");
  code.findHookArea();
  code.callHook(offsetof(HookArea, libraryCalled), std::bit_cast<std::uint32_t>(call), around);
  return code.text() + "8432:\n";
}

}  // namespace mpisim::rewriting::processor
