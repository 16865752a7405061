#include "support/limits.hpp"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "support/control_groups.hpp"

namespace mpisim {
namespace {

const ControlGroupLimits& ownControlGroups() {
  static const ControlGroupLimits limits = controlGroupLimits();
  return limits;
}

std::string inBinaryUnits(std::uint64_t bytes) {
  constexpr std::uint64_t kLeastShownInMiB = 10 << 20;
  return bytes < kLeastShownInMiB ? std::to_string(bytes >> 10) + " KiB"
                                  : std::to_string(bytes >> 20) + " MiB";
}

}  // namespace

std::optional<std::uint64_t> limitOn(int resource) {
  rlimit limit{};
  if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return std::nullopt;
  return limit.rlim_cur;
}

std::string limitInWords(int resource) {
  const std::optional<std::uint64_t> limit = limitOn(resource);
  if (!limit) return "";
  switch (resource) {
    case RLIMIT_AS:
      return "`ulimit -v` allows " + inBinaryUnits(*limit);
    case RLIMIT_DATA:
      return "`ulimit -d` allows " + inBinaryUnits(*limit);
    case RLIMIT_FSIZE:
      return "`ulimit -f` allows files of " + inBinaryUnits(*limit);
    case RLIMIT_CPU:
      return "`ulimit -t` allows " + std::to_string(*limit) + " s of processor time";
    case RLIMIT_NOFILE:
      return "`ulimit -n` allows " + std::to_string(*limit) + " open files";
    default:
      return "`ulimit -u` allows " + std::to_string(*limit) + " processes";
  }
}

std::string lowLimitsInWords(std::uint64_t ampleMemory) {
  const std::pair<int, std::uint64_t> ample[] = {{RLIMIT_AS, ampleMemory},
                                                 {RLIMIT_DATA, ampleMemory},
                                                 {RLIMIT_NOFILE, 32},
                                                 {RLIMIT_FSIZE, 1 << 20},
                                                 {RLIMIT_CPU, 10}};
  std::string words;
  for (const auto& [resource, enough] : ample) {
    if (limitOn(resource).value_or(enough) < enough)
      words += "; " + limitInWords(resource) + ", which may be too little";
  }
  return words;
}

MemoryLimit memoryLimit() {
  const auto physical = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  MemoryLimit least{physical, "this machine has " + inBinaryUnits(physical)};
  if (const std::uint64_t bytes = ownControlGroups().memory; bytes < least.bytes) {
    least = {bytes, "the control group of this container or job allows " + inBinaryUnits(bytes)};
  }
  for (const int resource : {RLIMIT_AS, RLIMIT_DATA}) {
    const std::optional<std::uint64_t> bytes = limitOn(resource);
    if (bytes && *bytes < least.bytes) least = {*bytes, limitInWords(resource)};
  }
  return least;
}

int availableCores() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) != 0) return 1;
  return std::min(CPU_COUNT(&cores), ownControlGroups().cores);
}

std::string errorText(int error) {
  std::string limit;
  if (error == EMFILE) limit = limitInWords(RLIMIT_NOFILE);
  if (error == EFBIG) limit = limitInWords(RLIMIT_FSIZE);
  if (error == EAGAIN) limit = limitInWords(RLIMIT_NPROC);
  if (error == ENOMEM) limit = limitInWords(limitOn(RLIMIT_AS) ? RLIMIT_AS : RLIMIT_DATA);
  return std::strerror(error) + (limit.empty() ? "" : " (" + limit + ")");
}

}  // namespace mpisim
