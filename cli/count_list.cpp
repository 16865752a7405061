#include "cli/count_list.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <iostream>

#include "cli/command.hpp"
#include "support/refusal.hpp"
#include "support/text.hpp"

namespace mpisim {
namespace {

constexpr std::size_t kMostCounts = 1000;

using Counts = std::vector<std::int64_t>;

struct Progression {
  std::int64_t factor = 1;
  std::int64_t step = 0;

  std::int64_t after(std::int64_t count) const { return count * factor + step; }
  bool reaches(std::int64_t count, int last) const {
    while (count < last) count = after(count);
    return count == last;
  }
};

// With a third number, which leaves no doubt.
std::string spellingOf(const Counts& firstTwo, Progression progression, int last) {
  const std::int64_t third = progression.after(firstTwo[1]);
  return fmt::format("{},{},{}{}{}", firstTwo[0], firstTwo[1], third,
                     progression.after(third) < last ? ",..." : "",
                     third < last ? fmt::format(",{}", last) : "");
}

Progression askWhich(const Counts& firstTwo, Progression multiplying, Progression adding, int last) {
  const std::string doubt = fmt::format("{},{},...,{} could mean two things", firstTwo[0], firstTwo[1], last);
  const std::string byFactor =
      fmt::format("{} to multiply by {}", spellingOf(firstTwo, multiplying, last), multiplying.factor);
  const std::string byStep = fmt::format("{} to add {}", spellingOf(firstTwo, adding, last), adding.step);
  if (isatty(STDIN_FILENO) != 0 && isatty(STDERR_FILENO) != 0) {
    tell(fmt::format("{}:\n  [1] {}\n  [2] {}\n", doubt, byFactor, byStep));
    for (std::string answer; tell("Type 1 or 2: "), std::getline(std::cin, answer);) {
      if (trimmed(answer) == "1") return multiplying;
      if (trimmed(answer) == "2") return adding;
    }
    tell("\n");
  }
  throw Refusal(fmt::format("{}; write {}, or {}", doubt, byFactor, byStep));
}

Progression progressionOf(const Counts& counts, int last) {
  const std::size_t size = counts.size();
  if (size < 2 || counts[size - 1] <= counts[size - 2])
    throw Refusal("\"...\" must follow two rising numbers");
  const Progression adding{.step = counts[size - 1] - counts[size - 2]};
  const Progression multiplying{.factor = counts[size - 1] / counts[size - 2]};
  const auto fitsAt = [&](Progression progression, std::size_t index) {
    return progression.after(counts[index]) == counts[index + 1];
  };
  if (size == 2) {
    // Steps reach every number that the factor reaches.
    const bool both = fitsAt(multiplying, 0) && counts[1] < last && multiplying.reaches(counts[1], last);
    return both ? askWhich(counts, multiplying, adding, last) : adding;
  }
  for (const Progression& progression : {adding, multiplying}) {
    if (fitsAt(progression, size - 3) && fitsAt(progression, size - 2)) return progression;
  }
  throw Refusal("the numbers before \"...\" must rise by a constant step or factor");
}

void continueBelow(Counts& counts, int last) {
  const Progression progression = progressionOf(counts, last);
  while (counts.size() <= kMostCounts && progression.after(counts.back()) < last) {
    counts.push_back(progression.after(counts.back()));
  }
}

}  // namespace

std::set<int> parseCountList(const std::string& text) {
  refuseThousandsCommas(text, "");
  const std::vector<std::string_view> parts = split(text, ",");
  if (parts.empty()) throw Refusal("the list is empty");
  Counts counts;
  for (std::size_t index = 0; index < parts.size(); ++index) {
    if (parts[index] != "...") {
      counts.push_back(parseCount(std::string(parts[index])));
    } else if (index + 1 < parts.size()) {
      continueBelow(counts, parseCount(std::string(parts[index + 1])));
    } else {
      throw Refusal("give a last number after \"...\", as in 1,2,4,...,64");
    }
  }
  if (counts.size() > kMostCounts) throw Refusal(fmt::format("at most {} numbers", kMostCounts));
  return {counts.begin(), counts.end()};
}

}  // namespace mpisim
