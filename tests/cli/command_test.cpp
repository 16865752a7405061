// The built commands, used as a person would.
#include <gtest/gtest.h>

#include "report/json_report.hpp"
#include "tests/support/command.hpp"

namespace mpisim::test {
namespace {

// One executable serves most tests; its first argument picks a behaviour.
const std::string& builtSubject() {
  static const Workspace home;
  static const std::string path = [] {
    home.write("subject.c", readFile(sourcePath("tests/cli/subject.c")));
    EXPECT_EQ(home.run("mpisim cc -g subject.c -o subject").errors, "");
    return home.path("subject");
  }();
  return path;
}

class CommandTest : public testing::Test, protected Workspace {
 protected:
  void SetUp() override { ASSERT_EQ(run("cp '" + builtSubject() + "' subject").status, 0); }

  Report reportIn(const std::string& name) const { return parseReportJson(read(name), name); }
};

const std::string kSendFirst = R"(#include <mpi.h>
static void exchange(int peer) {
  int value = 0;
  MPI_Send(&value, 1, MPI_INT, peer, 0, MPI_COMM_WORLD);
  MPI_Recv(&value, 1, MPI_INT, peer, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}
int main(int argc, char** argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  exchange(1 - rank);
  return MPI_Finalize();
}
)";

TEST_F(CommandTest, ChecksASourceFileWithTheSameBytesEachTimeAndLeavesNothingBehind) {
  write("my code/ring.c", kSendFirst);
  const std::string command = "mkdir -p tmp && TMPDIR=$PWD/tmp mpisim check -n 2 --json - 'my code/ring.c'";
  const CommandResult first = run(command);
  EXPECT_EQ(first.status, 1);
  EXPECT_TRUE(first.errors.starts_with("deadlock[send-needs-buffering]: ")) << first.errors;
  EXPECT_CONTAINS(first.errors, "--> my code/ring.c:4, in exchange");
  EXPECT_CONTAINS(first.errors, " 4 |   MPI_Send(&value, 1, MPI_INT, peer, 0, MPI_COMM_WORLD);");
  EXPECT_CONTAINS(first.errors, "called from my code/ring.c:11, in main");
  EXPECT_TRUE(
      first.errors.ends_with("  mpisim replay mpisim-schedules/ring-send-needs-buffering.schedule\n"));
  EXPECT_CONTAINS(first.output, R"("verdict": "deadlock")");

  const CommandResult second = run(command);
  EXPECT_EQ(second.errors, first.errors);
  EXPECT_EQ(second.output, first.output);
  EXPECT_EQ(run("ls tmp; ls mpisim-schedules").output, "ring-send-needs-buffering.schedule\n");
}

TEST_F(CommandTest, ReplaysFromAnotherFolderWithTheSameInput) {
  const CommandResult checked = run("mpisim check -n 3 --json r.json ./subject race", "41\n");
  ASSERT_EQ(checked.status, 1) << checked.errors;
  EXPECT_EQ(checked.output, "read 41, first from 2\n");
  const ReportedFinding finding = reportIn("r.json").findings.at(0);
  EXPECT_CONTAINS(finding.choices.at(0), "took rank 2's message, not rank 1's");

  const CommandResult replayed =
      run("mkdir far && cd far && mpisim replay --json r.json ../" + finding.replay, "7");
  EXPECT_EQ(replayed.status, 1);
  EXPECT_EQ(replayed.output, checked.output);
  EXPECT_EQ(reportIn("far/r.json").findings.at(0).message, finding.message);

  const CommandResult changed =
      run("sed -i s/race/hello/ " + finding.replay + " && mpisim replay " + finding.replay);
  EXPECT_EQ(changed.status, 2);
  EXPECT_CONTAINS(changed.errors, "step 1");
}

TEST_F(CommandTest, PassesEverythingAfterTheProgramOn) {
  const CommandResult result =
      run("mv subject binary.c; mpisim run -n 1 binary.c echo -n 5 --help -- '[a,b]' '' run");
  EXPECT_EQ(result.status, 0);
  EXPECT_EQ(result.output, "<-n><5><--help><--><[a,b]><><run>");
  EXPECT_TRUE(run("mpisim run -n 1 binary.c echo a 2>&1").output.starts_with("<a>\nmpisim: "));
  EXPECT_CONTAINS(result.errors, "mpisim: ok: 1 rank took");
}

TEST_F(CommandTest, GivesTheSameAddressesWhateverTheSurroundings) {
  const CommandResult plain = run("mpisim run -n 2 ./subject addresses");
  EXPECT_CONTAINS(plain.output, "0x");
  EXPECT_EQ(run("ulimit -S -s 4096; MORE=$(seq 999) mpisim run -n 2 ./subject addresses").output,
            plain.output);
}

TEST_F(CommandTest, RefusesBadInputWithOneMessage) {
  write("broken.c", "int main(void) { return missing; }\n");
  write("cut.schedule", "mpisim-schedule 1\nranks 2\n");
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"mpisim run -n 2 absent.c", "absent.c: no such file"},
      {"mpisim run -n 2 broken.c", "broken.c did not compile"},
      {"mpisim run -n 0 ./subject", "-n: '0' is not a whole number of 1 or more"},
      {"mpisim run -n 1e9 ./subject", "at most 16,000,000 ranks"},
      {"mpisim check ./subject", "give the number of ranks"},
      {"mpisim check -n 2", "name the program"},
      {"mpisim check -n 2 /bin/true", "there is nothing to check"},
      {"mpisim check -n 2 cut.schedule", "neither an executable"},
      {"mpisim check -n 2 --keepgoing ./subject", "did you mean --keep-going?"},
      {"mpisim check -n 2 --shard 3/2 ./subject", "there is no shard 3/2"},
      {"mpisim check -n 2 --silence send-needs-bufering ./subject", "did you mean send-needs-buffering?"},
      {"mpisim check -n 2 --json subject ./subject", "will not write over subject"},
      {"mpisim check -n 2 --json absent/r.json ./subject", "cannot write absent/r.json"},
      {"mpisim chek -n 2 ./subject", "did you mean check?"},
      {"mpisim replay cut.schedule", "cut.schedule is cut short"},
      {"mpisim replay subject", "this is not a schedule file"},
      {"mpisim combine broken.c", "broken.c is not a report"},
      {"mpiexec -n 1 ./subject : -n 1 ./subject", "one program on all ranks"}};
  for (const auto& [command, message] : cases) {
    const CommandResult result = run(command);
    EXPECT_EQ(result.status, 2) << command;
    EXPECT_CONTAINS(result.errors, message);
    EXPECT_EQ(result.errors.find("mpisim: error"), result.errors.rfind("mpisim: error")) << result.errors;
  }
}

