// Where the threads of a rank stand, in the words of a report.
#pragma once

#include "simcore/diagnosis/rank_status.hpp"

namespace mpisim {

// Empty for a rank that has no thread but the one that is in MPI.
std::vector<ThreadStatus> threadsOf(const Scene& scene, RankId rank);
// What keeps a thread that is in MPI from going on.
std::vector<Obstacle> obstaclesOf(const Scene& scene, RankId rank, const ThreadStatus& thread);
Place placeOfThread(const Scene& scene, RankId rank, const ThreadStatus& thread);
// Adds it, or its ranks to an equal place.
void addPlaceOrRanks(std::vector<Place>& places, Place place);

}  // namespace mpisim
