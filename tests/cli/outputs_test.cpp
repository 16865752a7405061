// What each command may write over.
#include <gtest/gtest.h>

#include "support/text.hpp"
#include "tests/support/command.hpp"

namespace mpisim::test {
namespace {

struct OutputOption {
  std::string before;  // the command, up to the file's name
  std::string after;
  std::string sample;  // one that 0.1.0 wrote
};

const std::vector<OutputOption> kOutputOptions = {
    {"mpisim run -n 1 --json", "./greet", "reports/run.json"},
    {"mpisim check -n 1 --json", "./greet", "reports/ok-1.json"},
    {"mpiexec -n 1 --json", "./greet", "reports/deadlock.json"},
    {"mpisim replay --json", "greet.schedule", "reports/refused.json"},
    {"mpisim combine --json", "old/reports/ok-[12].json", "reports/ok-whole.json"},
    {"mpisim run -n 1 --html", "./greet", "outputs/start-of-run.html"},
    {"mpisim check -n 1 --trace", "./greet", "outputs/trace.json"},
    {"mpisim scale -n 1 --csv", "./greet", "outputs/scale.csv"},
    {"mpisim scale -n 1 --html", "./greet", "outputs/start-of-scale.html"},
    {"mpisim test --junit", "a_scenario.toml", "outputs/junit.xml"},
    {"mpisim test --sarif", "a_scenario.toml", "outputs/results.sarif"}};

class Outputs : public testing::Test, protected Workspace {
 protected:
  void SetUp() override {
    static const Workspace home;
    static const int built = home.run("cp -R " + shellWord(sourcePath("tests/stored/version1")) +
                                      " old && chmod -R u+w old && mpicc old/exercise/greet.c -o greet")
                                 .status;
    ASSERT_EQ(built, 0);
    run("cp -R " + shellWord(home.path()) + "/. .");
    write("a_scenario.toml", "version = 1\nprogram = 'greet'\nranks = 1\n");
    write("greet.schedule", "mpisim-schedule 1\nprogram greet\nranks 1\nmode check\nend\n");
  }

  CommandResult runWith(const OutputOption& option, const std::string& name) const {
    return run(option.before + " " + name + " " + option.after);
  }

