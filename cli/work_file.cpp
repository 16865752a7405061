#include "cli/work_file.hpp"

#include <fmt/format.h>

#include <charconv>

#include "support/refusal.hpp"
#include "support/text.hpp"

namespace mpisim {
namespace {

constexpr std::uint64_t kWorkVersion = 1;

using LineOfWork = std::vector<std::string_view>;

std::uint64_t numberOfWork(std::string_view word) {
  constexpr std::uint64_t kLargest = 1'000'000'000'000'000;
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(word.begin(), word.end(), number);
  if (error != std::errc{} || end != word.end() || number > kLargest)
    throw Refusal(fmt::format("'{}' should be a whole number up to 10^15", word.substr(0, 40)));
  return number;
}

void readWorkHeading(const LineOfWork& words) {
  if (words.size() != 2 || words[0] != kWorkFormat)
    throw Refusal("this is not a file of measured work; give --work a new name to make one");
  if (numberOfWork(words[1]) != kWorkVersion)
    throw Refusal(fmt::format("it has version {}, and this mpisim reads version {}", words[1], kWorkVersion));
}

void readWorkLine(const LineOfWork& words, std::vector<MeasuredRun>& runs) {
  if (words[0] == "run" && words.size() == 11) {
    runs.push_back({.program = std::string(words[2]),
                    .arguments = std::string(words[4]),
                    .threads = static_cast<int>(numberOfWork(words[6])),
                    .settings = std::string(words[8]),
                    .course = std::string(words[10])});
    return;
  }
  if (words[0] != "rank" || words.size() < 2 || runs.empty() ||
      numberOfWork(words[1]) != runs.back().steps.size())
    throw Refusal("it is damaged: this line should begin a run, or give the steps of its next rank");
  std::transform(words.begin() + 2, words.end(), std::back_inserter(runs.back().steps.emplace_back()),
                 numberOfWork);
}

}  // namespace

std::string workText(const std::vector<MeasuredRun>& runs) {
  std::string text = fmt::format("{} {}\n", kWorkFormat, kWorkVersion);
  for (const MeasuredRun& run : runs) {
    text +=
        fmt::format("# {}\nrun program {} arguments {} threads {} settings {} course {}\n",
                    harmless(run.title), run.program, run.arguments, run.threads, run.settings, run.course);
    for (std::size_t rank = 0; rank < run.steps.size(); ++rank)
      text += fmt::format("rank {} {}\n", rank, fmt::join(run.steps[rank], " "));
  }
  return text + "end\n";
}

std::vector<MeasuredRun> parseWork(std::string_view text, const std::string& name) {
  const std::string lower = lowerCase(plainText(text, name));
  std::vector<MeasuredRun> runs;
  bool hasHeading = false;
  bool hasEnded = false;
  std::size_t number = 0;
  for (const std::string_view line : linesOf(lower)) {
    ++number;
    const LineOfWork words = split(line.substr(0, line.find('#')), " \t");
    if (words.empty()) continue;
    try {
      if (hasEnded) throw Refusal("nothing may follow the line 'end'");
      if (!std::exchange(hasHeading, true)) {
        readWorkHeading(words);
      } else if (words[0] == "end") {
        hasEnded = true;
      } else {
        readWorkLine(words, runs);
      }
    } catch (const Refusal& refusal) {
      throw Refusal(fmt::format("{}:{}: {}", name, number, refusal.what()));
    }
  }
  if (!hasEnded) throw Refusal(name + " is cut short: its last line should be 'end'");
  return runs;
}

}  // namespace mpisim
