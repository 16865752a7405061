#include "report/html/recording.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <unordered_map>

#include "simcore/trace/trace_reader.hpp"

namespace mpisim {
namespace {

constexpr int kTrafficSide = 64;
constexpr int kOverviewRows = 256;
constexpr int kOverviewColumns = 512;
constexpr std::size_t kMostOutputBytes = std::size_t{4} << 20;
constexpr std::size_t kMostOutputEvents = 100'000;
constexpr RequestId kMostRequests = 1 << 22;
constexpr int kMostRepeatedFindings = 100;  // of one code in one rank
constexpr std::size_t kMostSamples = 8192;

int ceilingOf(int count, int divisor) { return (count + divisor - 1) / divisor; }

// Ranks run ahead of each other, so the order of recording only breaks ties in time.
using Moment = std::pair<Seconds, std::uint64_t>;

// The first pass: totals, and evenly spaced samples from which to tell where the last events begin.
class Survey final : public TraceSink {
 public:
  Survey(Recording& recording, int ranks) : recording_(recording), ranks_(ranks) {
    Traffic& traffic = recording.traffic;
    traffic.ranksPerCell = ceilingOf(ranks, kTrafficSide);
    traffic.side = ceilingOf(ranks, traffic.ranksPerCell);
    traffic.cells.resize(traffic.side * traffic.side);
  }

  void record(const TraceEvent& event) override {
    if (recording_.eventCount % stride_ == 0) sample({event.time, recording_.eventCount});
    ++recording_.eventCount;
    if (event.kind != TraceKind::Send || event.peer < 0 || event.peer >= ranks_) return;
    Traffic& traffic = recording_.traffic;
    TrafficCell& cell =
        traffic.cells[event.rank / traffic.ranksPerCell * traffic.side + event.peer / traffic.ranksPerCell];
    ++cell.messages;
    cell.bytes += event.bytes;
  }

  Moment startOfLast(std::uint64_t count) {
    if (recording_.eventCount <= count) return {};
    std::sort(samples_.begin(), samples_.end());
    return samples_[samples_.size() - std::clamp<std::size_t>(count / stride_, 1, samples_.size())];
  }

 private:
  void sample(Moment moment) {
    if (samples_.size() == kMostSamples) {
      for (std::size_t i = 0; i < kMostSamples / 2; ++i) samples_[i] = samples_[2 * i];
      samples_.resize(kMostSamples / 2);
      stride_ *= 2;
    }
    samples_.push_back(moment);
  }

  Recording& recording_;
  int ranks_;
  std::uint64_t stride_ = 1;
  std::vector<Moment> samples_;
};

class OverviewBuilder {
 public:
  OverviewBuilder(int ranks, Seconds until) : ranks_(ranks) {
    const int ranksPerRow = ceilingOf(ranks, kOverviewRows);
    overview_ = {until, ranksPerRow, ceilingOf(ranks, ranksPerRow), kOverviewColumns};
    sums_.resize(overview_.rows * kOverviewColumns * kActivities);
  }

  void record(const TraceEvent& event) {
    RankState& rank = ranks_[event.rank];
    rank.latest = event.time;
    if (event.kind == TraceKind::Collective) rank.waitingAs = InCollective;
    if (event.kind == TraceKind::Send || event.kind == TraceKind::Receive) rank.waitingAs = Waiting;
    if (event.kind == TraceKind::Block) rank.waitingSince = event.time;
    if (event.kind == TraceKind::Resume && rank.waitingSince) {
      add(event.rank, rank.waitingAs, *rank.waitingSince, event.time);
      rank.waitingSince.reset();
    }
    if (event.kind == TraceKind::Sleep) {
      rank.latest += static_cast<double>(event.bytes) * 1e-9;
      add(event.rank, Sleeping, event.time, rank.latest);
    }
  }

  Overview finish() {
    for (RankId id = 0; id < std::ssize(ranks_); ++id) {
      const RankState& rank = ranks_[id];
      add(id, Alive, 0, rank.waitingSince ? overview_.until : rank.latest);
      if (rank.waitingSince) add(id, Stuck, *rank.waitingSince, overview_.until);
    }
    for (const double sum : sums_) {
      overview_.shares.push_back(std::lround(255 * std::min(1.0, sum / overview_.ranksPerRow)));
    }
    return overview_;
  }

 private:
  enum Activity : std::uint8_t { Alive, Waiting, Sleeping, Stuck, InCollective };
  static constexpr int kActivities = 5;

  struct RankState {
    Seconds latest = 0;
    std::optional<Seconds> waitingSince;
    Activity waitingAs = Waiting;
  };

  void add(RankId rank, Activity activity, Seconds from, Seconds to) {
    const double left = std::clamp(from / overview_.until, 0.0, 1.0) * kOverviewColumns;
    const double right = std::clamp(to / overview_.until, 0.0, 1.0) * kOverviewColumns;
    double* row = &sums_[rank / overview_.ranksPerRow * kOverviewColumns * kActivities + activity];
    for (int column = static_cast<int>(left); column < right; ++column) {
      row[column * kActivities] += std::min<double>(right, column + 1) - std::max<double>(left, column);
    }
  }

  Overview overview_;
  std::vector<RankState> ranks_;
  std::vector<double> sums_;
};

// The second pass.
class Selection final : public TraceSink {
 public:
  Selection(Recording& recording, int ranks, Moment start, std::uint64_t eventLimit)
      : recording_(recording), start_(start), eventLimit_(eventLimit), open_(ranks) {
    kept_.reserve(std::min(recording.eventCount, eventLimit + eventLimit / 8));
    if (start.first > 0) overview_.emplace(ranks, start.first);
  }

