#include "simcore/timing/critical_path.hpp"

#include <algorithm>
#include <unordered_map>

namespace mpisim {
namespace {

constexpr std::size_t kFewestNewSteps = 4096;
constexpr std::size_t kAmpleRoom = 1 << 18;
// A step there holds its duration as `computing`.
const Origin kAsleep{1, 0};

}  // namespace

CriticalPath::CriticalPath(int ranks) : trails_(ranks), compactAt_(kFewestNewSteps + 6UL * ranks) {
  for (RankId rank = 0; rank < ranks; ++rank) trails_[rank].open.rank = rank;
  steps_.reserve(2 * compactAt_);
  grow();
}

[[gnu::noinline]] void CriticalPath::grow() { steps_.resize(room_ += kFewestNewSteps); }

void CriticalPath::Step::add(const Step& other) {
  rank = mainRankOf({rank, computing}, {other.rank, other.computing});
  computing += other.computing;
  latency += other.latency;
  bandwidth += other.bandwidth;
}

void CriticalPath::addSleep(RankId rank, Seconds duration) {
  Trail& trail = trails_[rank];
  append() = {kAsleep, trail.open.earlier, rank, duration};
  trail.open.earlier = used_ - 1;
  trail.explainedUntil += duration;
}

Cause CriticalPath::causeOf(RankId rank, Seconds time) {
  Cause cause = causeOf(rank);
  for (; cause.since > time && cause.chain != 0; cause.chain = steps_[cause.chain].earlier) {
    Step step = steps_[cause.chain];
    cause.since -= step.duration();
    if (cause.since >= time) continue;
    const double share = (time - cause.since) / step.duration();
    for (Seconds* part : {&step.computing, &step.latency, &step.bandwidth}) *part *= share;
    append() = step;
    return {time, used_ - 1};
  }
  return cause;
}

void CriticalPath::compact(const std::function<void(const MarkVisitor&)>& visitMarks) {
  enum Followers : std::uint8_t { None, One, Several };
  std::vector<Followers> followers(used_);
  std::size_t marks = trails_.size();
  for (const Trail& trail : trails_) followers[trail.open.earlier] = Several;
  visitMarks([&](PathMark& mark) {
    followers[mark] = Several;
    ++marks;
  });
  for (std::size_t index = used_ - 1; index > 0; --index) {
    if (followers[index] == None) continue;
    Followers& earlier = followers[steps_[index].earlier];
    earlier = earlier == None ? One : Several;
  }
  followers[0] = Several;

  // Of each old step: where its chain ends now, and how many steps before that belong to its stretch.
  struct Moved {
    PathMark last = 0;
    std::uint32_t stretch = 0;
  };
  std::vector<Moved> moved(used_);
  PathMark kept = 1;
  for (std::size_t index = 1; index < used_; ++index) {
    if (followers[index] == None) continue;
    const Step& step = steps_[index];
    Moved now = moved[step.earlier];
    if (followers[step.earlier] == Several) now.stretch = 0;
    PathMark same = now.last;
    std::uint32_t left = now.stretch;
    for (; left > 0 && steps_[same].origin.word != step.origin.word; --left) same = steps_[same].earlier;
    if (left > 0) {
      steps_[same].add(step);
    } else {
      steps_[kept] = step;
      steps_[kept].earlier = now.last;
      now = {kept++, now.stretch + 1};
    }
    moved[index] = now;
  }
  used_ = kept;
  for (Trail& trail : trails_) trail.open.earlier = moved[trail.open.earlier].last;
  visitMarks([&](PathMark& mark) { mark = moved[mark].last; });
  // Much room saves time, but with many ranks memory is dearer.
  const std::size_t work = 2 * std::size_t{kept} + marks;
  compactAt_ = kept + kFewestNewSteps + std::max(std::min(work, kAmpleRoom), work / 8);
}

std::vector<PathShare> CriticalPath::sharesOf(RankId rank) {
  std::vector<Step> sums;
  std::unordered_map<std::uint64_t, std::size_t> places;
  for (PathMark mark = causeOf(rank).chain; mark != 0; mark = steps_[mark].earlier) {
    const auto [place, isNew] = places.try_emplace(steps_[mark].origin.word, sums.size());
    isNew ? sums.push_back(steps_[mark]) : sums[place->second].add(steps_[mark]);
  }
  std::vector<PathShare> shares;
  shares.reserve(sums.size());
  for (const Step& sum : sums) {
    shares.push_back(sum.origin.word == kAsleep.word ? PathShare{.rank = sum.rank, .sleeping = sum.computing}
                                                     : PathShare{sum.origin.site, sum.origin.call(), sum.rank,
                                                                 sum.computing, sum.latency, sum.bandwidth});
  }
  return shares;
}

}  // namespace mpisim
