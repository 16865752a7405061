#include "simcore/rules/match_queue.hpp"

#include <algorithm>
#include <array>
#include <unordered_map>
#include <utility>

namespace mpisim {
namespace {

// Which fields are wildcards: bit 0 for the source, bit 1 for the tag.
constexpr unsigned kShapes = 4;

unsigned shapeOf(const Envelope& envelope) {
  return (envelope.source == kAnySource ? 1U : 0U) | (envelope.tag == kAnyTag ? 2U : 0U);
}

Envelope widened(const Envelope& envelope, unsigned shape) {
  return {envelope.context, shape & 1U ? kAnySource : envelope.source, shape & 2U ? kAnyTag : envelope.tag};
}

}  // namespace

// For each shape of query, chains of the positions that share an envelope once widened to that shape.
struct MatchQueue::Index {
  struct Chain {
    std::uint32_t first;
    std::uint32_t last;
  };
  struct View {
    std::unordered_map<Envelope, Chain, Envelope::Hash> chains;
    std::vector<std::uint32_t> next;
    unsigned shapesPresent = 0;
  };
  std::array<View, kShapes> views;
};

MatchQueue::MatchQueue() = default;
MatchQueue::~MatchQueue() = default;
MatchQueue::MatchQueue(const MatchQueue& other)
    : entries_(other.entries_), head_(other.head_), live_(other.live_) {}

MatchQueue& MatchQueue::operator=(const MatchQueue& other) {
  entries_ = other.entries_;
  head_ = other.head_;
  live_ = other.live_;
  index_.reset();
  return *this;
}

std::uint32_t MatchQueue::lookUp(Envelope query) const {
  if (!index_) index_ = std::make_unique<Index>();
  const unsigned queryShape = shapeOf(query);
  Index::View& view = index_->views[queryShape];
  for (auto position = static_cast<std::uint32_t>(view.next.size()); position < entries_.size(); ++position) {
    view.next.push_back(kNone);
    if (entries_[position].item == kNone) continue;
    const Envelope key = widened(entries_[position].envelope, queryShape);
    view.shapesPresent |= 1U << shapeOf(key);
    const auto [chain, isNew] = view.chains.try_emplace(key, Index::Chain{position, position});
    if (!isNew) view.next[std::exchange(chain->second.last, position)] = position;
  }

  std::uint32_t oldest = kNone;
  for (unsigned shape = 0; shape < kShapes; ++shape) {
    if ((view.shapesPresent & (1U << shape)) == 0) continue;
    const auto chain = view.chains.find(widened(query, shape));
    if (chain == view.chains.end()) continue;
    std::uint32_t& position = chain->second.first;
    while (position != kNone && entries_[position].item == kNone) position = view.next[position];
    oldest = std::min(oldest, position);
    if (position == kNone) view.chains.erase(chain);
  }
  return oldest;
}

void MatchQueue::remove(std::uint32_t item) {
  const auto found = std::find_if(entries_.begin() + head_, entries_.end(),
                                  [item](const Entry& entry) { return entry.item == item; });
  removeAt(found - entries_.begin());
}

void MatchQueue::grow() { entries_.reserve(std::max<std::size_t>(1, 2 * entries_.size())); }

void MatchQueue::tidy() {
  while (head_ < entries_.size() && entries_[head_].item == kNone) ++head_;
  if (live_ > 0 && entries_.size() < 4 * live_ + kLongestScan) return;
  std::erase_if(entries_, [](const Entry& entry) { return entry.item == kNone; });
  head_ = 0;
  index_.reset();
}

}  // namespace mpisim
