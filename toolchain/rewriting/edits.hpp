// Code to be inserted into a listing's text.
#pragma once

#include <algorithm>
#include <string>
#include <tuple>
#include <vector>

#include "toolchain/rewriting/listing.hpp"

namespace mpisim::rewriting {

// What is inserted at one place stands there in the order of the calls.
class Edits {
 public:
  void insertBefore(const Statement& statement, std::string code) {
    insertions_.push_back({statement.lines.data(), std::move(code)});
  }
  // Nothing else comes between this and the statement.
  void insertRightBefore(const Statement& statement, std::string code) {
    insertions_.push_back({statement.lines.data(), std::move(code), true});
  }
  void insertAfter(const Statement& statement, std::string code) {
    insertions_.push_back({statement.lines.data() + statement.lines.size(), std::move(code)});
  }

  std::string appliedTo(std::string_view text) {
    std::stable_sort(insertions_.begin(), insertions_.end(), [](const Insertion& a, const Insertion& b) {
      return std::tie(a.place, a.isLast) < std::tie(b.place, b.isLast);
    });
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
    bool isLast = false;
  };

  std::vector<Insertion> insertions_;
};

}  // namespace mpisim::rewriting
