#include <gtest/gtest.h>

#include "support/text.hpp"
#include "tests/pictures/programs.hpp"

namespace mpisim::test {
namespace {

class Step : public testing::Test {
 protected:
  CommandResult step(const std::string& commands, int ranks = 3) const {
    return folder.run("mpisim step -n " + std::to_string(ranks) + " " + program("race"), commands);
  }

  Workspace folder;
};

TEST_F(Step, ShowsTheRanksAndTheOpenChoice) {
  const CommandResult result = step("");
  EXPECT_EQ(result.status, 0);
  EXPECT_CONTAINS(result.errors, "MPI_Send(&report, 1, MPI_INT, 0, 0, MPI_COMM_WORLD)");
  EXPECT_CONTAINS(result.errors, "race.c:10 takes rank 1's message (default)\n  [2] rank 0's MPI_Recv");
}

TEST_F(Step, TheChoiceDecidesTheOutcome) {
  const CommandResult natural = step("1\nrun\n");
  EXPECT_EQ(natural.status, 0);
  EXPECT_EQ(natural.output, "got 10\ngot 20\n");
  const CommandResult other = step("2\nrun\n");
  EXPECT_EQ(other.status, 1);
  EXPECT_EQ(other.output, "got 20\ngot 10\n");
  EXPECT_CONTAINS(other.errors, "first == 10");
}

TEST_F(Step, GoesBackFromTheEndToEachChoice) {
  const CommandResult result = step("3\nrun\nback\n2\nrun\nrestart\nrun\n", 4);
  EXPECT_EQ(result.output,
            "got 30\ngot 10\ngot 20\n"
            "got 20\ngot 10\n"
            "got 10\ngot 20\ngot 30\n");
  EXPECT_EQ(result.status, 0);
}

TEST_F(Step, StaysAtADeadlockUntilToldToBuffer) {
  const std::string command = "mpisim step -n 2 " + program("faults") + " send";
  EXPECT_EQ(folder.run(command, "run\n").status, 1);
  EXPECT_EQ(folder.run(command, "1\n").status, 0);
}

TEST_F(Step, SavesAScheduleForReplayAndForItself) {
  EXPECT_EQ(step("3\n2\nsave my race.schedule\n", 4).status, 1);
  const std::string expected = "got 30\ngot 20\ngot 10\n";
  const CommandResult replayed = folder.run("mpisim replay 'my race.schedule'");
  EXPECT_EQ(replayed.status, 1);
  EXPECT_EQ(replayed.output, expected);
  EXPECT_EQ(folder.run("mpisim step 'my race.schedule'", "next\nrun\n").output, expected);
  EXPECT_EQ(folder.run("mpisim step --from 'my race.schedule'", "1\nrun\n").output,
            "got 10\ngot 20\ngot 30\n");
}

TEST_F(Step, FollowsTheScheduleThatCheckSaved) {
  ASSERT_EQ(folder.run("mpisim check -n 3 " + program("race")).status, 1);
  const CommandResult result = folder.run("mpisim step mpisim-schedules/*failed.schedule", "next\n");
  EXPECT_CONTAINS(result.errors, "takes rank 2's message (default)");
  EXPECT_EQ(result.status, 1);
}

TEST_F(Step, TakesCommandsAsPeopleSaveThem) {
  EXPECT_EQ(step("\xEF\xBB\xBF 2 \r\n\r\n# a comment\r\nRUN").output, "got 20\ngot 10\n");
}

TEST_F(Step, StopsAtAPipedMistakeAndLosesNoFile) {
  folder.write("notes.txt", "precious");
  for (const char* commands : {"7\nrun\n", "0\n", "jump\n", "back\n", "run\n1\n", "save notes.txt\n"}) {
    EXPECT_EQ(step(commands).status, 2) << commands;
  }
  EXPECT_EQ(folder.read("notes.txt"), "precious");
}

TEST_F(Step, OnATerminalForgivesMistakesAndTakesEnterForTheDefault) {
  const CommandResult result = folder.run(
      "script -qec " + shellWord("mpisim step -n 3 " + program("race")) + " /dev/null", "7\n\nquit\n");
  EXPECT_EQ(result.status, 0);
  EXPECT_CONTAINS(result.output, "there is no option 7");
  EXPECT_CONTAINS(result.output, "got 20");
}

// All that gdb prints in a session on the first fault that `search` finds.
std::string debug(const std::string& search, const std::string& commands) {
  const Workspace folder;
  EXPECT_EQ(folder.run("mpisim " + search + " 2>&1 | tail -n 1 > hint").status, 0);
  return folder.run("sed 's/ replay / replay --gdb /' hint > debug && sh debug 2>&1", commands).output;
}

TEST(Gdb, StopsAtAnAssertionInTheScheduleThatBreaksIt) {
  const std::string session = debug("check -n 3 " + program("race"), "print first\nprint myRank\n");
  EXPECT_CONTAINS(session, "in rank 0.");
  EXPECT_CONTAINS(session, "$1 = 20");
  EXPECT_CONTAINS(session, "$2 = 0");
}

TEST(Gdb, StopsInTheFaultyRankWithItsLocalsAndGlobals) {
  for (const std::string fault : {"null", "misuse", "abort", "exit"}) {
    const std::string mode = fault == "null" || fault == "abort" ? "check" : "run";
    const std::string session =
        debug(mode + " -n 3 " + program("faults") + " " + fault, "print rank\nprint badge\n");
    EXPECT_CONTAINS(session, "in rank 2.");
    EXPECT_CONTAINS(session, "if (!strcmp(fault, \"" + fault);
    EXPECT_CONTAINS(session, "$1 = 2\n");
    EXPECT_CONTAINS(session, "$2 = 102\n");
  }
}

TEST(Gdb, StopsAtAStackOverflow) {
  const std::string session = debug("run -n 3 " + program("faults") + " overflow", "print badge\n");
  EXPECT_CONTAINS(session, "in descend");
  EXPECT_CONTAINS(session, "$1 = 102\n");
}

TEST(Gdb, ShowsEveryRankOfADeadlock) {
  const std::string session = debug("check -n 3 " + program("faults") + " hang",
                                    "mpi-ranks\nmpi-stack 2\nmpi-stack 3\nprint badge\nprint source\n");
  EXPECT_CONTAINS(session, "rank 2 in MPI_Recv");
  EXPECT_CONTAINS(session, "is in misbehave");
  EXPECT_CONTAINS(session, "no such rank");
  EXPECT_CONTAINS(session, "$1 = 100\n");
  EXPECT_CONTAINS(session, "$2 = 2\n");
}

TEST(Gdb, CommandsWorkInFortran) {
  const std::string source = shellWord(sourcePath("tests/pictures/programs/stuck.f90"));
  const std::string session =
      debug("run -n 2 " + source, "mpi-stack 1\nmpi-break 1 stuck.f90:8\nrun\nprint me\n");
  EXPECT_CONTAINS(session, "stuck.f90:8).");
  EXPECT_CONTAINS(session, "$1 = 1\n");
}

// Addresses are random, as they are in a container.
TEST(Gdb, BreaksInOneRankOnly) {
  const std::string session = debug(
      "run -n 3 " + program("faults") + " null",
      "set disable-randomization off\nmpi-break 1 awaitRank\nrun\nprint badge\ncontinue\nprint badge\n");
  EXPECT_CONTAINS(session, "$1 = 101\n");
  EXPECT_CONTAINS(session, "$2 = 102\n");
}

}  // namespace
}  // namespace mpisim::test
