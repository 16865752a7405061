// Says where the ranks of an unfinished execution stand, and what they printed last.
#pragma once

#include "simcore/diagnosis/rank_status.hpp"
#include "simcore/job/outcome.hpp"

namespace mpisim {

class LastLines {
 public:
  void note(RankId rank, std::string_view text);
  std::vector<Standstill::LastLine> all() const;

 private:
  struct Line {
    std::string text;
    bool ended = false;
  };
  std::vector<Line> byRank_;  // of the lowest ranks only
};

Place placeOfRank(const Scene& scene, RankId rank, const RankStatus& status);
// One for each of its threads.
void addPlacesOfRank(const Scene& scene, RankId rank, const RankStatus& status, std::vector<Place>& places);
// Every rank, or those wanted, with a place of its own for the first few at each call.
std::vector<Place> placesOfRanks(const Scene& scene, const std::function<bool(RankId)>& wanted = {});

}  // namespace mpisim
