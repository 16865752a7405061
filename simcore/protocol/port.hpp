// Everything that a running rank can ask of the engine.
//
// A rank must be a function of its own memory and of the answers that it gets here: `check` saves,
// restores and memoises ranks on that assumption. So the shim keeps all that changes in the rank's
// heap, and keeps no pointer into an answer: answers last until the rank's next call that blocks.
#pragma once

#include "simcore/protocol/engine.hpp"
#include "simcore/protocol/sharing.hpp"

namespace mpisim::port {

namespace detail {

void awaitReply(Replied replied);
inline const Reply& replyTo(Replied replied) {
  if (replied != Replied::Now || Engine::active->reply.interruption != Reply::Interruption::None)
    awaitReply(replied);
  return Engine::active->reply;
}

}  // namespace detail

// As their namesakes below, but they hold up all of the rank's threads.
namespace direct {

inline std::span<const Completion> wait(const Await& awaited) {
  return detail::replyTo(Engine::active->wait(awaited)).completions;
}
inline const Completion* probe(const Probe& probe) {
  const Reply& reply = detail::replyTo(Engine::active->probe(probe));
  return reply.completions.empty() ? nullptr : reply.completions.data();
}
inline Seconds now() { return Engine::active->now(); }
inline void sleep(Seconds duration) { detail::replyTo(Engine::active->sleep(duration)); }

}  // namespace direct

inline std::span<const Completion> ask(const Await& awaited) {
  return isShared() ? sharing().wait(awaited) : direct::wait(awaited);
}

inline RankId rank() { return mpisim_current_rank; }
inline int worldSize() { return Engine::active->worldSize; }
// True under `check` and its replays, where thorough checks are worth their cost.
inline bool exploring() { return Engine::active != nullptr && Engine::active->exploring; }

// These never block. They copy `data`, except that with `lend` the caller promises to keep it
// readable until the request has completed or been released.
inline void send(const Send& operation, Bytes data, bool lend = false) {
  Engine::active->send(operation, data, lend);
}
inline void receive(const Receive& operation) { Engine::active->receive(operation); }
// The contribution is `head` followed by `body`.
inline void collective(const Collective& operation, Bytes head, Bytes body = {},
                       const CollectiveLists& lists = {}) {
  detail::replyTo(Engine::active->collective(operation, head, body, lists));
}
// A request that is complete from the start, so that it can take part in a wait for any or some.
inline void completed(RequestId request, const Origin& origin) { Engine::active->completed(request, origin); }
// Asks to cancel a send or receive; its completion tells whether that worked.
inline void cancel(RequestId request) { detail::replyTo(Engine::active->cancel(request)); }
// Frees the id at once. A send or collective goes on unobserved; an unmatched receive is withdrawn.
inline void release(RequestId request) { Engine::active->release(request); }

// These block. The id of a request is free again once its completion has been returned.
inline std::span<const Completion> wait(WaitFor mode, std::span<const RequestId> requests,
                                        const Origin& origin) {
  if (requests.empty()) return {};
  if (requests.size() == 1 && mode != WaitFor::Finished) mode = WaitFor::All;
  return ask({mode, false, origin, requests});
}
inline void sendAndWait(const Send& operation, Bytes data, bool lend) {
  if (isShared()) return sharing().sendAndWait(operation, data, lend);
  detail::replyTo(Engine::active->sendAndWait(operation, data, lend));
}
inline const Completion& receiveAndWait(const Receive& operation) {
  if (isShared()) return sharing().receiveAndWait(operation);
  return detail::replyTo(Engine::active->receiveAndWait(operation)).completions.front();
}
// As wait, but may return nothing.
inline std::span<const Completion> test(WaitFor mode, std::span<const RequestId> requests,
                                        const Origin& origin) {
  if (requests.empty() || mode == WaitFor::Finished) return wait(mode, requests, origin);
  if (requests.size() == 1) mode = WaitFor::All;
  return ask({mode, true, origin, requests});
}
// A poll that finds nothing, but lets the rank's service handler run.
inline void idle(const Origin& origin) { ask({WaitFor::Any, true, origin}); }
// Finds a message that `pattern` could receive, and with `take` receives it. Null only if `poll`.
inline const Completion* probe(const Receive& pattern, bool poll, bool take) {
  const Probe probe{pattern, poll, take};
  return isShared() ? sharing().probe(probe) : direct::probe(probe);
}

// Only while exploring(). Blocks. The reply has one completion, or else the number of a thread as its data.
inline const Reply& chooseThread(std::span<const ThreadOption> options) {
  return detail::replyTo(Engine::active->chooseThread(options));
}
// Says that the rank has left out an order of its threads, as one of them goes round a loop.
inline void reachThreadBound() { Engine::active->reachThreadBound(); }

// A conflict with an access that is not sure to be over is reported as a race. Neither blocks.
inline void access(std::span<const ResourceAccess> accesses) { Engine::active->access(accesses); }
inline void order(const Ordering& ordering) { Engine::active->order(ordering); }

// Whether this machine has the variation. Asking tells `check` that it could matter, so ask only then.
inline bool machineHas(Variation variation) {
  return Engine::active->machineFor(variation).variation == variation;
}

// Whether the receive at `site` may clear its buffer before it waits, so that states which differ only there
// are equal. If the message then does not fill the buffer, the rank says `recall`, and the search starts
// again without that.
inline bool mayForget(Address site) { return Engine::active->mayForget(site); }
inline void recall(Address site) { Engine::active->recall(site); }

// The rank's clock. Reading it takes a little time, so that a loop on it ends.
inline Seconds now() {
  if (isShared()) sharing().beforeReadingClock();
  return direct::now();
}
inline void sleep(Seconds duration) { isShared() ? sharing().sleep(duration) : direct::sleep(duration); }
// For the scheduler of the rank's threads. A wait that runs out of time returns nothing.
inline double coresOfRank() { return Engine::active->coresOfRank(); }
inline Lap lap(const LapReport& report) { return Engine::active->lap(report); }
inline std::span<const Completion> waitAtMost(const Await& awaited, const TimeLimit& limit) {
  return detail::replyTo(Engine::active->waitAtMost(awaited, limit)).completions;
}
inline void pauseInWork() { detail::replyTo(Engine::active->pauseInWork()); }
// Charges work that was not done, in instructions or in time.
inline void compute(double instructions) { Engine::active->compute(instructions, 0); }
inline void computeFor(Seconds duration) { Engine::active->compute(0, duration); }
// Ranks on one node share memory and a host name. `check` tries several placements unless the user gave one.
inline int nodeOf(RankId rank) { return Engine::active->nodeOf(rank); }
inline std::string_view nodeName(int node) { return Engine::active->nodeName(node); }

using mpisim::Stream;
// No text asks for all that the rank has written to be shown now.
inline void write(Stream stream, Bytes text) {
  detail::replyTo(Engine::active->write(stream, {reinterpret_cast<const char*>(text.data()), text.size()}));
}
// Passes an encoded request to the FileOverlay of this schedule and returns its reply. Blocks.
// Only while exploring(); otherwise ranks use the real files.
inline Bytes accessFiles(Bytes request) { return detail::replyTo(Engine::active->accessFiles(request)).data; }

// Reports a finding and carries on.
inline void report(const Finding& finding) { detail::replyTo(Engine::active->report(finding)); }
// Reports a fault after which this rank cannot go on. `status` is what a launcher would return.
[[noreturn]] void fail(const Finding& finding, int status = 1);
// Ends the whole job with exit status 2, for a feature that mpisim does not have.
[[noreturn]] void refuse(std::string_view message, const Origin& origin);

// Runs before a rank that has threads stops. It must not use the port.
inline void (*beforeSuspending)() = nullptr;

// Takes the messages of receives with ReceiveRole::Service. It may post operations, but must not block.
inline void (*serviceHandler)(const Completion& message) = nullptr;

}  // namespace mpisim::port
