// A whole class as Moodle and Canvas deliver it, and what its students are told.
#include <gtest/gtest.h>
#include <pugixml.hpp>

#include <map>

#include "support/text.hpp"
#include "tests/course/programs.hpp"
#include "tests/course/sandbox_probe.hpp"

namespace mpisim::test {
namespace {

std::size_t countOf(const std::string& part, const std::string& text) {
  std::size_t count = 0;
  for (std::size_t at = 0; (at = text.find(part, at)) != std::string::npos; ++at) ++count;
  return count;
}

class WholeClass : public testing::Test {
 protected:
  void grade(const std::string& layout, const std::string& options) const {
    const std::string folder = shellWord(sourcePath("tests/course/programs/class"));
    const CommandResult result =
        work.run(folder + "/pack " + layout + " class.zip && mpisim grade " +
                 (whySandboxFails().empty() ? "" : "--no-sandbox ") + options + " " + folder + " class.zip");
    ASSERT_EQ(result.status, 0) << result.errors;
  }

  void expectRightMarks() const {
    const std::map<std::string, std::string> reasons = {
        {"typo", "[small, large, secret] the program does not compile: stats.c:17:12: error: "},
        {"deadlock", "[large on 3 ranks, secret on 5 ranks] deadlock[receive-never-matched]"},
        {"race", "[small on 4 ranks] wrong output: expected the line 'mean = 31.67', but got 'mean = 36.11'"},
        {"mean", "[small on 1 rank] wrong output"},
        {"file", "wrong file mean.txt: it was not written"},
        {"reduce", "uses MPI_Allreduce, which is forbidden here (stats.c:14)"},
        {"cxxreduce", "uses MPI_Reduce, which is forbidden here (stats.cpp:12)"},
        {"crash", "crash[invalid-memory-access]"},
        {"endless", "deadlock[endless-loop]"},
        {"empty", "the submission has no file stats.c, only report.pdf"}};
    const std::string table = work.read("grades/marks.csv");
    const std::vector<std::string_view> rows = linesOf(table);
    ASSERT_EQ(rows.size(), 26U);
    for (const std::string_view row : std::span(rows).subspan(1)) {
      const std::string_view name = row.substr(0, row.find(','));
      const std::size_t wrong = name.find("wrong");
      EXPECT_EQ(row.substr(name.size()).starts_with(",4,4,"), wrong == std::string_view::npos) << row;
      if (wrong == std::string_view::npos) continue;
      EXPECT_CONTAINS(std::string(row), reasons.at(std::string(trimmed(name.substr(wrong + 5)))));
    }
    EXPECT_CONTAINS(work.read("grades/summary.txt"),
                    "15 with full marks\n\nforbidden-call: 2 students lost 8 points\n");
  }

  // Runs the commands that the feedback gives, in the student's own folder.
  CommandResult followFeedback(const std::string& label) const {
    const std::string from = "grades/students/" + label;
    std::string commands = "cp " + shellWord(from) + "/*.schedule " +
                           shellWord(label + "_assignsubmission_file") + " && cd " +
                           shellWord(label + "_assignsubmission_file");
    const std::string page = work.read(from + "/feedback.html");
    for (const std::string_view line :
         linesOf(std::string_view(page).substr(page.find("To see it happen again")))) {
      if (line.starts_with("The command of")) break;
      if (line.starts_with("  ")) commands += " &&" + std::string(line);
    }
    return work.run(commands);
  }

  Workspace work;
};

TEST_F(WholeClass, FromMoodle) {
  grade("moodle", "");
  expectRightMarks();
  EXPECT_CONTAINS(work.read("grades/moodle.csv"),
                  "Identifier,Full name,Grade,Maximum Grade,Last modified (grade),Feedback comments\n"
                  "Participant 1003,Stüdent right chatty,4,4,,\n");
  EXPECT_FALSE(work.has("grades/canvas.csv"));
  EXPECT_CONTAINS(work.read("grades/students/Stüdent right warned_1014/feedback.html"), "warning: overflow");
  EXPECT_CONTAINS(work.read("grades/students/Stüdent wrong reduce_1021/feedback.html"),
                  "   14 | MPI_Allreduce(");
  EXPECT_EQ(work.run("grep -rl 7777 grades/students grades/moodle.csv").output, "");

  work.run("LC_ALL=C.UTF-8 cmake -E tar xf class.zip");
  EXPECT_CONTAINS(followFeedback("Stüdent wrong deadlock_1017").errors, "deadlock[receive-never-matched]");
  EXPECT_EQ(followFeedback("Stüdent wrong race_1018").output, "mean = 36.11\n");
}

TEST_F(WholeClass, FromCanvasWithTheSameBytesUnderLoad) {
  grade("canvas", "--jobs 1");
  expectRightMarks();
  EXPECT_CONTAINS(work.read("grades/canvas.csv"),
                  "Student,ID,SIS User ID,SIS Login ID,Section,Statistics\nstudentrightchatty,1003,,,,4\n");
  EXPECT_CONTAINS(work.read("grades/marks.csv"), "studentrighttight,4,4,1,1,2,,1002,late,\n");
  grade("canvas", "--jobs 12 --out loaded");
  const CommandResult difference = work.run("diff -r grades loaded");
  EXPECT_EQ(difference.status, 0) << difference.output;
}

class Feedback : public testing::Test {
 protected:
  // The page and Gradescope's results.
  std::pair<std::string, std::string> feedbackOn(const std::string& keys, const std::string& body) const {
    work.write("exercise.toml", "version = 1\nsubmit = 'a.c'\nranks = 3\n" + keys);
    work.write("s/a.c", programWith(body));
    const CommandResult result = work.run("mpisim grade --single --no-sandbox . s");
    EXPECT_EQ(result.status, 0) << result.errors;
    return {work.read("grades/feedback.html"), work.read("grades/results.json")};
  }

