#include "simcore/diagnosis/file_race.hpp"

#include <fmt/core.h>

#include "simcore/diagnosis/misuse.hpp"

namespace mpisim {

Finding fileRaceBetween(const RankAccess& earlier, const RankAccess& later) {
  const auto place = [](const RankAccess& each) {
    return placeAt(each.rank, each.access.origin, each.access.writes != 0 ? "writes them" : "reads them");
  };
  Finding finding{
      FindingKind::Error,
      "file-conflict",
      fmt::format(
          "rank {}'s {} and rank {}'s {} both reach bytes {} to {} of a file, and nothing puts them in order",
          earlier.rank, earlier.access.origin.call(), later.rank, later.access.origin.call(),
          later.access.begin, later.access.end - 1),
      {place(later), place(earlier)},
      {},
      "Complete the first access, with MPI_Wait or the call that ends in _end, before the second begins."};
  if (earlier.rank == later.rank) return finding;
  finding.notes.emplace_back(
      "Collective reads and writes, and MPI_File_sync, need not wait for the other ranks.");
  finding.fix =
      "Give each rank its own part of the file, with an offset or a view; or put MPI_File_sync, MPI_Barrier "
      "and MPI_File_sync between the two.";
  return finding;
}

}  // namespace mpisim
