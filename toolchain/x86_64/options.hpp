#pragma once

#include "toolchain/options.hpp"

namespace mpisim::toolchain {

// Where Linux loads a program without address randomisation.
inline constexpr const char* kProgramAddress = "0x555555554000";

inline Words optionsForProcessor(Family family) {
  // A frame larger than the stack's guard must not step over it.
  Words options = {"-fstack-clash-protection"};
  // The best register for the counter. Clang has no such option.
  if (family == Family::Gcc) options.emplace_back("-ffixed-r11");
  return options;
}

inline Words optionsForGcc(int /*version*/) { return {}; }

inline constexpr std::array<DefaultOption, 0> defaultOptions{};

// The command of a Clang whose driver may not have had those options. It does without them.
inline Words adaptedForProcessor(Words command, const Words& /*missingDefaults*/) { return command; }

}  // namespace mpisim::toolchain
