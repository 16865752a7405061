// Tells a student how to make a failed test happen on their own machine.
#pragma once

#include "course/result.hpp"

namespace mpisim {

// False if the result's evidence is a whole search, which no one schedule stands for.
bool hasSchedule(const TestResult& result);

// Whole lines. The result must have evidence.
std::string reproductionOf(const TestResult& result, const Case& tested, const Built& built,
                           const std::string& scheduleName);

}  // namespace mpisim
