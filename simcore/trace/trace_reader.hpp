#pragma once

#include <string>
#include <vector>

#include "simcore/trace/trace_event.hpp"

namespace mpisim {

// Turns the stream from openTraceWriter() back into events. Their ranks are below `ranks`, and no rank's
// time goes back. The names of calls stay valid for good, and an event's text until the next event.
class TraceReader {
 public:
  TraceReader(int ranks, TraceSink& sink) : sink_(sink), clocks_(ranks) {}

  // The stream may be cut into pieces anywhere.
  void read(std::string_view piece);
  // False while events are missing at the end, as they are if the worker died.
  bool complete() const { return state_ == State::Ended; }

 private:
  enum class State : std::uint8_t { AtStart, Reading, Ended, Damaged };
  class Input;

  void readRecord(Input& input);
  void readEvent(std::uint8_t head, Input& input);

  TraceSink& sink_;
  State state_ = State::AtStart;
  std::string unread_;
  std::vector<TraceOrigin> origins_;
  std::vector<Seconds> clocks_;
  RankId lastRank_ = 0;
  Seconds lastTime_ = 0;
};

}  // namespace mpisim
