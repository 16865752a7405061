#pragma once

#include "simcore/explore/file_order.hpp"
#include "simcore/explore/lazy_scheduler.hpp"

namespace mpisim {

// Does all that needs no choice: answers the ranks whose waits are over, and applies their steps.
class RankMover {
 public:
  RankMover(ExecutionState& state, SearchContext& context, LazyScheduler& scheduler, FileOrder& files)
      : now_(state), context_(context), scheduler_(scheduler), rules_(scheduler.rules), files_(files) {}

  // Until no rank can move. False if the search must stop.
  bool settle();
  void apply(RankId rank, const Ref<Step>& step);
  // Has the rank begin what its latest step ended in.
  void arriveAtBlock(RankId rank);
  void beginWait(RankId rank);
  void arriveAtCancel(RankId rank, RequestId id);

 private:
  bool tryToAdvance(RankId rank);
  // Picks a complete request that a thread waits for, if the rank is choosing a thread.
  bool wakesThread(RankId rank);
  void advance(RankId rank, Prompt& prompt);
  void end(RankId rank);

  void perform(RankId rank, const action::Sends& sending);
  void perform(RankId rank, const Receive& operation) { rules_.receive(rank, operation.request, operation); }
  void perform(RankId rank, const action::Enters& entering);
  void perform(RankId rank, const action::Completes& completing);
  void perform(RankId rank, const action::Releases& releasing);
  void perform(RankId rank, const action::Writes& writing);
  void perform(RankId /*rank*/, const action::Recalls& recalling) {
    context_.traits.recalledSites.insert(recalling.site);
  }
  void perform(RankId rank, const action::Lingers& lingering);
  void perform(RankId rank, const action::Accesses& accessing);
  void perform(RankId rank, const Ordering& ordering);
  void perform(RankId rank, const Ref<SharedFinding>& finding) { scheduler_.note(rank, finding); }
  void compareOutput(RankId rank, int stream, std::string_view text, bool atEnd);

  ExecutionState& now_;
  SearchContext& context_;
  LazyScheduler& scheduler_;
  Rules<LazyScheduler>& rules_;
  FileOrder& files_;
  Answer answer_;
  std::uint32_t toldThread_ = 0;
  std::uint64_t nextLook_ = 0;
};

}  // namespace mpisim
