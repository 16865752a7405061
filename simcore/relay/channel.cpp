#include "simcore/relay/channel.hpp"

#include <fcntl.h>
#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>

#include "simcore/link/channels.hpp"
#include "simcore/ranks/machine.hpp"

namespace mpisim::relay {
namespace {

void sleepWhile(std::atomic<std::uint32_t>& word, std::uint32_t value, const timespec* limit = nullptr) {
  machine::systemCall(SYS_futex, &word, FUTEX_WAIT, value, limit);
}

void wakeAll(std::atomic<std::uint32_t>& word) { machine::systemCall(SYS_futex, &word, FUTEX_WAKE, INT_MAX); }

}  // namespace

int Channel::create() {
  const int descriptor = channels::checked(memfd_create("mpisim-channel", MFD_CLOEXEC | MFD_ALLOW_SEALING));
  channels::checked(ftruncate(descriptor, sizeof(Channel)));
  channels::checked(fcntl(descriptor, F_ADD_SEALS, F_SEAL_SHRINK));
  return descriptor;
}

Channel* Channel::map(int descriptor) {
  if (machine::systemCall(SYS_fcntl, descriptor, F_GET_SEALS) <= 0) return nullptr;
  const long address =
      machine::systemCall(SYS_mmap, 0, sizeof(Channel), PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
  return machine::failed(address) ? nullptr : reinterpret_cast<Channel*>(address);
}

void Channel::unmap() { machine::systemCall(SYS_munmap, this, sizeof(Channel)); }

void Channel::stayAwake(Side side, Vigil vigil) const {
  for (std::uint32_t looks = 0; looks < vigil.looks; ++looks) {
    if (isTurnOf(side)) return;
  }
  for (std::uint32_t yields = 0; yields < vigil.yields && !isTurnOf(side); ++yields)
    machine::systemCall(SYS_sched_yield);
}

bool Channel::await(Side side, const KeepWaiting& keepWaiting) {
  for (;;) {
    std::uint32_t seen = turn_;
    const bool knocked = side == Side::Engine && (seen & kKnock) != 0;
    if (knocked) turn_.fetch_and(~kKnock);
    if ((seen & 1U) == static_cast<std::uint32_t>(side)) return true;
    if (knocked && !keepWaiting()) return isTurnOf(side);
    if (!knocked && turn_.compare_exchange_strong(seen, seen | kAsleep)) sleepWhile(turn_, seen | kAsleep);
  }
}

void Channel::pass(Side from) {
  const std::uint32_t other = from == Side::Rank ? 1 : 0;
  std::uint32_t seen = turn_;
  while (!turn_.compare_exchange_weak(seen, (seen & kKnock) | other)) {
  }
  if ((seen & kAsleep) != 0) wakeAll(turn_);
}

bool Channel::send(Side from, std::string_view message, const KeepWaiting& keepWaiting) {
  for (;;) {
    left_ = message.size();
    message.remove_prefix(message.copy(piece_, kRoom));
    pass(from);
    if (message.empty()) return true;
    if (!await(from, keepWaiting)) return false;
  }
}

bool Channel::receive(Side to, std::string& message, const KeepWaiting& keepWaiting, Vigil vigil) {
  stayAwake(to, vigil);
  for (message.clear(); await(to, keepWaiting); pass(to)) {
    const std::uint64_t left = left_;
    // The other side may lie.
    constexpr std::uint64_t kMostReserved = 256 << 20;
    if (message.empty()) message.reserve(std::min(left, kMostReserved));
    message.append(piece_, std::min<std::uint64_t>(left, kRoom));
    if (left <= kRoom) return true;
  }
  return false;
}

void Channel::lock(int process) {
  static constexpr timespec kBetweenLooks{.tv_nsec = 50'000'000};
  for (std::uint32_t holder = 0; !speaker_.compare_exchange_strong(holder, process);) {
    ++queueing_;
    sleepWhile(speaker_, holder, &kBetweenLooks);
    --queueing_;
    if (machine::systemCall(SYS_kill, holder, 0) != -ESRCH) holder = 0;
  }
  // One that was killed as it spoke leaves its answer behind.
  await(Side::Rank, {});
}

void Channel::unlock() {
  speaker_ = 0;
  if (queueing_ != 0) wakeAll(speaker_);
}

void Channel::renew() {
  ++generation;
  speaker_ = 0;
  pace = {};
  turn_ = static_cast<std::uint32_t>(Side::Rank);
}

}  // namespace mpisim::relay
