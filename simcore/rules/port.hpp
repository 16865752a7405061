// Everything that a running rank can ask of the core.
//
// A rank must be a function of its own memory and of the answers that it gets here: `check` saves,
// restores and memoises ranks on that assumption. So the shim keeps all that changes in the rank's
// heap, and keeps no pointer into an answer: answers last until the rank's next call that blocks.
#pragma once

#include <string_view>

#include "simcore/findings/finding.hpp"
#include "simcore/rules/operations.hpp"

namespace mpisim::port {

RankId rank();
int worldSize();
// True under `check` and its replays, where thorough checks are worth their cost.
bool exploring();

// These never block. They copy `data`, except that with `lend` the caller promises to keep it
// readable until the request has completed or been released.
void send(const Send& operation, Bytes data, bool lend = false);
void receive(const Receive& operation);
// The contribution is `head` followed by `body`.
void collective(const Collective& operation, Bytes head, Bytes body = {}, const CollectiveLists& lists = {});
// A request that is complete from the start, so that it can take part in a wait for any or some.
void completed(RequestId request, const Origin& origin);
// Asks to cancel a send or receive; its completion tells whether that worked.
void cancel(RequestId request);
// Frees the id at once. A send or collective goes on unobserved; an unmatched receive is withdrawn.
void release(RequestId request);

// These block. The id of a request is free again once its completion has been returned.
std::span<const Completion> wait(WaitFor mode, std::span<const RequestId> requests, const Origin& origin);
// A send, and the wait for it.
void sendAndWait(const Send& operation, Bytes data, bool lend);
// As wait, but may return nothing.
std::span<const Completion> test(WaitFor mode, std::span<const RequestId> requests, const Origin& origin);
// A poll that finds nothing, but lets the rank's service handler run.
void idle(const Origin& origin);
// Finds a message that `pattern` could receive, and with `take` receives it. Null only if `poll`.
const Completion* probe(const Receive& pattern, bool poll, bool take);

// The rank's clock. Reading it takes a little time, so that a loop on it ends.
Seconds now();
void sleep(Seconds duration);
// Charges work that was not done, in instructions or in time.
void compute(double instructions);
void computeFor(Seconds duration);
// Ranks on one node share memory and a host name. Under `check` there is one node.
int nodeOf(RankId rank);
std::string_view nodeName(int node);

enum class Stream : std::uint8_t { Out = 1, Error = 2 };
void write(Stream stream, Bytes text);
// Passes an encoded request to the FileOverlay of this schedule and returns its reply. Blocks.
// Only while exploring(); otherwise ranks use the real files.
Bytes accessFiles(Bytes request);

// Reports a finding and carries on.
void report(const Finding& finding);
// Reports a fault after which this rank cannot go on. `status` is what a launcher would return.
[[noreturn]] void fail(const Finding& finding, int status = 1);
// Ends the whole job with exit status 2, for a feature that mpisim does not have.
[[noreturn]] void refuse(std::string_view message, const Origin& origin);

// Set once by the shim. Each is called with the memory of the rank in question in place.
struct ShimHooks {
  // Runs as the rank. It may post operations, but must not block.
  void (*serve)(const Completion& message) = nullptr;
};
inline ShimHooks shimHooks;

}  // namespace mpisim::port
