// SimGrid platform files.
#pragma once

#include <string_view>

#include "platforms/platform.hpp"

namespace mpisim {

enum class Routing : std::uint8_t {
  Quickest,       // a file that is one flat <cluster> is routed here, any other by SimGrid
  AlwaysSimGrid,  // the reference for the former
};

// Adds a remark for each feature that is ignored. Throws Refusal; `path` is for messages.
Platform loadPlatformFile(std::string_view text, const std::string& path, const Adjustments& adjustments,
                          std::vector<std::string>& remarks, Routing routing = Routing::Quickest);

}  // namespace mpisim
