// A compiler's assembly output, reduced to the lines that decide where control goes.
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "toolchain/rewriting/processor.hpp"
#include "toolchain/rewriting/rewrite.hpp"

namespace mpisim::rewriting {

struct Statement {
  enum class Kind : std::uint8_t {
    Label,
    Instruction,
    InlineAssembly,  // the user's own: nothing is known about it, and nothing goes inside
    SectionChange,
    Fork,  // where a function may go over to its watched copy; it has no text
  };

  Kind kind = Kind::Instruction;
  // Part of the listing's text, from the start of a line to the start of another.
  std::string_view lines;
  // A label's name, or an instruction without its indentation.
  std::string_view text;
  processor::Instruction instruction;
  int weight = 0;  // in instructions
  std::size_t function = 0;
  [[no_unique_address]] processor::Annotation annotation;
};

struct Function {
  processor::Surroundings surroundings;
  // False if it calls nothing but the C library and other functions for which this is false.
  bool mayCallMpi = false;
  bool hasLoop = false;
  bool copyable = true;
};

// Straight code again, without its labels. Nothing if the copy's source lines could mislead.
std::optional<std::string> copyOfCode(std::string_view lines);

// Whether lines of inline assembly can stand in a file twice: they define nothing.
bool isCopyable(std::string_view lines);

struct Listing {
  Listing(std::string_view text, const Compilation& how);

  // The index of the label's statement, or `none`.
  std::size_t find(std::string_view label) const;
  // The cost of a call, if it goes to the C library.
  const LibraryCost* libraryCostOf(const Statement& call) const;
  bool mayCallMpi(const Statement& call) const;
  // Whether the flags as they are before a statement may yet be read.
  bool flagsInUse(std::size_t index) const;
  // Whether a jump or branch goes back to code that may lead to it again.
  bool closesLoop(std::size_t jump) const;
  // Whether control may come to a label from elsewhere than the statement before it.
  bool isReached(std::string_view label) const {
    return targets.contains(label) || entries.contains(label) || cases.contains(label);
  }
  bool hasOtherSyntax() const { return functions.back().surroundings.otherSyntax; }
  const processor::Surroundings& surroundingsOf(std::size_t index) const {
    return functions[statements[index].function].surroundings;
  }

  // The statements of each function.
  std::vector<std::span<const Statement>> bodies() const;

  static constexpr std::size_t none = -1;

  std::string_view assembly;
  Compilation compilation;
  std::vector<Statement> statements;
  std::vector<Function> functions;
  std::unordered_map<std::string_view, std::size_t> labels;
  std::unordered_set<std::string_view> targets;  // of jumps
  // Labels that can be reached other than by a jump that names them: from anywhere, or by a switch.
  std::unordered_set<std::string_view> entries;
  std::unordered_set<std::string_view> cases;
};

}  // namespace mpisim::rewriting
