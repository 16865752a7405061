#pragma once

#include <cstdint>

namespace mpisim {

// AccessCode::lanes for a load or store of scalable vectors, whose size is then that of one element.
struct LanesCode {
  std::uint8_t present : 1 = 1;
  std::uint8_t predicate : 3 = 0;    // the number of its register
  std::uint8_t laneLog : 2 = 0;      // a lane has 2 to this power bytes
  std::uint8_t moreVectors : 2 = 0;  // whose elements alternate in memory with those of the first
};

}  // namespace mpisim
