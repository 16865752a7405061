// Programs that do not end, or end only if sends are buffered.
#include <gtest/gtest.h>

#include "report/json_report.hpp"
#include "tests/support/command.hpp"

namespace mpisim::test {
namespace {

// The body is on line 8.
std::string programAround(const std::string& body) {
  return R"(#include <mpi.h>
#include <stdio.h>
static char data[1 << 20];
int main(int argc, char** argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
)" + body +
         "\n  return MPI_Finalize();\n}\n";
}

TEST(Unfinished, AProgramThatIsStoppedShowsWhereEachRankStandsAndWhatItPrintedLast) {
  const Workspace work;
  work.write(
      "p.c",
      programAround(
          R"(printf("one\nrank "); printf("%d\n", rank); for (volatile long turn = 0; ; ++turn) MPI_Barrier(MPI_COMM_WORLD);)"));
  for (const std::string command : {"run", "check --accept-bounded"}) {
    const CommandResult result =
        work.run("mpisim " + command + " -n 2 --time-limit 2 --json - p.c 2>&1 >/dev/null");
    EXPECT_EQ(result.status, 3) << result.output;
    EXPECT_CONTAINS(result.output, "--> p.c:8");
    EXPECT_CONTAINS(result.output, "rank 1 printed last: rank 1\n");
    EXPECT_FALSE(contains(result.output, "no fault")) << result.output;
  }
}

TEST(Unfinished, ALoopThatOnlyAnotherScheduleEntersIsNoBoundedAnswer) {
  const Workspace work;
  work.write("p.c", programAround(
                        "int got[2] = {0}; if (rank > 0) MPI_Send(&rank, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);"
                        "for (int i = 0; rank == 0 && i < 2; ++i) MPI_Recv(got + i, 1, MPI_INT, "
                        "MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);"
                        "do MPI_Bcast(got, 1, MPI_INT, 0, MPI_COMM_WORLD); while (got[0] != 1);"));
  const CommandResult result = work.run("mpisim check -n 3 --accept-bounded p.c");
  EXPECT_EQ(result.status, 1);
  EXPECT_CONTAINS(result.errors, "deadlock[endless-exchange]");
}

TEST(AssumedBuffering, CoversStandardSendsOfAnySizeAndIsSaidAndSaved) {
  const Workspace work;
  work.write(
      "p.c",
      programAround(
          "(argc > 1 ? MPI_Ssend : MPI_Send)(data, sizeof data, MPI_CHAR, 1 - rank, 0, MPI_COMM_WORLD);"
          "MPI_Recv(data, sizeof data, MPI_CHAR, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);"));
  ASSERT_EQ(work.run("mpisim cc -g p.c -o p").errors, "");
  for (const std::string command : {"check", "run", "run --seed 1"}) {
    const std::string start = "mpisim " + command + " -n 2 --strict ";
    EXPECT_EQ(work.run(start + "./p").status, 1);
    const CommandResult assumed = work.run(start + "--assume-buffering --json - ./p");
    EXPECT_EQ(assumed.status, 0) << assumed.errors;
    EXPECT_TRUE(assumed.errors.ends_with(", assuming that standard sends are buffered\n")) << assumed.errors;
    EXPECT_TRUE(parseReportJson(assumed.output, "").assumesBuffering);
  }
  EXPECT_EQ(work.run("mpisim check -n 2 --assume-buffering --schedule-dir saved ./p synchronous").status, 1);
  EXPECT_CONTAINS(work.run("mpisim replay saved/*").errors, "assuming that standard sends are buffered");
  work.write("p.toml", "version = 1\nprogram = 'p'\nranks = 2\nassume_buffering = true\n");
  EXPECT_EQ(work.run("mpisim test p.toml").status, 0);
}

}  // namespace
}  // namespace mpisim::test
