// Ranks as processes: when they are chosen, what works there, and that the promises hold.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <regex>
#include <set>

#include "tests/support/command.hpp"

namespace mpisim::test {
namespace {

std::string sample(const std::string& name) {
  return "'" + sourcePath("tests/processes/programs/" + name) + "'";
}

class Errands : public testing::Test {
 protected:
  void SetUp() override {
    folder.write("counter.c", "int count(void) { static int calls; return ++calls; }\n");
    ASSERT_EQ(folder
                  .run("cc -shared -fPIC counter.c -o libcounter.so && mpicc -w " + sample("errands.c") +
                       " -o errands")
                  .status,
              0);
  }

  CommandResult expectStatus(int status, const std::string& command) const {
    CommandResult result = folder.run(command);
    EXPECT_EQ(result.status, status) << command << "\n" << result.errors;
    return result;
  }

  Workspace folder;
};

TEST_F(Errands, ProcessesAreChosenWhenNeededAndNothingHappensTwice) {
  EXPECT_EQ(expectStatus(0, "mpisim run -n 3 ./errands load fork").output, "begun\nloaded\nforked\n");
  expectStatus(0, "mpisim check -n 3 ./errands load fork");
  EXPECT_EQ(expectStatus(0, "mpiexec -n 2 ./errands log load share").output, "begun\nloaded\n");
  EXPECT_EQ(folder.read("log.txt"), "once\n");
  expectStatus(0, "mpisim run -n 2 --html page.html ./errands load");
  expectStatus(0, "mpisim scale -n 1,2 ./errands load");
}

TEST_F(Errands, CheckLeavesFilesAloneThoughCommandsUseThem) {
  const std::string before = folder.run("ls -Al").output;
  expectStatus(0, "mpisim check -n 2 ./errands shell age");
  EXPECT_EQ(folder.run("ls -Al").output, before);
  EXPECT_EQ(expectStatus(0, "mpisim run -n 2 ./errands shell age").output, "begun\ndone\n");
  EXPECT_EQ(folder.run("stat -c %Y counter.c").output, "1\n");
  EXPECT_EQ(folder.read("second.txt"), "HELLO\n");
}

TEST_F(Errands, AWrapperScriptStartsEachRankAndItsFaultReplays) {
  folder.write("my wrapper", "#!/bin/sh\necho rank $OMPI_COMM_WORLD_RANK > out.$PMI_RANK\n\"$@\"\n");
  ASSERT_EQ(folder.run("chmod +x 'my wrapper'").status, 0);
  const CommandResult checked = expectStatus(1, "mpisim check -n 2 './my wrapper' ./errands stuck");
  EXPECT_CONTAINS(checked.errors, "errands.c:");
  EXPECT_FALSE(folder.has("out.1"));
  EXPECT_CONTAINS(expectStatus(1, "mpisim replay mpisim-schedules/*").errors, "deadlock[wait-cycle]");
  expectStatus(0, "mpisim run -n 2 './my wrapper' ./errands");
  EXPECT_EQ(folder.read("out.1"), "rank 1\n");
  EXPECT_CONTAINS(expectStatus(1, "mpisim run -n 2 sh -c './errands; exit 7'").errors, "status 7");

  folder.write("windows.sh", "#!/bin/sh\r\n./errands\r\n");
  EXPECT_CONTAINS(expectStatus(2, "chmod +x windows.sh; mpisim run -n 2 ./windows.sh").errors,
                  "Windows line ends");
}

TEST_F(Errands, GdbStopsInTheUsersFrame) {
  expectStatus(1, "mpisim check -n 2 --processes ./errands stuck");
  EXPECT_CONTAINS(folder.run("echo 'print argv[i]' | mpisim replay --gdb mpisim-schedules/*").output,
                  "\"stuck\"\n");
}

TEST_F(Errands, ARankThatDoesNotRepeatItselfGetsNoVerdict) {
  EXPECT_CONTAINS(expectStatus(2, "mpisim check -n 2 --processes ./errands new").errors,
                  "rank 0 does not repeat itself");
}

TEST_F(Errands, NoProcessOutlivesTheCommand) {
  const std::string mark = folder.path("mark");
  expectStatus(0, "mpisim run -n 2 ./errands stray " + mark);
  expectStatus(1, "mpisim check -n 2 ./errands load stuck " + mark);
  EXPECT_EQ(folder.run("grep -ls '" + folder.path("mar[k]") + "' /proc/[0-9]*/cmdline").output, "");
}

TEST_F(Errands, CheckRefusesAChildThatWouldUseTheRealFiles) {
  folder.write("static.c",
               "int creat(const char *, int);\nint main(void) { return creat(\"real\", 0600) < 0; }\n");
  ASSERT_EQ(folder.run("cc -static static.c -o static").status, 0);
  EXPECT_CONTAINS(expectStatus(2, "mpisim check -n 2 sh -c './static; ./errands'").errors,
                  "linked statically");
  EXPECT_FALSE(folder.has("real"));
  expectStatus(0, "mpisim run -n 2 sh -c './static; ./errands'");
  EXPECT_TRUE(folder.has("real"));
}

TEST_F(Errands, TheChildOfAForkHasOneThread) { expectStatus(0, "mpisim run -n 2 ./errands threads"); }

TEST_F(Errands, CheckersOfMemoryWork) {
  ASSERT_EQ(folder.run("mpicc -w -fsanitize=address " + sample("errands.c") + " -o sanitized").status, 0);
  expectStatus(0, "mpisim run -n 1 ./sanitized");
  // On AArch64, each search for leaks takes seconds.
  expectStatus(0, "ASAN_OPTIONS=detect_leaks=0 mpisim check -n 2 ./sanitized");
  const CommandResult sanitized = expectStatus(1, "mpisim run -n 2 ./sanitized overrun");
  EXPECT_CONTAINS(sanitized.errors, "rank 1 was stopped by AddressSanitizer for a heap-buffer-overflow");
  EXPECT_CONTAINS(sanitized.errors, "errands.c:");

  const std::string valgrind = "mpisim run -n 2 valgrind -q --error-exitcode=9 ./errands";
  EXPECT_EQ(expectStatus(0, valgrind).output, "begun\n");
  EXPECT_CONTAINS(expectStatus(1, valgrind + " overrun").errors, "Invalid write of size 1");
}

// How soon a polling loop's state recurs decides how many of its turns count as schedules.
// And each host has its own addresses, which move the caches' misses.
std::string withoutCounts(const CommandResult& result) {
  return std::regex_replace(result.output + result.errors,
                            std::regex("in [0-9,]+ schedules?|took .* waiting\\)"), "");
}

TEST(Hosts, AgreeOnRandomPrograms) {
  const Workspace folder;
  ASSERT_EQ(folder.run("mpicc " + sample("random_traffic.c") + " -o traffic").status, 0);
  const char* wanted = std::getenv("MPISIM_SEEDS");
  std::set<int> statuses;
  for (int seed = 0; seed < (wanted != nullptr ? std::atoi(wanted) : 12); ++seed) {
    for (const char* command : {"run", "run --seed 3", "check --keep-going"}) {
      const auto under = [&](const char* option) {
        return folder.run(
            fmt::format("rm -rf mpisim-schedules; mpisim {} -n 4 {} ./traffic {}", command, option, seed));
      };
      const CommandResult fibers = under("");
      const CommandResult processes = under("--processes");
      EXPECT_EQ(withoutCounts(fibers), withoutCounts(processes)) << command << " with seed " << seed;
      statuses.insert(fibers.status);
    }
  }
  EXPECT_EQ(statuses, (std::set{0, 1}));
}

class Python : public testing::Test {
 protected:
  CommandResult launch(const std::string& command, const std::string& script) const {
    folder.write("my script.py", "from mpi4py import MPI\nworld = MPI.COMM_WORLD\n" + script);
    return folder.run("PATH=/usr/bin:$PATH; " + buildPath("bin/mpisim").insert(0, "'") + "' " + command +
                      " 'my script.py'");
  }

