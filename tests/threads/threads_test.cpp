// How many threads a rank gets, how long they take, and what schedules and pictures keep of them.
#include <gtest/gtest.h>

#include <sstream>

#include "tests/support/command.hpp"

namespace mpisim::test {
namespace {

std::string threadsSample(const std::string& name) {
  return "'" + sourcePath("tests/threads/programs/" + name) + "'";
}

class Threads : public testing::Test {
 protected:
  struct Team {
    int size = 0;
    double seconds = 0;
  };

  CommandResult expectStatus(int status, const std::string& command) const {
    CommandResult result = folder.run("unset OMP_NUM_THREADS; " + command);
    EXPECT_EQ(result.status, status) << command << "\n" << result.errors;
    return result;
  }

  void buildTeam() const { expectStatus(0, "mpicc -O2 -fopenmp " + threadsSample("team.c") + " -o team"); }

  Team teamOf(const std::string& variables, const std::string& options) const {
    Team team;
    std::istringstream(
        expectStatus(0, "OMP_SCHEDULE=static " + variables + " mpisim run " + options + " ./team").output) >>
        team.size >> team.seconds;
    return team;
  }

  Workspace folder;
};

TEST_F(Threads, ShareTheCoresOfTheirNode) {
  buildTeam();
  const Team alone = teamOf("", "-n 1");
  const Team four = teamOf("", "-n 1 --cores 4");
  EXPECT_EQ(alone.size, 1);
  EXPECT_EQ(four.size, 4);
  EXPECT_NEAR(alone.seconds / four.seconds, 3.9, 0.1);
  EXPECT_EQ(teamOf("", "-n 1 --cores 4").seconds, four.seconds);
  EXPECT_NEAR(teamOf("OMP_SCHEDULE=dynamic,10000", "-n 1 --cores 4").seconds / four.seconds, 1, 0.05);
  EXPECT_NEAR(teamOf("", "-n 2 --cores 4 --ranks-per-node 1").seconds / four.seconds, 1, 0.01);
  EXPECT_NEAR(teamOf("", "-n 1 --cores 4 --processes").seconds / four.seconds, 1, 0.01);
  EXPECT_EQ(teamOf("", "-n 2 --cores 4").size, 2);
  EXPECT_NEAR(teamOf("OMP_NUM_THREADS=' 8,2'", "-n 2 --cores 4").seconds / four.seconds, 2, 0.1);
  EXPECT_CONTAINS(expectStatus(0, "OMP_SCHEDULE=static OMP_NUM_THREADS=4 mpisim run -n 1 ./team").errors,
                  "too few cores");
}

TEST_F(Threads, AListenerHearsWhileTheMainThreadComputes) {
  EXPECT_EQ(expectStatus(0, "mpisim run -n 2 " + threadsSample("listener.c")).output, "0.001 1.000\n");
}

TEST_F(Threads, AScheduleKeepsTheirNumber) {
  expectStatus(
      1, "OMP_SCHEDULE=static OMP_NUM_THREADS=3 mpisim check -n 1 " + threadsSample("team.c") + " fail");
  EXPECT_CONTAINS(expectStatus(1, "OMP_THREAD_LIMIT=2 mpisim replay mpisim-schedules/*").errors,
                  "assertion-failed");
}

TEST_F(Threads, PicturesShowEachOfThem) {
  buildTeam();
  expectStatus(0, "OMP_SCHEDULE=static mpisim run -n 2 --cores 4 --trace trace.json --html page.html ./team");
  EXPECT_CONTAINS(folder.read("trace.json"), R"("rank 1 thread 1")");
  EXPECT_CONTAINS(folder.read("page.html"), R"("threads":4)");
}

TEST_F(Threads, MpisimIsTheRuntimeWhateverTheOrderOfLibraries) {
  expectStatus(0, "mpicc -O2 -fopenmp " + threadsSample("team.c") + " -lgomp -o team");
  EXPECT_EQ(teamOf("", "-n 1 --cores 3").size, 3);
}

TEST_F(Threads, ClangsConstructsWorkAsFibersAndAsProcesses) {
  const std::string source = "'" + sourcePath("tests/programs/threads/openmp_constructs.c") + "'";
  if (folder.run("echo 'int main(){}' | clang -fopenmp -xc -").status != 0)
    GTEST_SKIP() << "no Clang with OpenMP";
  expectStatus(0, "mpicc -cc=clang -fopenmp " + source + " -o constructs");
  for (const char* command : {"run", "check", "run --processes", "check --processes"})
    expectStatus(0, "mpisim " + std::string(command) + " -n 2 ./constructs");
}

TEST_F(Threads, AnAtomicStoreMayHideInAHeaderOnTheIncludePath) {
  const std::string samples = "'" + sourcePath("tests/programs/thread_checks") + "'";
  expectStatus(0, "cp " + samples + "/atomic_store_in_header.c quoted.c");
  expectStatus(0, R"(sed 's/"publish.h"/<publish.h>/' quoted.c > angled.c)");
  for (const char* build : {"quoted.c -I", "angled.c -isystem ", "-cc=clang angled.c -I"})
    expectStatus(0, "mpicc -pthread " + (build + samples) + " && mpisim check -n 1 ./a.out");
}

TEST_F(Threads, PythonKeepsAListener) {
  if (folder.run("/usr/bin/python3 -c 'import mpi4py'").status != 0) GTEST_SKIP() << "no mpi4py";
  expectStatus(0, "mpisim run -n 2 " + threadsSample("listener.py"));
  expectStatus(0, "mpisim check -n 2 " + threadsSample("listener.py"));
}

}  // namespace
}  // namespace mpisim::test
