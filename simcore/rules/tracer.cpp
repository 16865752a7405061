#include "simcore/rules/tracer.hpp"

#include <algorithm>

#include "simcore/findings/finding.hpp"

namespace mpisim {
namespace {

TraceOrigin traced(const Origin& origin) { return {origin.site, origin.call()}; }

TraceEvent about(TraceKind kind, Seconds time, RankId rank, RequestId id, const RequestRecord& request) {
  TraceEvent event{kind, rank, time, request.operation, id};
  event.origin = traced(request.origin);
  if (request.kind == RequestKind::Collective) {
    event.link = Fingerprint{}.add(request.envelope.context).add(request.sequence()).low;
  } else if (request.kind != RequestKind::Local) {
    event.peer = request.envelope.source;
    event.tag = request.envelope.tag;
  }
  return event;
}

}  // namespace

void Tracer::sent(Seconds time, const Message& message) const {
  const Send& head = message.head;
  sink_->record({TraceKind::Send, message.source, time, message.operation,
                 message.hasRequest ? head.request : kNone, head.destination, head.tag,
                 message.payload.size(), message.link(), traced(head.origin)});
  if (!message.hasRequest)
    sink_->record({TraceKind::Complete, message.source, time, message.operation, kNone});
}

void Tracer::posted(Seconds time, RankId rank, RequestId id, const RequestRecord& request,
                    std::uint64_t bytes) const {
  TraceEvent event =
      about(request.receives() ? TraceKind::Receive : TraceKind::Collective, time, rank, id, request);
  event.bytes = bytes;
  sink_->record(event);
}

void Tracer::collected(Seconds time, const World& world, RankId rank, RequestId id) const {
  const RequestRecord& request = world.request(rank, id);
  if (request.kind == RequestKind::Local) return;
  TraceEvent event = about(TraceKind::Complete, time, rank, id, request);
  if (request.receives() && request.message != kNone) {
    const Message& message = world.message(request.message);
    event.peer = message.source;
    event.tag = message.head.tag;
    event.bytes = message.payload.size();
    if (request.kind == RequestKind::Receive) event.link = message.link();
  }
  sink_->record(event);
}

void Tracer::mark(TraceKind kind, Seconds time, const World& world, RankId rank, const Origin& origin) const {
  sink_->record({.kind = kind,
                 .rank = rank,
                 .time = time,
                 .operation = world.operations(rank),
                 .origin = traced(origin)});
}

void Tracer::found(Seconds time, RankId rank, const Finding& finding) const {
  const auto own = std::ranges::find_if(finding.places, [rank](const Place& place) {
    return !place.stack.empty() && std::ranges::binary_search(place.ranks, rank);
  });
  const Address site = own == finding.places.end() ? 0 : own->stack.front();
  sink_->record(
      {.kind = TraceKind::Finding, .rank = rank, .time = time, .origin = {site}, .text = finding.code});
}

void Tracer::slept(Seconds time, RankId rank, Seconds duration, Address site) const {
  sink_->record({.kind = TraceKind::Sleep,
                 .rank = rank,
                 .time = time,
                 .bytes = static_cast<std::uint64_t>(duration * 1e9),
                 .origin = {site}});
}

void Tracer::ended(Seconds time, const World& world, RankId rank, Seconds stalled) const {
  sink_->record({.kind = TraceKind::Exit,
                 .rank = rank,
                 .time = time,
                 .operation = world.operations(rank),
                 .bytes = static_cast<std::uint64_t>(stalled * 1e9),
                 .origin = traced({})});
}

void Tracer::handledMessage(Seconds time, RankId rank, Seconds duration) const {
  const auto nanoseconds = static_cast<std::uint64_t>(duration * 1e9);
  if (nanoseconds > 0)
    sink_->record({.kind = TraceKind::Overhead, .rank = rank, .time = time, .bytes = nanoseconds});
}

void Tracer::threadTurned(Seconds time, RankId rank, std::uint32_t thread, ThreadActivity activity) const {
  sink_->record({.kind = TraceKind::Thread,
                 .rank = rank,
                 .time = time,
                 .request = thread,
                 .tag = static_cast<int>(activity)});
}

void Tracer::wrote(Seconds time, RankId rank, int stream, std::string_view text, Address site) const {
  sink_->record(
      {.kind = TraceKind::Output, .rank = rank, .time = time, .tag = stream, .origin = {site}, .text = text});
}

}  // namespace mpisim
