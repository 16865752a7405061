// Measured work as --work keeps it. docs/python.md gives the format.
#pragma once

#include <string_view>
#include <vector>

#include "simcore/job/work_steps.hpp"

namespace mpisim {

// One run. The texts are fingerprints.
struct MeasuredRun {
  std::string title;  // for a comment
  std::string program;
  std::string arguments;
  int threads = 1;
  std::string settings;                      // the hardware, and all else that may steer a run
  std::string course;                        // the input that it read and the choices that it made
  std::vector<std::vector<WorkStep>> steps;  // by rank
};

constexpr std::string_view kWorkFormat = "mpisim-work";

std::string workText(const std::vector<MeasuredRun>& runs);
// Throws Refusal.
std::vector<MeasuredRun> parseWork(std::string_view text, const std::string& name);

}  // namespace mpisim
