#include "simcore/process/own_process.hpp"

#include "simcore/process/sole_rank.hpp"

namespace mpisim::script {
namespace {

own_process::PythonFrames* frames() {
  return own_process::soleRank != nullptr ? own_process::soleRank->python() : nullptr;
}

}  // namespace

bool isThisRank() { return frames() != nullptr && frames()->hasScript(); }
bool isOver() { return isThisRank() && !frames()->isInterpreterAlive(); }
void noteWaitingLine() {
  if (isThisRank()) own_process::soleRank->noteWhereabouts();
}
void noteRejection(const Finding& finding) { frames()->noteRejection(finding); }

}  // namespace mpisim::script
