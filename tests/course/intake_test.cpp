// Downloads, archives and the choice of a student's files.
#include <gtest/gtest.h>

#include "course/intake/archive.hpp"
#include "course/intake/submission.hpp"
#include "support/refusal.hpp"
#include "tests/support/command.hpp"

namespace mpisim::test {
namespace {

class Intake : public testing::Test {
 protected:
  // A line for each student: label, id, lateness and files.
  std::string rosterOf(const std::string& path, bool plainNames = false) const {
    std::string text;
    for (const auto& [student, entries] : readClass(work.path(path), store.path(), plainNames)) {
      text += student.name + "|" + student.id + (student.late ? "|late" : "");
      for (const Entry& entry : expand(entries, store.path())) text += "|" + entry.name;
      text += "\n";
    }
    return text;
  }

  // Of the class's first student: each file with its content, or the refusal.
  std::string filesOf(const std::string& keys, const std::string& path = "in") const {
    const Scenario exercise =
        parseScenario("version = 1\nranks = 1\n" + keys, work.path("exercise.toml"), {});
    try {
      std::string text;
      for (const File& file :
           readSubmission(exercise, readClass(work.path(path), store.path(), false).at(0), store.path())
               .files)
        text += file.name + "=" + file.content + " ";
      return text;
    } catch (const Refusal& refusal) {
      return refusal.what();
    }
  }

  void touch(std::initializer_list<const char*> names) const {
    for (const std::string name : names) work.write("in/" + name, "");
  }

