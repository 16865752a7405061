#pragma once

#include <string>
#include <string_view>

namespace mpisim::counting {

// A local symbol in each object file whose code counts itself.
inline constexpr std::string_view countedMark = "mpisim.counted";

// Returns the assembly text with code that adds its executed instructions to `mpisim_executed`.
std::string instrument(std::string_view assembly, bool sharedLibrary);

}  // namespace mpisim::counting
