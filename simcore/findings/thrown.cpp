#include "simcore/findings/thrown.hpp"

#include <fmt/core.h>

namespace mpisim {

void blameException(const Thrown& thrown, Finding& finding) {
  const std::size_t position = finding.places.size();
  finding.places.push_back({{thrown.rank}, thrown.stack, "", "threw the exception here"});
  finding.notes.insert(
      finding.notes.begin(),
      fmt::format(
          "Rank {} threw an exception of type {} at {{@{}}}, and skipped all that follows there. {}",
          thrown.rank, thrown.type, position,
          thrown.caught
              ? "It is now in the handler."
              : "The exception is still in flight: a destructor is running on the way to the handler."));
  // Elsewhere the exception may be a mere circumstance.
  if (finding.kind != FindingKind::Deadlock && finding.code != "collective-mismatch") return;
  finding.fix =
      thrown.caught
          ? "Remove the cause of the exception, or have its handler call MPI_Abort: the other ranks do not "
            "know of it."
          : "Remove the cause of the exception, or catch it before the destructor runs and call MPI_Abort. A "
            "destructor should not communicate while std::uncaught_exceptions() is above 0.";
}

}  // namespace mpisim
