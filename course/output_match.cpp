#include "course/output_match.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <unordered_set>
#include <utility>

#include "support/text.hpp"

namespace mpisim {
namespace {

using Fit = OutputComparison::Fit;

constexpr std::string_view kAnyNumber = "<number>";
constexpr std::size_t kNone = SIZE_MAX;
// Lines that fit each other in very many ways can make either search long.
constexpr std::uint64_t kMostComparisons = 50'000'000;

struct Number {
  long double value = 0;
  bool any = false;
  std::string_view digits;  // if there are too many for `value` to tell apart

  bool operator<(const Number& other) const { return value < other.value; }
};

struct Line {
  std::string_view text;
  std::string words;  // with a line end in place of each number
  std::vector<Number> numbers;
};

bool isDigit(std::string_view text, std::size_t at) {
  return at < text.size() && text[at] >= '0' && text[at] <= '9';
}

// 0 if the text does not start with one. Fortran writes exponents with a D too.
std::size_t lengthOfNumber(std::string_view text) {
  const auto isOneOf = [text](std::size_t at, std::string_view letters) {
    return at < text.size() && letters.find(text[at]) != std::string_view::npos;
  };
  const auto afterDigits = [text](std::size_t at) {
    while (isDigit(text, at)) ++at;
    return at;
  };
  const std::size_t start = isOneOf(0, "+-") ? 1 : 0;
  std::size_t end = afterDigits(start);
  if (isOneOf(end, ".") && isDigit(text, end + 1)) end = afterDigits(end + 1);
  if (end == start) return 0;
  const std::size_t exponent = end + (isOneOf(end + 1, "+-") ? 2 : 1);
  return isOneOf(end, "eEdD") && isDigit(text, exponent) ? afterDigits(exponent) : end;
}

Number numberOf(std::string_view text) {
  constexpr std::size_t kExactDigits = 18;
  std::string spelled = lowerCase(text);
  std::replace(spelled.begin(), spelled.end(), 'd', 'e');
  const long double value = std::strtold(spelled.c_str(), nullptr);
  const bool longWhole = text.size() > kExactDigits && spelled.find_first_of(".e") == std::string::npos;
  return {.value = value, .digits = longWhole || std::isinf(value) ? text : std::string_view()};
}

Line lineOf(std::string_view text, bool expected) {
  Line line{.text = text};
  bool inWord = false;
  while (!text.empty()) {
    const bool any = expected && text.starts_with(kAnyNumber);
    if (const std::size_t length = any ? kAnyNumber.size() : inWord ? 0 : lengthOfNumber(text)) {
      // Padding varies with a number's width.
      if (line.words.ends_with(' ')) line.words.pop_back();
      line.words += '\n';
      line.numbers.push_back(any ? Number{.any = true} : numberOf(text.substr(0, length)));
      text.remove_prefix(length);
      inWord = true;
      continue;
    }
    const char letter = text[0] == '\t' ? ' ' : text[0];
    if (letter != ' ' || !line.words.ends_with(' ')) line.words += letter;
    inWord = std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
    text.remove_prefix(1);
  }
  return line;
}

void addLines(const std::string& text, bool expected, std::vector<Line>& lines) {
  for (const std::string_view line : linesOf(text)) {
    if (!trimmed(line).empty()) lines.push_back(lineOf(trimmed(line), expected));
  }
}

std::string quoted(const Line& line) {
  constexpr std::size_t kLongestShown = 120;
  return "'" + harmless(line.text.substr(0, kLongestShown)) +
         (line.text.size() > kLongestShown ? "...'" : "'");
}

class Matcher {
 public:
  Matcher(const std::string& expected, const std::vector<std::string>& byRank, const OutputRules& rules)
      : rules_(rules) {
    addLines(expected, true, expected_);
    for (const std::string& text : byRank) {
      const std::size_t start = printed_.size();
      addLines(text, false, printed_);
      if (printed_.size() > start) ranks_.push_back({start, printed_.size()});
    }
    partnerOfExpected_.assign(expected_.size(), kNone);
    partnerOfPrinted_.assign(printed_.size(), kNone);
  }