  Workspace work;
  TemporaryFolder store;
};

TEST_F(Intake, ReadsTheNamesOfMoodleAndCanvas) {
  touch({"Student A_11_assignsubmission_file_/a.c",
         "Student A_11_assignsubmission_onlinetext_/onlinetext.html",
         "Student A_12_assignsubmission_file/sub/a.c", "Student B_13_assignsubmission_file_my_a.c",
         "studentc_LATE_21_900_a_1_2_b.c", "studentc_LATE_21_901_Makefile", "studentd2_22_text.html",
         "LATE_anon_Ab3xZ_902_a.c", "__MACOSX/._x"});
  const std::string roster =
      "anon_Ab3xZ||late|a.c\nStudent A|11|a.c|onlinetext.html\nStudent A|12|sub/a.c\nStudent B|13|my_a.c\n"
      "studentc|21|late|Makefile|a_1_2_b.c\nstudentd2|22|text.html\n";
  EXPECT_EQ(rosterOf("in"), roster);
  work.run("mkdir lone; cmake -E tar cf lone/wrapped.zip --format=zip in; tar czf flat.tgz -C in .");
  for (const char* path : {"lone/wrapped.zip", "flat.tgz", "lone"}) EXPECT_EQ(rosterOf(path), roster) << path;
  EXPECT_CONTAINS(rosterOf("in", true), "studentc_LATE_21_901_Makefile||");
}

TEST_F(Intake, AReportGoesWithItsSourceButTwoSourcesAreTwoStudents) {
  touch({"s1.c", "s1.pdf", "s2.c", "s2.cpp", "s3/a.c", "s3.pdf", "s4.pdf"});
  work.run("tar czf in/s4.tar.gz -C in/s3 a.c");
  EXPECT_EQ(rosterOf("in"),
            "s1||s1.c|s1.pdf\ns2.c||s2.c\ns2.cpp||s2.cpp\ns3||a.c|s3.pdf\ns4||s4.pdf|s4.tar.gz/a.c\n");
}

TEST_F(Intake, UndoesCanvasNumberingWhereItIsThat) {
  work.write("in/s_1_5_a-1.c", "old");
  work.write("in/s_1_6_a-2.c", "#include \"n-1.h\"");
  touch({"s_1_7_n-1.h", "s_1_8_util-3.h", "s_1_9_part-1.c", "s_1_10_part-2.c", "s_1_11_notes.txt"});
  EXPECT_EQ(filesOf("submit = 'a.c'\nextra_files = ['*.c', '*.h']"),
            "a.c=#include \"n-1.h\" n-1.h= part-1.c= part-2.c= util.h= ");
}

TEST_F(Intake, TakesOnlyWhatTheExerciseAllows) {
  work.write("main.c", "ours");
  work.write("in/s/main.c", "theirs");
  work.write("in/s/mine.cpp", "x");
  work.write("in/s/report/Makefile", "y");
  work.write("in/s/a.out", "\177ELF");
  const std::string keys = "submit = 'a.c'\nsources = ['main.c', 'a.c']\n";
  EXPECT_CONTAINS(filesOf(keys), "the submission has no file a.c, only a.out, main.c, mine.cpp");
  EXPECT_EQ(filesOf(keys + "languages = 'C++'"), "a.cpp=x ");
  EXPECT_EQ(filesOf(keys + "languages = 'C++'\nmakefile = true"), "mine.cpp=x report/Makefile=y ");
}

TEST_F(Intake, AnArchiveReachesNothingOutsideItself) {
  work.write("secret.c", "secret");
  work.write("x/a.c", "outside");
  work.run(
      "mkdir -p in/s; cd x; ln -s ../secret.c link.c; tar cPf ../in/s/up.tar --transform "
      "'s|a.c|../../../escaped.c|' a.c;"
      "tar cPf ../in/s/root.tar $PWD/a.c; tar cf ../in/s/link.tar link.c; rm a.c");
  const Entries entries = expand(readClass(work.path("in"), store.path(), false).at(0).entries, store.path());
  ASSERT_EQ(entries.size(), 3U);
  for (const Entry& entry : entries) EXPECT_EQ(entry.kind, Entry::Kind::Unusable) << entry.name;
  EXPECT_CONTAINS(filesOf("submit = 'a.c'"), "link.tar/link.c is a link");
  EXPECT_FALSE(work.has("x/a.c") || work.has("escaped.c"));
  EXPECT_CONTAINS(filesOf("submit = 'a.c'", "in/s/up.tar"), "lies outside the archive's folder");
}

TEST_F(Intake, ArchivesHaveLimits) {
  work.run("truncate -s 3M .hidden; touch a b c; tar czf bomb.tgz .hidden; tar cf many.tar a b c");
  const auto refusalOf = [this](const char* name) -> std::string {
    try {
      return std::to_string(
          Unpacker(store.path(), {.bytes = 2 << 20, .entries = 2}).unpack(work.path(name)).size());
    } catch (const Refusal& refusal) {
      return refusal.what();
    }
  };
  EXPECT_EQ(refusalOf("bomb.tgz"), "it holds over 2 MiB");
  EXPECT_EQ(refusalOf("many.tar"), "it holds over 2 files");

  work.write("a.c", "deep");
  work.run("mkdir -p in/s; tar cf 1.tar a.c; tar cf 2.tar 1.tar; tar cf 3.tar 2.tar; cp 3.tar in/s");
  EXPECT_EQ(filesOf("submit = 'a.c'"), "a.c=deep ");
  work.run("tar cf in/s/3.tar 3.tar");
  EXPECT_CONTAINS(filesOf("submit = 'a.c'"), "1.tar was not unpacked: it lies within 3 other archives");
  work.run("tar cf in/s/3.tar --transform 's|^|" + std::string(300, 'n') + "/|' a.c");
  EXPECT_CONTAINS(filesOf("submit = 'a.c'"), "... has too long a name");
  work.write("in/s/3.tar", "not an archive");
  EXPECT_CONTAINS(filesOf("submit = 'a.c'"), "3.tar was not unpacked: it is damaged");
  work.write("in/s/a.c", "loose");
  EXPECT_EQ(filesOf("submit = 'a.c'"), "a.c=loose ");
}

}  // namespace
}  // namespace mpisim::test
