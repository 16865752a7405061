// What only shows from outside a job: its files, its output, and how it ends.
#include <gtest/gtest.h>

#include "tests/support/command.hpp"

namespace mpisim::test {
namespace {

std::string program(const std::string& name) {
  return "'" + sourcePath("tests/ranks/programs/" + name) + "'";
}

TEST(Files, CheckLeavesThemAloneAndRunChangesThem) {
  const Workspace folder;
  folder.write("input.txt", "10 20");
  folder.write("old.txt", "");
  ASSERT_EQ(folder.run("mpicc " + program("files.c") + " -o files").status, 0);
  const std::string before = folder.run("ls -A").output;

  const CommandResult checked = folder.run("mpisim check -n 3 --jobs 2 ./files", "7\n");
  EXPECT_EQ(checked.status, 0) << checked.errors;
  EXPECT_CONTAINS(checked.errors, "2 schedules");
  EXPECT_EQ(folder.run("ls -A").output, before);
  EXPECT_EQ(folder.read("input.txt"), "10 20");

  const CommandResult ran = folder.run("mpisim run -n 3 ./files", "7\n");
  EXPECT_EQ(ran.status, 0) << ran.errors;
  EXPECT_EQ(ran.output, "from rank 2\n");
  EXPECT_EQ(folder.read("redirected.txt"), "from rank 1\n");
  EXPECT_EQ(folder.read("never-closed.txt"), "flushed at exit");
  EXPECT_EQ(folder.read("rank2/kept"), std::string(70000, 'c'));
  EXPECT_FALSE(folder.has("old.txt"));
}

TEST(Ranks, StayApartWhenTheyShareStacksAndRepeatExactly) {
  const Workspace folder;
  ASSERT_EQ(folder
                .run("mpicc -shared -fPIC " + program("counter_library.c") + " -o libcounter.so && mpicc " +
                     program("crowd.c") + " -L. -lcounter -Wl,-rpath,'$ORIGIN' -o crowd")
                .status,
            0);
  for (const char* command : {"./crowd", "mpisim run -n 5000 ./crowd", "mpisim check -n 20 ./crowd"}) {
    const CommandResult first = folder.run(command);
    EXPECT_EQ(first.status, 0) << first.errors;
    EXPECT_FALSE(contains(first.errors, "shared library"));
    EXPECT_EQ(folder.run(std::string("PADDING=a-longer-environment ") + command).output, first.output);
  }
}

TEST(Ranks, MergeAlthoughTheyPrintAndAllocate) {
  const Workspace folder;
  // 39,916,800 orders, which no search gets through one by one.
  const CommandResult result = folder.run("mpisim check -n 12 --jobs 1 " + program("busy_gather.c"));
  EXPECT_EQ(result.status, 0) << result.errors;
}

class Mishaps : public testing::Test {
 protected:
  static void SetUpTestSuite() {
    folder = new Workspace;
    ASSERT_EQ(folder->run("mpicxx -g -w " + program("mishaps.cpp") + " -o mishaps").status, 0);
  }
  static void TearDownTestSuite() { delete folder; }

  static CommandResult provoke(const std::string& command, const std::string& name) {
    return folder->run("mpisim " + command + " -n 2 --spin-limit 500000000 ./mishaps " + name);
  }

  static std::string placeOf(const std::string& name) {
    const std::string found =
        folder->run("grep -nF 'asked(\"" + name + "\")' " + program("mishaps.cpp")).output;
    return "mishaps.cpp:" + found.substr(0, found.find(':'));
  }

  static inline const Workspace* folder = nullptr;
};

struct Expected {
  const char* name;
  const char* words;
};

TEST_F(Mishaps, CrashesNameTheirCauseAndLineAndKeepTheOutput) {
  for (const Expected& each : std::initializer_list<Expected>{
           {"null", "rank 1 used a null pointer"},
           {"call", "rank 1 used a null pointer"},
           {"wild", "memory that it does not have"},
           {"division", "divided an integer by zero"},
           {"trap", "illegal instruction"},
           {"literal", "wrote to read-only memory"},
           {"array", "stack overflow"},
           {"abort", "called abort()"},
           {"signal", "SIGTERM"},
           {"exception", "std::out_of_range: row 12"},
           {"integer", "exception of type int"},
           {"stack-free", "did not come from malloc"},
           {"inner-free", "did not come from malloc"},
           {"lock", "waits for a lock"},
       }) {
    for (const char* command : {"run", "check"}) {
      SCOPED_TRACE(std::string(command) + " " + each.name);
      const CommandResult result = provoke(command, each.name);
      EXPECT_EQ(result.status, 1);
      EXPECT_CONTAINS(result.output, "last words");
      EXPECT_CONTAINS(result.errors, each.words);
      EXPECT_CONTAINS(result.errors, placeOf(each.name));
    }
  }
  EXPECT_CONTAINS(provoke("check", "recursion").errors, "stack overflow");
}

TEST_F(Mishaps, ALoopWithoutMpiIsProvedEndlessOrStoppedAtTheBudget) {
  for (const std::string name : {"spin", "calls"}) {
    const CommandResult proved = folder->run("mpisim run -n 2 ./mishaps " + name);
    EXPECT_CONTAINS(proved.errors, "changes nothing");
    EXPECT_CONTAINS(proved.errors, placeOf(name));
  }
  const CommandResult stopped = provoke("run", "count");
  EXPECT_CONTAINS(stopped.errors, "after 500000000 instructions");
  EXPECT_CONTAINS(stopped.errors, placeOf("count"));
}

TEST_F(Mishaps, WhatCannotBeSimulatedIsRefusedByName) {
  for (const char* name : {"alarm"}) {
    const CommandResult result = provoke("check", name);
    EXPECT_EQ(result.status, 2) << name;
    EXPECT_CONTAINS(result.errors, name);
    EXPECT_CONTAINS(result.errors, placeOf(name));
  }
  const CommandResult ran = provoke("run", "system");
  EXPECT_EQ(ran.status, 0) << ran.errors;
  EXPECT_EQ(ran.output, "last words and more\n");
}

TEST_F(Mishaps, AJobThatDoesNotFitSaysSo) {
  const CommandResult result = folder->run("ulimit -v 1000000; mpisim run -n 4000 ./mishaps nothing");
  EXPECT_EQ(result.status, 2);
  EXPECT_CONTAINS(result.errors, "does not fit");
}

}  // namespace
}  // namespace mpisim::test
