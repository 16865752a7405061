#pragma once

#include <tsl/robin_map.h>

#include <algorithm>
#include <vector>

#include "simcore/rules/match_queue.hpp"

namespace mpisim {

// Who has been seen to send what to whom, in any schedule.
class SendRecord {
 public:
  explicit SendRecord(int ranks) : roles_(ranks) {}

  void add(RankId destination, const Envelope& envelope) {
    if (!addSender(destination, envelope)) return;
    addSender(destination, {envelope.context, envelope.source, kAnyTag});
    roles_[envelope.source] |= std::uint64_t{1} << static_cast<unsigned>(destination) % 64;
    ++growth_;
  }
  void addWildcard(RankId destination, const Envelope& pattern) {
    entries_[keyOf(destination, pattern)].hasWildcard = true;
  }

  // Ascending, whatever the pattern's source is.
  std::span<const RankId> sendersTo(RankId destination, const Envelope& pattern) const {
    const auto found = entries_.find(keyOf(destination, pattern));
    return found == entries_.end() ? std::span<const RankId>() : found->second.senders;
  }
  bool mayHave(RankId destination, const Envelope& pattern) const {
    return std::ranges::binary_search(sendersTo(destination, pattern), pattern.source);
  }
  bool anyWildcardHasRivals() const {
    return std::ranges::any_of(entries_, [](const auto& entry) {
      return entry.second.hasWildcard && entry.second.senders.size() > 1;
    });
  }
  // By rank: equal for those that send to the same ranks.
  std::span<const std::uint64_t> roles() const { return roles_; }
  std::uint64_t growth() const { return growth_; }

 private:
  struct Entry {
    std::vector<RankId> senders;
    bool hasWildcard = false;
  };

  // The destination takes the place of the source.
  static Envelope keyOf(RankId destination, const Envelope& envelope) { return envelope.from(destination); }

  bool addSender(RankId destination, const Envelope& envelope) {
    std::vector<RankId>& senders = entries_[keyOf(destination, envelope)].senders;
    const auto place = std::ranges::lower_bound(senders, envelope.source);
    if (place != senders.end() && *place == envelope.source) return false;
    senders.insert(place, envelope.source);
    return true;
  }

  tsl::robin_map<Envelope, Entry, Envelope::Hash> entries_;
  std::vector<std::uint64_t> roles_;
  std::uint64_t growth_ = 0;
};

}  // namespace mpisim
