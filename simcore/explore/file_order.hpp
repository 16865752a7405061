// The order in which the files serve the ranks under `check`.
//
// A request waits until no rank can move, and while a promise is open until that depends on it. This is so
// for every request, which makes a schedule independent of what the search has learned. Once two ranks have
// been seen to race for a resource that is also read, a request that touches it is a choice: it goes now, or
// it gives way to a rival. That is the promise that the next request to conflict with it is the rival's.
#pragma once

#include "simcore/diagnosis/rank_status.hpp"
#include "simcore/explore/choice_point.hpp"
#include "simcore/explore/search_context.hpp"

namespace mpisim {

// With more ranks, keeping track of happens-before is worth its cost only for what is known to be shared.
constexpr int kMostRanksThatLogAllFiles = 256;

class FileOrder {
 public:
  FileOrder(ExecutionState& state, SearchContext& context, RankHost& host)
      : now_(state), context_(context), host_(host) {}

  // The rank's latest step has ended in a request.
  void arrive(RankId rank);
  // Null unless the request has been let go. Then it is carried out, and this is the reply.
  Ref<Blob> serve(RankId rank);

  // Whose turn it is, before any other choice or else after all of them.
  std::optional<RankId> nextTurn(bool afterChoices) const;
  bool isChoice(RankId rank) const;
  // For the sake of a promise.
  bool mayGo(RankId rank) const;
  RankId rivalOf(RankId rank) const { return now_.ranks[rank].fileUser->rival; }

  Option optionToGo(RankId rank) const;
  std::vector<RankId> possibleRivals(RankId rank) const;
  // `pick` is kGoAhead or a rival.
  void decide(RankId rank, int pick);

  RankStatus statusOf(RankId rank) const;

 private:
  FileRequest requestOf(RankId rank) const;
  FileFootprint footprintOf(RankId rank) const;
  const Decision* scriptedFor(RankId rank) const;
  bool isContested(RankId rank) const;
  bool hasLookedEnough(RankId rank) const;
  Origin originOf(RankId rank) const;

  FileUser& edit(RankId rank);
  void queue(RankId rank);
  void log(RankId rank, FileFootprint& footprint);
  void endGivingWay(RankId rival, const FileFootprint& footprint);
  void disturbLoops(const FileFootprint& change);

  ExecutionState& now_;
  SearchContext& context_;
  RankHost& host_;
};

}  // namespace mpisim
