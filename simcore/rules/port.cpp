#include "simcore/rules/port.hpp"

#include "simcore/rules/driver.hpp"

int mpisim_current_rank = 0;

namespace mpisim::port {

RankId rank() { return mpisim_current_rank; }
int worldSize() { return Driver::active->worldSize; }
bool exploring() { return Driver::active != nullptr && Driver::active->exploring; }

void send(const Send& operation, Bytes data, bool lend) { Driver::active->send(operation, data, lend); }
void receive(const Receive& operation) { Driver::active->receive(operation); }
void collective(const Collective& operation, Bytes head, Bytes body, const CollectiveLists& lists) {
  Driver::active->collective(operation, head, body, lists);
}
void completed(RequestId request, const Origin& origin) { Driver::active->completed(request, origin); }
void cancel(RequestId request) { Driver::active->cancel(request); }
void release(RequestId request) { Driver::active->release(request); }

std::span<const Completion> wait(WaitFor mode, std::span<const RequestId> requests, const Origin& origin) {
  if (requests.empty()) return {};
  const bool onlyOne = requests.size() == 1 && mode != WaitFor::Finished;
  return Driver::active->wait(onlyOne ? WaitFor::All : mode, requests, false, origin);
}

void sendAndWait(const Send& operation, Bytes data, bool lend) {
  if (Driver::active->sendAtOnce(operation, data)) return;
  send(operation, data, lend);
  wait(WaitFor::All, {&operation.request, 1}, operation.origin);
}

std::span<const Completion> test(WaitFor mode, std::span<const RequestId> requests, const Origin& origin) {
  if (requests.empty() || mode == WaitFor::Finished) return wait(mode, requests, origin);
  return Driver::active->wait(requests.size() == 1 ? WaitFor::All : mode, requests, true, origin);
}

void idle(const Origin& origin) { Driver::active->wait(WaitFor::Any, {}, true, origin); }

const Completion* probe(const Receive& pattern, bool poll, bool take) {
  return Driver::active->probe(pattern, poll, take);
}

Seconds now() { return Driver::active->now(); }
void sleep(Seconds duration) { Driver::active->sleep(duration); }
void compute(double instructions) { Driver::active->compute(instructions, 0); }
void computeFor(Seconds duration) { Driver::active->compute(0, duration); }
int nodeOf(RankId rank) { return Driver::active->nodeOf(rank); }
std::string_view nodeName(int node) { return Driver::active->nodeName(node); }

void write(Stream stream, Bytes text) {
  Driver::active->write(static_cast<int>(stream), {reinterpret_cast<const char*>(text.data()), text.size()});
}
Bytes accessFiles(Bytes request) { return Driver::active->accessFiles(request); }

void report(const Finding& finding) { Driver::active->report(finding); }

void fail(const Finding& finding, int status) {
  Driver::active->fail(finding, status);
  __builtin_trap();
}

void refuse(std::string_view message, const Origin& origin) {
  Driver::active->refuse(message, origin);
  __builtin_trap();
}

}  // namespace mpisim::port
