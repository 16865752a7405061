#include <cstdint>

extern "C" {
[[gnu::visibility("default")]] std::uint64_t mpisim_executed = 0;
}
