#include <csignal>

#include "tests/launcher/launcher_fixture.hpp"

namespace mpisim::test {
namespace {

using LostOutput = LauncherTest;

TEST_F(LostOutput, IsAnErrorInEveryCommand) {
  const std::string scenario = shellWord(sourcePath("scenarios/tags-differ"));
  for (const std::string& command : std::vector<std::string>{
           "mpiexec -n 2 ./subject lines", "mpiexec -n 2 ./subject lines 100000",
           "mpisim run -n 2 ./subject lines", "mpisim check -n 2 --json - ./subject shift",
           "MPISIM_CHECK=1 mpiexec ./subject lines", "mpisim run -n 2 --json - ./subject shift",
           "mpisim scale -n 1,2 ./subject shift", "mpisim --version", "mpisim --help", "mpisim run --help",
           "mpisim platforms", "mpisim explain", "mpisim explain wait-cycle"}) {
    const CommandResult result = run(command + " >/dev/full");
    EXPECT_EQ(result.status, 2) << command;
    EXPECT_CONTAINS(result.errors, "standard output: No space left on device") << command;
  }
  EXPECT_CONTAINS(run("THEN_HANG=1 mpisim check -n 1 ./subject lines >/dev/full").errors, "output was lost");
  EXPECT_EQ(run("mpisim test " + scenario + " 2>/dev/full").status, 2);
  EXPECT_EQ(run("mpiexec ./subject lines >&-").status, 2);
  EXPECT_EQ(run("mpiexec ./subject errors 2>/dev/full").status, 2);
  EXPECT_EQ(run("mpisim run -n 1 ./subject shift 2>/dev/full").status, 2);
}

TEST_F(LostOutput, IsNoErrorIfNothingWasToBeWritten) {
  EXPECT_EQ(run("mpiexec -n 2 ./subject shift >/dev/full 2>/dev/full").status, 0);
}

TEST_F(LostOutput, NoneIsLostToASlowReaderOfAPipeThatDoesNotBlock) {
  EXPECT_EQ(
      run("(dd oflag=nonblock count=0 status=none; mpiexec ./subject lines 100000) | (sleep 0.3; wc -l)")
          .output,
      "100000\n");
}

TEST_F(LostOutput, AClosedPipeEndsAnEndlessRunQuietly) {
  for (const std::string start : {"", "trap '' PIPE; "}) {
    const CommandResult result = run(start + "set -o pipefail; mpiexec ./subject lines -1 | head -1");
    EXPECT_EQ(result.status, 128 + SIGPIPE);
    EXPECT_EQ(result.output, "line 0\n");
    EXPECT_EQ(result.errors, "");
  }
}

TEST_F(LostOutput, WithAClosedPipeTheFilesAreWrittenAsEver) {
  const std::string command =
      "mpisim run -n 2 --json r.json --html p.html --trace t.json ./subject lines 20000";
  ASSERT_EQ(run(command + " >/dev/null && mkdir whole && mv r.json p.html t.json whole").status, 0);
  EXPECT_EQ(run("set -o pipefail; " + command + " 2>&1 | head -1").status, 128 + SIGPIPE);
  for (const std::string name : {"r.json", "p.html", "t.json"}) {
    EXPECT_TRUE(read(name) == read("whole/" + name)) << name;
  }
  run("mpisim run -n 2 --json - --html other.html ./subject lines 20000 | head -1");
  EXPECT_TRUE(has("other.html"));
}

}  // namespace
}  // namespace mpisim::test
