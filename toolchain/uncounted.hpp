#pragma once

#include <optional>
#include <string>

namespace mpisim::toolchain {

// A sentence that names the parts of a program whose computation takes no simulated time, if it has any.
std::optional<std::string> uncountedCodeRemark(const std::string& executable);

}  // namespace mpisim::toolchain
