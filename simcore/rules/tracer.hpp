#pragma once

#include "simcore/base/seldom.hpp"
#include "simcore/rules/world.hpp"
#include "simcore/trace/trace_event.hpp"

namespace mpisim {

struct Finding;

// Turns what happens in a world into trace events. Callers test it first, so that it costs nothing when off.
class Tracer {
 public:
  explicit Tracer(TraceSink* sink) : sink_(sink) {}
  explicit operator bool() const { return seldom(sink_ != nullptr); }

  void sent(Seconds time, const Message& message) const;
  void posted(Seconds time, RankId rank, RequestId id, const RequestRecord& request,
              std::uint64_t bytes = 0) const;
  void collected(Seconds time, const World& world, RankId rank, RequestId id) const;
  void mark(TraceKind kind, Seconds time, const World& world, RankId rank, const Origin& origin = {}) const;
  void found(Seconds time, RankId rank, const Finding& finding) const;
  void slept(Seconds time, RankId rank, Seconds duration, Address site) const;
  void ended(Seconds time, const World& world, RankId rank, Seconds stalled) const;
  void handledMessage(Seconds time, RankId rank, Seconds duration) const;
  void threadTurned(Seconds time, RankId rank, std::uint32_t thread, ThreadActivity activity) const;
  void wrote(Seconds time, RankId rank, int stream, std::string_view text, Address site) const;

 private:
  TraceSink* sink_;
};

}  // namespace mpisim
