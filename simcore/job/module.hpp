// The files that a program's code is in, for turning sites into source lines.
#pragma once

#include <string>
#include <vector>

#include "simcore/base/ids.hpp"

namespace mpisim {

// Where an interpreter stands in a script. Columns count bytes from 1, and are 0 if it does not tell them.
struct ScriptLine {
  int line = 0;
  int column = 0;
  int endLine = 0;
  int endColumn = 0;  // just behind the expression
  std::string function;
  Address caller = 0;  // the site of another ScriptLine, or 0

  auto operator<=>(const ScriptLine&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm
};

struct Module {
  std::string path;
  Address bias = 0;
  std::vector<ScriptLine> lines;  // of a script

  Address siteOfLine(std::size_t index) const { return bias + 1 + index; }
};

// Ranks with processes of their own place their files differently. Their sites lie above all real addresses,
// in a stretch for each file.
constexpr Address kFirstSharedBias = Address{1} << 47U;
constexpr Address kSharedStretch = Address{1} << 32U;
constexpr std::size_t kMostSharedModules = kFirstSharedBias / kSharedStretch;
constexpr Address sharedBiasOf(std::size_t index) { return kFirstSharedBias + index * kSharedStretch; }

}  // namespace mpisim
