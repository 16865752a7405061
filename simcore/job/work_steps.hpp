// How measured work passes between the command and the ranks' processes. A step is the processor time that a
// rank uses outside MPI before it next uses the port.
#pragma once

#include <cstdint>
#include <string>

#include "simcore/base/ids.hpp"

namespace mpisim {

// In nanoseconds.
using WorkStep = std::uint64_t;

// Names a folder with these files of WorkSteps. A rank that is given none measures its own.
constexpr const char* kWorkFolderVariable = "MPISIM_WORK_FOLDER";
inline std::string givenStepsIn(const std::string& folder, RankId rank) {
  return folder + "/given-" + std::to_string(rank);
}
inline std::string takenStepsIn(const std::string& folder, RankId rank) {
  return folder + "/taken-" + std::to_string(rank);
}

}  // namespace mpisim
