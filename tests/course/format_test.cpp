// The scenario format, the comparison of outputs and the names of calls.
#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "course/calls.hpp"
#include "course/scenario.hpp"
#include "support/refusal.hpp"
#include "support/text.hpp"
#include "tests/support/command.hpp"

namespace mpisim::test {
namespace {

using Fit = OutputComparison::Fit;
using Texts = std::vector<std::string>;

constexpr const char* kFullFile = R"(version = 1
title = "Ring"
submit = ["ring.c"]
ranks = [2, 4]
stdin = "7\n"
forbidden = ["MPI_Bcast", "mpi_*reduce*"]

[[case]]
name = "small"
arguments = ["-x", 10]
output = """
sum <number>
"""
tolerance = 1e-9
max_messages = [2, 4]
min_speedup = 1.5
platform = "torus"
latency = "2us"
points = 2.5

[[case]]
ranks = 3
mode = "RUN"
finding = "wait-cycle@ring.c:12"
schedules = ["a.schedule"]
hidden = true
)";

Scenario parse(const std::string& text) {
  return parseScenario(text, "x.toml", {.codes = {"wait-cycle"}, .calls = {"MPI_Bcast", "MPI_Allreduce"}});
}

std::string complaintAbout(const std::string& text) {
  try {
    parse(text);
  } catch (const Refusal& refusal) {
    return refusal.what();
  }
  return "";
}

TEST(ScenarioFormat, CasesInheritTheKeysAtTheTop) {
  std::string windows = "\xEF\xBB\xBF";
  for (const char letter : std::string(kFullFile))
    windows += letter == '\n' ? "\r\n" : std::string(1, letter);
  for (const std::string& text : {std::string(kFullFile), windows}) {
    const Scenario scenario = parse(text);
    ASSERT_EQ(scenario.cases.size(), 2U);
    const Case& small = scenario.cases[0];
    EXPECT_EQ(small.recipe.sources, Texts{"ring.c"});
    EXPECT_EQ(small.arguments, (Texts{"-x", "10"}));
    EXPECT_EQ(small.output, "sum <number>\n");
    EXPECT_EQ(small.leastSpeedup, (Limit{1.5, 1.5}));
    EXPECT_EQ(small.verdict, "ok");
    const Case& other = scenario.cases[1];
    EXPECT_EQ(other.ranks, std::vector{3});
    EXPECT_EQ(other.input, "7\n");
    EXPECT_EQ(other.job.mode, Mode::Run);
    EXPECT_EQ(other.findings.at(0).line, 12);
    EXPECT_EQ(other.line, 21);
    EXPECT_FALSE(other.output);
  }
}

TEST(ScenarioFormat, NamesTheLineOfAMistake) {
  const std::string start = "version = 1\nsubmit = 'a.c'\nranks = [2, 3]\n";
  const std::pair<std::string, std::string> mistakes[] = {
      {"outptu = 'x'", "4: there is no key 'outptu'; did you mean output?"},
      {"[[case]]\nranks = [\n2,\n0]", "7: ranks: should be 1 or more, not 0"},
      {"[[case]]\nranks = '2'", "5: ranks: should be a number"},
      {"[[case]]\nranks = 2.5", "5: ranks: should be a whole number"},
      {"[[case]]\ntitle = 'x'", "5: 'title' belongs above"},
      {"[case]", "4: case: start each one with [[case]]"},
      {"verdict = 'fine'", "4: verdict: should be ok, deadlock, error, crash or warning"},
      {"finding = 'wait-cicle'", "4: finding: there is no finding 'wait-cicle'; did you mean wait-cycle?"},
      {"forbidden = ['MPI_Bcst']", "4: forbidden: there is no MPI call 'MPI_Bcst'; did you mean MPI_Bcast?"},
      {"max_messages = [1]", "4: max_messages: should be one number, or a list of 2"},
      {"tolerance = nan", "4: tolerance: should be 0 or more"},
      {"latency = 'soon'", "4: latency: "},
      {"platform = 'moon'", "4: platform: 'moon' is neither"},
      {"sources = ['gone.c']", "4: sources: there is no file gone.c"},
      {"arguments = '10 20'", "4: arguments: should be a list"},
      {"verdict = 'crash'\noutput = 'x'", "5: output: is compared only"},
      {"stdin = 'x'\nstdin_file = 'y'", "4: give stdin or stdin_file, not both"},
      {"languages = ['cobol']", "4: languages: should be c, c++, fortran or python"},
      {"[[case]]\nmakefile = true", "5: 'makefile' belongs above"},
      {"languages = 'Python'\nforbidden = 'MPI_Bcast'", "5: forbidden: calls are read from compiled code"},
      {"ignore_lines = ['ok', '(']", "4: ignore_lines: '(' is not a regular expression"},
      {"patterns = true\noutput = '/a[/'", "5: output: 'a[' is not a regular expression"},
      {"writes = 'r.txt'", "4: writes: give what the file should hold"},
      {"written = '1'", "1: name the file that the program writes"},
      {"writes = '../r.txt'\nwritten = '1'", "4: writes: ../r.txt must be a relative path"},
      {"name = x", "4: this is not valid TOML"},
      {"[[case]]\nname = 'a'\n[[case]]\nname = 'a'", "6: an earlier case is named 'a'"}};
  for (const auto& [line, complaint] : mistakes)
    EXPECT_CONTAINS(complaintAbout(start + line), "x.toml:" + complaint);
  EXPECT_CONTAINS(complaintAbout(""), "version = 1");
  EXPECT_CONTAINS(complaintAbout("version = 2\nfuture = 1"),
                  "x.toml:1: version: this mpisim reads version 1");
}

TEST(ScenarioFormat, RefusesDeepNesting) {
  std::string dotted;
  for (int i = 0; i < 200'000; ++i) dotted += "a.";
  EXPECT_CONTAINS(complaintAbout(dotted + "a = 1"), "x.toml:1:");
  EXPECT_CONTAINS(complaintAbout("a = " + std::string(200'000, '[')), "x.toml:1:");
}

TEST(ScenarioFormat, MutatedFilesGiveAResultOrALine) {
  const Texts pieces = {"[",        "]",
                        "[[",       "{",
                        "}",        "\"",
                        "'''",      "=",
                        ",",        ".",
                        "\n",       "\\",
                        "-",        "#",
                        "0x",       "\xFF",
                        "\xC2\xA0", "1e999",
                        "inf",      "1979-05-27T",
                        "07:32:",   "99999999999999999999",
                        "\\u0000",  {'\0'}};
  std::mt19937 random(1);
  int accepted = 0;
  for (int round = 0; round < 3000; ++round) {
    std::string text = kFullFile;
    for (unsigned edits = 1 + random() % 3; edits > 0; --edits) {
      const std::size_t at = random() % (text.size() + 1);
      const std::string moved = text.substr(random() % (text.size() + 1), random() % 20);
      text.replace(at, random() % 4, random() % 4 == 0 ? moved : pieces[random() % pieces.size()]);
      if (random() % 30 == 0) text.resize(at);
    }
    const std::string complaint = complaintAbout(text);
    accepted += static_cast<int>(complaint.empty());
    ASSERT_TRUE(complaint.empty() || (complaint.starts_with("x.toml:") && std::atoi(&complaint[7]) > 0))
        << text;
  }
  EXPECT_GT(accepted, 30);
}

Fit fit(const std::string& expected, const Texts& byRank, const OutputRules& rules = {}) {
  return compareOutput(expected, byRank, rules).fit;
}

TEST(OutputMatch, RanksMayMixButKeepTheirOwnOrder) {
  EXPECT_EQ(fit("b1\na1\nb2\na2", {"a1\na2\n", "b1\nb2\n"}), Fit::Yes);
  EXPECT_EQ(fit("a2\na1", {"a1\na2\n"}), Fit::No);
  EXPECT_EQ(fit("a2\na1", {"a1\na2\n"}, {.anyOrder = true}), Fit::Yes);
  EXPECT_EQ(fit("x\nb\nx\na", {"x\na", "x\nb"}), Fit::Yes);
  EXPECT_EQ(compareOutput("a", {"a", "a"}, {}).why, "did not expect the line 'a'");
  EXPECT_EQ(compareOutput("a\nb", {"a"}, {}).why, "expected the line 'b', but it is missing");
  EXPECT_EQ(fit("", {"\n"}), Fit::Yes);
}

TEST(OutputMatch, NumbersCountByValue) {
  EXPECT_EQ(fit("x=1.5 y 0\r\n\r\n", {"  x=   0.15D+01   y -0.000\n"}), Fit::Yes);
  EXPECT_EQ(fit("t <number> s", {"t 1e-05 s"}), Fit::Yes);
  EXPECT_EQ(fit("t <number> s", {"t nan s"}), Fit::No);
  EXPECT_EQ(fit("1 2", {"12"}), Fit::No);
  EXPECT_EQ(fit("-1", {"1"}), Fit::No);
  EXPECT_EQ(fit("123456789012345678901234567890", {"123456789012345678901234567891"}), Fit::No);
  EXPECT_EQ(fit("pi 3.14", {"pi 3.15"}, {.tolerance = 0.01}), Fit::Yes);
  EXPECT_EQ(fit("pi 3.14", {"pi 3.1501"}, {.tolerance = 0.01}), Fit::No);
  EXPECT_EQ(fit("1e9", {"1000000900"}, {.relativeTolerance = 1e-6}), Fit::Yes);
  EXPECT_EQ(fit("1e9", {"1000001100"}, {.relativeTolerance = 1e-6}), Fit::No);
}

TEST(OutputMatch, SpacingCountsOnlyWhereItPartsWordsOrNumbers) {
  for (const char* line : {"mean=50.78 ms,rank 3", "mean =50.78ms , rank3", "mean\t=  50.780 ms, rank  3"})
    EXPECT_EQ(fit("mean = 50.78 ms, rank 3", {line}), Fit::Yes) << line;
  EXPECT_EQ(fit("a[1]: (2, -3)", {"a [ 1 ] : ( 2,-3 )"}), Fit::Yes);
  EXPECT_EQ(fit("ab c", {"a bc"}), Fit::No);
  EXPECT_EQ(fit("1 23", {"12 3"}), Fit::No);
  EXPECT_EQ(fit("node1", {"node2"}, {.tolerance = 1}), Fit::No);
  EXPECT_EQ(fit("sum a1e3", {"sum a1000"}), Fit::No);
}

TEST(OutputMatch, LinesCanBeIgnoredOrMatchedByPattern) {
  const Texts chatty = {"debug 1\nsum 3\ntook 5 s\nend", "debug 2"};
  EXPECT_EQ(fit("sum 3\nend", chatty), Fit::No);
  EXPECT_EQ(fit("sum 3\nend", chatty, {.ignoresOthers = true}), Fit::Yes);
  EXPECT_EQ(fit("end\nsum 3", chatty, {.ignoresOthers = true}), Fit::No);
  EXPECT_EQ(fit("sum 3\nsum 3", chatty, {.ignoresOthers = true}), Fit::No);
  EXPECT_EQ(compareOutput("sum 4", chatty, {.ignoresOthers = true}).why,
            "expected the line 'sum 4', but got 'sum 3'");
  EXPECT_EQ(fit("debug 9\nsum 3\nend", chatty, {.ignored = {"^debug", "took"}}), Fit::Yes);
  EXPECT_EQ(fit("sum 3\nend", chatty, {.ignored = {"^debug"}}), Fit::No);
  // The pattern must leave "a 1" to the line that takes nothing else.
  EXPECT_EQ(fit("/^a \\d$/\n/1/", {"a 1", "a 2"}, {.patterns = true}), Fit::Yes);
  EXPECT_EQ(fit("/a/\na 1", {"a 1", "a 2"}, {.patterns = true}), Fit::Yes);
  EXPECT_EQ(compareOutput("/^b/", {"ab"}, {.patterns = true}).why, "expected a line that matches /^b/");
  EXPECT_EQ(fit("/tmp/", {"tmp"}), Fit::No);
}

TEST(OutputMatch, ALongLineIsShownWhereItDiffers) {
  std::string expected;
  std::string got;
  for (int i = 0; i < 200; ++i) {
    expected += std::to_string(i) + ".0, ";
    got += std::to_string(i == 150 ? 777 : i) + ",";
  }
  const OutputComparison result = compareOutput(expected, {got}, {});
  EXPECT_CONTAINS(result.why, "149.0, 150.0, 151.0");
  EXPECT_CONTAINS(result.why, "149,777,151");
  EXPECT_CONTAINS(result.why, "at character 491");
  const std::vector<std::string_view> rows = linesOf(result.marked);
  ASSERT_EQ(rows.size(), 3U);
  EXPECT_EQ(rows[0].find("150.0"), rows[2].find('^'));
  EXPECT_EQ(rows[1].find("777"), rows[2].find('^'));
}

TEST(OutputMatch, AWrittenFileIsTextOrBytes) {
  EXPECT_EQ(compareFile("1.5\n2", "1.50\r\n2\r\n", {}).fit, Fit::Yes);
  EXPECT_EQ(compareFile("1.5", "1.5\nmore", {.ignoresOthers = true}).fit, Fit::No);
  const std::string bytes("\1\0 \2", 4);
  EXPECT_EQ(compareFile(bytes, bytes, {}).fit, Fit::Yes);
  EXPECT_EQ(compareFile(bytes, bytes + " ", {}).why, "expected 4 bytes, but got 5");
  EXPECT_EQ(compareFile(bytes, std::string("\1\0 \3", 4), {}).why, "the first wrong byte is at offset 3");
}

TEST(OutputMatch, ManyRanksWithTheSameLinesAreQuickToJudge) {
  std::string expected;
  for (int i = 0; i < 1000; ++i) expected = "start\n" + expected + "end\n";
  Texts byRank(1000, "start\nend\n");
  EXPECT_EQ(fit(expected, byRank), Fit::Yes);
  byRank[500] = "end\nstart\n";
  EXPECT_EQ(fit(expected, byRank), Fit::No);
}

using Numbers = std::vector<int>;

bool canBeDealt(const Numbers& expected, std::vector<Numbers> ranks, std::size_t next, bool skips = false) {
  if (next == expected.size()) return true;
  for (Numbers& rank : ranks) {
    if (rank.empty()) continue;
    const Numbers before = rank;
    rank.erase(rank.begin());
    if (std::abs(before.front() - expected[next]) <= 1 && canBeDealt(expected, ranks, next + 1, skips))
      return true;
    if (skips && canBeDealt(expected, ranks, next, skips)) return true;
    rank = before;
  }
  return false;
}

TEST(OutputMatch, AgreesWithTryingEveryMixture) {
  std::mt19937 random(2);
  int fitting = 0;
  for (int round = 0; round < 3000; ++round) {
    Numbers expected;
    std::vector<Numbers> ranks(3);
    std::vector<Numbers> singles;
    std::string text;
    Texts byRank(3);
    for (int line = 0; line < 6; ++line) {
      text += std::to_string(expected.emplace_back(random() % 5)) + "\n";
      const std::size_t rank = random() % 3;
      byRank[rank] += std::to_string(ranks[rank].emplace_back(random() % 5)) + "\n";
      singles.push_back({ranks[rank].back()});
    }
    const bool right = canBeDealt(expected, ranks, 0);
    fitting += static_cast<int>(right);
    ASSERT_EQ(fit(text, byRank, {.tolerance = 1}) == Fit::Yes, right) << round;
    ASSERT_EQ(fit(text, byRank, {.anyOrder = true, .tolerance = 1}) == Fit::Yes,
              canBeDealt(expected, singles, 0))
        << round;
    expected.resize(4);
    ASSERT_EQ(fit(text.substr(0, 8), byRank, {.tolerance = 1, .ignoresOthers = true}) == Fit::Yes,
              canBeDealt(expected, ranks, 0, true))
        << round;
  }
  EXPECT_GT(fitting, 300);
}

TEST(Calls, EverySpellingNamesOneCall) {
  for (const char* symbol :
       {"MPI_Bcast", "PMPI_Bcast", "MPI_Bcast_c", "mpi_bcast_", "pmpi_bcast_f08_", "mpi_bcast_f08ts_"}) {
    EXPECT_EQ(callNamedBy(symbol), "MPI_Bcast");
  }
  EXPECT_EQ(callNamedBy("mpisim_executed"), "");
  EXPECT_TRUE(callMatches("MPI_*bcast*", "MPI_Bcast_init"));
  EXPECT_FALSE(callMatches("MPI_Send", "MPI_Sendrecv"));
}

}  // namespace
}  // namespace mpisim::test
