#pragma once

#include "toolchain/options.hpp"

namespace mpisim::toolchain {

// It is free with every size of page and width of address.
inline constexpr const char* kProgramAddress = "0x105550000";

inline Words optionsForProcessor(Family family) {
  Words options = {
      // For inserted code.
      "-ffixed-x14", "-ffixed-x15",
      // Signed return addresses would differ from run to run, and inserted code would displace landing pads.
      "-mbranch-protection=none"};
  if (family == Family::Gcc) {
    // Filling a frame finds the stack's guard, and a probe would spoil the fill.
    options.emplace_back("-fno-stack-clash-protection");
    // It pairs the loads or stores of two statements, and a report could then name the wrong one.
    options.emplace_back("-fno-peephole2");
  } else {
    // Calls of outlined code keep registers and flags, and the distances in a short table would overflow.
    options.insert(options.end(), {"-mno-outline", "-mllvm", "-aarch64-enable-compress-jump-tables=0"});
    // As for GCC's pairs.
    options.insert(options.end(), {"-mllvm", "-aarch64-load-store-scan-limit=0"});
    // The optimiser may divide ahead of the program's own test, so a divisor is checked before it optimises.
    options.insert(options.end(), {"-Xclang", "-fsanitize=integer-divide-by-zero"});
    // Each variable keeps a symbol of its own.
    options.emplace_back("-mno-global-merge");
  }
  return options;
}

// Those that earlier versions would refuse.
inline Words optionsForGcc(int version) {
  return version >= 14 ? Words{"-mno-early-ldp-fusion", "-mno-late-ldp-fusion"} : Words{};
}

// With these, a program computes what it does on x86-64.
inline constexpr std::array defaultOptions = {
    DefaultOption{"-fsigned-char",
                  {"-fsigned-char", "-funsigned-char", "-fno-signed-char", "-fno-unsigned-char"},
                  false},
    DefaultOption{"-ffp-contract=off", {"-ffp-contract", "-ffp-model", "-ffast-math", "-Ofast"}}};

// The command of a Clang whose driver may not have had those options. It has other words for them.
inline Words adaptedForProcessor(Words command, const Words& missingDefaults) {
  if (has(command, "+reserve-x14")) return command;
  std::erase_if(command, [&](const std::string& word) {
    return word.starts_with("-msign-return-address") || word == "-mbranch-target-enforce" ||
           (word == "-fno-signed-char" && has(missingDefaults, "-fsigned-char"));
  });
  if (has(missingDefaults, "-ffp-contract=off")) command.emplace_back("-ffp-contract=off");
  command.insert(command.end(), {"-target-feature", "+reserve-x14", "-target-feature", "+reserve-x15"});
  for (const char* option : {"-enable-machine-outliner=never", "-aarch64-enable-compress-jump-tables=0",
                             "-aarch64-load-store-scan-limit=0"}) {
    if (!has(command, option)) command.insert(command.end(), {"-mllvm", option});
  }
  return command;
}

}  // namespace mpisim::toolchain
