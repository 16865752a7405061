#include "simcore/rules/past.hpp"

#include <algorithm>

namespace mpisim {
namespace {

bool latestFirstByRank(const Fact& a, const Fact& b) {
  return a.rank != b.rank ? a.rank < b.rank : a.number > b.number;
}

void keepLatest(std::vector<Fact>& sorted) {
  const auto sameRank = [](const Fact& a, const Fact& b) { return a.rank == b.rank; };
  sorted.erase(std::unique(sorted.begin(), sorted.end(), sameRank), sorted.end());
}

}  // namespace

std::uint32_t Past::latestOf(RankId rank) const {
  if (own_.number > 0 && own_.rank == rank) return own_.number;
  const std::span<const Fact> all = others();
  const auto found =
      std::partition_point(all.begin(), all.end(), [rank](const Fact& fact) { return fact.rank < rank; });
  return found != all.end() && found->rank == rank ? found->number : 0;
}

void Past::merge(std::span<const Fact> more, const Ref<Facts>& owner) {
  const std::span<const Fact> known = others();
  std::vector<Fact> both(known.size() + more.size());
  std::merge(known.begin(), known.end(), more.begin(), more.end(), both.begin(), latestFirstByRank);
  keepLatest(both);
  if (owner && both == owner->latest) {
    others_ = owner;
  } else if (!std::equal(both.begin(), both.end(), known.begin(), known.end())) {
    others_ = new Facts;
    others_->latest = std::move(both);
  }
}

void Past::learn(const Past& other) {
  time = std::max(time, other.time);
  if (other.others_ && other.others_ != others_) merge(other.others(), other.others_);
  if (!knows(other.own_)) merge({&other.own_, 1}, nullptr);
}

void Past::learnAfter(const Past& earlier, const Past& other) {
  if (others_ == earlier.others_) others_ = other.others_;
  learn(other);
}

Past Past::unionOf(std::span<const Past> all) {
  Past whole;
  std::vector<Fact> facts;
  std::vector<const Facts*> lists;
  for (const Past& each : all) {
    whole.time = std::max(whole.time, each.time);
    if (each.own_.number > 0) facts.push_back(each.own_);
    if (each.others_) lists.push_back(each.others_.get());
  }
  std::sort(lists.begin(), lists.end());
  lists.erase(std::unique(lists.begin(), lists.end()), lists.end());
  std::sort(facts.begin(), facts.end(), latestFirstByRank);
  if (!facts.empty()) whole.merge(facts, nullptr);
  for (const Facts* list : lists) whole.merge(list->latest, nullptr);
  return whole;
}

}  // namespace mpisim
