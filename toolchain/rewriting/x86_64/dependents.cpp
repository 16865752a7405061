#include <algorithm>
#include <utility>

#include "toolchain/rewriting/x86_64/assembly.hpp"

namespace mpisim::rewriting::processor {

void Dependents::follow(std::string_view text) {
  const Parts parts(text);
  const Instruction instruction = decode(text);
  decideBranch_ = flags_;
  if (instruction.flow == Flow::Call) std::erase(holders_, "a");
  if (instruction.flow != Flow::Next || parts.operands.empty()) return;
  const bool replaces = startsWithAny(parts.mnemonic, {"mov", "lea", "set"}) ||
                        (parts.operands.size() == 2 && parts.operands[0] == parts.operands[1] &&
                         contains(parts.mnemonic, "xor"));
  bool depends = instruction.flags == Flags::Reads && flags_;
  for (const std::string_view operand : parts.operands) {
    if (replaces && operand == parts.operands.back()) continue;
    depends |= std::ranges::find(holders_, storageOf(operand)) != holders_.end();
  }
  if (!replaces && instruction.flags != Flags::Reads) flags_ = depends;
  // The same words may name other memory later.
  if (std::exchange(first_, false)) holders_.clear();
  if (compares(text)) return;
  std::erase(holders_, storageOf(parts.operands.back()));
  if (depends) holders_.push_back(storageOf(parts.operands.back()));
}

bool Dependents::includeResult() const { return std::ranges::find(holders_, "a") != holders_.end(); }

}  // namespace mpisim::rewriting::processor
