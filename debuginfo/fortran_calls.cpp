#include "debuginfo/fortran_calls.hpp"

#include <dwarf.h>

#include <algorithm>
#include <charconv>

#include "debuginfo/fortran_text.hpp"
#include "debuginfo/type_layout.hpp"

namespace mpisim {
namespace {

using Shape = WrittenArgument::Shape;

constexpr std::size_t kLongestStatement = 20'000;
constexpr int kDeepestExpression = 8;

// The length of the name that the text begins with.
std::size_t nameLength(std::string_view text) {
  return std::min(text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_$"), text.size());
}

// What the brackets hold, if they are all of the text.
std::optional<std::string_view> insideBrackets(std::string_view text) {
  int depth = 0;
  for (std::size_t at = 0; text.starts_with('(') && at < text.size(); ++at) {
    depth += text[at] == '(' ? 1 : text[at] == ')' ? -1 : 0;
    if (depth == 0) return at + 1 == text.size() ? std::optional(text.substr(1, at - 1)) : std::nullopt;
  }
  return std::nullopt;
}

std::optional<Dwarf_Die> valueTypeOf(Dwarf_Die entry) {
  std::optional<Dwarf_Die> type = typeOf(entry);
  while (type && (dwarf_tag(&*type) == DW_TAG_pointer_type || dwarf_tag(&*type) == DW_TAG_reference_type))
    type = typeOf(*type);
  return type;
}

std::optional<Dwarf_Die> memberNamed(Dwarf_Die type, std::string_view name) {
  for (const Dwarf_Die& member : childrenOf(type)) {
    if (textAttribute(member, DW_AT_name) == name) return member;
  }
  return std::nullopt;
}

std::optional<std::int64_t> signedAttribute(Dwarf_Die entry, unsigned attribute) {
  const std::optional<Dwarf_Word> number = numberAttribute(entry, attribute);
  return number ? std::optional(static_cast<std::int64_t>(*number)) : std::nullopt;
}

class ArgumentReader {
 public:
  explicit ArgumentReader(const FortranNames& names) : names_(names) {}

  WrittenArgument read(std::string text) const {
    std::string keyword;
    if (const std::size_t end = nameLength(text); text[end] == '=' && text[end + 1] != '=') {
      keyword = text.substr(0, end);
      text.erase(0, end + 1);
    }
    WrittenArgument argument = ofExpression(text, 0);
    argument.keyword = std::move(keyword);
    argument.text = std::move(text);
    return argument;
  }

 private:
  static WrittenArgument integerOfKind(std::size_t kind) {
    return {
        .kind = ScalarKind::Signed, .size = kind, .typeName = "integer(kind=" + std::to_string(kind) + ")"};
  }

  // Of arithmetic, only that on integers is followed.
  WrittenArgument ofExpression(std::string_view text, int depth) const {
    if (depth > kDeepestExpression) return {};
    const std::vector<std::string> operands = splitOutsideBrackets(text, "+-*/");
    if (operands.size() == 1) {
      if (const auto inner = insideBrackets(text)) return ofExpression(*inner, depth + 1);
      return text.find_first_of("0123456789") == 0 ? ofLiteral(text) : ofDesignator(text);
    }
    std::size_t kind = 0;
    for (const std::string& operand : operands) {
      if (operand.empty()) continue;
      const WrittenArgument part = ofExpression(operand, depth + 1);
      if (part.kind != ScalarKind::Signed) return {};
      kind = std::max(kind, part.size);
    }
    return kind == 0 ? WrittenArgument{} : integerOfKind(kind);
  }

  WrittenArgument ofLiteral(std::string_view text) const {
    const std::size_t end = text.find_first_not_of("0123456789");
    if (end == std::string_view::npos) return integerOfKind(sizeof(std::int32_t));
    const auto kind = text[end] == '_' ? valueOf(text.substr(end + 1)) : std::nullopt;
    return kind ? integerOfKind(*kind) : WrittenArgument{};
  }

  // Such as "grid(0,:)" or "cells(i)%mass".
  WrittenArgument ofDesignator(std::string_view text) const {
    WrittenArgument argument{.shape = Shape::Scalar};
    std::optional<Dwarf_Die> type;
    for (const std::string& part : splitOutsideBrackets(text, "%")) {
      const std::string name = part.substr(0, nameLength(part));
      std::optional<Dwarf_Die> entry = name.empty() ? std::nullopt
                                       : type       ? memberNamed(*type, name)
                                                    : names_.find(name);
      if (!entry) return {};
      argument.isDummy = argument.isDummy || dwarf_tag(&*entry) == DW_TAG_formal_parameter;
      type = valueTypeOf(*entry);
      if (!type) return {};
      const auto subscripts = insideBrackets(std::string_view(part).substr(name.size()));
      const bool isArray = dwarf_tag(&*type) == DW_TAG_array_type;
      if (name != part && !(subscripts && isArray)) return {};
      argument.bytes = subscripts ? 0 : fixedSizeOf(*type).value_or(0);
      if (!isArray) continue;
      argument.shape = Shape::Array;
      if (subscripts)
        argument.hasGaps = leavesGaps(splitOutsideBrackets(*subscripts, ","), childrenOf(*type));
      type = valueTypeOf(*type);
      if (!type) return {};
    }
    if (!type || dwarf_tag(&*type) != DW_TAG_base_type) return argument;
    std::vector<TypeLayout> layouts;
    if (TypeTable(layouts).add(*type) == kNoType) return argument;
    argument.kind = layouts.front().kind;
    argument.size = layouts.front().size;
    argument.typeName = layouts.front().name;
    return argument;
  }

  // A literal or a named constant, or a sum or difference of such.
  std::optional<std::int64_t> valueOf(std::string_view text) const {
    std::int64_t sum = 0;
    std::size_t at = 0;
    for (const std::string& term : splitOutsideBrackets(text, "+-")) {
      std::int32_t literal = 0;
      std::optional<std::int64_t> value;
      if (std::from_chars(term.data(), term.data() + term.size(), literal).ptr == term.data() + term.size()) {
        value = literal;
      } else if (const std::optional<Dwarf_Die> entry = names_.find(term)) {
        value = signedAttribute(*entry, DW_AT_const_value);
      }
      if (!value) return std::nullopt;
      sum += at > 0 && text[at - 1] == '-' ? -*value : *value;
      at += term.size() + 1;
    }
    return sum;
  }

  // An extent that is not known is taken to be above 1.
  bool leavesGaps(const std::vector<std::string>& subscripts,
                  const std::vector<Dwarf_Die>& dimensions) const {
    bool earlierIsPartial = false;
    for (std::size_t i = 0; i < std::min(subscripts.size(), dimensions.size()); ++i) {
      Dwarf_Die dimension = dimensions[i];
      const auto lower = dwarf_hasattr(&dimension, DW_AT_lower_bound) != 0
                             ? signedAttribute(dimension, DW_AT_lower_bound)
                             : 1;
      const auto upper = signedAttribute(dimension, DW_AT_upper_bound);
      const std::vector<std::string> range = splitOutsideBrackets(subscripts[i], ":");
      if (range.size() == 1) {
        earlierIsPartial = earlierIsPartial || !upper || upper != lower;
        continue;
      }
      const auto first = range[0].empty() ? lower : valueOf(range[0]);
      const auto last = range[1].empty() ? upper : valueOf(range[1]);
      const bool isSingle = (!range[0].empty() && range[0] == range[1]) || (first && first == last);
      const bool strides = range.size() > 2 && valueOf(range[2]).value_or(1) != 1;
      if (!isSingle && (earlierIsPartial || strides)) return true;
      earlierIsPartial =
          earlierIsPartial || (first && lower && first != lower) || (last && upper && last != upper);
    }
    return false;
  }

  const FortranNames& names_;
};

}  // namespace

std::vector<WrittenCall> readFortranCalls(const std::vector<std::string>& source, int line, Dwarf_Die unit,
                                          const FortranNames& names) {
  const std::string options = textAttribute(unit, DW_AT_producer);
  const std::size_t fixed = options.rfind("-ffixed-form");
  const std::size_t free = options.rfind("-ffree-form");
  const FortranForm form{fixed != std::string::npos && (free == std::string::npos || free < fixed),
                         options.find("-ffixed-line-length") != std::string::npos};
  const std::string statements = fortranStatementsAt(source, line, form);
  if (statements.size() > kLongestStatement) return {};
  const bool mayHaveMacros =
      textAttribute(unit, DW_AT_name).find(".F") != std::string::npos ||
      std::ranges::any_of(source, [](const std::string& each) { return each.starts_with('#'); });

  std::vector<WrittenCall> calls;
  for (const std::string& statement : splitOutsideBrackets(statements, ";")) {
    const std::size_t at = std::min(statement.find("callmpi_"), statement.find("callpmpi_"));
    if (at == std::string::npos) continue;
    const std::string_view rest = std::string_view(statement).substr(statement.find("mpi_", at));
    const std::string_view routine = rest.substr(0, nameLength(rest));
    const auto list = routine == rest ? std::string_view() : insideBrackets(rest.substr(routine.size()));
    if (!list) continue;
    WrittenCall call{std::string(routine)};
    if (!list->empty()) {
      for (const std::string& text : splitOutsideBrackets(*list, ","))
        call.arguments.push_back(ArgumentReader(names).read(text));
    }
    // It may stand for several arguments, or for none.
    const auto mayBeMacro = [](const WrittenArgument& argument) {
      return argument.shape == Shape::Unknown && argument.size == 0 && !argument.text.starts_with("mpi_") &&
             nameLength(argument.text) > 0;
    };
    if (!mayHaveMacros || std::ranges::none_of(call.arguments, mayBeMacro)) calls.push_back(std::move(call));
  }
  return calls;
}

}  // namespace mpisim
