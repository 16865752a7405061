#pragma once

#include <cstdint>
#include <string>

namespace mpisim {

inline std::string threadInWords(std::uint32_t thread) {
  return thread == 0 ? "the main thread" : "thread " + std::to_string(thread);
}

}  // namespace mpisim