  OutputComparison compare() {
    OutputComparison result = pairLines();
    if (result.fit == Fit::Yes && !rules_.anyOrder) result = dealLines();
    if (result.fit == Fit::Yes || !exhausted()) return result;
    return {Fit::Undecided, "too many lines of the output are alike to compare it"};
  }

 private:
  struct Group {
    std::vector<std::size_t> expected;
    std::vector<std::size_t> printed;
  };
  // The lines that a rank has left.
  struct Rest {
    std::size_t next;
    std::size_t end;
  };

  bool exhausted() const { return comparisons_ > kMostComparisons; }

  bool equal(const Number& wanted, const Number& got) const {
    if (wanted.any) return true;
    const long double allowed =
        std::max<long double>(rules_.tolerance, rules_.relativeTolerance * std::fabs(wanted.value));
    if (allowed == 0 || std::isinf(wanted.value)) {
      return wanted.value == got.value &&
             (wanted.digits.empty() || got.digits.empty() || wanted.digits == got.digits);
    }
    // A difference of exactly the tolerance passes, though neither is exact in binary.
    return std::fabs(wanted.value - got.value) <= allowed * (1 + 1e-9L);
  }

  bool fits(std::size_t expected, std::size_t printed) {
    ++comparisons_;
    const Line& wanted = expected_[expected];
    const Line& got = printed_[printed];
    return wanted.words == got.words &&
           std::equal(wanted.numbers.begin(), wanted.numbers.end(), got.numbers.begin(),
                      [this](const Number& one, const Number& other) { return equal(one, other); });
  }

  void pair(std::size_t expected, std::size_t printed) {
    partnerOfExpected_[expected] = printed;
    partnerOfPrinted_[printed] = expected;
  }

  // Nearly always right, and quick.
  void pairInSortedOrder(Group& group) {
    const auto sort = [](std::vector<std::size_t>& indices, const std::vector<Line>& lines) {
      std::stable_sort(indices.begin(), indices.end(), [&](std::size_t one, std::size_t other) {
        return lines[one].numbers < lines[other].numbers;
      });
    };
    sort(group.expected, expected_);
    sort(group.printed, printed_);
    auto wanted = group.expected.begin();
    for (auto got = group.printed.begin(); wanted != group.expected.end() && got != group.printed.end();) {
      if (fits(*wanted, *got)) {
        pair(*wanted++, *got++);
      } else {
        ++(expected_[*wanted].numbers < printed_[*got].numbers ? wanted : got);
      }
    }
  }

  // Finds a partner for one more line, moving others if need be: an augmenting path.
  bool pairOneMore(std::size_t single, const Group& group) {
    std::map<std::size_t, std::size_t> reachedFrom;
    std::vector<std::size_t> queue = {single};
    for (std::size_t i = 0; i < queue.size() && !exhausted(); ++i) {
      const std::size_t wanted = queue[i];
      for (std::size_t got : group.printed) {
        if (!fits(wanted, got) || !reachedFrom.emplace(got, wanted).second) continue;
        if (partnerOfPrinted_[got] != kNone) {
          queue.push_back(partnerOfPrinted_[got]);
          continue;
        }
        while (got != kNone) {
          const std::size_t taker = reachedFrom[got];
          pair(taker, std::exchange(got, partnerOfExpected_[taker]));
        }
        return true;
      }
    }
    return false;
  }

