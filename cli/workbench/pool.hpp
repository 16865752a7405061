// Does independent pieces of work, each in a process of its own, so that none can harm another.
#pragma once

#include <functional>
#include <optional>
#include <string>

namespace mpisim {

// `take` gets what `work` returned, in the order of the indices, or nothing if its process died.
// Returns false if a signal asked the command to stop; no process is left either way.
bool inParallel(std::size_t count, int jobs, const std::function<std::string(std::size_t)>& work,
                const std::function<void(std::size_t, const std::optional<std::string>&)>& take);

}  // namespace mpisim
