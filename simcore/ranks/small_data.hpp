// Variables that are few enough to copy at each switch, to and from one row for each rank.
#pragma once

#include <cstring>
#include <utility>
#include <vector>

#include "simcore/ranks/address_space.hpp"

namespace mpisim {

class SmallData {
 public:
  // Every rank starts from what the ranges hold now. Takes the rows from the start of `parking`.
  SmallData(std::vector<Range> ranges, int ranks, Range& parking);

  Range rowOf(RankId rank) const { return {rows_ + rank * rowSize_, rows_ + (rank + 1) * rowSize_}; }
  void initialise(RankId rank) const { std::memcpy(rowOf(rank).data(), initial_.data(), rowSize_); }
  void prefetch(RankId rank) const { machine::prefetch<5>(rowOf(rank).begin); }

  void takeOut(RankId rank) const { copy<true, false>({rowOf(rank).data(), nullptr}); }
  void putIn(RankId rank) const { copy<false, true>({nullptr, rowOf(rank).data()}); }
  [[gnu::always_inline]] void exchange(RankId leaving, RankId entering) const {
    copy<true, true>({rowOf(leaving).data(), rowOf(entering).data()});
  }

 private:
  // Most ranges are a few words, for which calling memcpy costs more than the copy.
  static constexpr std::size_t kWord = 8;
  static constexpr std::size_t kPiece = 32;
  static constexpr std::size_t kLongRange = 256;

  template <bool kOut, bool kIn>
  struct Rows {
    std::byte* out;
    const std::byte* in;

    [[gnu::always_inline]] void copy(std::byte* place, std::size_t size) {
      if constexpr (kOut) std::memcpy(std::exchange(out, out + size), place, size);
      if constexpr (kIn) std::memcpy(place, std::exchange(in, in + size), size);
    }
    [[gnu::noinline]] static void copyAll(Rows rows, const std::vector<Range>& ranges) {
      for (const Range& range : ranges) rows.copy(range.data(), range.size());
    }
  };

  template <bool kOut, bool kIn>
  [[gnu::always_inline]] void copy(Rows<kOut, kIn> rows) const {
    for (std::byte* piece : pieces_) rows.copy(piece, kPiece);
    for (std::byte* word : words_) rows.copy(word, kWord);
    if (!longRanges_.empty()) Rows<kOut, kIn>::copyAll(rows, longRanges_);
  }

  Address rows_ = 0;
  std::size_t rowSize_ = 0;
  std::vector<std::byte*> pieces_;
  std::vector<std::byte*> words_;
  std::vector<Range> longRanges_;
  std::vector<std::byte> initial_;
};

}  // namespace mpisim
