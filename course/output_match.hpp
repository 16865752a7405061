// Compares what ranks printed with an expected text.
//
// MPI promises nothing about how the lines of different ranks mix, so the expected text stands for all
// mixtures: it fits if the ranks' lines can be dealt into it, each rank's in their own order.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace mpisim {

struct OutputRules {
  bool anyOrder = false;  // even of one rank's lines
  // Two numbers are equal if they are within either of these.
  double tolerance = 0;
  double relativeTolerance = 0;
  bool patterns = false;  // an expected line between slashes is a regular expression
  bool ignoresOthers = false;
  std::vector<std::string> ignored;  // regular expressions
};

struct OutputComparison {
  enum class Fit : std::uint8_t { Yes, No, Undecided };

  Fit fit = Fit::Yes;
  std::string why;     // a sentence, unless it fits
  std::string marked;  // whole lines that point at the difference, where the sentence is not enough
};

// Blank lines and spacing make no difference, numbers count by their value, and "<number>" in
// the expected text stands for any.
OutputComparison compareOutput(const std::string& expected, const std::vector<std::string>& byRank,
                               const OutputRules& rules);

bool isText(const std::string& content);
// Text as one rank's output, of which no line is ignored, and anything else byte by byte.
OutputComparison compareFile(const std::string& expected, const std::string& written, OutputRules rules);

}  // namespace mpisim