  Workspace folder;
};

TEST_F(Python, ClocksRandomnessAndHashesRepeat) {
  const std::string script =
      "import os, random, time, uuid\n"
      "time.sleep(100)\n"
      "print(hash('word'), random.random(), uuid.uuid4(), os.getpid(), time.time(), "
      "round(time.monotonic()))\n";
  const CommandResult first = launch("run -n 2", script);
  EXPECT_EQ(first.status, 0) << first.errors;
  EXPECT_CONTAINS(first.output, " 100\n");
  EXPECT_EQ(first.output, launch("run -n 2", script).output);
}

TEST_F(Python, EveryOrderIsSearched) {
  const CommandResult result = launch("check -n 5",
                                      "if world.rank: world.send(world.rank, dest=0)\n"
                                      "else: assert sum(world.recv() for _ in range(4)) == 10\n");
  EXPECT_CONTAINS(result.errors, "ok: no fault in 24 schedules");
  EXPECT_EQ(result.errors.find("clocks"), std::string::npos)
      << "the interpreter's own readings count for nothing";
  EXPECT_CONTAINS(launch("check -n 2", "import time\ntime.localtime()\n").errors, "samples of clocks");
}

TEST_F(Python, ALongWaitInALoopTakesFewTurnsAndEndsOnTime) {
  const CommandResult result =
      launch("run -n 2",
             "import time\n"
             "turns = 0\n"
             "if world.rank == 0:\n"
             "    while not world.iprobe(): turns += 1\n"
             "    assert 2 <= MPI.Wtime() < 2.01 and turns < 10_000, (MPI.Wtime(), turns)\n"
             "    world.recv()\n"
             "    while MPI.Wtime() < 2.1: turns += 1\n"
             "    assert MPI.Wtime() < 2.1001 and turns < 50_000, (MPI.Wtime(), turns)\n"
             "else:\n"
             "    time.sleep(2)\n"
             "    world.send(0, dest=0)\n");
  EXPECT_EQ(result.status, 0) << result.errors;
}

TEST_F(Python, PollsBetweenPiecesOfWorkAreNotHurried) {
  const CommandResult result = launch("run -n 2",
                                      "for _ in range(5000): world.iprobe()\n"
                                      "assert MPI.Wtime() < 5000 * 201e-9, MPI.Wtime()\n");
  EXPECT_EQ(result.status, 0) << result.errors;
}

TEST_F(Python, ManyRanksShareTheirStartAndStayApart) {
  const CommandResult result =
      launch("run -n 44",
             "import os, random\n"
             "own = [str(world.rank) * i for i in range(300)]\n"
             "world.Barrier()\n"
             "own[7] = random.random()\n"
             "assert len(set(world.allgather(own[7]))) == 44\n"
             "assert own[299] == os.environ['PMI_RANK'] * 299\n"
             "assert len(set(world.allgather(hash('word')))) == 31\n"
             "assert any('rw-p' in line and 'mpisim-channel' in line for line in open('/proc/self/maps'))\n");
  EXPECT_EQ(result.status, 0) << result.errors;
}

TEST_F(Python, AWaitThatNoRankCanEndIsRefusedByName) {
  const CommandResult result =
      launch("check -n 2", "import socket\none, other = socket.socketpair()\none.recv(1)\n");
  EXPECT_EQ(result.status, 2);
  EXPECT_CONTAINS(result.errors, "outside MPI, as for a socket");
}

TEST_F(Python, RanksThatConnectToEachOtherAreNotBlamedByCheck) {
  const CommandResult result = launch("check -n 2",
                                      "import os, socket\n"
                                      "own, name = socket.socket(socket.AF_UNIX), '\\0' + os.getcwd()\n"
                                      "if world.rank == 0: own.bind(name); own.listen()\n"
                                      "world.Barrier()\n"
                                      "if world.rank == 1: own.connect(name)\n"
                                      "world.Barrier()\n");
  EXPECT_EQ(result.status, 2);
  EXPECT_CONTAINS(result.errors, "through sockets are not supported");
}

TEST_F(Python, EachThreadIsShownAtItsOwnLineWhichIsUnderlinedInFull) {
  const CommandResult result =
      launch("run -n 1",
             "import threading\n"
             "lock = threading.Lock()\n"
             "lock.acquire()\n"
             "threading.Thread(target=lambda: world.recv(tag=4 // 2)).start()  # helps\n"
             "lock.acquire()\n");
  EXPECT_CONTAINS(result.errors, "my script.py:7");
  EXPECT_CONTAINS(result.errors, " " + std::string(63, '^') + "\n");
}

TEST_F(Python, WhatHappensAsObjectsAreFreedIsNotSkipped) {
  const CommandResult result = launch("check -n 2",
                                      "class Last:\n"
                                      "    def __del__(self, barrier=world.Barrier): barrier()\n"
                                      "last = Last() if world.rank == 0 else None\n");
  EXPECT_EQ(result.status, 1) << result.errors;
  EXPECT_CONTAINS(launch("check -n 2", "import sys\nsys.exit(3)\n").errors, "status 3");
}

TEST_F(Python, ChildrenAndFilesWorkUnderCheck) {
  const CommandResult result =
      launch("check -n 2",
             "import pathlib, subprocess\n"
             "name = f'rank{world.rank}.txt'\n"
             "pathlib.Path(name).write_text('abc')\n"
             "assert subprocess.check_output(['wc', '-c', name]).startswith(b'3 ')\n");
  EXPECT_EQ(result.status, 0) << result.errors;
  EXPECT_FALSE(folder.has("rank0.txt"));
}

}  // namespace
}  // namespace mpisim::test
