#pragma once

#include "simcore/base/fingerprint.hpp"
#include "simcore/explore/shared_memory.hpp"
#include "simcore/rules/match_queue.hpp"

namespace mpisim {

// Who has been seen to send what to whom, in any schedule and any forked process. It may wrongly say
// yes, which costs time but loses nothing.
class SendRecord {
 public:
  void add(RankId destination, const Envelope& envelope) {
    for (const int tag : {envelope.tag, kAnyTag}) {
      std::uint8_t& flag = flags_[slotOf(destination, {envelope.context, envelope.source, tag})];
      if (flag != 0) continue;
      flag = 1;
      ++growth_;
    }
  }
  bool mayHave(RankId destination, const Envelope& pattern) const {
    return flags_[slotOf(destination, pattern)] != 0;
  }
  std::uint64_t growth() const { return growth_; }

 private:
  static constexpr std::size_t kSlots = 1U << 20U;
  static std::size_t slotOf(RankId destination, const Envelope& envelope) {
    return Fingerprint{}.add(envelope.context).add(envelope.source).add(envelope.tag).add(destination).low %
           kSlots;
  }

  SharedArray<std::uint8_t> flags_{kSlots};
  std::uint64_t growth_ = 0;
};

}  // namespace mpisim
