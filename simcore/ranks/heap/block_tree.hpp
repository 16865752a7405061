// The live blocks of an arena under `check`: a treap by address, with priorities hashed from the addresses,
// whose nodes stand in front of the blocks. A set of blocks has exactly one such treap, so nothing in it
// tells how they came to be.
#pragma once

#include <algorithm>

#include "simcore/ranks/heap/size_classes.hpp"

namespace mpisim {

// Positions and lengths in an arena count granules. No block is at position 0.
using Granules = std::uint32_t;
constexpr std::size_t kGranule = size_classes::kAlignment;

struct BlockLinks {
  Granules left = 0;
  Granules right = 0;
  Granules gap = 0;        // free granules before this block
  Granules widestGap = 0;  // in this subtree
};

// A Header is BlockLinks with seal(at), intact(at) and a static reportDamage(), which does not return.
// The program may overwrite one, so none is believed before its seal has been checked.
template <class Header>
class BlockTree {
 public:
  struct Neighbours {
    Granules atOrBelow = 0;
    Granules above = 0;
    bool damaged = false;
  };

  BlockTree(Address origin, Granules& root) : origin_(origin), root_(root) {}

  Header& unchecked(Granules at) const { return *reinterpret_cast<Header*>(origin_ + at * kGranule); }
  Header& node(Granules at) const {
    if (!unchecked(at).intact(at)) Header::reportDamage();
    return unchecked(at);
  }

  // The gap of the block that follows must be set before inserting or removing, which then takes note of it.
  void setGap(Granules at, Granules gap) {
    node(at).gap = gap;
    unchecked(at).seal(at);
  }
  void insert(Granules at) { root_ = insert(root_, at); }
  void remove(Granules at) { root_ = remove(root_, at); }

  // The lowest or highest block with a gap of this length before it; 0 if there is none.
  Granules findGap(Granules length, bool highest) const {
    if (widestGap(root_) < length) return 0;
    for (Granules tree = root_;;) {
      const Header& header = node(tree);
      const Granules preferred = highest ? header.right : header.left;
      if (widestGap(preferred) >= length) {
        tree = preferred;
      } else if (header.gap >= length) {
        return tree;
      } else {
        tree = highest ? header.left : header.right;
      }
    }
  }

  Neighbours neighboursOf(Address address) const {
    Neighbours around;
    for (Granules tree = root_; tree;) {
      const Header& header = unchecked(tree);
      if (!header.intact(tree)) return {.damaged = true};
      const bool below = origin_ + tree * kGranule <= address;
      (below ? around.atOrBelow : around.above) = tree;
      tree = below ? header.right : header.left;
    }
    return around;
  }

  // In ascending order. False if damage hid some.
  template <class Visit>
  bool visitAll(const Visit& visit) const {
    return visitAll(root_, visit);
  }

 private:
  struct Halves {
    Granules below = 0;
    Granules from = 0;
  };

  static std::uint64_t priority(Granules at) {
    const std::uint64_t spread = at * 0x9e3779b97f4a7c15;
    return (spread ^ spread >> 32) * 0xbf58476d1ce4e5b9;
  }
  Granules widestGap(Granules tree) const { return tree ? node(tree).widestGap : 0; }

  // Follows every change to a header.
  Granules refreshed(Granules tree) {
    Header& header = unchecked(tree);
    header.widestGap = std::max({header.gap, widestGap(header.left), widestGap(header.right)});
    header.seal(tree);
    return tree;
  }

  Granules insert(Granules tree, Granules at) {
    if (!tree || priority(at) > priority(tree)) {
      const Halves halves = split(tree, at);
      unchecked(at).left = halves.below;
      unchecked(at).right = halves.from;
      return refreshed(at);
    }
    Granules& child = at < tree ? node(tree).left : node(tree).right;
    child = insert(child, at);
    return refreshed(tree);
  }

  Granules remove(Granules tree, Granules at) {
    Header& header = node(tree);
    if (tree == at) return join(header.left, split(header.right, at).from);
    Granules& child = at < tree ? header.left : header.right;
    child = remove(child, at);
    return refreshed(tree);
  }

  Halves split(Granules tree, Granules at) {
    if (!tree) return {};
    Header& header = node(tree);
    if (tree < at) {
      const Halves halves = split(header.right, at);
      header.right = halves.below;
      return {refreshed(tree), halves.from};
    }
    const Halves halves = split(header.left, at);
    header.left = halves.from;
    return {halves.below, refreshed(tree)};
  }

  Granules join(Granules low, Granules high) {
    if (!low || !high) return low | high;
    if (priority(low) > priority(high)) {
      Header& header = node(low);
      header.right = join(header.right, high);
      return refreshed(low);
    }
    Header& header = node(high);
    header.left = join(low, header.left);
    return refreshed(high);
  }

  template <class Visit>
  bool visitAll(Granules tree, const Visit& visit) const {
    if (!tree) return true;
    const Header& header = unchecked(tree);
    if (!header.intact(tree)) return false;
    const bool allBelow = visitAll(header.left, visit);
    visit(tree);
    return visitAll(header.right, visit) && allBelow;
  }

  Address origin_;
  Granules& root_;
};

}  // namespace mpisim
