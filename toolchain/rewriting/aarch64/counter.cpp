// The code that counts. None of it changes the flags, but for a gate where they are of no use. The runtime
// knows the accumulator: see simcore/ranks/aarch64/instruction_counter.hpp.
#include "toolchain/rewriting/aarch64/insertion.hpp"

namespace mpisim::rewriting::processor {
namespace {

void loadCount(Insertion& code) {
  code.findCounter("x15");
  code.add("ldr x15, [x15]");
}

void storeCount(Insertion& code) {
  code.findCounter("x14");
  code.add("str x15, [x14]");
}

void addScaled(Insertion& code, const std::string& size, int scale) {
  loadCount(code);
  code.add("add x15, x15, " + size + (scale < 0 ? ", lsr " : ", lsl ") + std::to_string(std::abs(scale)));
  storeCount(code);
}

}  // namespace

// The compiler's own alignment is enough for instructions of one length.
std::string alignLoop(std::size_t /*instructions*/) { return ""; }

std::string jumpAtLimit(std::size_t limit, bool inAccumulator, bool flagsInUse, const std::string& target,
                        const Surroundings& /*around*/) {
  Insertion code;
  if (!inAccumulator) {
    loadCount(code);
    code.loadFromHookArea("x14", limit);
  }
  if (!flagsInUse) {
    code.add("cmp x15, x14\n\tb.hs " + target);
    return code.text();
  }
  // The difference of the halves has the right sign.
  code.add("lsr x14, x14, 1\n\tsub x14, x14, x15, lsr 1\n\ttbnz x14, 63, " + target);
  if (inAccumulator) code.loadLimit();
  return code.text();
}

std::string loadAccumulator(const Surroundings& /*around*/) {
  Insertion code;
  loadCount(code);
  code.loadLimit();
  return code.text();
}

// It leaves an address in place of the limit. A gate that came next would open early, which does no harm.
std::string storeAccumulator(const Surroundings& /*around*/) {
  Insertion code;
  storeCount(code);
  return code.text();
}

std::string addToAccumulator(std::int64_t amount, const Surroundings& /*around*/) {
  Insertion code;
  code.addNumber("x15", amount);
  return code.text();
}

std::string addConstant(std::int64_t amount, bool /*flagsInUse*/, const Surroundings& /*around*/) {
  if (amount == 0) return "";
  Insertion code;
  code.findCounter("x14");
  code.add("ldr x15, [x14]");
  code.addNumber("x15", amount);
  code.add("str x15, [x14]");
  return code.text();
}

std::string addSize(const LibraryCost& cost, const Surroundings& /*around*/) {
  Insertion code;
  std::string size = cost.size == Size::Result ? "x0" : cost.size == Size::Argument3 ? "x2" : "x1";
  if (cost.size == Size::ArgumentProduct) {
    code.add("mul x14, x0, x1");
    size = "x14";
  }
  addScaled(code, size, cost.scale);
  return code.text();
}

std::string addRepeats(std::string_view text, bool /*flagsInUse*/, const Surroundings& /*around*/) {
  const BlockOperands block(text);
  Insertion code;
  addScaled(code, 'x' + std::to_string(block.size.index),
            libraryCost(block.source.exists() ? "memcpy" : "memset")->scale);
  return code.text();
}

}  // namespace mpisim::rewriting::processor
