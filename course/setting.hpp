// The values in a scenario file, as its readers take them.
#pragma once

// Some of the parser's assertions are reached by malformed files, which it goes on to reject properly.
#define TOML_ASSERT(condition) static_cast<void>(0)
#define TOML_MAX_NESTED_VALUES 8
#include <fmt/core.h>
#include <toml++/toml.h>

#include <map>

#include "support/refusal.hpp"
#include "support/text.hpp"

namespace mpisim {

using Texts = std::vector<std::string>;

struct Complaint {
  std::uint32_t line;
  std::string text;
};

// A key's value, which complains with its own line when it is not what the key takes.
class Setting {
 public:
  Setting(std::string key, const toml::node& node) : key_(std::move(key)), node_(&node) {}

  [[noreturn]] void reject(const std::string& why) const {
    throw Complaint{node_->source().begin.line, key_ + ": " + why};
  }

  std::string anyText() const {
    if (!node_->is_string()) reject("should be text in quotes");
    return node_->as_string()->get();
  }

  std::string text() const {
    std::string value = anyText();
    if (value.empty()) reject("is empty");
    if (value.find('\0') != std::string::npos) reject("holds a null character");
    return value;
  }

  // Whole numbers need no quotes.
  std::string argument() const {
    if (node_->is_integer()) return std::to_string(node_->as_integer()->get());
    return anyText().empty() ? "" : text();
  }

  std::string oneOf(const Texts& words) const {
    std::string word = lowerCase(text());
    if (std::find(words.begin(), words.end(), word) != words.end()) return word;
    std::string list;
    for (const std::string& one : words)
      list += (list.empty() ? "" : &one == &words.back() ? " or " : ", ") + one;
    reject(fmt::format("should be {}, not '{}'", list, text()));
  }

  bool flag() const {
    if (!node_->is_boolean()) reject("should be true or false, without quotes");
    return node_->as_boolean()->get();
  }

  double number(double least, double most = 1e18) const {
    if (!node_->is_number()) reject("should be a number, without quotes");
    const double value = node_->is_integer() ? static_cast<double>(node_->as_integer()->get())
                                             : node_->as_floating_point()->get();
    if (!(value >= least)) reject(fmt::format("should be {} or more, not {}", least, value));
    if (value > most) reject(fmt::format("should be at most {}, not {}", most, value));
    return value;
  }

  std::int64_t whole(double least, double most = 1e18) const {
    const double value = number(least, most);
    if (value != std::floor(value)) reject(fmt::format("should be a whole number, not {}", value));
    return node_->is_integer() ? node_->as_integer()->get() : static_cast<std::int64_t>(value);
  }

  bool isFlag() const { return node_->is_boolean(); }
  bool isList() const { return node_->is_array(); }

  // A single value counts as a list of one.
  std::vector<Setting> items() const {
    if (!isList()) return {*this};
    std::vector<Setting> values;
    for (const toml::node& item : *node_->as_array()) values.emplace_back(key_, item);
    return values;
  }

  // Runs code that reports a bad value with a Refusal.
  template <class Action>
  auto blaming(Action action) const {
    try {
      return action();
    } catch (const Refusal& refusal) {
      reject(refusal.what());
    }
  }

 private:
  std::string key_;
  const toml::node* node_;
};

using Settings = std::map<std::string, Setting>;

// For the end of a complaint about `word`.
inline std::string suggestion(const std::string& word, const Texts& known, const std::string& otherwise) {
  const std::string meant = closestWord(word, known);
  return meant.empty() ? otherwise : "; did you mean " + meant + "?";
}

}  // namespace mpisim