  Workspace work;
};

TEST_F(Feedback, ACompileErrorComesOnceAndFirstEvenIfAllIsHidden) {
  const auto [page, results] =
      feedbackOn("hidden = true\ncase = [{name = 'one'}, {name = 'two', flags = '-O1'}]", "oops;");
  for (const std::string& text : {page, results}) {
    EXPECT_EQ(countOf("a.c:10:1: error", text), 1U) << text;
    EXPECT_LT(text.find("a.c:10:1: error"), text.find(text == page ? "one: " : "\"one\""));
  }
}

TEST_F(Feedback, TheCompilerGivesNoHiddenFileAway) {
  work.write("input.txt", "confidential words");
  const auto [page, results] =
      feedbackOn("[[case]]\nhidden = true\nfiles = 'input.txt'", "oops;\n#include \"input.txt\"");
  EXPECT_CONTAINS(page, "a.c:10:1: error");
  EXPECT_FALSE(contains(page + results, "confidential")) << page;
}

TEST_F(Feedback, GivesTheWholeCommandAndASchedule) {
  const auto [page, results] =
      feedbackOn("flags = '-DN=2'\narguments = ['two words']\nstdin = \"5\\n\"",
                 std::string(kRace) + "if (rank == 0 && argc == 2 && getchar() == '5') assert(last == N);");
  const std::string build = "mpisim cc a.c -o ./a -lm -DN=2";
  const std::string check = R"(printf '%s\n' 5 | mpisim check -n 3 ./a 'two words')";
  for (const std::string& command : {check, std::string("mpisim replay case-1.schedule")}) {
    EXPECT_CONTAINS(page, build);
    EXPECT_CONTAINS(page, command);
    EXPECT_CONTAINS(work.run("cp grades/case-1.schedule s; cd s; " + build + " && " + command).errors,
                    "crash[assertion-failed]");
  }
  EXPECT_CONTAINS(page, "download=\"case-1.schedule\" href=\"data:text/plain,mpisim%2Dschedule");
  EXPECT_CONTAINS(results, "mpisim-schedule 1");

  feedbackOn("", "");
  EXPECT_FALSE(work.has("grades/case-1.schedule"));
}

TEST_F(Feedback, KeepsCaretsInOneUnwrappedBlockWithTheirCode) {
  pugi::xml_document page;
  ASSERT_TRUE(page.load_string(feedbackOn("", "int late = undeclared;").first.c_str()));
  const std::string block = page.select_node("//pre[@class='code']").node().text().get();
  EXPECT_CONTAINS(block, "10 | int late = undeclared;\n");
  EXPECT_CONTAINS(block, "|            ^");
}

TEST_F(Feedback, ShowsFortranWarningsButNotThoseThatMpiCauses) {
  work.write("exercise.toml",
             "version = 1\nsubmit = 'a.f90'\nranks = 1\nflags = ['-Wunused-variable', '-Werror']");
  work.write("a.f90",
             "include 'mpif.h'\ninteger idle\ncall MPI_Init(i)\ncall MPI_Bcast(x, 1, MPI_REAL, 0, "
             "MPI_COMM_WORLD, i)\n"
             "call MPI_Bcast(j, 1, MPI_INTEGER, 0, MPI_COMM_WORLD, i)\ncall MPI_Finalize(i)\nend\n");
  work.run("mpisim grade --single --no-sandbox . a.f90");
  const std::string page = work.read("grades/feedback.html");
  EXPECT_CONTAINS(page, "1 of 1 points");
  EXPECT_CONTAINS(page, "Unused variable");
  EXPECT_FALSE(contains(page, "mismatch")) << page;
}

TEST_F(Feedback, NamesAndOutputStayTextInEveryTable) {
  work.write("exercise.toml", "version = 1\ntitle = '=T()'\nsubmit = 'a.c'\nranks = 1\noutput = 'x'");
  work.write("in/=A()_1_assignsubmission_file/a.c", programWith("puts(\"<b>\");"));
  work.write("in/@b_2_3_a.c", programWith(""));
  ASSERT_EQ(work.run("mpisim grade --no-sandbox . in").status, 0);
  EXPECT_CONTAINS(work.read("grades/moodle.csv"), "Participant 1,'=A(),0,1,,");
  EXPECT_CONTAINS(work.read("grades/moodle.csv"), "&lt;b&gt;");
  EXPECT_CONTAINS(work.read("grades/canvas.csv"), "Section,'=T()\n'@b,2,,,,0\n");
}

}  // namespace
}  // namespace mpisim::test
