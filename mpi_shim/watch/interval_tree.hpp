// Ranges of addresses, which may overlap. It is a treap whose priorities are hashes, so its shape depends on
// what it holds and not on the order in which nodes came and went.
//
// A node has `begin()` and `end()`, and derives from IntervalLinks.
#pragma once

#include <algorithm>
#include <utility>

#include "simcore/base/ids.hpp"

namespace mpisim::shim {

template <class Node>
struct IntervalLinks {
  Node* lower = nullptr;
  Node* higher = nullptr;
  Address reach = 0;  // the highest end in this subtree
};

namespace interval_tree {

inline std::uint64_t priorityOf(const void* node) {
  const std::uint64_t mixed = reinterpret_cast<Address>(node) * 0x9e3779b97f4a7c15;
  return (mixed ^ mixed >> 32) * 0xbf58476d1ce4e5b9;
}

template <class Node>
bool precedes(const Node* a, const Node* b) {
  return std::pair(a->begin(), a) < std::pair(b->begin(), b);
}

template <class Node>
Node* updated(Node* node) {
  node->reach = std::max({node->end(), node->lower != nullptr ? node->lower->reach : 0,
                          node->higher != nullptr ? node->higher->reach : 0});
  return node;
}

// These return the new root.
template <class Node>
Node* insert(Node* root, Node* node) {
  if (root == nullptr) return updated(node);
  const bool below = precedes(node, root);
  Node*& branch = below ? root->lower : root->higher;
  Node* child = branch = insert(branch, node);
  if (child != node || priorityOf(child) < priorityOf(root)) return updated(root);
  Node*& inner = below ? child->higher : child->lower;
  branch = inner;
  inner = updated(root);
  return updated(child);
}

template <class Node>
Node* join(Node* lower, Node* higher) {
  if (lower == nullptr || higher == nullptr) return lower != nullptr ? lower : higher;
  if (priorityOf(lower) > priorityOf(higher)) {
    lower->higher = join(lower->higher, higher);
    return updated(lower);
  }
  higher->lower = join(lower, higher->lower);
  return updated(higher);
}

template <class Node>
Node* erase(Node* root, Node* node) {
  if (root == node) {
    node->reach = 0;
    return join(std::exchange(node->lower, nullptr), std::exchange(node->higher, nullptr));
  }
  Node*& branch = precedes(node, root) ? root->lower : root->higher;
  branch = erase(branch, node);
  return updated(root);
}

template <class Node>
bool meets(const Node* node, Address begin, Address end) {
  while (node != nullptr && node->reach > begin) {
    if (node->begin() < end && node->end() > begin) return true;
    node = node->lower != nullptr && node->lower->reach > begin ? node->lower : node->higher;
  }
  return false;
}

// Offers `stop` each node that meets [begin, end), until it returns true.
template <class Node, class Stop>
bool search(Node* root, Address begin, Address end, Stop& stop) {
  for (Node* node = root; node != nullptr && node->reach > begin; node = node->higher) {
    if (search(node->lower, begin, end, stop)) return true;
    if (node->begin() >= end) break;
    if (node->end() > begin && stop(*node)) return true;
  }
  return false;
}

// Narrows [low, high) until it meets only those nodes that meet [begin, end), which lies in it.
template <class Node>
void narrow(const Node* node, Address begin, Address end, Address& low, Address& high) {
  while (node != nullptr && node->reach > begin) {
    if (node->begin() >= end) {
      high = std::min(high, node->begin());
      node = node->lower;
    } else {
      narrow(node->lower, begin, end, low, high);
      if (node->end() <= begin) low = std::max(low, node->end());
      node = node->higher;
    }
  }
  if (node != nullptr) low = std::max(low, node->reach);
}

}  // namespace interval_tree
}  // namespace mpisim::shim