TEST_F(CommandTest, SilencesAFindingOnlyAtItsPlaceAndFailsOnWarningsWhenStrict) {
  ASSERT_EQ(run("mpisim check -n 2 --json r.json ./subject leak").status, 0);
  EXPECT_FALSE(has("mpisim-schedules"));
  const ReportedFinding leak = reportIn("r.json").findings.at(0);
  const int line = leak.places.at(0).where().line;
  const auto strictly = [&](const std::string& place) {
    return run("mpisim check -n 2 --strict --silence " + leak.code + place + " ./subject leak").status;
  };
  EXPECT_EQ(strictly(""), 0);
  EXPECT_EQ(strictly("@subject.c:" + std::to_string(line)), 0);
  EXPECT_EQ(strictly("@subject.c:" + std::to_string(line + 1)), 1);
  EXPECT_EQ(strictly("@ject.c"), 1);
}

TEST_F(CommandTest, KnowsOfOptimisedCodeOnlyWhatIsCertain) {
  write("slots.c", R"(#include <mpi.h>
int main(int argc, char** argv) {
  MPI_Init(0, 0);
  if (argc > 1) {
    int few[4] = {0};
    MPI_Bcast(few, 5, MPI_INT, 0, MPI_COMM_SELF);
  } else {
    MPI_Bcast((double[4]){0}, 4, MPI_DOUBLE, 0, MPI_COMM_SELF);
  }
  return MPI_Finalize();
})");
  EXPECT_EQ(run("mpicc -O2 slots.c && mpisim check -n 1 a.out").status, 0);
  EXPECT_CONTAINS(run("mpisim check -n 1 a.out few").errors, "'few' (int[4])");
}

