// What a thread's caches hold between two samples.
//
// Samples see under a hundredth of all accesses, and so few of the lines in a large cache. But they see most
// of the coarse granules in which those lines lie. So each cache is taken to hold the latest granules that
// were sampled, as many as fit.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "simcore/computing/scattered_lines.hpp"

namespace mpisim {

class ResidentMemory {
 public:
  // The thread cannot be using more memory than this.
  void setBytesInUse(std::uint64_t bytes) { bytesInUse_ = bytes + foldedBytes_; }
  void addFoldedBytes(std::int64_t bytes) { foldedBytes_ += bytes; }
  // The nearest of the core's levels that has the line.
  int levelOf(Line line, const Core& core) const;
  // Likewise, for a line that is no part of a stream.
  int levelOfScattered(Line line, const Core& core) const {
    return history_ ? history_->scattered.levelOf(line, core) : Core::kCaches;
  }
  void noteScatteredUse(std::span<const Line> lines, const Core& core) {
    historyFor(core).scattered.noteUse(lines, bytesInUse_);
  }
  // The latest come last.
  void noteUse(std::span<const Line> lines, const Core& core);
  // Returns the level that it is read from.
  int sweep(Line first, std::uint64_t lines, const Core& core);
  // Until any use has been noted, its answers depend on this alone.
  std::optional<std::uint64_t> bytesIfUnused() const {
    return history_ ? std::nullopt : std::optional(bytesInUse_);
  }

 private:
  struct Cache {
    bool holds(Line line, std::uint64_t bytes, std::uint64_t bytesInUse) const;
    bool isBeyondFrontier(Line line) const;
    // `lineAt` is asked from the latest line backwards.
    void noteUse(std::size_t count, const auto& lineAt);

    int granuleBits = 0;  // of lines
    std::size_t capacity = 0;
    std::vector<std::uint64_t> latestFirst;
    std::vector<std::uint64_t> sorted;
    // The last line used in each granule that is new, in order. What lies beyond may be yet to come.
    std::vector<Line> frontiers;
  };

  using Caches = std::array<Cache, Core::kCaches>;

  struct History {
    Caches caches;
    ScatteredLines scattered;
    std::int64_t sweeps = 0;
  };

  History& historyFor(const Core& core);

  std::unique_ptr<History> history_;  // most of a million ranks never need one
  std::uint64_t bytesInUse_ = 0;
  std::uint64_t foldedBytes_ = 0;
};

}  // namespace mpisim
