// Depth-first search of every schedule, merging equal states.
//
// A choice's ready options are searched first. Any message that one of its promises could get is sent
// without depending on the choice, so it has been seen by then, and only senders on record are promised.
//
// Forked helpers search the same space in other orders. All that they give back are entries in the table,
// for states with nothing new behind them. So the findings, their order and the count of schedules
// are the same with any number of helpers.
#pragma once

#include <unordered_set>

#include "simcore/explore/search_path.hpp"
#include "simcore/explore/state_table.hpp"

namespace mpisim {

class Exhaustive {
 public:
  Exhaustive(SearchPath& path, std::uint32_t pollBound) : path_(path), pollBound_(pollBound) {}
  ~Exhaustive() { dismissHelpers(); }
  Exhaustive(const Exhaustive&) = delete;
  Exhaustive& operator=(const Exhaustive&) = delete;

  struct Plan {
    int helpers = 0;
    int shard = 1;
    int shardCount = 1;
  };
  // True if it covered all of its shard. A later call builds on what an earlier one covered.
  bool search(const Plan& plan, const std::function<bool()>& enough);

  std::uint64_t schedules() const;
  // A rough guess, from 0 to 1.
  double progress() const;
  // Paths that came back to a state on them; a few of each search.
  std::vector<Schedule> circles;
  // The deviations that led a helper to something new, if one did.
  Schedule helpersLead() const;

 private:
  struct Slots {  // of which each shard owns every shardCount-th
    std::uint32_t first = 0;
    std::uint32_t count = 1;
  };
  struct Result {
    std::uint64_t schedules = 0;
    bool whole = true;
    bool clean = true;
  };
  struct Frame {
    Execution::Mark mark;
    Fingerprint key;
    ChoicePoint point;
    std::vector<Option> options;
    Option natural;
    std::size_t ready = 0;
    std::size_t next = 0;
    bool hasPromises = false;
    bool trusted = false;  // the record of sends is complete for its promises
    bool current = true;   // the execution is still in this state
    bool cleanOnTheWay = true;
    Slots slots;
    Result result;
  };
  struct Lead {
    volatile std::uint32_t count;
    decltype(Heartbeat::deviations) deviations;
  };

  bool pass(const std::function<bool()>& enough);
  std::optional<Result> enter(Slots slots, bool trusted);
  std::optional<Result> descend(Frame& frame);
  Result leave();
  Slots slotsOf(const Frame& frame, std::size_t option) const;
  bool owns(Slots slots) const;
  void noteDiscovery();
  void hireHelpers();
  void dismissHelpers();

  SearchPath& path_;
  std::uint32_t pollBound_;
  Plan plan_;
  StateTable table_;
  std::unordered_map<Fingerprint, Result, Fingerprint::Hash> unclean_;  // of a helper
  std::unordered_set<Fingerprint, Fingerprint::Hash> onPath_;
  std::deque<Frame> frames_;  // kept beyond depth_ for their storage
  std::size_t depth_ = 0;
  std::uint64_t total_ = 0;
  bool sawCircle_ = false;
  int helper_ = 0;  // this process's number; 0 for the one that reports
  std::vector<int> helperProcesses_;
  SharedArray<Lead> lead_{1};
};

}  // namespace mpisim
