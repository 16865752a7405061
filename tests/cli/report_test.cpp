// Reports and stored formats, without a worker.
#include <gtest/gtest.h>

#include <numeric>
#include <random>

#include "debuginfo/call_text.hpp"
#include "report/json_report.hpp"
#include "report/schedule_file.hpp"
#include "report/shards.hpp"
#include "report/text_report.hpp"
#include "report/words.hpp"
#include "simcore/link/wire.hpp"
#include "support/refusal.hpp"
#include "support/text.hpp"
#include "tests/support/command.hpp"

namespace mpisim::test {
namespace {

template <class Action>
std::string refusalOf(const Action& action) {
  try {
    action();
  } catch (const Refusal& refusal) {
    return refusal.what();
  }
  return "no refusal";
}

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size()) {
    text.replace(at, from.size(), to);
  }
  return text;
}

// Feeds `read` damaged copies of `sample`. Each must give a result or a Refusal, and both must occur.
template <class Read>
void survivesMutation(const std::string& sample, int rounds, const Read& read) {
  const std::vector<std::string> pieces = {
      "\n", "\"", "\\",   "\\x", "-1",   "0",     "99999999999999999999", " ",
      "#",  "\r", "\xFF", "[",   "null", "end\n", std::string(1, '\0')};
  std::mt19937 random(2024);
  int refused = 0;
  for (int round = 0; round < rounds; ++round) {
    std::string text = sample;
    for (auto edits = 1 + random() % 3; edits > 0; --edits) {
      const std::size_t at = random() % (text.size() + 1);
      const std::string copied = sample.substr(random() % sample.size(), random() % 40);
      text.replace(at, random() % 4, random() % 3 == 0 ? copied : pieces[random() % pieces.size()]);
    }
    const std::string refusal = refusalOf([&] { read(text); });
    if (refusal == "no refusal") continue;
    ++refused;
    ASSERT_TRUE(refusal.starts_with("sample")) << refusal;
  }
  EXPECT_GT(refused, 0);
  EXPECT_LT(refused, rounds);
}

const std::string kSchedule = R"(mpisim-schedule 1
folder ".."
program "my farm.c"
argument "say \"hi\" # \\ \x1b\xff é"
argument ""
ranks 4
mode run
seed 18446744073709551615
platform "fat-tree"
cores 8
spin-limit 1000
strict
silence "handle-leak@farm.c:12"
input "3\x0d\n"
input "no line end"
step rank 0 operation 2 MPI_Recv source 3 instead-of 1
step rank 1 operation 5 after-misses 2 MPI_Testany request 0 instead-of sooner
step rank 2 operation 1 any buffering buffered instead-of nothing
end
)";

TEST(ScheduleFile, ReadsEveryFieldAndWritesTheSameText) {
  const ScheduleFile file = parseSchedule(kSchedule, "sample");
  EXPECT_EQ(file.program, "my farm.c");
  EXPECT_EQ(file.arguments, (std::vector<std::string>{"say \"hi\" # \\ \x1b\xff é", ""}));
  EXPECT_EQ(file.input, "3\r\nno line end");
  EXPECT_EQ(file.job.seed, UINT64_MAX);
  EXPECT_EQ(file.job.silenced.at(0).line, 12);
  EXPECT_EQ(file.job.schedule.at(1).key, (ChoiceKey{1, 5, 2, ChoiceKind::Request}));
  EXPECT_EQ(file.job.schedule.at(1).naturalPick, kSooner);
  EXPECT_EQ(file.job.schedule.at(2).pick, kBuffer);
  EXPECT_EQ(scheduleText(file), kSchedule);
}

TEST(ScheduleFile, ReadsTheSameHoweverAnEditorSavedIt) {
  for (const std::string& variant :
       {"\xEF\xBB\xBF" + kSchedule, replaced(kSchedule, "\n", "\r\n"), replaced(kSchedule, "\n", "\r"),
        replaced(kSchedule, "\n", " \t\n\n  "), replaced(kSchedule, "\n", " # why\n"),
        replaced(kSchedule, "step rank", "STEP\tRank"),
        replaced(kSchedule, "step rank", "\u00A0step\u00A0rank"),
        kSchedule.substr(0, kSchedule.size() - 1)}) {
    EXPECT_EQ(scheduleText(parseSchedule(variant, "sample")), kSchedule);
  }
}

