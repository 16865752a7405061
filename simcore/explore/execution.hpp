// One execution under the rules of `check`, moved from choice to choice.
//
// No send is buffered and every collective synchronises until a choice demands otherwise, so a state
// in which nothing can move is a deadlock that MPI allows. An option that is not ready yet is a promise:
// the execution follows who waits for whom, and buffers or releases only what the promise cannot be kept
// without. If that leads in a circle, no such execution exists.
#pragma once

#include "simcore/explore/options.hpp"
#include "simcore/explore/receive_pools.hpp"
#include "simcore/explore/state_fingerprint.hpp"
#include "simcore/rules/surroundings.hpp"

namespace mpisim {

class Execution {
 public:
  enum class Halt : std::uint8_t {
    Choice,
    Stuck,  // at the ChoicePoint::Kind::Stuck
    Finished,
    Impossible,
    Stopped,  // by shouldStop or a refusal
  };

  // Begins at the start of the program. Ranks exist only once, so an earlier execution cannot go on.
  Execution(SearchContext& context, const Surroundings& surroundings);

  Halt proceed();
  const ChoicePoint& choice() const { return choice_; }
  // With no promise outstanding, this may be made instead.
  std::optional<ChoicePoint> choiceOf(RankId rank) { return options_.choiceOf(rank); }
  void addReadyOptions(const ChoicePoint& point, std::vector<Option>& options) {
    options_.add(point, Options::Wanted::Ready, options);
  }
  void addPromises(const ChoicePoint& point, std::vector<Option>& options) {
    if (!pools_.isFull(point)) options_.add(point, Options::Wanted::Promised, options);
  }
  void take(const Option& option);
  void buffer(RequestRef send) { scheduler_.completeEarly(send); }
  void traceInto(TraceSink* sink) { scheduler_.rules.tracer = Tracer(sink); }

  Fingerprint fingerprint() { return fingerprint_.update(); }
  const StateFingerprint& prints() const { return fingerprint_; }
  Fingerprint arrivalOrder() { return fingerprint_.ofArrivalOrder(); }
  struct Mark {
    ExecutionState::Mark state;
    StateFingerprint::Mark fingerprint;
    ChoicePoint choice;
  };
  // Only after fingerprint(), with no step in between.
  void mark(Mark& into);
  void rewind(const Mark& to);
  Scene scene();

  ExecutionState now;

 private:
  // False if the rank's request is no choice, and has been let go.
  bool offerFiles(RankId rank);
  void takeBlockOption(const Option& option);
  void takeThreadOption(RankId rank, std::uint32_t position);
  RankStatus statusOf(RankId rank) const;

  SearchContext& context_;
  RankHost& host_;
  LazyScheduler scheduler_;
  FileOrder files_;
  RankMover mover_;
  Polling polling_;
  Demand demand_;
  Options options_;
  ReceivePools pools_;
  StateFingerprint fingerprint_;
  ChoicePoint choice_;
};

}  // namespace mpisim
