// Ranks' own memory has the same addresses on every host, but that of libraries and files does not. The model
// takes that to be in the first cache.
#pragma once

#include <array>
#include <cstdint>

namespace mpisim {

struct ModelledAddresses {
  struct Gap {
    std::uint64_t begin = 0;
    std::uint64_t size = 0;
  };

  bool contains(std::uint64_t address) const {
    return address < end && address - gaps[0].begin >= gaps[0].size &&
           address - gaps[1].begin >= gaps[1].size;
  }

  std::uint64_t end = ~std::uint64_t{};
  std::array<Gap, 2> gaps{};
};

// Set by the host, from its map.
inline constinit ModelledAddresses modelledAddresses;

}  // namespace mpisim
