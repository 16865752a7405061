#include <algorithm>
#include <utility>

#include "toolchain/rewriting/aarch64/assembly.hpp"

namespace mpisim::rewriting::processor {
namespace {

// One name for all the widths of a register, which no address has.
std::string_view storageOf(Register place) {
  static constexpr std::string_view kNames =
      "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ+-_";
  return kNames.substr(place.index, 1);
}

}  // namespace

void Dependents::follow(std::string_view text) {
  const Parts parts(text);
  const Instruction instruction = decode(text);
  const auto holds = [&](std::string_view name) { return std::ranges::count(holders_, name) > 0; };
  const bool depends =
      (instruction.flags == Flags::Reads && flags_) ||
      (parts.address && !parts.stores() && holds(parts.address->text)) ||
      std::ranges::any_of(parts.sources(), [&](Register source) { return holds(storageOf(source)); });
  decideBranch_ = depends;
  if (instruction.flow == Flow::Call || instruction.flow == Flow::Helper)
    std::erase(holders_, storageOf({0}));
  if (instruction.flow != Flow::Next) return;
  if (instruction.flags == Flags::Clobbers || parts.compares()) flags_ = depends;
  // The same words may name other memory later.
  if (std::exchange(first_, false)) holders_.clear();
  const auto assign = [&](std::string_view name) {
    std::erase(holders_, name);
    if (depends) holders_.push_back(name);
  };
  if (parts.stores() && parts.address) assign(parts.address->text);
  for (const Register result : parts.results()) assign(storageOf(result));
}

bool Dependents::includeResult() const { return std::ranges::count(holders_, storageOf({0})) > 0; }

}  // namespace mpisim::rewriting::processor
