#pragma once

#include "simcore/rules/line_buffers.hpp"
#include "simcore/rules/tracer.hpp"
#include "simcore/timing/later.hpp"
#include "simcore/timing/timeline.hpp"

namespace mpisim {

// Prints the ranks' lines in the order of simulated time.
class TimedOutput final : EventTarget {
 public:
  TimedOutput(Timeline& timeline, const Tracer& tracer, const LineBuffers::Emit& print)
      : timeline_(timeline),
        tracer_(tracer),
        print_(print),
        emit_([this](RankId rank, int stream, std::string_view lines) { emit(rank, stream, lines); }) {}

  void write(RankId rank, int stream, std::string_view text, Address site) {
    if (tracer_) latestSites_[rank] = site;
    lines_.write(rank, stream, text, emit_);
  }
  void flush(RankId rank) { lines_.flush(rank, emit_); }
  // What ranks printed while they ran ahead is kept.
  void finish() {
    while (unprintedBytes_ > 0) timeline_.events.fireNext();
    lines_.flushAll(print_);
  }

  std::uint64_t unprintedBytes() const { return unprintedBytes_; }
  std::size_t pendingEvents() const { return pendingEvents_; }

 private:
  struct Lines {
    RankId rank = 0;
    int stream = 0;
    std::string text;
  };

  void emit(RankId rank, int stream, std::string_view lines) {
    const Seconds time = std::max(timeline_.clock(rank), timeline_.events.now());
    if (tracer_) tracer_.wrote(time, rank, stream, lines, latestSites_[rank]);
    if (timeline_.isNext(time)) return print_(rank, stream, lines);
    unprintedBytes_ += lines.size();
    ++pendingEvents_;
    timeline_.events.schedule(time, {this, unprinted_.keep({rank, stream, std::string(lines)})});
  }

  void fire(std::uint64_t token) override {
    const Lines lines = unprinted_.take(token);
    unprintedBytes_ -= lines.text.size();
    --pendingEvents_;
    print_(lines.rank, lines.stream, lines.text);
  }

  Timeline& timeline_;
  const Tracer& tracer_;
  const LineBuffers::Emit& print_;
  LineBuffers::Emit emit_;
  LineBuffers lines_;
  std::map<RankId, Address> latestSites_;  // only while events are recorded
  Later<Lines> unprinted_;
  std::uint64_t unprintedBytes_ = 0;
  std::size_t pendingEvents_ = 0;
};

}  // namespace mpisim
