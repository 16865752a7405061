// What the plugin makes of a program's memory, with each compiler and level of optimisation.
#include <gtest/gtest.h>

#include <regex>
#include <set>

#include "support/files.hpp"
#include "support/text.hpp"
#include "tests/support/command.hpp"

namespace mpisim::test {
namespace {

using Findings = std::multiset<std::string>;

// Each as its first place's line, and its kind and code.
Findings findingsIn(const std::string& report) {
  static const std::regex heading(R"((\w+\[[-a-z]+\]):.*\n *--> .*:(\d+), in)");
  Findings findings;
  for (std::sregex_iterator found(report.begin(), report.end(), heading), end; found != end; ++found) {
    findings.insert(found->str(2) + ' ' + found->str(1));
  }
  return findings;
}

class Memory : public testing::TestWithParam<const char*>, public Workspace {
 protected:
  void build(const std::string& name, const std::string& compiler = "mpicc") {
    const std::string path = sourcePath("tests/toolchain/programs/" + name);
    source_ = readFile(path);
    const CommandResult result = run(compiler + ' ' + GetParam() + ' ' + shellWord(path));
    ASSERT_EQ(result.status, 0) << result.errors;
  }

  void addMarked(Findings& findings, const std::string& mark, const std::string& finding) const {
    int number = 0;
    for (const std::string_view line : linesOf(source_)) {
      ++number;
      if (line.find("<- " + mark + ' ') != std::string_view::npos)
        findings.insert(std::to_string(number) + ' ' + finding);
    }
  }

  std::string lineMarked(const std::string& mark) const {
    Findings lines;
    addMarked(lines, mark, "");
    return std::string(trimmed(*lines.begin()));
  }

  void expectMarkedUsesOfBuffers() const {
    Findings expected;
    addMarked(expected, "reads", "error[buffer-read-early]");
    addMarked(expected, "writes", "error[buffer-modified]");
    EXPECT_EQ(findingsIn(run("mpisim check -n 1 --keep-going ./a.out").errors), expected);
  }

 private:
  std::string source_;
};

TEST_P(Memory, UnsetVariablesHoldTheFill) {
  build("unset.c");
  const std::string filled =
      "scalar 7e 0\nsmall 7e 0\nmedium 7e 0\npages 7e 0\nlarge 7e 0\nshort_vla 7e 0\nlong_vla 7e 0\nalloca "
      "7e 0\n"
      "leaf 7e\n";
  EXPECT_EQ(run("mpisim run -n 1 ./a.out").output, filled);
  EXPECT_EQ(run("PADDING=$(seq 999) mpisim run -n 1 --html page.html ./a.out").output, filled);
  EXPECT_CONTAINS(run("mpisim step -n 1 ./a.out </dev/null").output, "medium 7e 0");
}

TEST_P(Memory, UnsetRegistersDoNotShowTheMachine) {
  build("unset_registers.c");
  const std::string plain = run("mpisim run -n 2 ./a.out").output;
  EXPECT_EQ(linesOf(plain).size(), 14U);
  EXPECT_EQ(run("PADDING=$(seq 999) mpisim run -n 2 --html page.html ./a.out").output, plain);
}

TEST_P(Memory, UsesOfPendingBuffersAreNamed) {
  build("pending.c");
  expectMarkedUsesOfBuffers();
}

TEST_P(Memory, HeapMistakesAreNamedWhereTheyHappen) {
  build("heap.c");
  EXPECT_EQ(run("mpisim check -n 1 ./a.out").status, 0);
  for (const std::string mistake : {"overrun", "underrun", "copy", "freed"}) {
    const std::string report = run("mpisim check -n 1 ./a.out " + mistake).errors;
    EXPECT_EQ(findingsIn(report), Findings{lineMarked(mistake) + " crash[heap-misuse]"}) << report;
    EXPECT_CONTAINS(report, "heap.c:" + lineMarked("allocates"));
    EXPECT_EQ(contains(report, "freed it here"), mistake == "freed") << report;
  }
}

INSTANTIATE_TEST_SUITE_P(Builds, Memory,
                         testing::Values("-O0", "-O2", "-Os -fPIC", "-O3 -march=native", "-cc=clang -O0",
                                         "-cc=clang -O2"));

class FortranMemory : public Memory {};

TEST_P(FortranMemory, UnsetVariablesHoldTheFill) {
  build("unset.f90", "mpifort -fstack-arrays");
  EXPECT_CONTAINS(run("mpiexec -n 1 ./a.out").output, "7E7E7E7E 7E7E7E7E 7E7E7E7E");
}

TEST_P(FortranMemory, UsesOfPendingBuffersAreNamed) {
  build("pending.f90", "mpifort");
  expectMarkedUsesOfBuffers();
}

INSTANTIATE_TEST_SUITE_P(Builds, FortranMemory, testing::Values("-O0", "-O3"));

}  // namespace
}  // namespace mpisim::test
