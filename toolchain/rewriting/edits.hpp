// Code to be inserted into a listing's text.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "toolchain/rewriting/listing.hpp"

namespace mpisim::rewriting {

// What is inserted at one place stands there in the order of the calls.
class Edits {
 public:
  void insertBefore(const Statement& statement, std::string code) {
    insertions_.push_back({statement.lines.data(), std::move(code)});
  }
  void insertAfter(const Statement& statement, std::string code) {
    insertions_.push_back({statement.lines.data() + statement.lines.size(), std::move(code)});
  }

  std::string appliedTo(std::string_view text) {
    std::stable_sort(insertions_.begin(), insertions_.end(),
                     [](const Insertion& a, const Insertion& b) { return a.place < b.place; });
    std::string result;
    const char* copied = text.data();
    for (const Insertion& insertion : insertions_) {
      result.append(copied, insertion.place).append(insertion.code);
      copied = insertion.place;
    }
    return result.append(copied, text.data() + text.size());
  }

 private:
  struct Insertion {
    const char* place;
    std::string code;
  };

  std::vector<Insertion> insertions_;
};

}  // namespace mpisim::rewriting
