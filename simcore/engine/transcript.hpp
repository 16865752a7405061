// What one execution does, for comparing it with the same schedule on another machine.
#pragma once

#include <array>
#include <optional>

#include "simcore/job/job.hpp"
#include "simcore/rules/surroundings.hpp"

namespace mpisim {

// Outcome::work makes light of computation. A load weighs it by the time that it takes.
constexpr std::uint64_t loadOf(std::uint64_t work, std::uint64_t instructions) {
  return work + instructions / 1500;
}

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
    std::vector<Fingerprint> written;    // to files, without the bytes that may be unset
  };

  std::vector<OfRank> ranks;
  std::vector<Finding> findings;
  bool whole = false;  // it came to its end within the limits
  std::uint64_t work = 0;
  std::uint64_t load = 0;

  bool shows(const Finding& finding) const;
};

// Where two transcripts part. One that was cut short is compared as far as it goes.
struct Difference {
  RankId rank;
  const char* verb;  // such as "prints"
  std::string one;   // these two say what each has there; they may be empty
  std::string other;
  Address site = 0;
};
std::optional<Difference> differenceBetween(const Transcript& one, const Transcript& other);

// Of the job's schedule on its machine.
Transcript transcribe(const Job& job, const Surroundings& surroundings, std::uint64_t mostLoad);

}  // namespace mpisim