  // Are the same lines there, in whatever order?
  OutputComparison pairLines() {
    std::map<std::string_view, Group> groups;
    for (std::size_t i = 0; i < expected_.size(); ++i) groups[expected_[i].words].expected.push_back(i);
    for (std::size_t i = 0; i < printed_.size(); ++i) groups[printed_[i].words].printed.push_back(i);
    for (auto& entry : groups) pairInSortedOrder(entry.second);
    for (std::size_t i = 0; i < expected_.size(); ++i) {
      if (partnerOfExpected_[i] != kNone || pairOneMore(i, groups[expected_[i].words])) continue;
      const Line* instead = unpairedLineLike(&expected_[i]);
      return {Fit::No, "expected the line " + quoted(expected_[i]) +
                           (instead != nullptr ? ", but got " + quoted(*instead) : ", but it is missing")};
    }
    if (const Line* extra = unpairedLineLike(nullptr))
      return {Fit::No, "did not expect the line " + quoted(*extra)};
    return {};
  }

  const Line* unpairedLineLike(const Line* model) const {
    const Line* best = nullptr;
    std::ptrdiff_t longest = -1;
    for (std::size_t i = 0; i < printed_.size(); ++i) {
      if (partnerOfPrinted_[i] != kNone) continue;
      const std::string_view text = printed_[i].text;
      const std::string_view like = model != nullptr ? model->text : "";
      const std::ptrdiff_t shared =
          std::mismatch(text.begin(), text.end(), like.begin(), like.end()).first - text.begin();
      if (shared <= longest) continue;
      longest = shared;
      best = &printed_[i];
    }
    return best;
  }

  // Equal for lines that are equal and are followed by equal lines in their ranks.
  std::vector<std::uint64_t> hashesOfRests() const {
    std::vector<std::uint64_t> hashes(printed_.size());
    for (const Rest& rank : ranks_) {
      std::uint64_t hash = 0;
      for (std::size_t i = rank.end; i-- > rank.next;) {
        hashes[i] = hash =
            std::hash<std::string>()(std::to_string(hash) + " " + std::string(printed_[i].text));
      }
    }
    return hashes;
  }

  // Depth first: each expected line in turn takes the next line of some rank. Ranks with the same lines
  // left are interchangeable, so a position is known by the sum of their hashes.
  OutputComparison dealLines() {
    const std::vector<std::uint64_t> hashes = hashesOfRests();
    const auto hashOf = [&hashes](const Rest& rest) { return rest.next < rest.end ? hashes[rest.next] : 0; };
    std::uint64_t position = 0;
    const auto move = [&](Rest& rest, std::size_t to) {
      position -= hashOf(rest);
      rest.next = to;
      position += hashOf(rest);
    };
    std::unordered_set<std::uint64_t> seen;
    std::vector<std::size_t> taken;
    std::size_t deepest = 0;
    for (std::size_t rank = 0; taken.size() < expected_.size() && !exhausted(); ++rank) {
      if (rank == ranks_.size()) {
        if (taken.empty()) break;
        rank = taken.back();
        taken.pop_back();
        move(ranks_[rank], ranks_[rank].next - 1);
        continue;
      }
      Rest& rest = ranks_[rank];
      if (rest.next == rest.end || !fits(taken.size(), rest.next)) continue;
      constexpr int kCostOfRemembering = 20;
      comparisons_ += kCostOfRemembering;
      move(rest, rest.next + 1);
      if (seen.insert(position).second) {
        taken.push_back(std::exchange(rank, kNone));
        deepest = std::max(deepest, taken.size());
      } else {
        move(rest, rest.next - 1);
      }
    }
    if (taken.size() == expected_.size()) return {};
    return {Fit::No,
            "the line " + quoted(expected_[deepest]) + " is printed too late, after others of its rank"};
  }

  const OutputRules& rules_;
  std::vector<Line> expected_;
  std::vector<Line> printed_;  // rank by rank
  std::vector<Rest> ranks_;
  std::vector<std::size_t> partnerOfExpected_;
  std::vector<std::size_t> partnerOfPrinted_;
  std::uint64_t comparisons_ = 0;
};

}  // namespace

OutputComparison compareOutput(const std::string& expected, const std::vector<std::string>& byRank,
                               const OutputRules& rules) {
  return Matcher(expected, byRank, rules).compare();
}

}  // namespace mpisim
