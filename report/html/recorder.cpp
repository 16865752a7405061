#include "report/html/recorder.hpp"

#include <algorithm>
#include <unordered_map>

namespace mpisim {
namespace {

constexpr int kTrafficSide = 64;
constexpr std::size_t kMostOutputBytes = std::size_t{4} << 20;
constexpr std::size_t kMostOutputEvents = 100'000;
constexpr RequestId kMostRequests = 1 << 22;
constexpr int kMostRepeatedFindings = 100;  // of one code in one rank

// Numbers origins and links as they come up, so that no address reaches the page.
class ColumnWriter {
 public:
  explicit ColumnWriter(Recording& recording) : recording_(recording) {}

  void append(const TraceEvent& event) {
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
  }

 private:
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

  Recording& recording_;
  std::map<std::pair<Address, const char*>, std::int32_t> origins_;
  std::unordered_map<std::uint64_t, std::int32_t> messages_, meetings_;
  std::int32_t messageCount_ = 0;
};

}  // namespace

Recorder::Recorder(int ranks, std::uint64_t eventLimit)
    : ranks_(ranks), eventLimit_(eventLimit), rankTimes_(ranks) {
  Traffic& traffic = recording_.traffic;
  traffic.ranksPerCell = groupsOf(ranks, kTrafficSide);
  traffic.side = groupsOf(ranks, traffic.ranksPerCell);
  traffic.cells.resize(traffic.side * traffic.side);
}

void Recorder::record(const TraceEvent& event) {
  threadTimes_.record(event);
  if (event.kind == TraceKind::Thread) return;
  const NumberedEvent numbered{recording_.eventCount++, event};
  countTraffic(event);
  rankTimes_.record(event);
  if (event.kind == TraceKind::Output) {
    keepOutput(numbered);
  } else if (event.kind == TraceKind::Finding) {
    keepFinding(numbered);
  } else if (numbered.moment() < start_) {
    leaveOut(numbered);
  } else {
    latest_.add(numbered);
    if (latest_.size() > eventLimit_ + eventLimit_ / 8) cutToLimit();
  }
}

void Recorder::lowerLimit(std::uint64_t eventLimit) {
  eventLimit_ = eventLimit;
  cutToLimit();
}

Recording Recorder::finish() {
  cutToLimit();
  std::vector<NumberedEvent> others = stillOpen();
  others.insert(others.end(), withText_.begin(), withText_.end());
  std::ranges::sort(others, {}, &NumberedEvent::index);
  ColumnWriter columns(recording_);
  auto other = others.begin();
  latest_.forEach([&](const NumberedEvent& late) {
    for (; other != others.end() && other->index < late.index; ++other) columns.append(other->event);
    columns.append(late.event);
    if (overview_) overview_->record(late.event);
  });
  for (; other != others.end(); ++other) columns.append(other->event);
  latest_ = {};
  if (overview_) recording_.overview = overview_->finish();
  recording_.rankTimes = rankTimes_.finish();
  recording_.threadTimes = threadTimes_.finish();
  return std::move(recording_);
}

void Recorder::countTraffic(const TraceEvent& event) {
  if (event.kind != TraceKind::Send || event.peer < 0 || event.peer >= ranks_) return;
  Traffic& traffic = recording_.traffic;
  TrafficCell& cell =
      traffic.cells[event.rank / traffic.ranksPerCell * traffic.side + event.peer / traffic.ranksPerCell];
  ++cell.messages;
  cell.bytes += event.bytes;
}

void Recorder::keepOutput(const NumberedEvent& output) {
  recording_.outputCut |= outputBytes_ == kMostOutputBytes || withText_.size() >= kMostOutputEvents;
  if (recording_.outputCut) return;
  const std::string_view text = output.event.text.substr(0, kMostOutputBytes - outputBytes_);
  recording_.outputCut = text.size() < output.event.text.size();
  outputBytes_ += text.size();
  recording_.texts.emplace_back(text);
  withText_.push_back(output);
}

void Recorder::keepFinding(const NumberedEvent& finding) {
  if (++found_[{finding.event.rank, std::string(finding.event.text)}] > kMostRepeatedFindings) return;
  recording_.texts.emplace_back(finding.event.text);
  withText_.push_back(finding);
}

void Recorder::cutToLimit() {
  if (latest_.size() <= eventLimit_) return;
  if (!overview_) overview_.emplace(ranks_);
  open_.resize(ranks_);
  recording_.startCut = true;
  start_ = latest_.startOfLast(eventLimit_);
  overview_->extendTo(start_.first);
  latest_.removeBefore(start_, [this](const NumberedEvent& early) { leaveOut(early); });
}

void Recorder::leaveOut(const NumberedEvent& numbered) {
  const TraceEvent& event = numbered.event;
  if (overview_) overview_->record(event);
  const bool opens = event.kind <= TraceKind::Block;
  if (!opens && event.kind != TraceKind::Complete && event.kind != TraceKind::Resume) return;
  // The first slot is for the wait. Probes and sends without a request have huge ids, and share the second.
  const bool aboutWait = event.kind == TraceKind::Block || event.kind == TraceKind::Resume;
  const std::size_t slot = aboutWait ? 0 : event.request < kMostRequests ? event.request + 2 : 1;
  auto& slots = open_[event.rank];
  if (slot >= slots.size()) slots.resize(slot + 1);
  slots[slot] = opens ? std::optional(numbered) : std::nullopt;
}

std::vector<NumberedEvent> Recorder::stillOpen() const {
  std::vector<NumberedEvent> open;
  for (const auto& slots : open_) {
    for (const std::optional<NumberedEvent>& slot : slots) {
      if (slot) open.push_back(*slot);
    }
  }
  // A million ranks have millions of open requests.
  std::ranges::sort(open, std::greater(), &NumberedEvent::index);
  open.resize(std::min<std::size_t>(open.size(), eventLimit_ / 2));
  return open;
}

}  // namespace mpisim
