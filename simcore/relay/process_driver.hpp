// The real process of one rank, which is brought to whichever Moment the host needs it at.
#pragma once

#include <unordered_set>

#include "simcore/relay/history.hpp"

namespace mpisim::relay {

class ProcessDriver {
 public:
  // With a `history`, the rank may be asked to go back.
  ProcessDriver(const LinkOptions& options, RankId rank, History* history, bool leavesCopies)
      : link_(options, rank), rank_(rank), history_(history), leavesCopies_(leavesCopies) {}

  // Where the rank gets from `from` by an answer. Null stands for its start, which takes none.
  Ref<Moment> follow(const Ref<Moment>& from, std::string answer);
  // Runs it anew from its start. Like all that repeats its past, this throws Refusal if it then differs.
  void repeat(const Ref<Moment>& moment);
  void startInThisProcess();
  int shareStart(const std::vector<int>& lenders) {
    return link_.order<&OrderTaker::shareStart>(lenders).value_or(0);
  }

  // For an order that only looks.
  template <auto kMethod, class... Arguments>
  ResultOf<kMethod> look(const Ref<Moment>& moment, const Arguments&... arguments) {
    Writer order;
    Orders::write<kMethod>(order, arguments...);
    const auto [known, isNew] = moment->results.try_emplace(order.bytes);
    if (isNew) {
      bringTo(moment);
      leaveCopyAtLandmark(*moment);
      Writer result;
      result.put(link_.order<kMethod>(arguments...).value_or(ResultOf<kMethod>{}));
      known->second = std::move(result.bytes);
    }
    return Reader(known->second, *std::pmr::null_memory_resource()).get<ResultOf<kMethod>>();
  }

 private:
  void bringTo(const Ref<Moment>& moment, bool fromStart = false);
  void retrace(std::span<Moment* const> way);
  std::optional<Said> give(const Moment& moment);
  Said endOfProcess() const;
  bool takeUp(Moment& moment);
  void leaveCopyAtLandmark(Moment& moment);
  Ref<Moment> earlierAlike(const Ref<Moment>& moment);

  RankLink link_;
  RankId rank_;
  History* history_;
  bool leavesCopies_;
  bool isStarted_ = false;
  std::unordered_set<Fingerprint, Fingerprint::Hash> beforeLongSteps_;  // conducts
  std::unordered_map<int, std::uint64_t> latestImagesLost_;             // by sleeper; older ones are gone too
  Ref<Moment> at_;                                                      // where the process stands
};

}  // namespace mpisim::relay
