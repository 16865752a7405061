// The expected values are those of MPICH 4.0's launcher, and of the examples in Open MPI's manual.
#include "tests/launcher/launcher_fixture.hpp"

namespace mpisim::test {
namespace {

class Mpiexec : public LauncherTest {
 protected:
  // The host of each rank.
  std::string hosts(const std::string& flags) const {
    const CommandResult result = run("mpiexec " + flags + " ./subject host | paste -s -d' ' | tr -d '\\n'");
    return result.output + result.errors;
  }
};

TEST_F(Mpiexec, WithoutACountTheRanksFillTheHosts) {
  write("mpich", "a:2\r\nb\r\n\r\nc:3\r\n");
  write("open-mpi", "a slots=2\nb slots=2\nc slots=2\n");
  EXPECT_EQ(hosts(""), "node-0");
  EXPECT_EQ(hosts("-f mpich"), "a a b c c c");
  EXPECT_EQ(hosts("--hostfile open-mpi"), "a a b b c c");
  EXPECT_EQ(hosts("--host a:2,b:2"), "a a b b");
  EXPECT_EQ(hosts("-H a,a,b"), "a a b");
  EXPECT_EQ(hosts("-host a -host b:2"), "a b b");
  EXPECT_EQ(hosts("--hostfile open-mpi --host b"), "b b");
  EXPECT_EQ(hosts("-ppn 2"), "node-0 node-0");
  EXPECT_EQ(hosts("-f mpich -ppn 2"), "a a b b c c");
  EXPECT_EQ(hosts("-H a,b --pernode"), "a b");
  EXPECT_EQ(run("HYDRA_HOST_FILE=mpich mpiexec ./subject host").output, "a\na\nb\nc\nc\nc\n");
  EXPECT_EQ(run("mkdir there; mpiexec -wdir there -f mpich ./subject host").output, "a\na\nb\nc\nc\nc\n");
}

TEST_F(Mpiexec, MapsRanksToNodes) {
  write("hosts", "a slots=4\nb slots=4\nc slots=4\n");
  EXPECT_EQ(hosts("-n 6 -f hosts"), "a a a a b b");
  EXPECT_EQ(hosts("-n 6 -f hosts --map-by socket:oversubscribe --bind-to core"), "a a a a b b");
  EXPECT_EQ(hosts("-n 6 -f hosts --map-by node"), "a b c a b c");
  EXPECT_EQ(hosts("-n 4 -f hosts --map-by ppr:2:node"), "a a b b");
  EXPECT_EQ(hosts("-f hosts --map-by=PPR:2:node:PE=2"), "a a b b c c");
  EXPECT_EQ(hosts("-f hosts --map-by ppr:2:node --rank-by node"), "a b c a b c");
  EXPECT_EQ(hosts("-n 5 -hosts a,b -ppn 2"), "a a b b a");
  EXPECT_EQ(hosts("-n 3 --map-by ppr:2:node"), "node-0 node-0 node-1");
  EXPECT_EQ(hosts("-n3 -npernode 2 --cores 8"), "node-0 node-0 node-1");
}

TEST_F(Mpiexec, RanksShareCoresOnlyWhereTheHostsHaveTooFew) {
  const auto computing = [this](const std::string& flags) {
    run("mpiexec -n 4 --json r.json " + flags + " ./subject shift");
    return reportIn("r.json").summary.computing;
  };
  const Seconds alone = computing("");
  for (const std::string flags : {"-host localhost", "-host a:4", "-ppn 4", "-host a:8 -ppn 2"}) {
    EXPECT_NEAR(computing(flags), alone, alone / 100) << flags;
  }
  EXPECT_NEAR(computing("-host a:2"), 2 * alone, alone / 100);
}

TEST_F(Mpiexec, AScheduleKeepsTheHosts) {
  run("THEN_HANG=1 mpiexec -host a,b -ppn 2 ./subject host");
  EXPECT_EQ(run("THEN_HANG=1 mpisim replay mpisim-schedules/*").output, "a\na\nb\nb\n");
}

TEST_F(Mpiexec, SetsVariablesInEitherForm) {
  EXPECT_EQ(run("E=5 mpiexec -env C 3 -genv A=1 -genv B 'x y' -genv C=0 -x D=a=b -x E -genv F '' -n 1 "
                "./subject variables A B C D E F")
                .output,
            "0: 1 x y 3 a=b 5 \n");
}

TEST_F(Mpiexec, MarksEachLineWithItsRank) {
  const auto lines = [this](const std::string& flags) {
    return run("mpiexec -n 2 " + flags + " ./subject lines 2 | sort").output;
  };
  EXPECT_EQ(lines("-l"), "[0] line 0\n[0] line 1\n[1] line 0\n[1] line 1\n");
  EXPECT_EQ(lines("-prepend-rank"), lines("-l"));
  EXPECT_CONTAINS(lines("-host a,b -prepend-pattern '-%r/%g/%p/%h/%%g:'"), "-1/0/1/b/%g:line 1\n");
  EXPECT_CONTAINS(lines("--tag-output"), "[1,1]<stdout>:line 0\n");
  EXPECT_CONTAINS(lines("--output tag"), "[1,1]<stdout>: line 0\n");
  EXPECT_EQ(run("mpiexec --tag-output ./subject errors").errors, "[1,0]<stderr>:one\n[1,0]<stderr>:two\n");
  EXPECT_EQ(run("mpiexec -l ./subject shell 'printf a; printf \"b\\nc\"'").output, "[0] ab\n[0] c");
  EXPECT_CONTAINS(run("THEN_HANG=1 MPISIM_CHECK=1 mpiexec -n 2 -l ./subject lines").output, "[1] line 0\n");
}

TEST_F(Mpiexec, StopsAtItsTimeout) {
  const CommandResult stopped = run("MPIEXEC_TIMEOUT=1 mpiexec -n 2 ./subject shift -1");
  EXPECT_EQ(stopped.status, 3);
  EXPECT_CONTAINS(stopped.errors, "the time limit was reached");
  EXPECT_EQ(run("MPIEXEC_TIMEOUT=-1 mpiexec -timeout 100 -n 2 ./subject shift").status, 0);
}

TEST_F(Mpiexec, TellsItsVersion) {
  const std::string version = run("mpisim --version").output;
  for (const std::string flags : {"--version", "-version", "-V", "-info", "--allow-run-as-root --version"}) {
    EXPECT_EQ(run("mpirun " + flags).output, version) << flags;
  }
}

TEST_F(Mpiexec, RefusesWhatItCannotHonour) {
  write("hosts", "a slots=2\n");
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"--map-by seq", "does not support 'seq'"},
      {"--map-by socket:span", "the modifier 'span'"},
      {"--map-by ppr:2:core", "ppr:2:node"},
      {"--map-by ppr:2", "should be like"},
      {"--map-by node --rank-by slot", "only with ppr"},
      {"-f hosts --map-by slot:PE=2", "how many ranks a node gets"},
      {"-f hosts -n 3 --nooversubscribe", "2 slots, too few for 3"},
      {"-f hosts --host d", "has no host 'd'"},
      {"--host a:none", "--host"},
      {"-nolocal", "does not support the launcher's flag -nolocal"},
      {"--mca rmaps_base_mapping_policy node", "rmaps_base_mapping_policy"},
      {"--output tag,timestamp", "only 'tag'"},
      {"-prepend-pattern %t", "'%t'"},
      {"--stdin 1", "only rank 0"},
      {"-nonsense 1", "no option --nonsense"}};
  for (const auto& [flags, message] : cases) {
    const CommandResult result = run("mpiexec " + flags + " ./subject host");
    EXPECT_EQ(result.status, 2) << flags;
    EXPECT_CONTAINS(result.errors, message);
  }
  EXPECT_EQ(hosts("--mca btl self,tcp --mca rmaps_base_oversubscribe 1 -f hosts --nooversubscribe"), "a a");
}

}  // namespace
}  // namespace mpisim::test
