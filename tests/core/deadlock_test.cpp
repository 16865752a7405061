#include <gtest/gtest.h>

#include <algorithm>

#include "simcore/diagnosis/place_group.hpp"
#include "simcore/engine/perform.hpp"
#include "tests/core/random_program.hpp"
#include "tests/core/subject.hpp"

namespace mpisim::model {
namespace {

// A collective that returns early ends deadlocks too, and so do other orders of using files.
Program withMessagesOnly(Program program) {
  for (std::vector<Instruction>& code : program)
    std::erase_if(code,
                  [](const Instruction& each) { return each.op == Op::Collective || each.op == Op::File; });
  return program;
}

std::vector<Evidence> findingsOf(const Program& program, bool assumesBuffering) {
  Subject subject(program);
  subject.job.assumesBuffering = assumesBuffering;
  return perform(subject.job, subject.surroundings).findings;
}

TEST(Deadlock, IsPutDownToBufferingIfTheProgramIsRightWithIt) {
  std::uint64_t seen = 0;
  const std::uint64_t seeds = setting("MPISIM_SEEDS", 500);
  for (std::uint64_t seed = 1; seed <= seeds; ++seed) {
    const Program program = withMessagesOnly(randomProgram(seed));
    if (!findingsOf(program, true).empty()) continue;
    for (const Evidence& evidence : findingsOf(program, false)) {
      ++seen;
      EXPECT_EQ(evidence.finding.code, "send-needs-buffering")
          << "seed " << seed << ": " << evidence.finding.message << "\n"
          << listing(program);
    }
  }
  EXPECT_GE(seen, seeds / 200);
}

TEST(PlaceGroup, SaysOfSeveralRanksOnlyWhatHoldsForEach) {
  PlaceGroup group({{2}, {10, 20}, "MPI_Send(count=1, MPI_INT, dest=3)", "sends to rank 3"});
  group.add({{2}, {10, 20}, "MPI_Send(count=5, MPI_INT, dest=3)", "sends to rank 3"});
  EXPECT_EQ(group.joined().call, "MPI_Send(count=1, MPI_INT, dest=3)");
  group.add({{1}, {10, 30}, "MPI_Send(count=1, MPI_FLOAT, dest=2)", "sends to rank 2"});
  const Place place = group.joined();
  EXPECT_EQ(place.ranks, (std::vector<RankId>{1, 2}));
  EXPECT_EQ(place.stack, std::vector<Address>{10});
  EXPECT_EQ(place.call, "MPI_Send(count=1, ..., dest=...)");
  EXPECT_EQ(place.label, "sends to rank 3 (in the case of rank 2)");
}

}  // namespace
}  // namespace mpisim::model