TEST(ScheduleFile, NamesWhatIsWrong) {
  const auto after = [](const std::string& from, const std::string& to) {
    return refusalOf([&] { parseSchedule(replaced(kSchedule, from, to), "s"); });
  };
  EXPECT_EQ(after("schedule 1", "schedule 2"),
            "s:1: the schedule has version 2, and this mpisim reads version 1");
  EXPECT_EQ(after("ranks 4", "ranks 0"), "s:6: the number of ranks cannot be '0'");
  EXPECT_EQ(after("strict", "ranks 4"), "s:12: 'ranks' is given twice");
  EXPECT_EQ(after("\nend\n", "\n"), "s is cut short: its last line should be 'end'");
  EXPECT_EQ(after("mode run\n", ""), "s is damaged: it has no line 'mode'");
  EXPECT_EQ(after("source 3", "source 4"), "s is damaged: step 1 names rank 4, and the ranks are 0 to 3");
  EXPECT_EQ(after("source 3", "cancel 3"), "s:16: 'cancel 3' is not a possible choice");
}

TEST(ScheduleFile, SurvivesMutation) {
  survivesMutation(kSchedule, 5000, [](const std::string& text) {
    const std::string written = scheduleText(parseSchedule(text, "sample"));
    EXPECT_EQ(scheduleText(parseSchedule(written, "rewritten")), written);
  });
}

TEST(ScheduleFile, SavingReusesAnIdenticalFileAndReplacesNone) {
  const Workspace work;
  work.write("a.schedule", "the user's notes");
  const ScheduleFile file{.folder = work.path(), .program = "a.c"};
  EXPECT_EQ(saveSchedule(file, work.path(), "a"), work.path("a-2.schedule"));
  EXPECT_EQ(saveSchedule(file, work.path(), "a"), work.path("a-2.schedule"));
  EXPECT_EQ(work.read("a.schedule"), "the user's notes");
}

ReportedFinding findingAt(int line, std::vector<RankId> ranks, const std::string& file = "a.c") {
  return {.code = "some-code",
          .message = "it went wrong",
          .places = {{std::move(ranks), {{file, line, 1, "main"}}, "MPI_Send", "sends"}}};
}

TEST(Report, MergesFindingsWithOneCodeAndLine) {
  Report report;
  report.add(findingAt(3, {2}));
  report.add(findingAt(3, {0}));
  report.add(findingAt(4, {1}));
  ASSERT_EQ(report.findings.size(), 2);
  EXPECT_EQ(report.findings[0].places.at(0).ranks, (std::vector<RankId>{0, 2}));
}

TEST(Report, VerdictIsTheFirstFault) {
  Report report{.findings = {{.kind = FindingKind::Warning}}};
  EXPECT_EQ(report.verdict(), "ok");
  report.coverage = Coverage::OutOfTime;
  EXPECT_EQ(report.verdict(), "incomplete");
  EXPECT_EQ(report.exitStatus(), 3);
  report.strict = true;
  EXPECT_EQ(report.verdict(), "warning");
  report.findings.push_back({.kind = FindingKind::Deadlock});
  report.findings.push_back({.kind = FindingKind::Crash});
  EXPECT_EQ(report.verdict(), "deadlock");
  EXPECT_EQ(report.exitStatus(), 1);
}

TEST(TextReport, ShowsAWholeCallAndKeepsControlCharactersHarmless) {
  const Workspace work;
  work.write("a.c", "\r\n\tMPI_Send(a, // \x1b[2J\r\n\t    b);\r\n");
  ReportedFinding finding = findingAt(2, {0, 1, 2, 7}, work.path("a.c"));
  finding.fix = "ring the \a bell";
  EXPECT_EQ(replaced(findingText(finding), work.path() + "/", ""), R"(error[some-code]: it went wrong
  --> a.c:2, in main
   |
 2 |     MPI_Send(a, // \x1b[2J
 3 |         b);
   |     ^^^^^^^^^^^
   |     ranks 0-2 and 7 in MPI_Send: each sends
   |
   = fix: ring the \x07 bell
   = lesson: mpisim explain some-code
)");
}

