#include "simcore/rules/match_queue.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <list>
#include <random>

namespace mpisim {
namespace {

TEST(MatchQueue, FindsTheOldestMatchHoweverLongItGrows) {
  std::mt19937 random(1);
  const auto envelope = [&](bool wild) {
    const auto source = static_cast<int>(random() % 9);
    const auto tag = static_cast<int>(random() % 30);
    return Envelope{random() % 2, wild && random() % 9 == 0 ? kAnySource : source,
                    wild && random() % 9 == 0 ? kAnyTag : tag};
  };
  for (const bool wildEntries : {false, true}) {
    MatchQueue queue;
    std::list<MatchQueue::Entry> plain;
    for (std::uint32_t item = 0; item < 6000; ++item) {
      if (random() % 6000 > item) {
        plain.push_back({envelope(wildEntries), item});
        queue.push(plain.back().envelope, item);
      }
      const Envelope query = envelope(!wildEntries);
      const auto oldest = std::find_if(plain.begin(), plain.end(),
                                       [&](const auto& entry) { return entry.envelope.matches(query); });
      ASSERT_EQ(queue.first(query), oldest == plain.end() ? kNone : oldest->item);
      if (oldest == plain.end()) continue;
      queue.removeAt(queue.find(query));
      plain.erase(oldest);
    }
  }
}

}  // namespace
}  // namespace mpisim
