// Spends a check's budget on the schedules beyond the natural one. Every decision rests on counted work, so
// that all machines, loads and numbers of jobs take the same course.
//
// The likeliest faults come first, then the search of everything. If that will not finish, the rest goes to
// growing bounds and to random schedules.
#pragma once

#include "simcore/explore/exhaustive.hpp"
#include "simcore/explore/parts.hpp"

namespace mpisim {

class SearchPlan {
 public:
  // `budget` is what the search of everything may take.
  SearchPlan(SearchPath& path, Outcome& outcome, std::uint64_t budget, std::uint64_t naturalWork,
             std::uint64_t naturalChoices);

  // It may stop early, for any of the reasons of SearchPath::mustStop.
  void carryOut();
  bool isComplete() const { return isComplete_; }

 private:
  enum class Prospect : std::uint8_t { Complete, Open, Hopeless };

  std::uint64_t effort() const { return path_.context.runner.effort(); }
  std::function<bool()> within(std::uint64_t more) const;
  std::vector<std::uint32_t> ownParts(std::uint32_t parts) const;

  void coverFewDeviations();
  Prospect advance(std::uint64_t until, double hopelessAt);
  bool nothingMerges() const;
  double budgetsWithoutMerging() const;
  void searchWithoutMerging();
  bool searchEverythingInParts();
  void coverGrowingBounds(std::uint64_t budget);
  void sample(std::uint64_t budget);
  void giveBoundedAnswer();
  void concludeComplete(std::uint64_t schedules, bool deepens);
  std::uint32_t deepenPolls();
  void tryCircles(const Exhaustive& search);

  SearchPath& path_;
  Outcome& outcome_;
  const std::uint64_t budget_;
  const std::uint64_t naturalWork_;
  const std::uint64_t naturalChoices_;
  std::optional<Exhaustive> everything_;
  std::uint64_t spentOnEverything_ = 0;
  std::uint64_t withinBound_ = 1;  // schedules
  bool isSpeedingUp_ = true;       // in schedules for the work
  bool isComplete_ = false;
};

}  // namespace mpisim
