// Which program a schedule is replayed with, after things have been moved, mailed and edited.
#include <gtest/gtest.h>

#include "support/text.hpp"
#include "tests/support/command.hpp"

namespace mpisim::test {
namespace {

std::string programThat(const std::string& statement) {
  return "#include <mpi.h>\n#include <stdio.h>\n#include <stdlib.h>\n"
         "int main(int argc, char** argv) {\n  MPI_Init(&argc, &argv);\n  " +
         statement + "\n  return MPI_Finalize();\n}\n";
}

const std::string kFaulty = programThat("abort();");
const std::string kRepaired = programThat("puts(\"repaired\");");
const std::string kUnrelated = programThat("puts(\"unrelated\");");
const std::string kDiffers = "is not the program that this schedule was saved from";

class Replay : public testing::Test, protected Workspace {
 protected:
  // Leaves project/mpisim-schedules/s.
  void save(const std::string& command = "check -n 1 farm.c") const {
    if (!has("project/farm.c")) write("project/farm.c", kFaulty);
    const CommandResult result =
        run("cd project; mpisim " + command + "; cd mpisim-schedules && mv *.schedule s");
    ASSERT_EQ(result.status, 0) << result.errors;
  }

  void expectFault(const std::string& schedule, const std::string& program) const {
    const CommandResult result = run("mpisim replay " + schedule);
    EXPECT_EQ(result.status, 1) << result.errors;
    EXPECT_TRUE(result.errors.starts_with("mpisim: replaying with " + program + "\n")) << result.errors;
    EXPECT_FALSE(contains(result.errors, kDiffers)) << result.errors;
  }
};

TEST_F(Replay, TakesTheProgramThatWasMailedWithTheSchedule) {
  save();
  write("farm.c", kUnrelated);
  run("mkdir mail; cp project/mpisim-schedules/s mail; sed 's/$/\\r/' project/farm.c > mail/farm.c");
  expectFault("mail/s", "mail/farm.c");
  EXPECT_CONTAINS(run("mpisim step --from mail/s").errors, "replaying with mail/farm.c");
  run("grep -v ^fingerprint mail/s > mail/old");
  expectFault("mail/old", "mail/farm.c");

  write("mail/farm.c", kRepaired);
  const CommandResult repaired = run("mpisim replay mail/s");
  EXPECT_EQ(repaired.output, "repaired\n");
  EXPECT_CONTAINS(repaired.errors, "farm.c differs from mail/farm.c, and was not run");
}

TEST_F(Replay, PrefersTheProgramBesideAScheduleThatCannotTell) {
  write("farm.c", kUnrelated);
  write("mail/farm.c", kFaulty);
  write("mail/s", "mpisim-schedule 1\nprogram ../farm.c\nranks 1\nmode check\nend\n");
  expectFault("mail/s", "mail/farm.c");
}

TEST_F(Replay, PassesOverAnotherProgramBesideTheSchedule) {
  save();
  write("project/mpisim-schedules/farm.c", kUnrelated);
  expectFault("project/mpisim-schedules/s", "project/farm.c");
  write("project/mpisim-schedules/farm.c", kFaulty);
  expectFault("project/mpisim-schedules/s", "project/farm.c");
}

TEST_F(Replay, SaysThatTheProgramIsAnotherEvenWhenQuiet) {
  save();
  // Later releases must compute the same.
  EXPECT_CONTAINS(read("project/mpisim-schedules/s"), "fingerprint \"cddca1e8bb13838fd466567fcf0cdbb1\"");
  write("project/farm.c", kRepaired);
  const CommandResult result = run("mpisim replay -q --json r.json project/mpisim-schedules/s");
  EXPECT_EQ(result.status, 0);
  EXPECT_CONTAINS(result.errors, kDiffers);
  EXPECT_CONTAINS(read("r.json"), kDiffers);
  EXPECT_CONTAINS(run("mpisim step --from project/mpisim-schedules/s").errors, kDiffers);
}

TEST_F(Replay, FollowsAbsolutePathsToWhereTheirFolderWent) {
  write("project/farm.c", programThat("if (fopen(argv[1], \"r\")) abort();"));
  write("project/data/hosts", "a\n");
  save(R"(run -n 1 --hostfile "$PWD/data/hosts" "$PWD/farm.c" "$PWD/data/hosts")");
  run("cp -R project copy");
  expectFault("copy/mpisim-schedules/s", "copy/farm.c");
  run("mv project moved");
  expectFault("moved/mpisim-schedules/s", "moved/farm.c");
}

TEST_F(Replay, FindsWhatAnAbsolutePathNamedBesideAMailedSchedule) {
  write("project/hosts", "a\n");
  save(R"(run -n 1 --hostfile "$PWD/hosts" "$PWD/farm.c")");
  run("mkdir mail; mv project/{farm.c,hosts,mpisim-schedules/s} mail; rm -r project");
  run("grep -v -e ^fingerprint -e ^origin mail/s > mail/old");
  expectFault("mail/s", "mail/farm.c");
  expectFault("mail/old", "mail/farm.c");
  EXPECT_CONTAINS(run("rm mail/farm.c; mpisim replay mail/s").errors, "cannot find the schedule's program");
}

TEST_F(Replay, PrintsACommandThatWorksWhateverTheFilesAreCalled) {
  write("caf\xe9.c", kFaulty);
  const CommandResult plain = run("mpisim check -n 1 --json r.json --html r.html --trace t.json caf*.c");
  EXPECT_TRUE(plain.errors.ends_with("mpisim replay mpisim-schedules/caf_-program-aborted.schedule\n"))
      << plain.errors;
  for (const char* name : {"r.json", "r.html", "t.json"}) EXPECT_TRUE(isUtf8(read(name))) << name;

  const CommandResult odd = run("mpisim check -n 1 --schedule-dir $'-d\\xe9\\t%s\\'' caf*.c");
  const std::string command(linesOf(odd.errors).back());
  EXPECT_EQ(run("sh -c " + shellWord(command)).status, 1) << command;
}

}  // namespace
}  // namespace mpisim::test
