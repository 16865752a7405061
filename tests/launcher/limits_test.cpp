#include "support/control_groups.hpp"
#include "tests/launcher/launcher_fixture.hpp"

namespace mpisim::test {
namespace {

class Limits : public LauncherTest {
 protected:
  void expectNamed(const std::string& command, int status, const std::string& words) const {
    const CommandResult result = run(command);
    EXPECT_EQ(result.status, status) << command;
    EXPECT_CONTAINS(result.errors, words) << command;
    EXPECT_FALSE(contains(result.errors, "crash[") || contains(result.errors, "build it again"))
        << result.errors;
  }
};

TEST_F(Limits, FewOpenFilesAreEnough) {
  for (const std::string command : {"run", "check", "run --html p.html --trace t.json"}) {
    const CommandResult result = run("ulimit -n 24; mpisim " + command + " -n 2 ./subject file");
    EXPECT_EQ(result.status, 0) << result.errors;
  }
  EXPECT_EQ(run("ulimit -Sn 24; mpiexec -n 100 ./subject file").status, 0);
}

TEST_F(Limits, TooFewOpenFilesAreNamed) {
  expectNamed("ulimit -n 64; mpiexec -n 100 ./subject file", 2, "`ulimit -n` allows 64 open files");
  expectNamed("ulimit -n 7; mpiexec ./subject shift", 2, "`ulimit -n` allows 7 open files");
}

TEST_F(Limits, TheSizeOfFilesIsNamed) {
  expectNamed("ulimit -f 8; mpiexec ./subject shift", 2, "`ulimit -f` allows files of 8 KiB");
  expectNamed("ulimit -f 200; mpiexec ./subject file 100000", 2, "`ulimit -f` allows files of 200 KiB");
  expectNamed("ulimit -f 200; mpiexec ./subject lines 100000 >out", 2, "`ulimit -f` allows files of 200 KiB");
  expectNamed("ulimit -f 4; mpiexec " + launcherProgram("environ.c"), 2, "`ulimit -f` allows files of 4 KiB");
  EXPECT_EQ(run("ulimit -f 200; mpiexec ./subject file 100").status, 0);
}

TEST_F(Limits, APageNeedsNoTemporarySpace) {
  // The events take 5 MB.
  EXPECT_EQ(run("ulimit -f 3000; TMPDIR=/none mpisim run -n 2 --html p.html ./subject shift 30000").status,
            0);
  EXPECT_CONTAINS(read("p.html"), R"("complete":true)");
  expectNamed("ulimit -f 300; mpisim run -n 2 --trace t.json ./subject shift 30000", 2, "`ulimit -f`");
  EXPECT_EQ(run("ls -A").output, "p.html\nsubject\n");
}

TEST_F(Limits, ProcessorTimeEndsAJobAsIncomplete) {
  expectNamed("ulimit -t 1; mpisim run -n 2 ./subject shift -1", 3, "`ulimit -t` allows 1 s");
  expectNamed("ulimit -St 1; mpiexec ./subject lines -1 >/dev/null", 3, "`ulimit -t` allows 1 s");
}

TEST_F(Limits, MemoryIsNamed) {
  for (const std::string command : {"mpiexec", "mpisim check"}) {
    expectNamed("ulimit -v 409600; " + command + " -n 4 ./subject memory 200", 2,
                "`ulimit -v` allows 400 MiB");
  }
  expectNamed("ulimit -d 204800; mpiexec -n 4 ./subject memory 100", 2, "`ulimit -d` allows 200 MiB");
  EXPECT_EQ(run("ulimit -v 409600; mpiexec -n 4 ./subject memory 10").status, 0);
  EXPECT_EQ(run("ulimit -v 409600; mpiexec ./subject impossible-memory").output, "denied\n");
}

class ControlGroups : public testing::Test, protected Workspace {
 protected:
  ControlGroupLimits limits() const { return controlGroupLimits(path()); }
};

TEST_F(ControlGroups, NoneMeansNoLimit) {
  EXPECT_EQ(limits().memory, ControlGroupLimits{}.memory);
  EXPECT_EQ(limits().cores, ControlGroupLimits{}.cores);
}

TEST_F(ControlGroups, OfVersion2TheTightestAncestorCounts) {
  write("proc/self/cgroup", "0::/jobs/job:7/step\n");
  write("proc/self/mountinfo",
        "22 1 8:1 / / rw - ext4 /dev/sda1 rw\n"
        "30 22 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw,nsdelegate\n");
  write("sys/fs/cgroup/jobs/memory.max", "1000000\n");
  write("sys/fs/cgroup/jobs/cpu.max", "max 100000\n");
  write("sys/fs/cgroup/jobs/job:7/memory.max", "2000000\n");
  write("sys/fs/cgroup/jobs/job:7/cpu.max", "250000 100000\n");
  write("sys/fs/cgroup/jobs/job:7/step/memory.max", "max\n");
  write("sys/fs/cgroup/jobs/other/memory.max", "5\n");
  EXPECT_EQ(limits().memory, 1000000U);
  EXPECT_EQ(limits().cores, 3);
}

TEST_F(ControlGroups, AContainerSeesItsOwnAtTheTop) {
  write("proc/self/cgroup", "0::/\n");
  write("proc/self/mountinfo", "30 22 0:26 / /sys/fs/cgroup ro - cgroup2 cgroup rw\n");
  write("sys/fs/cgroup/memory.max", "4096\n");
  write("sys/fs/cgroup/cpu.max", "50000 100000\n");
  EXPECT_EQ(limits().memory, 4096U);
  EXPECT_EQ(limits().cores, 1);
}

TEST_F(ControlGroups, OfVersion1EachControllerHasItsOwnTree) {
  write("proc/self/cgroup", "5:cpuset:/x\n4:memory:/docker/abc/inner\n3:cpu,cpuacct:/docker/abc\n0::/\n");
  write("proc/self/mountinfo",
        "37 36 0:33 /docker/abc /sys/fs/cgroup/cpu,cpuacct ro - cgroup cgroup rw,cpu,cpuacct\n"
        "39 36 0:35 / /sys/fs/cgroup/cpuset ro - cgroup cgroup rw,cpuset\n"
        "40 36 0:36 /docker/abc /sys/fs/cgroup/memory ro - cgroup cgroup rw,memory\n");
  write("sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n");
  write("sys/fs/cgroup/memory/inner/memory.limit_in_bytes", "8192\n");
  write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "200000\n");
  write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(limits().memory, 8192U);
  EXPECT_EQ(limits().cores, 2);
  write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
  EXPECT_EQ(limits().cores, ControlGroupLimits{}.cores);
}

}  // namespace
}  // namespace mpisim::test
