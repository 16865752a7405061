#include <gtest/gtest.h>

#include "tests/support/command.hpp"

namespace mpisim::test {
namespace {

std::string programNamed(const std::string& name) {
  return "'" + sourcePath("tests/programs/thread_checks/" + name) + "'";
}

TEST(ThreadChoices, AreSteppedSavedAndReplayed) {
  const Workspace folder;
  const CommandResult stepped =
      folder.run("mpisim step -n 2 " + programNamed("lock_held_across_receive.c"), "2\n2\nsave chosen\n");
  EXPECT_CONTAINS(stepped.errors, "in thread 1 comes next");
  EXPECT_CONTAINS(folder.read("chosen"), "pthread_mutex_lock thread 1 instead-of 0");
  EXPECT_CONTAINS(folder.run("mpisim replay chosen").errors, "deadlock[thread-deadlock]");
}

TEST(ThreadChoices, OpenInGdbOnTheThreadThatHoldsTheLock) {
  const Workspace folder;
  if (folder.run("command -v gdb").status != 0) GTEST_SKIP() << "gdb is not installed";
  folder.run("mpisim check -n 2 " + programNamed("lock_held_across_receive.c"));
  const CommandResult debugged =
      folder.run("mpisim replay --gdb mpisim-schedules/*.schedule 2>&1", "frame\n");
  EXPECT_CONTAINS(debugged.output, " in listen (");
}

TEST(ThreadChoices, GiveTheSameFindingsWithAProcessForEachRank) {
  const Workspace folder;
  for (const auto& [program, code] : {std::pair{"lock_held_across_receive.c", "deadlock[thread-deadlock]"},
                                      std::pair{"ordered_by_messages.c", "error[data-race]"}})
    EXPECT_CONTAINS(
        folder.run("mpicc -pthread " + programNamed(program) + " && mpisim check --processes -n 2 ./a.out")
            .errors,
        code);
}

TEST(ThreadChoices, TheVerdictStatesTheirBound) {
  const CommandResult checked = Workspace().run("mpisim check -n 2 " + programNamed("polling_threads.c"));
  EXPECT_CONTAINS(checked.errors, "The order of threads was bounded");
  EXPECT_CONTAINS(checked.errors, "within the bound noted above");
}

}  // namespace
}  // namespace mpisim::test
