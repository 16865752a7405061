// Files that mpisim 0.1.0 wrote or read must mean the same in every later release.
// Never regenerate version1/: a failure here is a fault in mpisim.
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "report/json_report.hpp"
#include "support/processor.hpp"
#include "support/text.hpp"
#include "tests/support/command.hpp"

namespace mpisim::test {
namespace {

// A copy of the samples, with their program built.
const Workspace& samples() {
  static const Workspace copy;
  static const CommandResult prepared =
      copy.run("cp -R " + shellWord(sourcePath("tests/stored/version1")) +
               "/. . && chmod -R u+w . && mpisim cc -g choices.c -o choices");
  EXPECT_EQ(prepared.status, 0) << prepared.errors;
  return copy;
}

std::string findingsIn(const std::string& reportName) {
  std::string text;
  for (const ReportedFinding& finding : parseReportJson(samples().read(reportName), reportName).findings) {
    text += (text.empty() ? "" : " ") + finding.code;
    if (!finding.places.empty()) text += ":" + std::to_string(finding.places.front().where().line);
  }
  return "[" + text + "]";
}

// As a line of replays.txt.
std::string replayOf(const std::string& schedule, const CommandResult& result) {
  std::string text = schedule + " " + std::to_string(result.status) + " " + findingsIn("replay.json");
  for (const std::string_view line : linesOf(result.output)) text += " " + std::string(line);
  return std::string(trimmed(text));
}

TEST(Version1, SchedulesMakeTheSameChoicesAndGiveTheSameFindings) {
  const std::string expected = samples().read("replays.txt");
  std::size_t replayed = 0;
  for (const std::string& name : listFolder(samples().path())) {
    if (!name.ends_with(".schedule")) continue;
    const std::size_t start = expected.find("\n" + name + " ") + 1;
    const CommandResult result = samples().run("mpisim replay --json replay.json " + name);
    EXPECT_EQ(replayOf(name, result), expected.substr(start, expected.find('\n', start) - start))
        << result.errors;
    ++replayed;
  }
  EXPECT_EQ(replayed + 1, linesOf(expected).size());
}

// Both processors saved the same bytes for the faults that `check` finds, and different ones for the timed
// run.
TEST(Schedules, TravelBetweenTheProcessors) {
  const Workspace folder;
  folder.run("cp " + shellWord(sourcePath("tests/stored/travelled")) +
             "/* . && mpisim cc -g faults.c -o faults");
  for (const auto& [fault, output, line] : {std::tuple{"division", "312\n", "29"},
                                            {"threads", "231\n", "45"},
                                            {"unset", "", "50"},
                                            {"files", "", "55"}}) {
    const CommandResult result =
        folder.run(std::string("mpisim replay --program faults ") + fault + ".schedule");
    EXPECT_EQ(result.status, 1) << result.errors;
    EXPECT_EQ(result.output, output);
    EXPECT_CONTAINS(result.errors, std::string("--> faults.c:") + line);
  }
  for (const auto& [processor, output] :
       {std::pair<std::string, std::string>{"x86_64", "2060114772\n"}, {"aarch64", "1001229354\n"}}) {
    const CommandResult result = folder.run("mpisim replay farm-" + processor + ".schedule");
    EXPECT_EQ(result.output, output);
    EXPECT_EQ(contains(result.errors, "this run was saved on " + processor), processor != kProcessorName);
  }
}

TEST(Version1, ReportsOpenWhole) {
  for (const std::string& name : listFolder(samples().path("reports"))) {
    const std::string stored = samples().read("reports/" + name);
    const auto before = nlohmann::json::parse(stored).flatten();
    const auto after = nlohmann::json::parse(reportJson(parseReportJson(stored, name))).flatten();
    for (const auto& [key, value] : before.items()) {
      EXPECT_EQ(after.value(key, nlohmann::json("absent")), value) << name << key;
    }
  }
}

TEST(Version1, ShardsCombineToTheSameVerdict) {
  for (const auto& [shards, whole] : {std::pair{"ok-1.json ok-2.json", "ok-whole.json"},
                                      {"fault-1.json fault-2.json", "fault-whole.json"},
                                      {"ok-1.json", "missing.json"}}) {
    const Report stored = parseReportJson(samples().read(std::string("reports/") + whole), whole);
    const CommandResult result =
        samples().run(std::string("cd reports && mpisim combine --json - ") + shards);
    EXPECT_EQ(result.status, stored.exitStatus()) << result.errors;
    EXPECT_EQ(result.output, reportJson(stored));
  }
}

TEST(Version1, ScenariosPassAndFailAsBefore) {
  const CommandResult result = samples().run("mpisim test --jobs 1 scenarios");
  EXPECT_CONTAINS(result.errors, "4 tests: 3 passed, 1 failed");
  EXPECT_CONTAINS(result.errors, "on failure.schedule, warning[handle-not-freed]");
}

TEST(Version1, AnExerciseGivesTheSameMarks) {
  const CommandResult result = samples().run("mpisim grade --single --no-sandbox exercise exercise/greet.c");
  ASSERT_EQ(result.status, 0) << result.errors;
  // Later columns come behind those of version 1.
  EXPECT_EQ(samples().run("cut -d, -f1-6 grades/marks.csv").output, samples().read("outputs/marks.csv"));
}

}  // namespace
}  // namespace mpisim::test
