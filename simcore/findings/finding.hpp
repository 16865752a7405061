#pragma once

#include <string>
#include <vector>

#include "simcore/base/ids.hpp"

namespace mpisim {

enum class FindingKind : std::uint8_t { Deadlock, Error, Crash, Warning };

// A place in the user's program that has a part in a finding.
struct Place {
  std::vector<RankId> ranks;  // ascending; several when they stand in the same position
  // Return addresses, innermost first. An interrupted instruction is given as its address plus one.
  std::vector<Address> stack;
  std::string call;   // the MPI call there, with its arguments if they are known
  std::string label;  // its part in the finding, such as "waits for rank 1"
};

struct Wait {
  RankId from = 0;
  RankId to = 0;
};

// In `message`, `notes` and `fix`, "{@2}" stands for the source line of places[2] ("line 14").
struct Finding {
  FindingKind kind = FindingKind::Error;
  std::string code;  // stable, such as "send-needs-buffering"
  std::string message;
  std::vector<Place> places;  // the one to blame first
  std::vector<std::string> notes;
  std::string fix;
  std::vector<Wait> waits;  // of a deadlock

  bool isFault() const { return kind != FindingKind::Warning; }
};

}  // namespace mpisim
