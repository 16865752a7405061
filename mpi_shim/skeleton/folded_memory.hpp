// Blocks whose pages are all the same few.
//
// Ranks get the same addresses for blocks that are folded whole. So they also share the page tables, and a
// million ranks need no more of the kernel's mappings than one.
#pragma once

#include <map>
#include <optional>
#include <span>

#include "simcore/ranks/address_space.hpp"

namespace mpisim::shim {

class FoldedMemory {
 public:
  // Both return 0 if there is no room.
  Address allocate(RankId owner, std::size_t size);
  // The ranges are offsets in the block.
  Address allocatePartly(RankId owner, std::size_t size, std::span<const Range> folded);
  // Returns the block's size, or nothing if the rank has no such block.
  std::optional<std::size_t> release(RankId owner, Address block);

 private:
  bool fold(Range pages);

  const Range common_{addressMap().folded.begin, addressMap().folded.begin + addressMap().folded.size() / 4};
  const Range own_{common_.end, addressMap().folded.end};
  long file_ = -1;
  std::size_t mappings_ = 0;
  Address commonEnd_ = common_.begin;
  Address ownEnd_ = own_.begin;
  std::map<std::pair<RankId, Address>, std::size_t> sizes_;
  std::map<Address, std::size_t> ownMappings_;
  std::multimap<std::size_t, Address> freedOwn_;  // by their room
};

}  // namespace mpisim::shim
