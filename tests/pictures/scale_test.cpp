#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "support/text.hpp"
#include "tests/pictures/programs.hpp"

namespace mpisim::test {
namespace {

// The cells of one column, with a space after each.
std::string column(const std::string& csv, int index) {
  std::string cells;
  for (std::string_view line : linesOf(csv)) {
    for (int skipped = 0; skipped < index; ++skipped) line.remove_prefix(line.find(',') + 1);
    cells.append(line.substr(0, line.find(','))).append(" ");
  }
  return cells;
}

TEST(Scale, SharedWorkSpeedsUpIdeally) {
  const CommandResult result = Workspace().run("mpisim scale -n 1,2,4,...,16 " + program("shift") + " 1");
  EXPECT_EQ(result.status, 0);
  EXPECT_CONTAINS(result.output, "       16     62.");
  EXPECT_CONTAINS(result.output, "250 ms       4.00        100%       0%\n");
}

TEST(Scale, ContinuesListsOfRanks) {
  const auto ranksOf = [](const std::string& list) {
    return column(Workspace().run("mpisim scale --csv - -n '" + list + "' " + program("shift") + " 1").output,
                  2);
  };
  EXPECT_EQ(ranksOf("2,4,...,9"), "ranks 2 4 6 8 9 ");
  EXPECT_EQ(ranksOf("10,20,...,50"), "ranks 10 20 30 40 50 ");
  EXPECT_EQ(ranksOf("1,3,9,...,30"), "ranks 1 3 9 27 30 ");
  EXPECT_EQ(ranksOf("4, 2, 2"), "ranks 2 4 ");
  for (const char* bad : {"0", "1,x", "1,...,8", "1,2,...", "1,2,5,...,9", "1,2,...,99999", ""}) {
    EXPECT_EQ(ranksOf(bad), "") << bad;
  }
}

TEST(Scale, ComparesProgramsAndPlatformsAndKeepsNamesText) {
  const Workspace folder;
  folder.run("cp " + program("shift") + " =first && cp =first second");
  const CommandResult result = folder.run(
      "mpisim scale -n 2 --platform laptop --platform ethernet --compare second --csv s.csv =first 3");
  EXPECT_EQ(result.status, 0) << result.errors;
  const std::string csv = folder.read("s.csv");
  EXPECT_EQ(column(csv, 0), "program '=first 3 '=first 3 second 3 second 3 ");
  EXPECT_EQ(column(csv, 1), "platform laptop ethernet laptop ethernet ");
}

TEST(Scale, AFailedRunGetsNoFiguresAndFailsTheCommand) {
  const CommandResult result = Workspace().run("mpisim scale -n 1,2,4 --csv - " + program("shift") + " 1 1");
  EXPECT_EQ(result.status, 1);
  EXPECT_EQ(column(result.output, 3), "verdict crash ok ok ");
  EXPECT_CONTAINS(column(result.output, 5), "speedup  1 1.99");
  EXPECT_CONTAINS(result.errors, "shift.c:12");
}

// Of the first series, to two decimals; "-" where there is none.
std::string figures(const std::string& arguments, const std::string& key) {
  const CommandResult result = Workspace().run("mpisim scale --json - " + arguments);
  const auto data = nlohmann::json::parse(result.output);
  std::ostringstream text;
  for (const auto& run : data["series"][0]["runs"]) {
    if (run[key].is_null()) {
      text << "- ";
    } else {
      text << std::round(100 * run[key].get<double>()) / 100 << " ";
    }
  }
  return text.str();
}

TEST(Scale, RefusesAListThatCouldMeanTwoThings) {
  const auto errorsOf = [](const std::string& list) {
    const CommandResult result = Workspace().run("mpisim scale -n " + list + " " + program("shift") + " 1");
    EXPECT_EQ(result.status, 2);
    return result.errors;
  };
  EXPECT_CONTAINS(errorsOf("2,4,...,64"), "write 2,4,8,...,64 to multiply by 2, or 2,4,6,...,64 to add 2");
  EXPECT_CONTAINS(errorsOf("1,2,...,4"), "write 1,2,4 to multiply by 2, or 1,2,3,4 to add 1");
}

TEST(Scale, AsksAboutSuchAListOnATerminal) {
  const Workspace folder;
  const auto ranksAfter = [&](const std::string& answers) {
    const std::string command = "mpisim scale -n 2,4,...,8 --csv s.csv " + program("shift") + " 1";
    EXPECT_CONTAINS(folder.run("script -qec " + shellWord(command) + " /dev/null", answers).output,
                    "[2] 2,4,6,8 to add 2");
    return column(folder.read("s.csv"), 2);
  };
  EXPECT_EQ(ranksAfter("1\n"), "ranks 2 4 8 ");
  EXPECT_EQ(ranksAfter("yes\n 2\n"), "ranks 2 4 6 8 ");
}

TEST(Scale, AFarmsManagerCostsEfficiency) {
  EXPECT_EQ(figures("-n 1,2,4,8 " + program("farm"), "efficiency"), "- 0.5 0.75 0.87 ");
}

TEST(Scale, MeasuresAgainstASerialBaseline) {
  const std::string arguments = "-n 2,4 --baseline " +
                                shellWord('"' + sourcePath("tests/pictures/programs/serial.c") + "\" 210") +
                                " " + program("farm");
  EXPECT_EQ(figures(arguments, "speedup"), "0.5 1.5 ");
  EXPECT_CONTAINS(Workspace().run("mpisim scale " + arguments).output, "serial.c 210, which takes 210 ms.");
}

TEST(Scale, ABaselineThatFailsGivesNoFigures) {
  const CommandResult result =
      Workspace().run("mpisim scale -n 2 --baseline " + program("farm") + " " + program("farm"));
  EXPECT_EQ(result.status, 1);
  EXPECT_EQ(result.output, "");
  EXPECT_CONTAINS(result.errors, "the baseline must succeed on one rank");
}

TEST(Scale, WeakScalingGrowsTheArguments) {
  const std::string weak = "--weak -n 1,4,64 " + program("share");
  EXPECT_EQ(figures(weak + " '{100*n}'", "efficiency"), "1 1 1 ");
  EXPECT_EQ(figures(weak + " '{ N * 100 }'", "speedup"), "1 4 64 ");
  EXPECT_EQ(figures(weak + " '{80*sqrt(n)}0'", "seconds"), "0.8 0.4 0.1 ");
  EXPECT_EQ(figures(weak + " '{1600*cbrt(n)}'", "seconds"), "1.6 0.64 0.1 ");
  EXPECT_EQ(figures("--weak -n 2,4 --baseline " + program("serial") + " " + program("share") + " '{100*n}'",
                    "speedup"),
            "2 4 ");
}

TEST(Scale, SaysWhenSizesAndWeakScalingDoNotGoTogether) {
  const Workspace folder;
  const std::string scale = "mpisim scale -n 1,2 ";
  EXPECT_CONTAINS(folder.run(scale + program("share") + " '{100*n}'").errors, "needs --weak");
  EXPECT_CONTAINS(folder.run(scale + "--weak " + program("share") + " '{100*p}'").errors,
                  "{100*p} is not a size that grows");
  EXPECT_CONTAINS(folder.run(scale + "--weak " + program("share") + " 100").output,
                  "check that the problem grows");
}

TEST(Scale, TradesRanksForThreads) {
  const std::string arguments = "-n 1,2 --threads 1,2 " + program("share") + " 600";
  EXPECT_EQ(figures(arguments, "threads"), "1 1 2 2 ");
  EXPECT_EQ(figures(arguments, "efficiency"), "1 1 0.75 0.75 ");
  EXPECT_CONTAINS(Workspace().run("mpisim scale " + arguments).output,
                  "        2        2      200 ms       3.00         75%");
  EXPECT_EQ(
      column(Workspace().run("OMP_NUM_THREADS=3 mpisim scale -n 1 --csv - " + program("share") + " 1").output,
             10),
      "threads 3 ");
}

TEST(Scale, NamesTheOptionsThatChangeTheTimes) {
  const Workspace folder;
  const std::string command = "mpisim scale -n 2 --platform ethernet --latency 2us --cores 1 --json s.json " +
                              program("shift") + " 1";
  EXPECT_CONTAINS(folder.run(command).output, " 1 on ethernet with --latency 2us --cores 1\n");
  EXPECT_EQ(folder.run(command).status, 0) << "earlier figures may be replaced";
}

}  // namespace
}  // namespace mpisim::test
