// The code that calls the processor model's routines.
#include <bit>

#include "toolchain/rewriting/x86_64/assembly.hpp"

namespace mpisim::rewriting::processor {
namespace {

std::string jumpIfZero(std::size_t byte, const std::string& target) {
  return "cmpb $0, " + hookAt(byte) + "\n\tje " + target;
}

}  // namespace

std::string traceBlock(const std::string& label, bool flagsInUse, const Surroundings& around) {
  Insertion code(around);
  if (!flagsInUse) code.add(jumpIfZero(offsetof(HookArea, metering), "8430f"));
  code.callRoutine(offsetof(HookArea, blockEntered), label + " - .");
  return code.text() + (flagsInUse ? "" : "8430:\n");
}

std::string jumpUnlessWatching(const std::string& target) {
  return '\t' + jumpIfZero(offsetof(HookArea, watching), target) + '\n';
}

std::string jump(const std::string& target) { return "\tjmp " + target + '\n'; }

std::string callGate(const Surroundings& around) {
  Insertion code(around);
  code.callHook(offsetof(HookArea, gateReached), 0);
  return code.text();
}

std::string leaveSample(const std::string& target, const Surroundings& around) {
  Insertion code(around);
  code.add(jumpIfZero(offsetof(HookArea, metering), "8431f"));
  code.callHook(offsetof(HookArea, gateReached), 1);
  return code.text() + jump(target) + "8431:\n";
}

std::string tellLibraryCall(LibraryCode call, const Surroundings& around) {
  Insertion code(around);
  if (call.event == LibraryCode::Copies || call.event == LibraryCode::Fills)
    code.add("cmpq $" + std::to_string(LibraryCode::kLeastBytes) + ", %rdx\n\tjl 8432f");
  code.callHook(offsetof(HookArea, libraryCalled), std::bit_cast<std::uint32_t>(call));
  code.add("8432:");
  return code.text();
}

}  // namespace mpisim::rewriting::processor
