// What filling frames has in common on all processors.
#pragma once

#include "toolchain/rewriting/processor.hpp"

namespace mpisim::rewriting {

// In bytes. A routine of the runtime fills larger frames.
inline constexpr std::int64_t mostFilledInline = 256;

// Code that tells an experiment with fills that stack is about to be filled, or has been. May change the
// flags.
inline std::string tellOfFill(ArgumentCode::Extent what, const Compilation& compilation,
                              const processor::Surroundings& around) {
  // Optimised code has no place of its own for each variable.
  if (!around.checksAccesses || (what == ArgumentCode::FrameFilled && compilation.optimised)) return "";
  return processor::jumpIfWatching(HookArea::Watching::AccessesAndFills, "8428f") + processor::jump("8429f") +
         "8428:\n" + processor::checkArgument({.extent = what}, around) + "8429:\n";
}

}  // namespace mpisim::rewriting
