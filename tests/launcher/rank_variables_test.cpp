#include "tests/launcher/launcher_fixture.hpp"

namespace mpisim::test {
namespace {

using RankVariables = LauncherTest;

TEST_F(RankVariables, EachRankSeesItsOwn) {
  const std::string arguments =
      " -n 3 ./subject variables PMI_RANK PMI_SIZE OMPI_COMM_WORLD_RANK OMPI_COMM_WORLD_SIZE PMI_OTHER";
  for (const std::string command : {"mpiexec", "THEN_HANG=1 mpisim check", "PMI_RANK=9 mpisim run"}) {
    EXPECT_EQ(sortedOutput(command + arguments), "0: 0 3 0 3 unset 1: 1 3 1 3 unset 2: 2 3 2 3 unset\n");
  }
}

TEST_F(RankVariables, LocalOnesFollowThePlacement) {
  const std::string arguments =
      " -n 3 ./subject variables MPI_LOCALRANKID MPI_LOCALNRANKS OMPI_COMM_WORLD_LOCAL_RANK "
      "OMPI_COMM_WORLD_LOCAL_SIZE OMPI_COMM_WORLD_NODE_RANK";
  EXPECT_EQ(sortedOutput("mpiexec --cores 2" + arguments), "0: 0 2 0 2 0 1: 1 2 1 2 1 2: 0 1 0 1 0\n");
  EXPECT_EQ(sortedOutput("mpiexec --cores 2 --placement round-robin" + arguments),
            "0: 0 2 0 2 0 1: 0 1 0 1 0 2: 1 2 1 2 1\n");
  EXPECT_EQ(sortedOutput("THEN_HANG=1 mpisim check" + arguments), "0: 0 3 0 3 0 1: 1 3 1 3 1 2: 2 3 2 3 2\n");
}

TEST_F(RankVariables, AreInEnvironAndReachCommands) {
  for (const std::string command : {"mpiexec", "mpisim check"}) {
    EXPECT_EQ(sortedOutput(command + " -n 2 " + launcherProgram("environ.c")), "PMI_RANK=0 PMI_RANK=1\n");
  }
  EXPECT_EQ(sortedOutput("mpiexec -n 2 " + launcherProgram("environ.f90")), "0 1\n");
  EXPECT_EQ(sortedOutput("mpiexec -n 2 ./subject shell 'echo $PMI_RANK/$PMI_SIZE'"), "0/2 1/2\n");
  EXPECT_EQ(sortedOutput("mpiexec -n 2 ./subject unset PMI_RANK PMIX_RANK"), "0: unset 0 1: unset 1\n");
}

}  // namespace
}  // namespace mpisim::test
