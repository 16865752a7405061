#include "report/html/latest_events.hpp"

#include <algorithm>
#include <random>

namespace mpisim {

void LatestEvents::add(const NumberedEvent& event) {
  constexpr std::size_t kBlockSize = 1024;
  if (blocks_.empty() || blocks_.back().events.size() == kBlockSize) {
    blocks_.push_back({event.moment()});
    blocks_.back().events.reserve(kBlockSize);
  }
  Block& block = blocks_.back();
  block.earliest = std::min(block.earliest, event.moment());
  block.events.push_back(event);
  ++size_;
}

Moment LatestEvents::startOfLast(std::size_t count) const {
  constexpr std::size_t kSamples = 4096;
  const std::size_t meanGap = std::max<std::size_t>(size_ / kSamples, 1);
  // Even gaps could fall in step with the program's loop, and meet one rank only.
  std::minstd_rand gaps;
  std::vector<Moment> samples;
  std::size_t next = 0;
  for (const Block& block : blocks_) {
    for (; next < block.events.size(); next += 1 + gaps() % (2 * meanGap - 1)) {
      samples.push_back(block.events[next].moment());
    }
    next -= block.events.size();
  }
  const auto start = samples.end() - std::max<std::size_t>(samples.size() * count / size_, 1);
  std::nth_element(samples.begin(), start, samples.end());
  return *start;
}

void LatestEvents::removeBefore(Moment start, const Visit& removed) {
  for (Block& block : blocks_) {
    if (block.earliest >= start) continue;
    auto end = block.events.begin();
    for (const NumberedEvent& event : block.events) {
      if (event.moment() < start) {
        removed(event);
        --size_;
      } else {
        block.earliest =
            end == block.events.begin() ? event.moment() : std::min(block.earliest, event.moment());
        *end++ = event;
      }
    }
    block.events.erase(end, block.events.end());
    if (block.events.size() < block.events.capacity() / 2) block.events.shrink_to_fit();
  }
  std::erase_if(blocks_, [](const Block& block) { return block.events.empty(); });
}

void LatestEvents::forEach(const Visit& visit) const {
  for (const Block& block : blocks_) std::ranges::for_each(block.events, std::cref(visit));
}

}  // namespace mpisim
