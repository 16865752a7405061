// The options that decide what code a compiler generates for mpisim.
#pragma once

#include <cstdint>

#include "toolchain/rewriting/processor.hpp"
#include "toolchain/words.hpp"

namespace mpisim::toolchain {

enum class Family : std::uint8_t { Gcc, Clang };

// They go after the user's options, and so win over them.
inline Words codeOptions(Family family) {
  Words options = {
      // A frame larger than the stack's guard must not step over it.
      "-fstack-clash-protection",
      // The return address of a call names its source line only if the call is a call of its own.
      "-fno-optimize-sibling-calls",
      // Instructions are counted in the assembly text, so there must be one.
      "-fno-lto"};
  if (family == Family::Gcc) {
    options.insert(options.end(), {"-fno-crossjumping", "-fno-tree-tail-merge", "-fno-ipa-icf"});
    // -Ofast would store into memory that the source leaves alone, and MPI may own.
    options.emplace_back("-fno-allow-store-data-races");
    // Counting code takes a register that any function may change, so callers must expect that.
    options.emplace_back("-fno-ipa-ra");
    if (rewriting::processor::supported) options.emplace_back(rewriting::processor::reserveRegister);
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
