// Depth-first search of every schedule, or of all that deviate only so often from the natural one.
//
// A choice's ready options are searched first. Any message that one of its promises could get is sent
// without depending on the choice, so it has been seen by then, and only senders on record are promised.
// A choice that seems to have one option is passed without saving anything. If it turns out to have more,
// the way there is gone again.
#pragma once

#include "simcore/explore/forecast.hpp"
#include "simcore/explore/merging/covered_states.hpp"
#include "simcore/explore/search_path.hpp"

namespace mpisim {

class Exhaustive {
 public:
  static constexpr int kAnyNumber = -1;
  struct Scope {
    std::uint32_t pollBound = kFirstPollBound;
    int deviations = kAnyNumber;
    std::uint32_t part = 0;  // the parts together cover all
    std::uint32_t parts = 1;
  };
  Exhaustive(SearchPath& path, const Scope& scope) : path_(path), scope_(scope) {}

  // True if it covered all of its scope. A later call builds on what an earlier one covered.
  bool search(const std::function<bool()>& enough);

  std::uint64_t schedules() const;
  Headway headway() const;
  // Paths that came back to a state on them; a few of each search.
  std::vector<Schedule> circles;

 private:
  struct Parts {  // that a state belongs to
    std::uint32_t first = 0;
    std::uint32_t count = 1;
  };
  struct Result {
    std::uint64_t schedules = 0;
    std::uint64_t steps = 0;
    std::size_t rejoinsAt = kNone;  // the least depth that it leads back to
    bool whole = true;              // no other part has a share in it
  };
  struct Frame {
    Execution::Mark mark;
    CoveredStates::Ticket ticket;
    ChoicePoint point;
    Envelope pattern;  // of a receive
    std::vector<Option> options;
    std::size_t ready = 0;
    std::size_t next = 0;
    int deviations = 0;  // that are left
    bool marked = false;
    bool named = false;  // by its ticket
    bool hasPromises = false;
    bool trusted = false;         // the record of sends is complete for its promises
    bool current = true;          // the execution is still in this state
    std::uint64_t stepsHere = 0;  // from the frame before
    Parts parts;
    Result result;
  };

  bool pass(const std::function<bool()>& enough);
  std::optional<Result> enter(Parts parts, int deviations, bool trusted, std::uint64_t stepsBefore);
  bool isWorthSaving(Frame& frame);
  bool hasRivals(const Frame& frame) const;
  std::optional<Result> lookUp(Frame& frame);
  std::optional<Result> descend(Frame& frame);
  void listPromises(Frame& frame);
  void retrace();
  void take(const Frame& frame, std::size_t option);
  Result leave();
  Parts partsOf(const Frame& frame, std::size_t option) const;
  bool owns(Parts parts) const { return scope_.part - parts.first < parts.count; }

  SearchPath& path_;
  Scope scope_;
  std::optional<CoveredStates> covered_;
  tsl::robin_map<Fingerprint, std::size_t, Fingerprint::Hash> onPath_;  // with their depths
  std::deque<Frame> frames_;  // kept beyond depth_ for their storage
  std::size_t depth_ = 0;
  std::uint64_t total_ = 0;
  bool sawCircle_ = false;
  // Of the first path.
  std::optional<std::size_t> forks_;
  std::set<Address> sitesReturnedTo_;
  std::set<RankId> ranksReturnedTo_;
};

}  // namespace mpisim
