// mpisim test and mpisim scenario, and the pieces for CI.
#include <gtest/gtest.h>
#include <pugixml.hpp>

#include "support/text.hpp"
#include "tests/course/programs.hpp"
#include "tests/support/command.hpp"

namespace mpisim::test {
namespace {

const std::string kRacyAssert = programWith(std::string(kRace) + "assert(rank != 0 || last == size - 1);");

TEST(TestCommand, HoldsEveryScheduleToTheOutput) {
  const Workspace work;
  work.write("a b/race.c",
             programWith(std::string(kRace) + R"(if (rank == 0) printf("%.3f\n", 1 + last / 1e3);)"));
  work.write("a b/scenario.toml",
             "version = 1\nsources = 'race.c'\nranks = 3\noutput = '1.002'\n"
             "[[case]]\nname = 'loose'\ntolerance = 0.001\n[[case]]\nname = 'tight'\ntolerance = 0.0005\n");
  const CommandResult result = work.run("mpisim test .");
  EXPECT_EQ(result.status, 1);
  EXPECT_CONTAINS(result.errors, "passed  loose on 3 ranks");
  EXPECT_CONTAINS(result.errors,
                  "FAILED  tight on 3 ranks: wrong output: expected the line '1.002', but got '1.001'");
  EXPECT_EQ(work.run("mpisim replay mpisim-schedules/race-wrong-output.schedule").output, "1.001\n");
  EXPECT_EQ(work.run("mpisim test -j 1 .").errors, result.errors);
}

TEST(TestCommand, JudgesCallsLimitsAndFindings) {
  const Workspace work;
  work.write("p.c",
             programWith("int n = 0; if (rank == 0) scanf(\"%d\", &n); sleep(atoi(argv[1]) / size);"
                         "PMPI_Bcast_c(&n, 1, MPI_INT, 0, MPI_COMM_WORLD); printf(\"%d\\n\", n * FACTOR);"));
  work.write("p.cpp",
             "#include <mpi.h>\nint main() { MPI::Init(); MPI::COMM_WORLD.Barrier(); MPI::Finalize(); }");
  work.write("p.f90",
             "use mpi_f08\ncall MPI_Init()\ncall MPI_Barrier(MPI_COMM_WORLD)\ncall MPI_Finalize()\nend\n");
  work.write("x.toml", R"(version = 1
sources = "p.c"
flags = ["-DFACTOR=2"]
ranks = 2
arguments = [4]
stdin = "21"
case = [
  {name = "a", output = "42\n42", required = "MPI_Bcast", max_messages = 1, max_bytes = 4, min_speedup = 1.9},
  {name = "b", forbidden = "MPI_Bcast"},
  {name = "c", required = "MPI_Send"},
  {name = "d", max_messages = 0},
  {name = "e", max_simulated_seconds = 1.5},
  {name = "f", min_speedup = 2.1},
  {name = "g", verdict = "deadlock"},
  {name = "h", mode = "run", output = "42"},
  {name = "i", sources = "p.cpp", required = "MPI_Barrier", forbidden = "MPI_Bcast"},
  {name = "j", sources = "p.f90", forbidden = "MPI_Barrier"},
  {name = "k", flags = []},
]
)");
  const std::string said = work.run("mpisim test x.toml").errors;
  for (const char* line :
       {"passed  a on 2 ranks: no fault in 1 schedule, 1 message, 4 bytes, a speed-up of 2.00",
        "FAILED  b on 2 ranks: p.c uses MPI_Bcast, which is forbidden",
        "FAILED  c on 2 ranks: the program must use MPI_Send",
        "FAILED  d on 2 ranks: 1 message, but 0 messages", "FAILED  e on 2 ranks: 2 s, but 1.5 s",
        "FAILED  f on 2 ranks: a speed-up of 2.00",
        "FAILED  g on 2 ranks: expected deadlock, but the verdict is ok",
        "FAILED  h on 2 ranks: wrong output: did not expect the line '42'", "passed  i on",
        "FAILED  j on 2 ranks: p.f90 uses MPI_Barrier",
        "UNTESTED k on 2 ranks: the program does not compile"}) {
    EXPECT_CONTAINS(said, line);
  }
}

TEST(TestCommand, JudgesAWrittenFileInAFreshFolder) {
  const Workspace work;
  work.write(
      "t/p.c",
      programWith(std::string(kRace) +
                  R"(if (rank == 0 && argc > 1) fprintf(fopen("out", "w"), "%d", argc > 2 ? last : 2);)"));
  work.write("t/out", "2");
  work.write("t/scenario.toml", R"(version = 1
sources = "p.c"
ranks = 3
writes = "out"
written_file = "out"
case = [{name = "right", arguments = 1}, {name = "stale"}, {name = "racy", arguments = [1, 2]}])");
  const std::string said = work.run("mpisim test t").errors;
  EXPECT_CONTAINS(said, "the right out in 5 runs");
  EXPECT_CONTAINS(said, "FAILED  stale on 3 ranks: wrong file out: it was not written");
  EXPECT_CONTAINS(said, "FAILED  racy on 3 ranks: wrong file out: expected the line '2', but got '1'");
  EXPECT_EQ(work.read("t/out"), "2");
}

TEST(TestCommand, TakesAStudentsOwnFilesButNotThoseOfOthersBelow) {
  const Workspace work;
  work.write("exercise.toml", "version = 1\nsubmit = 'p.c'\nmakefile = true\nranks = 1\noutput = '7'");
  work.write("mine.c", programWith(R"(int seven(void); printf("%d\n", seven());)"));
  work.write("src/seven.c", "int seven(void) { return 7; }");
  work.write("submissions/s1/p.c", "oops");
  work.write("submissions/s1/Makefile", "p:\n\tfalse\n");
  EXPECT_EQ(work.run("mpisim test exercise.toml").status, 0);
  work.write("src/seven.c", "int seven(void) { return 8; }");
  EXPECT_EQ(work.run("mpisim test exercise.toml").status, 1);
  EXPECT_EQ(work.run("mpisim replay mpisim-schedules/*.schedule").output, "8\n");
}

TEST(TestCommand, AnUnfinishedSearchOrRunIsNoPass) {
  const Workspace work;
  work.write("p.c", programWith("for (long i = 0; i >= 0; i++) MPI_Allreduce(&i, &(long){0}, 1, MPI_LONG, "
                                "MPI_MAX, MPI_COMM_WORLD);"));
  work.write("x.toml",
             "version = 1\nsources = 'p.c'\nranks = 2\ntime_limit = 0.2\ncase = [{}, {mode = 'run'}]");
  const CommandResult result = work.run("mpisim test x.toml");
  EXPECT_EQ(result.status, 3);
  EXPECT_CONTAINS(result.errors, "2 tests: 2 incomplete");
}

TEST(TestCommand, WritesJunitAndSarif) {
  const Workspace work;
  work.write("t/my race.c",
             programWith(std::string(kRace) + R"(puts("]]></failure>\1\xff"); assert(rank || last == 2);)"));
  work.write("t/scenario.toml", "version = 1\nname = '<a & b>'\nsources = 'my race.c'\nranks = 3");
  work.write("t/bad.scenario.toml", "version = 1\nrank = 2");
  EXPECT_EQ(work.run("mpisim test --junit j.xml --sarif s.sarif t").status, 1);