TEST(TextReport, TenThousandRanksFitOnAScreen) {
  ReportedFinding finding = findingAt(3, {0});
  for (RankId rank = 1; rank < 10000; ++rank) finding.places.push_back(findingAt(3, {rank}).places[0]);
  const std::string text = findingText(finding);
  EXPECT_LT(linesOf(text).size(), 15);
  EXPECT_CONTAINS(text, "ranks 4-9999");
}

TEST(Words, ReadAsPeopleWriteThem) {
  EXPECT_EQ(ranksInWords({0, 1}), "ranks 0 and 1");
  EXPECT_EQ(ranksInWords({1, 3, 5, 7, 9, 11, 13, 15, 17}), "ranks 1, 3, 5, ... 17 (9 ranks)");
  EXPECT_EQ(durationInWords(0.0009996), "1 ms");
  EXPECT_EQ(durationInWords(12345.6), "12346 s");
  EXPECT_EQ(sizeInWords(2500000), "2.5 MB");
  EXPECT_EQ(counted(1234567, "rank"), "1,234,567 ranks");
  EXPECT_EQ(shellWord("it's here"), "'it'\\''s here'");
}

NamedReport shard(int index, const std::string& search = "same") {
  return {
      std::to_string(index) + ".json",
      {.mode = Mode::Check, .ranks = 9, .shard = index, .shardCount = 3, .search = search, .schedules = 5}};
}

TEST(Shards, AreOkOnlyIfAllOfOneSearchArePresentAndComplete) {
  const Report whole = combineShards({shard(3), shard(1), shard(2)});
  EXPECT_EQ(whole.verdict(), "ok");
  EXPECT_EQ(whole.schedules, 15);
  EXPECT_EQ(combineShards({shard(1)}).missingShards, "2 to 3");
  const Report partial = combineShards({shard(1), shard(3)});
  EXPECT_EQ(partial.verdict(), "incomplete");
  const NamedReport saved{"partial.json", parseReportJson(reportJson(partial), "")};
  EXPECT_CONTAINS(refusalOf([&] { combineShards({saved}); }), "shards were missing");

  NamedReport second = shard(2);
  second.report.coverage = Coverage::OutOfTime;
  EXPECT_EQ(combineShards({shard(1), second, shard(3)}).verdict(), "incomplete");
  second.report.add(findingAt(3, {0}));
  EXPECT_EQ(combineShards({shard(1), second}).verdict(), "error");

  EXPECT_CONTAINS(refusalOf([] { combineShards({shard(1), shard(1), shard(3)}); }), "both shard 1/3");
  EXPECT_CONTAINS(refusalOf([] {
                    combineShards({shard(1), shard(2, "other")});
                  }),
                  "not shards of one search");
}

Report boundedAnswer(int ranks) {
  return {.mode = Mode::Check,
          .ranks = ranks,
          .coverage = Coverage::OutOfBudget,
          .schedules = 40,
          .coveredDeviations = 2,
          .randomSchedules = 1000};
}

TEST(BoundedAnswer, SaysWhatWasCoveredAndGivesAdviceThatFits) {
  Report report = boundedAnswer(2);
  const std::string text = reportText(report);
  EXPECT_CONTAINS(
      text,
      "mpisim: incomplete: no fault in 40 schedules on 2 ranks, but the budget of work ran out; that covers "
      "every schedule that departs from the natural one in at most 2 choices, and 1,000 random schedules "
      "beyond that\n");
  for (const char* unfit : {"fewer ranks", "--shard", "--time-limit"})
    EXPECT_FALSE(contains(text, unfit)) << text;
  report.ranks = 16;
  report.hopeless = report.shardsWouldHelp = true;
  for (const char* fit : {"far too many", "fewer ranks", "--shard", "--budget", "--accept-bounded"})
    EXPECT_CONTAINS(reportText(report), fit);
  EXPECT_EQ(reportText(parseReportJson(reportJson(report), "")), reportText(report));
}

