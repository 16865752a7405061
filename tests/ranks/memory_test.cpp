// What a rank finds in its memory, and where.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include "tests/support/command.hpp"

namespace mpisim::test {
namespace {

int build(const Workspace& folder, const char* compiler, const std::string& source) {
  return folder
      .run(fmt::format("{} -w '{}' -o {}", compiler, sourcePath("tests/ranks/programs/" + source),
                       source.substr(0, source.find('.'))))
      .status;
}

TEST(Heap, AStrayWriteStaysInItsRankOrIsReportedAgainstIt) {
  const Workspace folder;
  ASSERT_EQ(build(folder, "mpicc", "trespass.c"), 0);
  const auto hold = [&](const std::string& command, const char* kind, int guilty, int size, int distance) {
    const std::string line =
        fmt::format("mpisim {} ./trespass {} {} {} {}", command, kind, guilty, size, distance);
    SCOPED_TRACE(line);
    const CommandResult result = folder.run(line);
    EXPECT_EQ(result.output, "");
    EXPECT_FALSE(contains(result.errors, "simulation-lost"));
    if (result.status != 0) {
      EXPECT_CONTAINS(result.errors, fmt::format("rank {} ", guilty));
    }
  };
  for (const char* command : {"run -n 4", "check -n 4"}) {
    for (const int size : {24, 4000, 300000}) {
      for (const int guilty : {1, 2}) {
        hold(command, "freed", guilty, size, size);
        for (const int distance : {40, 20 * size}) {
          hold(command, "after", guilty, size, distance);
          hold(command, "before", guilty, size, distance);
        }
      }
    }
    EXPECT_CONTAINS(folder.run(fmt::format("mpisim {} ./trespass foreign 2 24 0", command)).errors,
                    "rank 2 freed a pointer");
  }
  hold("run -n 4096", "after", 2001, 24, 100000);
}

TEST(Heap, VeryManyRanksGetTheSamePagesFromAnotherCore) {
  const Workspace folder;
  const auto runWith = [&](int jobs) {
    return folder.run(
        fmt::format("mpisim run -n 70000 -j {} '{}' 1", jobs, sourcePath("bench/workloads/ring.c")));
  };
  const CommandResult alone = runWith(1);
  EXPECT_EQ(alone.status, 0) << alone.errors;
  const CommandResult helped = runWith(2);
  EXPECT_EQ(helped.output + helped.errors, alone.output + alone.errors);
}

TEST(Heap, CheckNamesTheBlockWhoseRedZoneWasWritten) {
  const Workspace folder;
  ASSERT_EQ(build(folder, "mpicc", "trespass.c"), 0);
  const CommandResult after = folder.run("mpisim check -n 2 ./trespass after 1 24 1");
  EXPECT_CONTAINS(after.errors, "rank 1 wrote past the end of an allocated block of 24 bytes");
  EXPECT_CONTAINS(after.errors, "/* allocates */");
  EXPECT_CONTAINS(folder.run("mpisim check -n 2 ./trespass before 0 24 4").errors,
                  "rank 0 wrote before the start");
  EXPECT_EQ(folder.run("mpisim check -n 2 ./trespass after 1 24 0").status, 0);
}

TEST(Heap, IsUnsetAndCostsOnlyWhatIsTouched) {
  const Workspace folder;
  ASSERT_EQ(build(folder, "mpicxx", "unset.cpp"), 0);
  for (const char* command : {"mpisim run -n 3", "mpisim run -n 4100", "ANY_FILL=1 mpisim check -n 3"}) {
    const CommandResult result = folder.run(fmt::format("{} ./unset", command));
    EXPECT_EQ(result.status, 0) << command << result.errors;
  }
}

TEST(Addresses, DependOnNothingAroundTheJob) {
  const Workspace folder;
  ASSERT_EQ(build(folder, "mpicc", "addresses.c"), 0);
  ASSERT_EQ(build(folder, "cc", "keep_randomisation.c"), 0);
  const std::string plain = folder.run("mpisim run -n 2 ./addresses word").output;
  EXPECT_CONTAINS(plain, "0x");
  for (const char* command :
       {"env $(seq -f V%g=value 300) mpisim run -n 2 ./addresses word",
        "mkdir a-longer-name && cp addresses a-longer-name && mpisim run -n 2 a-longer-name/addresses word",
        "mpisim run -n 2 --html page.html ./addresses word"}) {
    EXPECT_EQ(folder.run(command).output, plain) << command;
  }
  if (folder.run("./keep_randomisation").status != 0) GTEST_SKIP() << "this kernel has no seccomp filters";
  EXPECT_EQ(folder.run("./keep_randomisation mpisim run -n 2 ./addresses word").output, plain);
}

TEST(Runtimes, OneThatLacksAFunctionIsRefusedByName) {
  const Workspace folder;
  folder.write("empty.c", "int unrelated;");
  ASSERT_EQ(folder.run("cc -shared empty.c -o libstdc++.so.99").status, 0);
  ASSERT_EQ(build(folder, "mpicc -Wl,--no-as-needed ./libstdc++.so.99", "addresses.c"), 0);
  const CommandResult result = folder.run("mpisim run -n 1 ./addresses");
  EXPECT_EQ(result.status, 2);
  EXPECT_CONTAINS(result.errors, "libstdc++.so.99");
  EXPECT_CONTAINS(result.errors, "_ZSt15get_new_handlerv");
}

}  // namespace
}  // namespace mpisim::test
