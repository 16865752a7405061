#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

namespace mpisim::toolchain {

// A command line, or a part of one.
using Words = std::vector<std::string>;

inline bool has(const Words& words, std::string_view word) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

// The form that exec takes. It points into `words`.
inline std::vector<char*> argumentVector(Words& words) {
  std::vector<char*> pointers;
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace mpisim::toolchain
