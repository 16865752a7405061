#pragma once

#include "simcore/explore/demand.hpp"
#include "simcore/explore/polling.hpp"

namespace mpisim {

// Says which choice is made next, and lists its options.
class Options {
 public:
  // An option that is not ready yet is a promise.
  enum class Wanted : std::uint8_t { Ready, Promised };

  Options(const ExecutionState& state, SearchContext& context, const Demand& demand, Polling& polling,
          const FileOrder& files)
      : now_(state),
        world_(state.world),
        context_(context),
        demand_(demand),
        polling_(polling),
        files_(files),
        listed_(world_.size()) {}

  std::optional<ChoicePoint> selectChoice();
  // The choice to make when a promise depends on this one.
  ChoicePoint firstChoiceFor(const ChoicePoint& point) const;
  // The choice that the rank would make next, if it has one with a ready option.
  std::optional<ChoicePoint> choiceOf(RankId rank);
  // The natural option comes first among the ready ones.
  void add(const ChoicePoint& point, Wanted wanted, std::vector<Option>& options);

  // What a polling rank could find now: each request or message once, however many polls would find it.
  struct Findable {
    std::vector<RequestId> requests;
    std::vector<MessageId> messages;
  };
  Findable findableBy(RankId rank);
  // The sends and collectives that an option at a deadlock lets go.
  std::vector<RequestRef> bufferedBy(const Option& option) const;

 private:
  std::optional<ChoicePoint> selectFor(RankId rank, int urgency);
  ChoicePoint preferSettled(const ChoicePoint& first);
  std::optional<ChoicePoint> openMatchOf(RankId rank) const;
  void addSources(Option option, RequestId id, const Envelope& pattern, const Group& senders, Wanted wanted,
                  std::vector<Option>& options);
  void addRequests(Option option, const Block& block, Wanted wanted, std::vector<Option>& options) const;
  void addBlockOptions(const ChoicePoint& point, Wanted wanted, std::vector<Option>& options);
  void addPollHits(const ChoicePoint& point, Wanted wanted, std::vector<Option>& options);
  void addPollOptions(const ChoicePoint& point, Wanted wanted, std::vector<Option>& options);
  bool hasMissedEnough(RankId rank);
  void addThreadOptions(const ChoicePoint& point, Wanted wanted, std::vector<Option>& options);
  void addFileOptions(const ChoicePoint& point, Wanted wanted, std::vector<Option>& options) const;
  void addServiceOptions(const ChoicePoint& point, std::vector<Option>& options);
  std::vector<RequestRef> bufferable() const;
  void addStuckOptions(std::vector<Option>& options) const;

  const ExecutionState& now_;
  const World& world_;
  SearchContext& context_;
  const Demand& demand_;
  Polling& polling_;
  const FileOrder& files_;
  std::vector<Option> scratch_;
  std::vector<bool> listed_;  // by rank; all false between uses
};

}  // namespace mpisim
