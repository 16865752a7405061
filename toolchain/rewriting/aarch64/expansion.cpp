// The instructions that count as one, and are then replaced by several.
//
// An exclusive store fails if anything comes between it and its load: an interrupt, or inserted code that
// uses memory. The rounds of its loop would then differ from run to run, or never end. So the load keeps what
// it has read, and the store becomes a compare-and-swap of its own, which fails only if the memory has
// changed.
#include "toolchain/rewriting/aarch64/insertion.hpp"
#include "toolchain/rewriting/aarch64/reach.hpp"

namespace mpisim::rewriting::processor {
namespace {

constexpr std::size_t kSpilled = offsetof(HookArea, spilled);
// Checks of accesses leave these two words alone.
constexpr std::size_t kLoaded = kSpilled + 2 * sizeof(std::uint64_t);

std::string nameOf(Register integer, char width) {
  return width + (integer.exists() ? std::to_string(integer.index) : "zr");
}

// Two registers that the access does not name.
std::vector<Register> spareRegisters(const Parts& access) {
  std::vector<Register> spare;
  for (int index = 0; spare.size() < 2; ++index) {
    const auto isIt = [&](std::string_view operand) { return Register::named(operand).index == index; };
    if (!isIt(access.address->base) && std::ranges::none_of(access.operands, isIt)) spare.push_back({index});
  }
  return spare;
}

// `move` is ldp or stp, and `place` in the hook area.
std::string movePair(const char* move, const std::vector<Register>& pair, std::size_t place) {
  return move + (' ' + nameOf(pair.front(), 'x')) + ", " + nameOf(pair.back(), 'x') + ", " + hookAt(place);
}

// A value that the program discards is loaded into a spare register.
void loadAndKeep(const Parts& load, Insertion& code) {
  const std::vector<Register> spare = spareRegisters(load);
  std::vector<Register> loaded = load.transferred();
  std::string instruction(load.mnemonic);
  for (std::size_t i = 0; i < loaded.size(); ++i) {
    if (!loaded[i].exists()) loaded[i].index = spare[i].index;
    instruction += ' ' + nameOf(loaded[i], loaded[i].bytes == 8 ? 'x' : 'w') + ',';
  }
  code.findHookArea();
  code.add(movePair("stp", spare, kSpilled));
  code.add(instruction.append(load.address->text));
  code.add(movePair("stp", loaded, kLoaded));
  code.add(movePair("ldp", spare, kSpilled));
}

// Leaves in the store's status register whether it has failed.
void compareAndSwap(std::string_view text, const Parts& store, Insertion& code) {
  const Register status = Register::named(store.operand(0));
  const std::vector<Register> stored = store.transferred();
  const char width = stored[0].bytes == 8 ? 'x' : 'w';
  const std::string found = nameOf(status, 'x');
  const std::string address = ", [" + std::string(store.address->base) + ']';
  const std::string load = "8433:\n\tldax" +
                           std::string(store.mnemonic.substr(store.mnemonic.find('x') + 1)) + ' ' +
                           nameOf(status, width);
  const std::vector<Register> spare = stored.size() == 2 ? spareRegisters(store) : std::vector<Register>();
  if (spare.empty()) {
    code.loadFromHookArea("x14", kLoaded);
    code.add(load + address);
    code.add("eor " + found + ", " + found + ", x14");
  } else {
    code.findHookArea();
    code.add(movePair("stp", spare, kSpilled));
    code.add(movePair("ldp", spare, kLoaded));
    code.add(load + ", " + width + "14" + address);
    code.add("eor " + found + ", " + found + ", " + nameOf(spare[0], 'x'));
    code.add("eor x14, x14, " + nameOf(spare[1], 'x') + "\n\torr " + found + ", " + found + ", x14");
  }
  code.add("cbz " + found + ", 8434f\n\tmov " + found + ", 1\n\tb 8435f\n8434:");
  code.add(std::string(text) + "\n\tcbnz " + found + ", 8433b\n8435:");
  if (spare.empty()) return;
  code.findHookArea();
  code.add(movePair("ldp", spare, kSpilled));
}

std::string expansionOf(std::string_view text, bool trapsDivision) {
  const Parts parts(text);
  Insertion code;
  if (parts.mnemonic == threadLocalCall) {
    code.add(".tlsdesccall " + std::string(parts.operand(0)) + "\n\tblr " + std::string(parts.operand(1)));
  } else if (parts.isExclusiveLoad()) {
    loadAndKeep(parts, code);
    code.loadLimit();
  } else if (parts.isExclusiveStore()) {
    compareAndSwap(text, parts, code);
    code.loadLimit();
  } else {
    if (trapsDivision && parts.operands.size() == 3)
      code.add("cbnz " + std::string(parts.operand(2)) + ", 8436f\n\t" + std::string(dividedByZero) +
               "\n8436:");
    code.add(std::string(text));
  }
  return code.text();
}

}  // namespace

std::string finished(std::string_view text) {
  // Clang checks its divisors itself.
  const bool trapsDivision = contains(text, "\t.ident\t\"GCC");
  std::string expanded;
  InlineAssembly inlineAssembly;
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view line = takeLine(rest);
    const std::string_view instruction = unindented(line);
    const bool expands =
        !inlineAssembly.includes(instruction) &&
        startsWithAny(instruction, {"sdiv\t", "udiv\t", "ldx", "ldax", "stx", "stlx", threadLocalCall}) &&
        labelIn(instruction).empty() && !contains(instruction, "=");
    expands ? expanded += expansionOf(instruction, trapsDivision) : expanded += line;
  }
  return withinReach(expanded);
}

}  // namespace mpisim::rewriting::processor
