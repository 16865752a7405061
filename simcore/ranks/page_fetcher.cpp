#include "simcore/ranks/page_fetcher.hpp"

#include <linux/futex.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include <array>
#include <atomic>

namespace mpisim::page_fetcher {
namespace {

struct Wishes {
  static constexpr std::uint32_t kMost = 64;

  std::array<Range, kMost> ranges;
  std::atomic<std::uint32_t> made;
  std::atomic<std::uint32_t> met;
  alignas(machine::kCacheLine) std::array<std::byte, 16 * kKiB> stack;
};

Wishes* wishes = nullptr;

// It calls nothing of libc, whose variables are the ranks'.
[[noreturn]] int meetWishes(void* /*unused*/) {
  for (std::uint32_t met = 0;; wishes->met = ++met) {
    while (wishes->made == met)
      machine::systemCall(SYS_futex, &wishes->made, FUTEX_WAIT_PRIVATE, met, nullptr);
    // Backwards, to keep out of the job's way, and in pieces, as no mapping can change meanwhile.
    const Range range = wishes->ranges[met % Wishes::kMost];
    for (Address end = range.end; end >= range.begin + kHugePage; end -= kHugePage)
      machine::systemCall(SYS_madvise, end - kHugePage, kHugePage, MADV_POPULATE_WRITE);
  }
}

}  // namespace

void start() {
  wishes = new Wishes{};
  const std::uint64_t all = ~std::uint64_t{};
  std::uint64_t before = 0;
  machine::systemCall(SYS_rt_sigprocmask, SIG_SETMASK, &all, &before, sizeof all);
  clone(meetWishes, wishes->stack.data() + wishes->stack.size(),
        CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD, nullptr);
  machine::systemCall(SYS_rt_sigprocmask, SIG_SETMASK, &before, nullptr, sizeof all);
}

void fetch(Range range) {
  if (wishes == nullptr || wishes->made - wishes->met == Wishes::kMost) return;
  wishes->ranges[wishes->made % Wishes::kMost] = range;
  ++wishes->made;
  machine::systemCall(SYS_futex, &wishes->made, FUTEX_WAKE_PRIVATE, 1);
}

}  // namespace mpisim::page_fetcher