TEST(BoundedAnswer, PassesOnlyIfAcceptedAndCutByNothingButTheBudget) {
  Report accepted = boundedAnswer(4);
  EXPECT_EQ(accepted.exitStatus(), 3);
  accepted.acceptsBounded = true;
  EXPECT_EQ(accepted.verdict(), "ok");
  EXPECT_CONTAINS(reportText(accepted), "this bounded answer is accepted\n");
  for (const Coverage cut : {Coverage::OutOfTime, Coverage::OutOfMemory, Coverage::Interrupted}) {
    Report report = accepted;
    report.coverage = cut;
    EXPECT_EQ(report.exitStatus(), 3);
  }
  accepted.coveredDeviations = -1;
  EXPECT_EQ(accepted.exitStatus(), 3);
}

TEST(BoundedAnswer, OfShardsHasTheLeastBoundAndAllRandomSchedules) {
  std::vector<NamedReport> shards = {shard(1), shard(2), shard(3)};
  for (const int index : {1, 2}) {
    Report& report = shards[index].report;
    report.coverage = Coverage::OutOfBudget;
    report.coveredDeviations = 4 - index;
    report.randomSchedules = 10;
  }
  const Report whole = combineShards(shards);
  EXPECT_TRUE(whole.isBoundedAnswer());
  EXPECT_EQ(whole.coveredDeviations, 2);
  EXPECT_EQ(whole.randomSchedules, 20);
  EXPECT_FALSE(combineShards({shards[1], shards[2]}).isBoundedAnswer());
  shards[0].report.coverage = Coverage::OutOfTime;
  EXPECT_FALSE(combineShards(shards).isBoundedAnswer());
}

TEST(JsonReport, StaysSmallForManyRanksAndReadsBack) {
  Report report{.ranks = 100000};
  std::vector<RankId> all(report.ranks);
  std::iota(all.begin(), all.end(), 0);
  report.add(findingAt(3, all));
  const std::string json = reportJson(report);
  EXPECT_LT(json.size(), 4000);
  const Report read = parseReportJson(json, "sample");
  EXPECT_EQ(read.findings.at(0).places.at(0).ranks, all);
  EXPECT_EQ(reportJson(read), json);
}

TEST(JsonReport, SurvivesMutation) {
  Report report = shard(2).report;
  report.add(findingAt(3, {0, 4}));
  survivesMutation(reportJson(report), 500,
                   [](const std::string& text) { reportText(parseReportJson(text, "sample")); });
}

TEST(Wire, CarriesAnOutcomeAndRefusesAPartOfOne) {
  const Outcome sent{.findings = {{.finding = {.code = "x", .places = {{{1, 2}, {3}, "call", "label"}}},
                                   .contrast = Schedule{{.call = "MPI_Recv", .pick = 2}}}},
                     .refusal = "no"};
  const std::string bytes = wire::encode(sent);
  const Outcome received = wire::decode<Outcome>(bytes);
  EXPECT_EQ(received.findings.at(0).finding.places.at(0).label, "label");
  EXPECT_EQ(received.findings.at(0).contrast.value_or(Schedule{}).at(0).pick, 2);
  EXPECT_EQ(received.refusal, "no");
  EXPECT_CONTAINS(refusalOf([&] { wire::decode<Outcome>(bytes.substr(0, bytes.size() - 1)); }), "cut short");
}

TEST(CallText, TrustsAPointerOnlyWhereItIsPassedAsItIs) {
  const auto passing = [](const std::string& arguments) {
    return CallText({"  MPI_Send(" + arguments + ",", "  1, MPI_INT);"}, 1, 3).passingOf("p");
  };
  EXPECT_EQ(passing("p"), Passing::Itself);
  EXPECT_EQ(passing("(void *) p"), Passing::Itself);
  EXPECT_EQ(passing("p + f(i, j)"), Passing::WithOffset);
  EXPECT_EQ(passing("&p[at[i]]"), Passing::WithOffset);
  for (const char* other : {"(int*)p", "&p[0][0]", "p[0]", "s.p", "pp", "f(p)", "&p", "p + 1, (int*)q"}) {
    EXPECT_EQ(passing(other), Passing::None) << other;
  }
}

}  // namespace
}  // namespace mpisim::test
