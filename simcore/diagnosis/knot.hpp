// Of all the ranks that are stuck, the few that the others are only waiting for.
#pragma once

#include "simcore/diagnosis/rank_status.hpp"

namespace mpisim {

class Knot {
 public:
  struct Position {
    bool done = true;  // ended, or in MPI_Finalize
    Address site = 0;
    Obstacle obstacle;
  };

  // The waits of `suspect` are followed first.
  explicit Knot(const Scene& scene, std::optional<RankId> suspect = {});

  // As many as are asked about their threads, beginning with the cause.
  std::vector<RankId> firstRanks() const;

  std::vector<Position> positions;  // by rank
  std::vector<RankId> stuck;
  std::vector<Wait> waits;
  // A cycle, or one rank that nobody can help. The rank to blame comes first.
  std::vector<RankId> cause;
  bool cyclic = false;
  // The cycle that buffering might break, from a rank that is in a standard send. Empty if there is none.
  std::vector<RankId> cycleOfSend;

 private:
  void survey(const Scene& scene, RankId rank);
  void addWaitsForAbsentMembers(const Scene& scene);
  void findCause(std::optional<RankId> suspect);
  // Up to a rank that waits for no stuck rank in particular, or for one that has been seen.
  std::vector<RankId> waitsFrom(RankId rank, std::vector<bool>& seen) const;
  void findCycleOfSend(const Scene& scene);
};

// Those that the rank waits for, and that buffering would complete.
std::vector<RequestRef> standardSendsOf(const Scene& scene, RankId rank);

}  // namespace mpisim
