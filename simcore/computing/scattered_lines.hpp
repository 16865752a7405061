// The lines that earlier samples have used here and there, as in searches of a large tree or table.
//
// Samples of such accesses, laid end to end, look like the whole stream. So they find the few lines that are
// used often, such as the top of the tree, which no granule would tell from their neighbours.
#pragma once

#include <bit>
#include <span>
#include <vector>

#include "simcore/computing/processor.hpp"

namespace mpisim {

// An address without the bits within its cache line.
using Line = std::uint64_t;

// Only the low bits of an address are the same whichever rank allocates first. Gives 16 bits.
inline std::uint64_t scrambled(Line line) { return (line % (1 << 20)) * 0x9e3779b97f4a7c15 >> 48; }

class ScatteredLines {
 public:
  // The nearest level that still has the line, as far as is known here.
  int levelOf(Line line, const Core& core) const {
    if (uses_.empty()) return Core::kCaches;
    const Use use = uses_[scrambled(line) & (uses_.size() - 1)];
    if (use.line != line) return Core::kCaches;
    const std::uint64_t bytesSince = ((now_ - use.time) % kTimes) << Core::kLineBits;
    int level = 1;
    while (level < Core::kCaches && bytesSince > core.levels[level].bytes) ++level;
    return level;
  }

  // It takes at most a hundredth of the memory that the thread had in use at first.
  void noteUse(std::span<const Line> lines, std::uint64_t bytesInUse) {
    if (uses_.empty())
      uses_.resize(std::bit_floor(std::clamp<std::uint64_t>(bytesInUse / 128 / sizeof(Use), 1, 1 << 16)));
    for (const Line line : lines) uses_[scrambled(line) & (uses_.size() - 1)] = {line, ++now_ % kTimes};
  }

 private:
  static constexpr std::uint64_t kTimes = 1 << 22;
  struct Use {
    std::uint64_t line : 42 = 0;
    std::uint64_t time : 22 = 0;
  };

  std::vector<Use> uses_;
  std::uint64_t now_ = 0;
};

}  // namespace mpisim