  pugi::xml_document junit;
  ASSERT_TRUE(junit.load_file(work.path("j.xml").c_str()));
  EXPECT_EQ(junit.child("testsuites").attribute("failures").as_int(), 1);
  EXPECT_EQ(junit.child("testsuites").attribute("errors").as_int(), 1);
  const pugi::xml_node failure = junit.select_node("//testcase[@name='<a & b> on 3 ranks']/failure").node();
  EXPECT_STREQ(failure.attribute("type").value(), "assertion-failed");
  EXPECT_CONTAINS(failure.text().get(), "]]></failure>\\x01");

  work.write("get.cmake", R"(file(READ s.sarif json)
foreach(i 0 1)
  string(JSON rule GET "${json}" runs 0 results ${i} ruleId)
  string(JSON file GET "${json}" runs 0 results ${i} locations 0 physicalLocation artifactLocation uri)
  string(JSON line GET "${json}" runs 0 results ${i} locations 0 physicalLocation region startLine)
  message("${rule} ${file} ${line}")
  string(JSON title GET "${json}" runs 0 tool driver rules ${i} shortDescription text)
  string(JSON summary GET "${json}" runs 0 tool driver rules ${i} fullDescription text)
  string(JSON help GET "${json}" runs 0 tool driver rules ${i} help text)
  if(summary AND help AND NOT help MATCHES "expect:")
    message("${title}")
  endif()
endforeach())");
  EXPECT_EQ(work.run("cmake -P get.cmake").errors,
            "bad-scenario t/bad.scenario.toml 2\nThe scenario file has a mistake\n"
            "assertion-failed t/my%20race.c 11\nAn assertion failed\n");
  EXPECT_EQ(work.run("mpisim test --junit t/scenario.toml t").status, 2);
  EXPECT_EQ(work.run("mpisim test mpisim-schedules").status, 2);
}

