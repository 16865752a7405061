// The state of the naive search. It has no padding, so that it can be hashed as bytes.
#pragma once

#include "tests/core/naive_files.hpp"

namespace mpisim::model::naive {

constexpr int kMostMessages = 6;
constexpr int kMostCollectives = 5;

// What is sure to have happened, with a bit for each instruction of which that matters: a receive has been
// posted, a buffered message has been received, an access is over.
using Facts = std::uint32_t;

struct Slot {
  std::uint32_t result;
  Facts facts;  // known when it was posted; once it is done, those that it shows
  std::uint8_t instruction;
  bool done;
  bool cancelled;
  std::uint8_t padding;
};
struct Letter {
  std::uint32_t payload;
  Facts facts;
  std::int8_t destination, slot;  // slot is -1 once its request is gone
  std::uint8_t instruction;
  bool present : 1;
  bool shown : 1;
  bool claimed : 1;
  std::uint8_t padding : 5;
};
struct Gift {
  std::uint32_t value;  // one more than the contribution, or 0
  Facts facts;
};
struct Rank {
  Memory memory;
  Facts knows;
  std::array<Slot, kSlots> slots;
  std::array<Letter, kMostMessages> sent;  // oldest first
  std::array<Gift, kMostCollectives> gave;
};
struct State {
  std::array<Rank, kMostRanks> ranks;
  std::array<Gift, kMostSignals> signals;
  Facts accessesBegun;
  Files files;

  Rank& operator[](int rank) { return ranks[rank]; }
  const Rank& operator[](int rank) const { return ranks[rank]; }
};

}  // namespace mpisim::model::naive
