#include "simcore/protocol/port.hpp"

#include <utility>

#include "simcore/base/seldom.hpp"
#include "simcore/ranks/this_rank.hpp"

namespace mpisim::port {
namespace {

// Apart, so that the frames of a suspended rank, which are part of its state, hold nothing of the engine's.
[[gnu::noinline]] Replied attend() {
  Reply& reply = Engine::active->reply;
  const Reply::Interruption why = std::exchange(reply.interruption, Reply::Interruption::None);
  if (why != Reply::Interruption::Service) {
    mpisim_fault();
    return Replied{why == Reply::Interruption::Debugger};
  }
  const Completion message = reply.completions.front();
  serviceHandler(message);
  return Engine::active->keepWaiting();
}

[[noreturn]] void stop(Replied replied) {
  detail::awaitReply(replied);
  __builtin_trap();
}

}  // namespace

void detail::awaitReply(Replied replied) {
  for (;; replied = attend()) {
    if (replied == Replied::OnceResumed) {
      if (seldom(this_rank::threads.scheduler != nullptr) && beforeSuspending != nullptr) beforeSuspending();
      this_rank::scrub();
      Engine::active->seat.suspend();
    }
    if (Engine::active->reply.interruption == Reply::Interruption::None) return;
  }
}

void fail(const Finding& finding, int status) { stop(Engine::active->fail(finding, status)); }

void refuse(std::string_view message, const Origin& origin) { stop(Engine::active->refuse(message, origin)); }

}  // namespace mpisim::port
