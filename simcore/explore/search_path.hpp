// What all ways of searching have in common: an execution, the path that it is on, and the limits.
#pragma once

#include "simcore/explore/execution.hpp"
#include "simcore/rules/surroundings.hpp"

namespace mpisim {

constexpr std::uint64_t kMostSchedules = std::uint64_t{1} << 63U;
inline std::uint64_t addSchedules(std::uint64_t one, std::uint64_t other) {
  return other >= kMostSchedules - one ? kMostSchedules : one + other;
}

class SearchPath {
 public:
  SearchPath(const Job& asked, const Surroundings& surroundings);

  // Goes back to the start of the program.
  void begin(std::uint32_t pollBound);
  // Likewise, with the settings as they are.
  Execution& restart();
  Execution& execution() { return *execution_; }
  // Goes on to the next choice, and logs what was found on the way.
  Execution::Halt proceed();
  void take(const Option& option, const Option* natural);
  std::size_t depth() const { return path_.size(); }
  void returnTo(const Execution::Mark& mark, std::size_t depth);
  Schedule schedule() const;

  // True once the search should unwind: it has a fault, is at a limit, or must start again.
  bool mustStop() const {
    return stopped_ || isAstray || (isHelper_ && discovered_) || outdated() || context.refusal || hasAnswer();
  }
  bool hasAnswer() const { return log.hasFault() && !job.search.keepGoing; }
  bool outdated() const {
    return context.traits.size() != traitsAtBegin_ || context.observesOutput() != observedOutputAtBegin_;
  }
  // For an execution that is over.
  void noteOutput(const std::function<Schedule()>& itsSchedule);
  // Shards split the search alike only while they know of the same choices. One that learns of more after
  // they have parted must search everything.
  void partFromOtherShards() { choicesAtParting_ = choicesAtParting_.value_or(context.traits.choices()); }
  bool agreesWithOtherShards() const { return choicesAtParting_ == context.traits.choices(); }
  double secondsSpent() const;
  // From now on it only stops at anything new, which is left for another process to find again.
  bool survivesFork() const { return surroundings_.host.survivesFork(); }
  void becomeHelper();
  void noteDiscovery() { discovered_ = true; }

  const Job& job;
  FindingLog log;
  SearchContext context;
  Heartbeat* heartbeat;
  Printout reference;
  bool comparesOutput = false;
  std::vector<Output> outputs;
  bool moreOutputs = false;
  std::uint64_t mostEffort = ~std::uint64_t{0};
  // An execution that takes more than this without coming to a choice may be going in circles.
  std::uint64_t longestStretch = ~std::uint64_t{0};
  bool isAstray = false;
  Coverage coverage = Coverage::Complete;

 private:
  struct Taken {
    Option option;
    std::optional<Option> natural;
    std::uint32_t deviationsBefore;
  };

  bool atLimit();
  void found(const Finding& finding);
  void noteDeadlock();

  const Surroundings& surroundings_;
  std::optional<Execution> execution_;
  std::vector<Taken> path_;
  std::set<std::vector<std::string>> knownOutputs_;
  std::set<Address> sendsTried_;  // with buffering, at a deadlock
  std::size_t traitsAtBegin_ = 0;
  std::optional<std::size_t> choicesAtParting_;
  std::optional<std::uint64_t> stretchStart_;
  double start_ = 0;
  std::size_t memoryLimit_ = 0;
  bool stopped_ = false;
  bool isHelper_ = false;
  bool discovered_ = false;
  bool observedOutputAtBegin_ = false;
  std::size_t recalledAtBegin_ = 0;
};

}  // namespace mpisim