  // The command is refused before the program prints anything, and no file changes.
  void expectRefused(const std::string& command, const std::string& message) const {
    const std::string listing = "find . -type f -exec cksum {} + | sort";
    const std::string before = run(listing).output;
    const CommandResult result = run(command);
    EXPECT_EQ(result.status, 2) << command;
    EXPECT_CONTAINS(result.errors, message);
    EXPECT_EQ(result.output, "") << command;
    EXPECT_EQ(run(listing).output, before) << command;
  }
};

TEST_F(Outputs, ReplaceEmptyFilesAndTheirOwnKindFromAnyRelease) {
  for (const OutputOption& option : kOutputOptions) {
    write("out", "");
    EXPECT_EQ(runWith(option, "out").status, 0) << option.before;
    const std::string first = read("out");
    EXPECT_NE(first, "") << option.before;
    EXPECT_EQ(runWith(option, "out").status, 0) << option.before;
    write("out", read("old/" + option.sample) + "\n");
    EXPECT_EQ(runWith(option, "out").status, 0) << option.before;
    EXPECT_EQ(read("out"), first) << option.before;
  }
}

TEST_F(Outputs, ReplaceNothingElse) {
  write("notes", "{\"version\": 1}\n");
  run("ln -s notes link");
  for (const OutputOption& option : kOutputOptions) {
    const std::string otherKind = option.sample.ends_with("trace.json") ? "results.json" : "trace.json";
    for (const std::string& name : {std::string("link"), "old/outputs/" + otherKind})
      expectRefused(option.before + " " + name + " " + option.after, "will not write over " + name);
  }
}

TEST_F(Outputs, APatternThatSlipsIntoTheOptionCostsNoFile) {
  run("cp a_scenario.toml b_scenario.toml");
  expectRefused("mpisim test --junit *_scenario.toml", "will not write over a_scenario.toml");
  expectRefused("mpisim combine --json old/reports/ok-[12].json", "a shard is never replaced");
}

TEST_F(Outputs, AreNeitherInputsNorEachOtherUnderAnyName) {
  run("cp old/reports/run.json r.json; ln r.json hard; : > empty; ln empty twin; ln -s new dangling; ln -s . "
      "here");
  for (const char* pair : {"new --html ./new", "new --trace dangling", "here/new --html new",
                           "empty --html twin", "- --html /dev/stdout"})
    expectRefused(std::string("mpisim run -n 1 --json ") + pair + " ./greet", "need different files");
  expectRefused("mpisim test --junit new --sarif ./new a_scenario.toml", "need different files");
  expectRefused("mpisim scale -n 1 --csv new --html dangling ./greet", "need different files");
  expectRefused("mpisim run -n 1 --json new --schedule-dir new ./greet", "a folder for schedules");

  write("b_scenario.toml", read("a_scenario.toml") + "stdin_file = 'empty'\n");
  for (const char* command : {"run -n 1 --json hard ./greet < r.json", "run -n 1 --json hard ./greet r.json",
                              "combine --json hard r.json", "test --junit twin b_scenario.toml"})
    expectRefused(std::string("mpisim ") + command, "which this command reads");
}

TEST_F(Outputs, GoToDevicesPipesAndOpenFilesWithoutCuttingThem) {
  EXPECT_EQ(run("mpisim run -n 1 --json /dev/null --html /dev/null ./greet").status, 0);
  EXPECT_CONTAINS(run("mpisim run -n 1 --json >(cat) ./greet | cat").output, R"("verdict": "ok")");
  EXPECT_CONTAINS(run("exec 3<>held; mpisim run -n 1 --json held ./greet; cat <&3").output,
                  R"("verdict": "ok")");
  run("echo before > log; mpisim run -n 1 --json /dev/stdout ./greet >> log");
  EXPECT_TRUE(read("log").starts_with("before\nrank 0 has 0.000000\n{\n")) << read("log");

  run("cp old/reports/run.json r.json; chmod 640 r.json; ln -s r.json link; mpisim check -n 1 --json link "
      "./greet");
  EXPECT_CONTAINS(read("r.json"), R"("mode": "check")");
  EXPECT_EQ(run("stat -c %a r.json; readlink link").output, "640\nr.json\n");
}

TEST_F(Outputs, AFailedWriteIsAnErrorAndLeavesThingsAsTheyWere) {
  const std::string shards = " old/reports/fault-[12].json";
  run("cp old/reports/ok-whole.json earlier; : > empty");
  for (const char* name : {"earlier", "empty", "new"})
    expectRefused(std::string("trap '' XFSZ; ulimit -f 1; mpisim combine --json ") + name + shards,
                  "File too large");
  expectRefused("mpisim combine --json -" + shards + " > /dev/full", "No space left");
  expectRefused("mpisim scale -n 1 ./greet > /dev/full", "No space left");
}

TEST_F(Outputs, AFileThatTheProgramWroteMeanwhileIsKept) {
  write("writer.c", R"(#include <mpi.h>
#include <stdio.h>
int main(void) { MPI_Init(0, 0); fputs("results", fopen("out", "w")); return MPI_Finalize(); })");
  EXPECT_EQ(run("mpisim run -n 1 --json out writer.c").status, 2);
  EXPECT_EQ(read("out"), "results");
}

TEST_F(Outputs, OfGradeScenarioAndStepKeepTheUsersFiles) {
  const std::string grade =
      "mpisim grade --single --no-sandbox --out old/outputs old/exercise old/exercise/greet.c";
  EXPECT_EQ(run(grade).status, 0);
  EXPECT_EQ(run(grade).status, 0);
  EXPECT_TRUE(has("old/outputs/marks-earlier-1.csv"));  // it has fewer columns
  EXPECT_FALSE(has("old/outputs/marks-earlier-2.csv"));
  write("old/outputs/feedback.html", "<!DOCTYPE html><p>My remarks");
  expectRefused(grade, "will not write over old/outputs/feedback.html");

  write("case/input.txt", "mine");
  expectRefused("mpisim scenario greet.schedule case", "will not write over case/input.txt");

  EXPECT_CONTAINS(run("echo save greet.schedule | mpisim step -n 2 ./greet").errors, "will not write over");
  EXPECT_EQ(run(": > saved; echo save saved | mpisim step -n 2 ./greet && mpisim replay saved").status, 0);
}

TEST_F(Outputs, UpdatingSchedulesReplacesOnlySchedulesAndEachOnce) {
  const std::string start = "version = 1\nprogram = 'greet'\nranks = 1\nverdict = 'deadlock'\n";
  write("b_scenario.toml", start + "schedules = 'a_scenario.toml'\n");
  expectRefused("mpisim test --update-schedules b_scenario.toml", "is not a schedule");
  write("b_scenario.toml", start + "schedules = 'new/s'\n[[case]]\n[[case]]\n");
  expectRefused("mpisim test --update-schedules b_scenario.toml", "need different files");
}

}  // namespace
}  // namespace mpisim::test
