// The buffers of pending requests, by address. It is a treap whose priorities are hashes, so its shape
// depends on what it holds and not on the order in which requests came and went.
#pragma once

#include <algorithm>
#include <utility>

#include "mpi_shim/misuse/buffer_watch.hpp"

namespace mpisim::shim::pending_buffers {

inline std::uint64_t priorityOf(const BufferWatch* watch) {
  const std::uint64_t mixed = reinterpret_cast<Address>(watch) * 0x9e3779b97f4a7c15;
  return (mixed ^ mixed >> 32) * 0xbf58476d1ce4e5b9;
}

inline bool precedes(const BufferWatch* a, const BufferWatch* b) {
  return std::pair(a->buffer.begin(), a) < std::pair(b->buffer.begin(), b);
}

inline BufferWatch* updated(BufferWatch* node) {
  node->reach = std::max({node->buffer.end(), node->lower != nullptr ? node->lower->reach : 0,
                          node->higher != nullptr ? node->higher->reach : 0});
  return node;
}

// These return the new root.
inline BufferWatch* insert(BufferWatch* root, BufferWatch* watch) {
  if (root == nullptr) return updated(watch);
  const bool below = precedes(watch, root);
  BufferWatch*& branch = below ? root->lower : root->higher;
  BufferWatch* child = branch = insert(branch, watch);
  if (child != watch || priorityOf(child) < priorityOf(root)) return updated(root);
  BufferWatch*& inner = below ? child->higher : child->lower;
  branch = inner;
  inner = updated(root);
  return updated(child);
}

inline BufferWatch* join(BufferWatch* lower, BufferWatch* higher) {
  if (lower == nullptr || higher == nullptr) return lower != nullptr ? lower : higher;
  if (priorityOf(lower) > priorityOf(higher)) {
    lower->higher = join(lower->higher, higher);
    return updated(lower);
  }
  higher->lower = join(lower, higher->lower);
  return updated(higher);
}

inline BufferWatch* erase(BufferWatch* root, BufferWatch* watch) {
  if (root == watch) return join(std::exchange(watch->lower, nullptr), std::exchange(watch->higher, nullptr));
  BufferWatch*& branch = precedes(watch, root) ? root->lower : root->higher;
  branch = erase(branch, watch);
  return updated(root);
}

inline bool meets(const BufferWatch* node, Address begin, Address end) {
  while (node != nullptr && node->reach > begin) {
    if (node->buffer.begin() < end && node->buffer.end() > begin) return true;
    node = node->lower != nullptr && node->lower->reach > begin ? node->lower : node->higher;
  }
  return false;
}

// Offers `stop` each buffer whose span meets [begin, end), until it returns true.
template <class Stop>
bool search(BufferWatch* root, Address begin, Address end, Stop& stop) {
  for (BufferWatch* node = root; node != nullptr && node->reach > begin; node = node->higher) {
    if (search(node->lower, begin, end, stop)) return true;
    if (node->buffer.begin() >= end) break;
    if (node->buffer.end() > begin && stop(*node)) return true;
  }
  return false;
}

}  // namespace mpisim::shim::pending_buffers
