#pragma once

#include <span>
#include <vector>

#include "simcore/base/ids.hpp"

namespace mpisim {

struct GroupList {
  std::span<const RankId> members;
  std::span<const int> indicesByRank;
};

// An ordered set of world ranks, as a small value that a rank may keep in its own memory.
// Evenly spaced members need no storage; other lists are kept by the engine, named by their hash.
class Group {
 public:
  Group() = default;
  static Group range(RankId first, int size) { return {first, size > 1 ? 1 : 0, size, 0}; }
  static Group of(std::span<const RankId> members);

  int size() const { return size_; }
  RankId worldRank(int index) const { return listId_ == 0 ? first_ + index * stride_ : listed(index); }
  // The position of a world rank in this group, or -1.
  int indexOf(RankId rank) const;
  // `size` members, from position `first` on in steps of `step`. Takes no time if this group is evenly
  // spaced.
  Group slice(int first, int step, int size) const;
  std::vector<RankId> members() const;
  std::uint64_t hash() const;
  std::uint64_t listId() const { return listId_; }  // 0 if it is evenly spaced

  // True for the same members in the same order.
  bool operator==(const Group&) const = default;

 private:
  Group(RankId first, int stride, int size, std::uint64_t listId)
      : first_(size > 0 ? first : 0), stride_(stride), size_(size), listId_(listId) {}
  RankId listed(int index) const;

  RankId first_ = 0;
  std::int32_t stride_ = 0;
  std::int64_t size_ = 0;  // wide, so that the value has no padding
  std::uint64_t listId_ = 0;
};

}  // namespace mpisim
