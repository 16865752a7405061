// Builds a run of inserted instructions.
//
// The compiler leaves x14 and x15 to it. Where the counter is in its accumulator, x15, the limit for the
// gates is in x14. Elsewhere both are scratch. No register outlasts a call, so the hook area and the counter
// are found through the offset table each time. mpi_shim/watch/aarch64 has the other side.
#pragma once

#include <string>

#include "toolchain/rewriting/aarch64/assembly.hpp"

namespace mpisim::rewriting::processor {

// The operand for a byte of the hook area, whose address is in x14.
inline std::string hookAt(std::size_t offset) { return "[x14, " + std::to_string(offset) + ']'; }

class Insertion {
 public:
  void add(const std::string& instruction) { text_ += '\t' + instruction + '\n'; }

  void findHookArea(const std::string& target = "x14") { find("mpisim_hook_area", target); }
  void findCounter(const std::string& target) { find("mpisim_executed", target); }

  void loadFromHookArea(const std::string& target, std::size_t offset) {
    findHookArea(target);
    add("ldr " + target + ", [" + target + ", " + std::to_string(offset) + ']');
  }
  void loadLimit() { loadFromHookArea("x14", offsetof(HookArea, plainLimit)); }

  void addNumber(const std::string& target, std::int64_t amount) {
    constexpr std::int64_t kMost = 0xfff;
    const std::string start = (amount < 0 ? "sub " : "add ") + target + ", " + target + ", ";
    const std::int64_t size = std::abs(amount);
    for (std::int64_t high = size >> 12; high > 0; high -= kMost)
      add(start + std::to_string(std::min(high, kMost)) + ", lsl 12");
    if ((size & kMost) != 0) add(start + std::to_string(size & kMost));
  }

  // With the hook area in x14. The routine puts x30 back, and changes only the two reserved registers.
  void callRoutine(std::size_t routine) {
    add("ldr x15, " + hookAt(routine));
    add("mov x14, x30");
    add("blr x15");
  }
  // Calls one of a pair of routines, which finds its argument in the two no-ops to which it returns.
  void callHook(std::size_t routines, std::uint32_t argument, const Surroundings& around) {
    callRoutine(routines + (around.scalableVectors ? sizeof(HookArea::Routine) : 0));
    for (const std::uint32_t half : {argument & 0xffffU, argument >> 16U})
      add("movz wzr, " + std::to_string(half));
  }

  const std::string& text() const { return text_; }

 private:
  void find(const std::string& symbol, const std::string& target) {
    add("adrp " + target + ", :got:" + symbol);
    add("ldr " + target + ", [" + target + ", :got_lo12:" + symbol + ']');
  }

  std::string text_;
};

}  // namespace mpisim::rewriting::processor
