// Holds a program to the calls that its case forbids and requires.
#pragma once

#include "course/workbench.hpp"

namespace mpisim {

// As in a TestResult.
struct BrokenCallRule {
  std::string rule;
  std::string summary;
  std::string details;
  std::vector<Spot> spots;
};

std::optional<BrokenCallRule> findBrokenCallRule(const Scenario& scenario, const Case& tested,
                                                 const Built& built);

}  // namespace mpisim
