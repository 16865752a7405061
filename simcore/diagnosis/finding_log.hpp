#pragma once

#include <unordered_map>

#include "simcore/base/fingerprint.hpp"
#include "simcore/diagnosis/place_group.hpp"
#include "simcore/job/job.hpp"
#include "simcore/job/outcome.hpp"

namespace mpisim {

// Equal for findings with one cause, whichever ranks they are about.
std::uint64_t causeOf(const Finding& finding);

// A request that is started again and again overlaps itself. If that ends in a deadlock, the deadlock
// tells the whole story, so it goes first.
void putCausesFirst(std::vector<Evidence>& findings);

// The distinct findings of a job, in the order found, without those that the user has silenced.
class FindingLog {
 public:
  explicit FindingLog(const Job& job) : job_(job) {}

  bool isNew(const Finding& finding) const;
  bool counts(const Finding& finding) const { return finding.isFault() || job_.strict; }
  bool hasFault() const { return hasFault_; }

  // Returns null unless the finding is new. A repeat adds its ranks to the first.
  Evidence* add(const Finding& finding);
  const std::vector<Evidence>& entries() const { return entries_; }
  std::vector<Evidence> take();

 private:
  const Job& job_;
  std::vector<Evidence> entries_;
  std::unordered_map<std::uint64_t, std::size_t> positions_;
  std::unordered_map<std::size_t, PlaceGroup> repeats_;  // by position
  bool hasFault_ = false;
};

}  // namespace mpisim
