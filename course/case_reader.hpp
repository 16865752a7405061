// Turns the settings that hold for one case into that case.
#pragma once

#include "course/scenario.hpp"
#include "course/setting.hpp"

namespace mpisim {

// `scenario` has all but its cases. Throws Complaint.
Case readCase(const Scenario& scenario, const Vocabulary& vocabulary, Settings settings, std::uint32_t line);

}  // namespace mpisim
