// Variables that are few enough to copy at each switch, to and from one row for each rank.
#pragma once

#include <cstring>
#include <utility>
#include <vector>

#include "simcore/base/prefetch.hpp"
#include "simcore/ranks/address_space.hpp"

namespace mpisim {

class SmallData {
 public:
  // Every rank starts from what the ranges hold now. Takes the rows from the start of `parking`.
  SmallData(std::vector<Range> ranges, int ranks, Range& parking);

  Range rowOf(RankId rank) const { return {rows_ + rank * rowSize_, rows_ + (rank + 1) * rowSize_}; }
  void initialise(RankId rank) const { std::memcpy(rowOf(rank).data(), initial_.data(), rowSize_); }
  void prefetch(RankId rank) const { prefetchLines<5>(rowOf(rank).begin); }

  void takeOut(RankId rank) const { copy<true, false>({rowOf(rank).data(), nullptr}); }
  void putIn(RankId rank) const { copy<false, true>({nullptr, rowOf(rank).data()}); }
  [[gnu::always_inline]] void exchange(RankId leaving, RankId entering) const {
    copy<true, true>({rowOf(leaving).data(), rowOf(entering).data()});
  }

 private:
  // Most ranges are a few words, for which calling memcpy costs more than the copy.
  static constexpr std::size_t kWord = 8;
  static constexpr std::size_t kPair = 16;
  static constexpr std::size_t kLine = 64;
  static constexpr std::size_t kLongRange = 256;

  struct Piece {
    std::byte* place;
    std::size_t offset;  // in a row
  };

  template <bool kOut, bool kIn>
  struct Rows {
    std::byte* out;
    const std::byte* in;

    [[gnu::always_inline]] void copy(std::size_t offset, std::byte* place, std::size_t size) const {
      if constexpr (kOut) std::memcpy(out + offset, place, size);
      if constexpr (kIn) std::memcpy(place, in + offset, size);
    }
    template <std::size_t kSize>
    [[gnu::always_inline]] void copyAll(const std::vector<Piece>& pieces) const {
      for (const Piece piece : pieces) copy(piece.offset, piece.place, kSize);
    }
    [[gnu::noinline]] static void copyLong(Rows rows, const std::vector<Range>& ranges) {
      std::size_t offset = 0;
      for (const Range& range : ranges)
        rows.copy(std::exchange(offset, offset + range.size()), range.data(), range.size());
    }
  };

  template <bool kOut, bool kIn>
  [[gnu::always_inline]] void copy(Rows<kOut, kIn> rows) const {
    rows.template copyAll<kLine>(lines_);
    rows.template copyAll<kPair>(pairs_);
    rows.template copyAll<kWord>(words_);
    if (!longRanges_.empty()) Rows<kOut, kIn>::copyLong(rows, longRanges_);
  }

  Address rows_ = 0;
  std::size_t rowSize_ = 0;
  std::vector<Range> longRanges_;  // first in a row
  std::vector<Piece> lines_;
  std::vector<Piece> pairs_;
  std::vector<Piece> words_;
  std::vector<std::byte> initial_;
};

}  // namespace mpisim