TEST_F(CommandTest, ReportsAWorkerThatDiesWithTheScheduleThatKillsIt) {
  ASSERT_EQ(run("mpisim check -n 3 --json r.json ./subject vanish").status, 1);
  const ReportedFinding finding = reportIn("r.json").findings.at(0);
  EXPECT_EQ(finding.code, "simulation-lost");
  EXPECT_CONTAINS(run("mpisim replay " + finding.replay).errors, "crash[simulation-lost]");
}

TEST_F(CommandTest, AnUnfinishedSearchIsNotOk) {
  const CommandResult limited = run("mpisim check -n 14 --time-limit 0.1 ./subject orders");
  EXPECT_EQ(limited.status, 3);
  EXPECT_CONTAINS(limited.errors, "--time-limit SECONDS");

  // The signal goes once the worker exists.
  const CommandResult interrupted = run(R"(set -m; mpisim check -n 14 ./subject orders &
      until grep -q . /proc/$!/task/$!/children; do sleep 0.01; done; sleep 0.1; kill -INT $!; wait $!)");
  EXPECT_EQ(interrupted.status, 3);
  EXPECT_CONTAINS(interrupted.errors, "but it was interrupted");
}

TEST_F(CommandTest, CombinesShards) {
  run("for k in 1 2 3; do mpisim check -n 5 --shard $k/3 --json $k.json ./subject orders; done");
  EXPECT_EQ(run("mpisim combine 1.json 2.json 3.json").status, 0);
  EXPECT_EQ(run("mpisim combine 1.json 3.json").status, 3);
  run("mpisim check -n 4 --shard 2/3 --json 2.json ./subject orders");
  EXPECT_EQ(run("mpisim combine 1.json 2.json 3.json").status, 2);
}

TEST_F(CommandTest, MpiexecActsAsALauncher) {
  const CommandResult hello =
      run("mpirun --oversubscribe -np 2 --bind-to core -genv WHO you ./subject hello");
  EXPECT_EQ(hello.status, 0);
  EXPECT_EQ(hello.output, "hello you from 0\nhello you from 1\n");
  EXPECT_EQ(hello.errors, "");
  EXPECT_EQ(run("mpiexec -n 2 ./subject status").status, 7);

  EXPECT_EQ(run("mpiexec -n 3 ./subject race", "1").status, 0);
  EXPECT_NE(run("MPISIM_CHECK=1 mpiexec -n 3 ./subject race", "1").status, 0);
  const CommandResult passed = run("MPISIM_CHECK=1 mpiexec -n 2 ./subject race", "5");
  EXPECT_EQ(passed.status, 0);
  EXPECT_EQ(passed.output, "read 5, first from 1\n");
}

TEST_F(CommandTest, ExplainsAndDocumentsEveryCode) {
  EXPECT_CONTAINS(run("mpisim explain 'crash[simulation-lost]'").output, "/* mpisim check -n 2 example.c */");
  const std::string page = readFile(sourcePath("docs/findings.md"));
  for (const std::string& lesson : listFolder(sourcePath("report/lessons"))) {
    EXPECT_TRUE(contains(page, "lessons/" + lesson)) << "docs/findings.md lacks " << lesson;
  }
}

}  // namespace
}  // namespace mpisim::test
