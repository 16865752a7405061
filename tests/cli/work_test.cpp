#include <gtest/gtest.h>

#include "tests/support/command.hpp"

namespace mpisim::test {
namespace {

constexpr const char* kSum = R"(from mpi4py import MPI
start = MPI.Wtime()
part = sum(range(200_000))
print(MPI.Wtime() - start > 1e-4)
assert MPI.COMM_WORLD.allreduce(1) == 2
)";

TEST(Work, IsLeftOutUnlessItIsMeasured) {
  const Workspace space;
  space.write("sum.py", kSum);
  const CommandResult plain = space.run("mpisim run -n 2 sum.py");
  EXPECT_EQ(plain.output, "False\nFalse\n");
  EXPECT_CONTAINS(plain.errors, "Python's computing takes no simulated time");
  EXPECT_FALSE(contains(plain.errors, "mpicc"));

  const std::string command = "mpisim run -n 2 --work sum.work ";
  const CommandResult measured = space.run(command + "sum.py");
  EXPECT_EQ(measured.output, "True\nTrue\n");
  const std::string file = space.read("sum.work");
  const CommandResult repeated = space.run(command + "sum.py");
  EXPECT_EQ(repeated.status, 0);
  EXPECT_TRUE(measured.errors.ends_with("\n" + repeated.errors)) << measured.errors << repeated.errors;
  EXPECT_EQ(space.run(command + "--platform ethernet sum.py").status, 0);

  const auto refusal = [&](const std::string& rest) {
    const CommandResult result = space.run(command + rest);
    return result.status == 2 ? result.errors : "";
  };
  EXPECT_CONTAINS(refusal("sum.py 1"), "other arguments");
  EXPECT_CONTAINS(space.run("mpisim run -n 3 --work sum.work sum.py").errors, "no measurement on 3 ranks");
  EXPECT_EQ(space.read("sum.work"), file);
  space.write("sum.work", file.substr(0, file.rfind(' ')) + "\r\nEND\r\n");
  EXPECT_CONTAINS(refusal("sum.py"), "the ranks did other work");
  space.write("sum.work", file.substr(0, file.rfind("end")));
  EXPECT_CONTAINS(refusal("sum.py"), "cut short");
  space.write("sum.work", "mpisim-work 2\n");
  EXPECT_CONTAINS(refusal("sum.py"), "version 2");
  space.write("sum.work", "my notes\n");
  EXPECT_CONTAINS(refusal("sum.py"), "not a file of measured work");
  space.write("sum.work", file);
  space.write("sum.py", std::string(kSum) + "pass\n");
  EXPECT_CONTAINS(refusal("sum.py"), "before this one was changed");
}

TEST(Work, IsReplayedWithASchedule) {
  const Workspace space;
  space.write("late.py", "from mpi4py import MPI\nsum(range(100_000))\nprint(MPI.Wtime())\nassert False\n");
  const CommandResult first = space.run("mpisim run -n 1 --work late.work late.py");
  const CommandResult again =
      space.run("mpisim replay --work late.work mpisim-schedules/late-assertion-failed.schedule");
  EXPECT_EQ(again.status, 1);
  EXPECT_GT(std::stod(first.output), 1e-4);
  EXPECT_EQ(again.output, first.output);
}

TEST(Work, IsNeededForASpeedUp) {
  const Workspace space;
  space.write("idle.py", "from mpi4py import MPI\nMPI.COMM_WORLD.barrier()\n");
  const std::string table = space.run("mpisim scale -n 2,3 idle.py").output;
  EXPECT_FALSE(contains(table, " 1.00 "));
  EXPECT_CONTAINS(table, "\n  mpisim scale --work idle.work -n 2,3 idle.py\n");
  const std::string measured = space.run("mpisim scale --work idle.work -n 2,3 idle.py").output;
  EXPECT_CONTAINS(measured, " 1.00 ");
  EXPECT_EQ(space.run("mpisim scale --work idle.work -n 2,3 idle.py").output, measured);
}

}  // namespace
}  // namespace mpisim::test
