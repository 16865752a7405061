// The options that decide what code a compiler generates for mpisim.
#pragma once

#include <algorithm>

#include "support/processor.hpp"
#include MPISIM_FOR_PROCESSOR(toolchain, options.hpp)

namespace mpisim::toolchain {

// The processor's default options that nothing in `given` speaks against.
inline Words missingDefaults(const Words& given, bool forFortran) {
  Words options;
  for (const DefaultOption& each : defaultOptions) {
    const auto isGiven = [&](std::string_view rival) {
      return !rival.empty() &&
             std::ranges::any_of(given, [&](const std::string& word) { return word.starts_with(rival); });
    };
    if ((each.suitsFortran || !forFortran) && std::ranges::none_of(each.rivals, isGiven))
      options.emplace_back(each.option);
  }
  return options;
}

// They go after the user's options, and so win over them.
inline Words codeOptions(Family family) {
  Words options = optionsForProcessor(family);
  // The return address of a call names its source line only if the call is a call of its own.
  options.emplace_back("-fno-optimize-sibling-calls");
  // Instructions are counted in the assembly text, so there must be one.
  options.emplace_back("-fno-lto");
  if (family == Family::Gcc) {
    options.insert(options.end(), {"-fno-crossjumping", "-fno-tree-tail-merge", "-fno-ipa-icf"});
    // -Ofast would store into memory that the source leaves alone, and MPI may own.
    options.emplace_back("-fno-allow-store-data-races");
    // Counting code takes a register that any function may change, so callers must expect that.
    options.emplace_back("-fno-ipa-ra");
    // Without optimisation, buffer checks can then tell which variable a stack address belongs to.
    options.emplace_back("--param=min-size-for-stack-sharing=2147483647");
  } else {
    options.insert(options.end(), {"-mllvm", "-enable-tail-merge=0", "-mllvm", "-simplifycfg-hoist-common=0",
                                   "-mllvm", "-simplifycfg-sink-common=0"});
    options.insert(options.end(), {"-fno-integrated-as", "-fno-integrated-cc1"});
  }
  return options;
}

}  // namespace mpisim::toolchain
