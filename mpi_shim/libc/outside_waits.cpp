#include "mpi_shim/libc/outside_waits.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <cmath>

#include "mpi_shim/libc/clocks.hpp"
#include "simcore/protocol/port.hpp"

namespace mpisim::libc {
namespace {

using machine::systemCall;

long pollNow(pollfd* files, nfds_t count) {
  const timespec none{};
  return systemCall(SYS_ppoll, files, count, &none, nullptr, 0);
}

void awaitDescriptor(int descriptor, short event) {
  pollfd file{.fd = descriptor, .events = event};
  if (descriptor >= 0 && (systemCall(SYS_fcntl, descriptor, F_GETFL) & O_NONBLOCK) == 0)
    awaitOutside([&] { return pollNow(&file, 1) != 0; }, INFINITY);
}

}  // namespace

bool awaitOutside(const std::function<bool()>& isOver, Seconds limit) {
  constexpr timespec kPause{.tv_nsec = 200'000};
  constexpr Seconds kPauseSeconds = kPause.tv_nsec / 1e9;
  for (std::uint64_t pauses = 0; !isOver(); ++pauses) {
    if (static_cast<Seconds>(pauses) * kPauseSeconds >= limit) return false;
    systemCall(SYS_nanosleep, &kPause, nullptr);
    if (port::isShared()) port::sleep(kPauseSeconds);
  }
  return true;
}

std::optional<long> outsideCall(const SystemCall& call) {
  if (!port::isShared()) return std::nullopt;
  long result = 0;
  switch (call.number()) {
    case SYS_read:
    case SYS_readv:
      awaitDescriptor(call.at<int>(0), POLLIN);
      return std::nullopt;
    case SYS_write:
    case SYS_writev:
      awaitDescriptor(call.at<int>(0), POLLOUT);
      return std::nullopt;
    case SYS_ppoll: {
      const auto* limit = call.at<const timespec*>(2);
      awaitOutside([&] { return (result = pollNow(call.at<pollfd*>(0), call.at<nfds_t>(1))) != 0; },
                   limit != nullptr ? secondsOf(*limit) : INFINITY);
      return result;
    }
    case SYS_wait4:
      awaitOutside(
          [&] {
            result = systemCall(SYS_wait4, call.at<long>(0), call.at<long>(1), call.at<int>(2) | WNOHANG,
                                call.at<long>(3));
            return result != 0;
          },
          call.at<int>(2) & WNOHANG ? 0 : INFINITY);
      return result;
    default:
      return std::nullopt;
  }
}

}  // namespace mpisim::libc
