// What one execution does, for comparing it with the same schedule on another machine.
#pragma once

#include <array>

#include "simcore/job/job.hpp"
#include "simcore/rules/surroundings.hpp"

namespace mpisim {

struct Transcript {
  struct Call {
    TraceKind kind;
    TraceOrigin origin;
    RankId peer;
    int tag;
    std::uint64_t bytes;
  };
  struct OfRank {
    std::vector<Call> calls;             // its sends, receives and collectives
    std::array<std::string, 2> printed;  // on standard output and standard error
  };

  std::vector<OfRank> ranks;
  std::vector<Finding> findings;
  bool whole = false;  // it came to its end within the job's budget
  std::uint64_t work = 0;

  bool shows(const Finding& finding) const;
};

// Of the job's schedule on its machine.
Transcript transcribe(const Job& job, const Surroundings& surroundings);

}  // namespace mpisim