  void record(const TraceEvent& event) override {
    if (overview_) overview_->record(event);
    const Kept kept{{event.time, count_++}, event};
    if (event.kind == TraceKind::Output) {
      keepOutput(kept);
    } else if (event.kind == TraceKind::Finding) {
      keepFinding(kept);
    } else if (kept.moment >= start_) {
      kept_.push_back(kept);
    } else {
      trackOpen(kept);
    }
  }

  void finish() {
    std::vector<Kept> open;
    for (const auto& slots : open_) {
      for (const std::optional<Kept>& slot : slots) {
        if (slot) open.push_back(*slot);
      }
    }
    std::sort(open.begin(), open.end(), [](const Kept& a, const Kept& b) { return a.index() < b.index(); });
    // A million ranks have millions of open requests.
    auto early = open.end() - std::min<std::size_t>(open.size(), eventLimit_ / 2);
    for (const Kept& kept : kept_) {
      for (; early != open.end() && early->index() < kept.index(); ++early) append(*early);
      append(kept);
    }
    for (; early != open.end(); ++early) append(*early);
    if (overview_) recording_.overview = overview_->finish();
  }

 private:
  struct Kept {
    Moment moment;
    TraceEvent event;
    std::uint64_t index() const { return moment.second; }
  };

  void keepOutput(const Kept& kept) {
    recording_.outputCut |= outputBytes_ == kMostOutputBytes || texts_.size() >= kMostOutputEvents;
    if (recording_.outputCut) return;
    const std::string_view text = kept.event.text.substr(0, kMostOutputBytes - outputBytes_);
    recording_.outputCut = text.size() < kept.event.text.size();
    outputBytes_ += text.size();
    texts_.emplace(kept.index(), text);
    kept_.push_back(kept);
  }

  void keepFinding(const Kept& kept) {
    if (++found_[{kept.event.rank, std::string(kept.event.text)}] > kMostRepeatedFindings) return;
    texts_.emplace(kept.index(), kept.event.text);
    kept_.push_back(kept);
  }

  void trackOpen(const Kept& kept) {
    const TraceEvent& event = kept.event;
    const bool opens = event.kind <= TraceKind::Block;
    if (!opens && event.kind != TraceKind::Complete && event.kind != TraceKind::Resume) return;
    // The first slot is for the wait. Probes and sends without a request have huge ids, and share the second.
    const bool aboutWait = event.kind == TraceKind::Block || event.kind == TraceKind::Resume;
    const std::size_t slot = aboutWait ? 0 : event.request < kMostRequests ? event.request + 2 : 1;
    auto& slots = open_[event.rank];
    if (slot >= slots.size()) slots.resize(slot + 1);
    slots[slot] = opens ? std::optional(kept) : std::nullopt;
  }

  std::int32_t originOf(const TraceOrigin& origin) {
    const auto [entry, isNew] = origins_.try_emplace({origin.site, origin.call}, origins_.size());
    if (isNew) recording_.origins.push_back(origin);
    return entry->second;
  }

  std::int32_t linkOf(const TraceEvent& event) {
    if (event.kind == TraceKind::Collective) {
      return meetings_.try_emplace(event.link, meetings_.size() + 1).first->second;
    }
    if (event.link == 0) return 0;
    if (event.kind == TraceKind::Send) return messages_[event.link] = ++messageCount_;
    const auto message = messages_.find(event.link);
    return event.kind == TraceKind::Complete && message != messages_.end() ? message->second : 0;
  }

  void append(const Kept& kept) {
    const TraceEvent& event = kept.event;
    EventColumns& columns = recording_.events;
    columns.kind.push_back(static_cast<int>(event.kind));
    columns.rank.push_back(event.rank);
    columns.origin.push_back(originOf(event.origin));
    columns.operation.push_back(event.operation);
    columns.request.push_back(event.request);
    columns.peer.push_back(event.peer);
    columns.tag.push_back(event.tag);
    columns.link.push_back(linkOf(event));
    columns.time.push_back(event.time);
    columns.bytes.push_back(event.bytes);
    if (!event.text.empty() || event.kind == TraceKind::Output) {
      recording_.texts.push_back(std::move(texts_[kept.index()]));
    }
  }

  Recording& recording_;
  Moment start_;
  std::uint64_t eventLimit_;
  std::uint64_t count_ = 0;
  std::optional<OverviewBuilder> overview_;
  std::vector<Kept> kept_;
  std::vector<std::vector<std::optional<Kept>>> open_;  // by rank
  std::unordered_map<std::uint64_t, std::string> texts_;
  std::map<std::pair<RankId, std::string>, int> found_;
  std::size_t outputBytes_ = 0;
  std::map<std::pair<Address, const char*>, std::int32_t> origins_;
  std::unordered_map<std::uint64_t, std::int32_t> messages_, meetings_;
  std::int32_t messageCount_ = 0;
};

}  // namespace

Recording loadRecording(const std::string& tracePath, int ranks, std::uint64_t eventLimit) {
  Recording recording;
  Survey survey(recording, ranks);
  recording.complete = readTrace(tracePath, ranks, survey);
  Selection selection(recording, ranks, survey.startOfLast(eventLimit), eventLimit);
  recording.startCut = recording.eventCount > eventLimit;
  readTrace(tracePath, ranks, selection);
  selection.finish();
  return recording;
}

}  // namespace mpisim
