// `run` on several cores.
#include <gtest/gtest.h>

#include "tests/support/command.hpp"

namespace mpisim::test {
namespace {

class LongWork : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_EQ(folder.run("mpicc -O2 -w '" + sourcePath("tests/processes/programs/long_work.c") + "' -o work")
                  .status,
              0);
  }

  std::string allThatComesOf(const std::string& errand, int jobs, const std::string& options = "") const {
    const CommandResult result = folder.run(
        "rm -rf results; echo '41 runs' > log.txt; echo 5 | mpisim run -n 4 --spin-limit 1e9 --json "
        "report.json -j " +
        std::to_string(jobs) + options + " ./work " + errand);
    return std::to_string(result.status) + result.output + result.errors + folder.read("report.json") +
           folder.read("log.txt");
  }

  Workspace folder;
};

TEST_F(LongWork, UsesSeveralCoresOnlyIfAllowed) {
  const std::string command = "MPISIM_LOG=1 mpisim run -n 16 ";
  EXPECT_NE(folder.run(command + "-j 2 ./work none").errors.find("on several cores"), std::string::npos);
  EXPECT_EQ(folder.run(command + "-j 1 ./work none").errors.find("on several cores"), std::string::npos);
}

TEST_F(LongWork, TakesBackItsFilesBeforeItStartsAgain) {
  const auto restartsOf = [&](const std::string& arguments) {
    const CommandResult result = folder.run(
        "rm -rf results; echo '41 runs' > log.txt; MPISIM_LOG=1 mpisim run -n 16 -j 2 ./work " + arguments);
    EXPECT_EQ(result.status, 0) << result.errors;
    return result.errors.find("starting again") != std::string::npos;
  };
  for (const char* arguments : {"none overwrite", "none anew", "chatter anew"}) {
    EXPECT_TRUE(restartsOf(arguments)) << arguments;
    EXPECT_EQ(folder.read("log.txt"), "42") << arguments;
  }
  // The rest of these files may be another job's.
  EXPECT_FALSE(restartsOf("none append"));
  EXPECT_EQ(folder.read("log.txt"), "41 runs\n42");
  EXPECT_FALSE(restartsOf("none update"));
  EXPECT_EQ(folder.read("log.txt"), "42 runs\n");
}

TEST_F(LongWork, DoesNotLoseWhatItHasReadFromAPipe) {
  const CommandResult result = folder.run(
      "mkfifo log.txt; (echo 41 > log.txt; cat log.txt > seen) & mpisim run -n 16 -j 2 ./work none "
      "overwrite; wait");
  EXPECT_CONTAINS(result.errors, "mpisim: ok");
  EXPECT_EQ(folder.read("seen"), "42");
}

TEST_F(LongWork, GivesTheSameBytesOnAnyNumberOfCores) {
  for (const char* errand :
       {"none", "input", "crash", "abort", "exit", "deadlock", "spin", "fork", "file", "poll", "chatter"}) {
    EXPECT_EQ(allThatComesOf(errand, 1), allThatComesOf(errand, 3)) << errand;
  }
  EXPECT_EQ(allThatComesOf("none", 1, " --seed 5"), allThatComesOf("none", 3, " --seed 5"));
}

}  // namespace
}  // namespace mpisim::test
