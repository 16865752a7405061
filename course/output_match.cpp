#include "course/output_match.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <unordered_set>
#include <utility>

#include "course/output_line.hpp"
#include "report/words.hpp"
#include "support/text.hpp"

namespace mpisim {
namespace {

using Fit = OutputComparison::Fit;

constexpr std::size_t kNone = SIZE_MAX;
// Lines that fit each other in very many ways can make either search long.
constexpr std::uint64_t kMostComparisons = 50'000'000;

class Matcher {
 public:
  Matcher(const std::string& expected, const std::vector<std::string>& byRank, const OutputRules& rules)
      : rules_(rules) {
    for (const std::string& pattern : rules.ignored) ignored_.push_back(compilePattern(pattern));
    addLines(expected, true, expected_);
    for (const std::string& text : byRank) {
      const std::size_t start = printed_.size();
      addLines(text, false, printed_);
      if (printed_.size() > start) ranks_.push_back({start, printed_.size()});
    }
    allPrinted_.resize(printed_.size());
    std::iota(allPrinted_.begin(), allPrinted_.end(), 0);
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

  void addLines(const std::string& text, bool expected, std::vector<OutputLine>& lines) const {
    for (const std::string_view whole : linesOf(text)) {
      const std::string_view part = trimmed(whole);
      if (part.empty()) continue;
      OutputLine line = expected ? OutputLine::expected(part, rules_) : OutputLine::printed(part);
      if (line.pattern || std::ranges::none_of(ignored_, [&line](const auto& it) { return line.holds(*it); }))
        lines.push_back(std::move(line));
    }
  }

  bool fits(std::size_t expected, std::size_t printed) {
    ++comparisons_;
    return expected_[expected].accepts(printed_[printed], rules_);
  }

  void pair(std::size_t expected, std::size_t printed) {
    partnerOfExpected_[expected] = printed;
    partnerOfPrinted_[printed] = expected;
  }

  // Nearly always right, and quick.
  void pairInSortedOrder(Group& group) {
    const auto sort = [](std::vector<std::size_t>& indices, const std::vector<OutputLine>& lines) {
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
  bool pairOneMore(std::size_t single) {
    std::map<std::size_t, std::size_t> reachedFrom;
    std::vector<std::size_t> queue = {single};
    for (std::size_t i = 0; i < queue.size() && !exhausted(); ++i) {
      const std::size_t wanted = queue[i];
      const OutputLine& line = expected_[wanted];
      for (std::size_t got : line.pattern ? allPrinted_ : groups_[line.words].printed) {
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
    for (std::size_t i = 0; i < expected_.size(); ++i) {
      if (!expected_[i].pattern) groups_[expected_[i].words].expected.push_back(i);
    }
    for (std::size_t i = 0; i < printed_.size(); ++i) groups_[printed_[i].words].printed.push_back(i);
    for (auto& entry : groups_) pairInSortedOrder(entry.second);
    for (std::size_t i = 0; i < expected_.size(); ++i) {
      if (partnerOfExpected_[i] == kNone && !pairOneMore(i)) return describeLackOf(expected_[i]);
    }
    const auto extra = std::ranges::find(partnerOfPrinted_, kNone);
    if (extra == partnerOfPrinted_.end() || rules_.ignoresOthers) return {};
    return {Fit::No, "did not expect the line " + printed_[extra - partnerOfPrinted_.begin()].quoted()};
  }

  OutputComparison describeLackOf(const OutputLine& wanted) const {
    if (wanted.pattern) return {Fit::No, "expected a line that matches " + harmless(wanted.text)};
    const OutputLine* likest = nullptr;
    std::size_t longest = 0;
    for (std::size_t i = 0; i < printed_.size(); ++i) {
      if (partnerOfPrinted_[i] != kNone) continue;
      const std::size_t length = wanted.lengthInCommon(printed_[i], rules_) +
                                 (wanted.words == printed_[i].words ? wanted.words.size() : 0);
      if (length <= longest && (likest != nullptr || rules_.ignoresOthers)) continue;
      longest = length;
      likest = &printed_[i];
    }
    if (likest != nullptr) return describeDifference(wanted, *likest, rules_);
    return {Fit::No, "expected the line " + wanted.quoted() + ", but it is missing"};
  }

  // The line that a rank would give for an expected one, or its end.
  std::size_t nextFitting(std::size_t expected, const Rest& rest) {
    for (std::size_t line = rest.next; line < rest.end; ++line) {
      if (fits(expected, line)) return line;
      if (!rules_.ignoresOthers) break;
    }
    return rest.end;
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
  // left are interchangeable, so a position is known by the sum of their hashes and the number of lines
  // dealt.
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
    std::vector<std::pair<std::size_t, std::size_t>> taken;  // a rank, and its next line before that
    std::size_t deepest = 0;
    for (std::size_t rank = 0; taken.size() < expected_.size() && !exhausted(); ++rank) {
      if (rank == ranks_.size()) {
        if (taken.empty()) break;
        rank = taken.back().first;
        move(ranks_[rank], taken.back().second);
        taken.pop_back();
        continue;
      }
      Rest& rest = ranks_[rank];
      const std::size_t before = rest.next;
      const std::size_t line = nextFitting(taken.size(), rest);
      if (line == rest.end) continue;
      constexpr int kCostOfRemembering = 20;
      comparisons_ += kCostOfRemembering;
      move(rest, line + 1);
      if (seen.insert(position + taken.size()).second) {
        taken.emplace_back(std::exchange(rank, kNone), before);
        deepest = std::max(deepest, taken.size());
      } else {
        move(rest, before);
      }
    }
    if (taken.size() == expected_.size()) return {};
    return {Fit::No,
            "the line " + expected_[deepest].quoted() + " is printed too late, after others of its rank"};
  }

  const OutputRules& rules_;
  std::vector<OutputLine> expected_;
  std::vector<OutputLine> printed_;  // rank by rank
  std::vector<std::size_t> allPrinted_;
  std::map<std::string_view, Group> groups_;  // by their words
  std::vector<std::shared_ptr<const re2::RE2>> ignored_;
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

bool isText(const std::string& content) { return content.find('\0') == std::string::npos && isUtf8(content); }

OutputComparison compareFile(const std::string& expected, const std::string& written, OutputRules rules) {
  rules.ignoresOthers = false;
  rules.ignored.clear();
  if (isText(expected)) return compareOutput(expected, {written}, rules);
  if (written == expected) return {};
  const auto [wanted, got] = std::ranges::mismatch(expected, written);
  if (wanted == expected.end() || got == written.end())
    return {Fit::No,
            "expected " + counted(expected.size(), "byte") + ", but got " + withCommas(written.size())};
  return {Fit::No, "the first wrong byte is at offset " + withCommas(got - written.begin())};
}

}  // namespace mpisim
