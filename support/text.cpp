#include "support/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <clocale>
#include <cwchar>
#include <cwctype>
#include <numeric>
#include <utility>

#include "support/refusal.hpp"

namespace mpisim {
namespace {

std::size_t editDistance(std::string_view one, std::string_view other) {
  std::vector<std::size_t> row(other.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : one) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t replaced = diagonal + (letter == other[i - 1] ? 0 : 1);
      diagonal = std::exchange(row[i], std::min({replaced, row[i] + 1, row[i - 1] + 1}));
    }
  }
  return row.back();
}

struct Character {
  std::string_view bytes;  // one byte if it is not valid
  bool valid = false;
  bool printable = false;
};

template <class Visit>
void forEachCharacter(std::string_view text, const Visit& visit) {
  static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const locale_t previous = uselocale(utf8);
  while (!text.empty()) {
    std::mbstate_t state{};
    wchar_t code = 0;
    const std::size_t size = std::mbrtowc(&code, text.data(), text.size(), &state);
    const bool valid = size <= text.size();
    const Character character{text.substr(0, valid && size > 0 ? size : 1), valid,
                              valid && std::iswprint(code) != 0};
    visit(character);
    text.remove_prefix(character.bytes.size());
  }
  uselocale(previous);
}

bool hasUtf16Mark(std::string_view bytes) {
  return bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF");
}

// Every other byte of its start is zero, and the rest are letters.
bool startsAsUtf16(std::string_view bytes) {
  constexpr std::size_t kEnough = 32;
  if (bytes.size() < 2) return false;
  const std::size_t zeros = bytes[0] == '\0' ? 0 : 1;
  for (std::size_t at = 0; at < std::min(bytes.size(), kEnough); ++at) {
    const bool fits = at % 2 == zeros ? bytes[at] == '\0' : static_cast<unsigned char>(bytes[at]) >= '\t';
    if (!fits) return false;
  }
  return true;
}

[[noreturn]] void refuseUtf16(const std::string& name) {
  throw Refusal(name + " is saved as UTF-16; save it as UTF-8");
}

std::string inShellQuotes(std::string_view text, char quote) {
  std::string quoted(1, quote);
  for (const char letter : text) {
    if (quote == '"' && std::string_view("\"\\$`").find(letter) != std::string_view::npos) quoted += '\\';
    quoted += quote == '\'' && letter == quote ? std::string("'\\''") : std::string(1, letter);
  }
  return quoted + quote;
}

bool isDigit(char letter) { return letter >= '0' && letter <= '9'; }

}  // namespace

std::string harmless(std::string_view text) {
  std::string result;
  forEachCharacter(text, [&result](const Character& character) {
    if (character.printable || character.bytes == "\t") {
      result += character.bytes;
      return;
    }
    for (const unsigned char byte : character.bytes) result += fmt::format("\\x{:02x}", byte);
  });
  return result;
}

bool isUtf8(std::string_view text) {
  bool valid = true;
  forEachCharacter(text, [&valid](const Character& character) { valid &= character.valid; });
  return valid;
}

std::string_view withoutByteOrderMark(std::string_view text) {
  return text.substr(text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
}

std::string_view plainText(std::string_view content, const std::string& name) {
  if (hasUtf16Mark(content) || startsAsUtf16(content)) refuseUtf16(name);
  return withoutByteOrderMark(content);
}

std::string_view plainInput(std::string_view content, const std::string& name) {
  if (hasUtf16Mark(content) && startsAsUtf16(content.substr(2))) refuseUtf16(name);
  return content.find('\0') == std::string_view::npos ? withoutByteOrderMark(content) : content;
}

std::vector<std::string_view> linesOf(std::string_view text) {
  text = withoutByteOrderMark(text);
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, text.find_first_of("\r\n")));
    text.remove_prefix(lines.back().size());
    text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, text.size()));
  }
  return lines;
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kBlanks = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
  return text.substr(0, text.find_last_not_of(kBlanks) + 1);
}

std::string lowerCase(std::string_view text) {
  std::string result(text);
  for (char& letter : result) letter = std::tolower(static_cast<unsigned char>(letter));
  return result;
}

std::string upperCase(std::string_view text) {
  std::string result(text);
  for (char& letter : result) letter = std::toupper(static_cast<unsigned char>(letter));
  return result;
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> pieces;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find_first_of(separators), text.size());
    if (const std::string_view piece = trimmed(text.substr(0, end)); !piece.empty()) pieces.push_back(piece);
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return pieces;
}

std::string shellWord(const std::string& word, char quote) {
  const auto plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || std::string_view("_-+=./:,@").find(letter) != std::string_view::npos;
  };
  if (!word.empty() && std::all_of(word.begin(), word.end(), plain)) return word;
  // A shell would drop these from what printf prints.
  const std::string_view start = std::string_view(word).substr(0, word.find_last_not_of('\n') + 1);
  const std::string lineEnds = word.substr(start.size());
  std::string format;
  bool printable = true;
  forEachCharacter(start, [&](const Character& character) {
    printable &= character.printable;
    const bool special = character.bytes == "%" || character.bytes == "\\" || character.bytes == "'" ||
                         (format.empty() && character.bytes == "-");
    if (character.printable && !special) {
      format += character.bytes;
      return;
    }
    for (const unsigned char byte : character.bytes) format += fmt::format("\\{:03o}", byte);
  });
  if (printable) return inShellQuotes(word, quote);
  return "\"$(printf '" + format + "')" + lineEnds + '"';
}

std::string commaAdvice(std::string_view number) {
  for (std::size_t at = 1; at + 1 < number.size(); ++at) {
    if (number[at] == ',' && isDigit(number[at - 1]) && isDigit(number[at + 1]))
      return "; write numbers without a comma, as in 1.5 or 1500";
  }
  return "";
}

void refuseThousandsCommas(std::string_view list, const std::string& where) {
  constexpr std::string_view kDigits = "0123456789";
  for (std::size_t comma = 0; (comma = list.find(",0", comma)) != std::string_view::npos; ++comma) {
    const std::size_t start = list.substr(0, comma).find_last_not_of(kDigits) + 1;
    const std::size_t end = std::min(list.find_first_not_of(kDigits, comma + 1), list.size());
    if (start == comma || comma - start > 3 || list[start] == '0' || end - comma != 4) continue;
    const std::string_view number = list.substr(start, end - start);
    throw Refusal(fmt::format("{}'{}' may be one number or two{}", where, number, commaAdvice(number)));
  }
}

std::string closestWord(std::string_view word, const std::vector<std::string>& candidates) {
  std::string closest;
  std::size_t best = std::max<std::size_t>(2, word.size() / 3) + 1;
  for (const std::string& candidate : candidates) {
    const bool part = word.size() > 3 && candidate.find(word) != std::string::npos;
    const std::size_t distance = part ? 1 : editDistance(word, candidate);
    if (distance >= best) continue;
    best = distance;
    closest = candidate;
  }
  return closest;
}

}  // namespace mpisim
