// Where the system does not let mpisim turn off address randomisation, each execution is loaded elsewhere.
#include "tests/launcher/launcher_fixture.hpp"

namespace mpisim::test {
namespace {

TEST(RandomAddresses, ChangeNoByteOfAnyResult) {
  const Workspace work;
  const std::string source = shellWord(sourcePath("scenarios/wildcard-steals-message/broken.c"));
  ASSERT_EQ(
      work.run("cc -o randomised " + launcherProgram("randomised.c") + " && mpisim cc -g -o race " + source)
          .errors,
      "");
  ASSERT_NE(work.run("./randomised setarch -R true").status, 0);
  work.write("all.sh", R"sh(
    files() { echo --json $1.json --html $1.html --trace $1.trace; }
    mpisim check -n 3 --jobs 2 --keep-going $(files check) ../race
    mpisim check -n 3 --shard 1/2 $(files shard) ../race
    mpisim run -n 3 --seed 2 $(files run) ../race
    mpisim replay $(files replay) "$(ls mpisim-schedules/* | head -1)"
    printf '1\nback\n2\nhistory\n' | mpisim step -n 3 ../race
  )sh");
  work.run("mkdir fixed && cd fixed && bash ../all.sh >log 2>&1");
  work.run("mkdir random && cd random && ../randomised bash ../all.sh >log 2>&1");
  EXPECT_CONTAINS(work.read("fixed/log"), "1. rank 0's MPI_Recv at ");
  EXPECT_CONTAINS(work.read("fixed/check.trace"), "broken.c");
  EXPECT_EQ(work.run("diff -rq fixed random").output, "");
}

}  // namespace
}  // namespace mpisim::test
