#pragma once

#include <cstdint>

namespace mpisim {

// What one of a rank's threads is doing, for pictures. A rank's only active thread counts as idle, as the
// rank's own events tell its story.
enum class ThreadActivity : std::uint8_t { Idle, Computing, WaitingInMpi, WaitingForThreads, Sleeping };
constexpr int kThreadActivities = 5;

}  // namespace mpisim
