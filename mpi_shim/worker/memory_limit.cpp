#include "mpi_shim/worker/memory_limit.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>
#include <string_view>

#include "simcore/ranks/address_space.hpp"

namespace mpisim {
namespace {

// The number that follows `label` in a small file of the kernel's.
std::optional<std::size_t> numberIn(const char* path, std::string_view label) {
  std::array<char, 4096> buffer{};
  const int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return std::nullopt;
  const std::string_view text(buffer.data(), std::max<ssize_t>(read(file, buffer.data(), buffer.size()), 0));
  close(file);
  const std::size_t labelAt = text.find(label);
  const std::size_t numberAt = text.find_first_of("0123456789", labelAt);
  if (numberAt == std::string_view::npos) return std::nullopt;
  std::size_t number = 0;
  std::from_chars(&text[numberAt], text.data() + text.size(), number);
  return number;
}

// The kernel counts a shared page each time that it is mapped, and folded blocks map theirs many times.
std::size_t residentMemory() {
  const std::size_t all = numberIn("/proc/self/status", "VmRSS:").value_or(0);
  return (all - std::min(all, numberIn("/proc/self/status", "RssShmem:").value_or(0))) * kKiB;
}

}  // namespace

std::size_t usableMemory(std::size_t limit) {
  const std::optional<std::size_t> available = numberIn("/proc/meminfo", "MemAvailable:");
  const std::size_t onMachine = available ? *available * kKiB + residentMemory() : SIZE_MAX;
  return std::min(onMachine, limit);
}

bool memoryIsExhausted(std::size_t limit) {
  // A small job is not to blame when others have filled the machine.
  constexpr long kBlamelessKiB = 128 * kKiB;
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss > kBlamelessKiB && residentMemory() > usableMemory(limit) / 16 * 15;
}

}  // namespace mpisim
