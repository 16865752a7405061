#include "report/trace/chrome_trace.hpp"

#include <fmt/compile.h>

#include <cerrno>
#include <cmath>
#include <cstring>
#include <istream>
#include <nlohmann/json.hpp>
#include <ostream>
#include <unordered_set>
#include <utility>

#include "report/python/names.hpp"
#include "simcore/trace/trace_reader.hpp"

namespace mpisim {
namespace {

// Whole nanoseconds, so that rounding cannot make neighbouring slices overlap.
using Ticks = std::uint64_t;

std::string jsonText(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

// A rank is a thread, numbered from 1 because viewers take thread 0 for the idle task.
class ChromeTrace final : public TraceSink {
 public:
  ChromeTrace(std::ostream& out, int ranks, bool timed, Symbolizer& symbolizer)
      : out_(out), timed_(timed), symbolizer_(symbolizer), ranks_(ranks) {
    text_ = fmt::format(R"({{"otherData":{{"version":1,"clock":"{}"}},"displayTimeUnit":"ns","traceEvents":[)"
                        "\n"
                        R"({{"ph":"M","pid":1,"name":"process_name","args":{{"name":"MPI_COMM_WORLD"}}}})",
                        timed ? "simulated time" : "order of events");
  }

  void record(const TraceEvent& event) override {
    RankState& rank = ranks_[event.rank];
    if (!std::exchange(rank.named, true)) nameTrack(event.rank, fmt::format("rank {}", event.rank));
    const auto now = static_cast<Ticks>(std::round(event.time * 1e9));
    end_ = std::max(end_, now);
    switch (event.kind) {
      case TraceKind::Send:
      case TraceKind::Receive:
      case TraceKind::Collective:
        post(event, now);
        break;
      case TraceKind::Complete:
        complete(event, now);
        break;
      case TraceKind::Block:
        endComputing(event.rank, now);
        rank.waitingIn = &siteOf(event.origin);
        break;
      case TraceKind::Resume:
        endWait(event.rank, now, "");
        break;
      case TraceKind::Sleep:
        endComputing(event.rank, now);
        rank.since += timed_ ? event.bytes : 0;
        slice(event.rank, R"("sleep")", "sleeping", now, rank.since, "");
        break;
      case TraceKind::Overhead:
        if (rank.waitingIn != nullptr) break;
        endComputing(event.rank, now);
        slice(event.rank, R"("message overhead")", "waiting", rank.since, rank.since + event.bytes, "");
        rank.since += event.bytes;
        break;
      case TraceKind::Output:
        slice(event.rank, event.tag == 2 ? R"("stderr")" : R"("stdout")", "output", now, now,
              R"("text":)" + jsonText(event.text));
        break;
      case TraceKind::Thread:
        turnThread(event.rank, event.request, event.activity(), now);
        break;
      case TraceKind::Exit:
        endThreads(event.rank, now);
        endComputing(event.rank, now);
        break;
      case TraceKind::Finding:
        slice(event.rank, jsonText(event.text), "finding", now, now, "");
        break;
    }
  }

  void finish() {
    // A wait that began with the last event would otherwise have no length.
    const Ticks beyondEnd = end_ + std::max<Ticks>(1000, end_ / 10);
    for (RankId id = 0; id < std::ssize(ranks_); ++id) {
      endWait(id, beyondEnd, R"(,"unfinished":true)");
      endThreads(id, beyondEnd);
    }
    out_ << text_ << "\n]}\n";
  }

 private:
  static constexpr std::size_t kBufferSize = 1 << 16;

  // Pieces of JSON.
  struct Site {
    std::string name;
    std::string source;
  };

  struct ThreadState {
    Ticks since = 0;
    ThreadActivity activity = ThreadActivity::Idle;
    int track = 0;
  };

  struct RankState {
    std::map<std::uint32_t, ThreadState> threads;
    Ticks since = 0;
    const Site* waitingIn = nullptr;
    bool named = false;
  };

  static std::uint64_t keyOf(const TraceEvent& event) {
    return std::uint64_t(event.rank) << 32 | event.request;
  }

  const Site& siteOf(const TraceOrigin& origin) {
    const auto [entry, isNew] = sites_.try_emplace({origin.site, origin.call});
    if (isNew) {
      const SourceLine line = symbolizer_.lineOf(origin.site);
      entry->second = {jsonText(callAsWritten(origin.call, origin.site, symbolizer_)),
                       fmt::format(R"("file":{},"line":{})", jsonText(line.file), line.line)};
    }
    return entry->second;
  }

  void nameTrack(int track, std::string_view name) {
    begin("M", track);
    text_ += fmt::format(R"(,"name":"thread_name","args":{{"name":"{}"}}}})", name);
  }

  // Their tracks follow those of all the ranks.
  void turnThread(RankId rank, std::uint32_t number, ThreadActivity activity, Ticks now) {
    using Label = std::pair<std::string_view, std::string_view>;
    static constexpr std::array<Label, kThreadActivities> kLabels{{{},
                                                                   {R"("computing")", "computing"},
                                                                   {R"("in MPI")", "waiting"},
                                                                   {R"("waiting for threads")", "waiting"},
                                                                   {R"("sleep")", "sleeping"}}};
    const auto [entry, isNew] = ranks_[rank].threads.try_emplace(number);
    ThreadState& thread = entry->second;
    if (isNew) {
      thread.track = static_cast<int>(ranks_.size()) + threadTracks_++;
      nameTrack(thread.track, fmt::format("rank {} thread {}", rank, number));
    }
    const auto& [name, category] = kLabels.at(static_cast<std::size_t>(thread.activity));
    if (!name.empty() && now > thread.since) slice(thread.track, name, category, thread.since, now, "");
    thread = {now, activity, thread.track};
  }

  void endThreads(RankId rank, Ticks now) {
    for (const auto& [number, thread] : ranks_[rank].threads)
      turnThread(rank, number, ThreadActivity::Idle, now);
  }

  void post(const TraceEvent& event, Ticks now) {
    const Site& site = siteOf(event.origin);
    if (event.kind == TraceKind::Collective) {
      slice(event.rank, site.name, "collective", now, now,
            fmt::format(FMT_COMPILE(R"({},"bytes":{})"), site.source, event.bytes));
    } else if (event.kind == TraceKind::Receive) {
      slice(event.rank, site.name, "receive", now, now,
            fmt::format(FMT_COMPILE(R"({},"from":{},"tag":{})"), site.source, event.peer, event.tag));
    } else {
      slice(event.rank, site.name, "send", now, now,
            fmt::format(FMT_COMPILE(R"({},"to":{},"tag":{},"bytes":{})"), site.source, event.peer, event.tag,
                        event.bytes));
      arrowEnd("s", event, now);
    }
    if (event.kind == TraceKind::Receive) openReceives_.insert(keyOf(event));
  }

  void complete(const TraceEvent& event, Ticks now) {
    if (!openReceives_.erase(keyOf(event)) || event.link == 0) return;
    slice(event.rank, R"("received")", "received", now, now,
          fmt::format(FMT_COMPILE(R"("from":{},"tag":{},"bytes":{})"), event.peer, event.tag, event.bytes));
    arrowEnd("f", event, now);
  }

  void endComputing(RankId id, Ticks now) {
    RankState& rank = ranks_[id];
    if (now > rank.since && timed_) slice(id, R"("computing")", "computing", rank.since, now, "");
    rank.since = std::max(rank.since, now);
  }

  void endWait(RankId id, Ticks now, std::string_view moreArguments) {
    RankState& rank = ranks_[id];
    const Site* site = std::exchange(rank.waitingIn, nullptr);
    if (site && now > rank.since) {
      slice(id, site->name, "waiting", rank.since, now, site->source + std::string(moreArguments));
      rank.since = now;
    }
  }

  void slice(RankId rank, std::string_view name, std::string_view category, Ticks from, Ticks to,
             std::string_view arguments) {
    begin("X", rank);
    putTime("ts", from);
    putTime("dur", to - from);
    text_.append(R"(,"name":)").append(name).append(R"(,"cat":")").append(category);
    text_.append(R"(","args":{)").append(arguments).append("}}");
  }

  void arrowEnd(std::string_view phase, const TraceEvent& event, Ticks now) {
    begin(phase, event.rank);
    putTime("ts", now);
    text_ += fmt::format(FMT_COMPILE(R"(,"name":"message","cat":"message","bp":"e","id":{}}})"), event.link);
  }

  void begin(std::string_view phase, RankId rank) {
    if (text_.size() > kBufferSize) {
      out_ << text_;
      text_.clear();
    }
    text_.append(",\n{\"ph\":\"")
        .append(phase)
        .append(R"(","pid":1,"tid":)")
        .append(std::to_string(rank + 1));
  }

  void putTime(std::string_view key, Ticks ticks) {
    const fmt::format_int thousandths(1000 + ticks % 1000);
    text_.append(",\"").append(key).append("\":").append(fmt::format_int(ticks / 1000).c_str());
    text_.append(1, '.').append(thousandths.data() + 1, 3);
  }

  std::ostream& out_;
  bool timed_;
  Symbolizer& symbolizer_;
  std::vector<RankState> ranks_;
  std::map<std::pair<Address, const char*>, Site> sites_;
  std::unordered_set<std::uint64_t> openReceives_;
  int threadTracks_ = 0;
  Ticks end_ = 0;
  std::string text_;
};

}  // namespace

bool writeChromeTrace(std::istream& events, int ranks, bool timed, Symbolizer& symbolizer,
                      std::ostream& out) {
  ChromeTrace trace(out, ranks, timed, symbolizer);
  TraceReader reader(ranks, trace);
  std::string piece(1 << 16, '\0');
  while (out && events.read(piece.data(), std::ssize(piece)).gcount() > 0) {
    reader.read({piece.data(), static_cast<std::size_t>(events.gcount())});
  }
  trace.finish();
  return reader.complete();
}

}  // namespace mpisim
