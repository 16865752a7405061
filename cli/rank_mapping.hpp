// How many ranks a launcher starts, and on which nodes. A simulated node has one socket, and its cores are
// alike, so only the choice of the node matters.
#pragma once

#include "cli/command.hpp"
#include "simcore/job/job.hpp"

namespace mpisim {

class RankMapping {
 public:
  explicit RankMapping(Job& job) : job_(job) {}

  void declare(Options& options);
  // Once the options are parsed. Without -n, the ranks fill the hosts. Throws Refusal.
  void settle();

 private:
  void mapBy(const std::string& policy);
  void modify(const std::string& modifier);
  void settleOrder();

  Job& job_;
  bool byNode_ = false;
  std::string rankBy_;
  bool withinSlots_ = false;
  bool severalCoresEach_ = false;
};

}  // namespace mpisim