TEST(ScenarioCommand, AFindingBecomesATest) {
  const Workspace work;
  work.write("data", "");
  work.write("race.c", programWith("if (!fopen(\"data\", \"r\")) exit(3);" + std::string(kRace) +
                                   "assert(rank != 0 || last == size - 1);"));
  work.run("mpisim check -n 3 race.c 'say \"hi\"'; mv mpisim-schedules/*.schedule mpisim-schedules/s");
  ASSERT_EQ(work.run("mpisim scenario mpisim-schedules/s guard").status, 0);
  ASSERT_EQ(work.run("mpisim scenario --expect-finding mpisim-schedules/s example").status, 0);
  EXPECT_EQ(work.run("mpisim scenario mpisim-schedules/s guard").status, 2);
  EXPECT_CONTAINS(work.run("mpisim test guard").errors, "on failure.schedule, crash[assertion-failed]");
  EXPECT_EQ(work.run("mpisim test example").status, 0);

  const std::string saved = work.read("example/failure.schedule");
  work.run("sed -i /^step/d example/failure.schedule");
  EXPECT_CONTAINS(work.run("mpisim test example").errors, "failure.schedule no longer shows");
  EXPECT_EQ(work.run("mpisim test --update-schedules example").status, 0);
  EXPECT_EQ(work.read("example/failure.schedule"), saved);

  work.run("sed -i s/MPI_ANY_SOURCE/i/ race.c");
  EXPECT_EQ(work.run("mpisim test guard").status, 0);
  EXPECT_EQ(work.run("mpisim test example").status, 1);
}

TEST(ContinuousIntegration, TheCMakeFunctionRegistersTests) {
  const Workspace work;
  work.write("race.c", kRacyAssert);
  work.write("scenario.toml", "version = 1\nsources = 'race.c'\nranks = 3\nverdict = 'crash'");
  work.write("CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.16)
project(user NONE)
enable_testing()
find_package(mpisim REQUIRED)
add_executable(race IMPORTED)
set_target_properties(race PROPERTIES IMPORTED_LOCATION ${CMAKE_SOURCE_DIR}/race)
mpisim_add_test(NAME files SCENARIOS scenario.toml)
mpisim_add_test(NAME race TARGET race RANKS 2 3)
)");
  const std::string said =
      work.run("mpicc race.c -o race && cmake -S . -B b -G Ninja 2>&1 && ctest --test-dir b").output;
  EXPECT_CONTAINS(said, "1 tests failed out of 3");
  EXPECT_CONTAINS(said, "race.3 (Failed)");
}

TEST(ContinuousIntegration, TheSlurmScriptJoinsItsShards) {
  const Workspace work;
  work.write("race.c", kRacyAssert);
  work.write("mock/sbatch", R"(#!/bin/bash
last=1
for (( ; ; )); do
  case $1 in --array=*) last=${1#*1-} ;; --output=*) log=${1#*=} ;; --*) ;; *) break ;; esac
  shift
done
for id in $(seq "$last"); do SLURM_ARRAY_TASK_ID=$id "$@" >"${log/\%a/$id}" 2>&1; done
echo 17
)");
  const std::string script =
      "chmod +x mock/sbatch; PATH=$PWD/mock:$PATH " + shellWord(buildPath("share/mpisim/ci/slurm-array.sh"));
  for (const auto& [ranks, verdict] : {std::pair{"2", "mpisim: ok"}, {"3", "crash[assertion-failed]"}}) {
    EXPECT_CONTAINS(
        work.run(script + " 2 -n " + ranks + " race.c; cat */verdict.log; rm -r mpisim-search-*").output,
        verdict);
  }
}

TEST(Transcripts, AWrongLineFailsAndCanBeRewritten) {
  const Workspace work;
  const std::string script = shellWord(sourcePath("scripts/transcripts"));
  const auto page = [](const std::string& time) {
    return "```console\n$ printf 'a[1] (x)\\nb\\ntook 2\\nc\\n'\na[1] ...\n...\ntook " + time +
           "\n...\n```\n";
  };
  work.write("page.md", page("1"));
  EXPECT_EQ(work.run(script + " page.md").status, 1);
  EXPECT_EQ(work.run(script + " --update page.md && " + script + " page.md").status, 0);
  EXPECT_EQ(work.read("page.md"), page("2"));
}

}  // namespace
}  // namespace mpisim::test
