// The processor model, from a program's point of view. A cycle of the presets takes 0.3 ns.
#include <gtest/gtest.h>

#include "tests/support/command.hpp"

namespace mpisim::test {
namespace {

class ProcessorModel : public testing::Test, public Workspace {
 protected:
  std::string output(const std::string& command) const {
    const CommandResult result = run(command);
    EXPECT_EQ(result.status, 0) << command << "\n" << result.errors;
    return result.output;
  }
  void build(const std::string& source, const std::string& options = "-O2") const {
    output("mpicc '" + sourcePath("tests/toolchain/programs/" + source) + "' " + options + " -lm");
  }
  double nanoseconds(const std::string& arguments, const std::string& options = "-n 1") const {
    return std::atof(output("mpisim run " + options + " ./a.out " + arguments).c_str());
  }
  void writeHosts(const std::string& inZone, const std::string& inSecondHost) const {
    write("hosts.xml", R"(<platform version="4.1"><zone id="z" routing="Full">)" + inZone +
                           R"(<host id="a" speed="10Gf"/><host id="b" speed="10Gf">)" + inSecondHost +
                           "</host></zone></platform>");
  }
  static std::string property(const std::string& name, const std::string& value) {
    return R"(<prop id="mpisim/processor/)" + name + R"(" value=")" + value + R"("/>)";
  }
};

TEST_F(ProcessorModel, LoopsTakeWhatTheirSlowestPartTakes) {
  for (const char* options : {"-O2", "-cc=clang -O2 -fPIC -fno-vectorize"}) {
    SCOPED_TRACE(options);
    build("loops.c", options);
    EXPECT_NEAR(nanoseconds("chain 1000000"), (13 + 3) * 0.3, 0.2);
    EXPECT_NEAR(nanoseconds("divide 1000000"), 13 * 0.3 / 3, 0.1);
    EXPECT_NEAR(nanoseconds("chase 512"), 4 * 0.3, 0.1);
    EXPECT_NEAR(nanoseconds("chase 32768"), 14 * 0.3, 1.2);
    EXPECT_NEAR(nanoseconds("chase 8388608"), 90, 15);
    EXPECT_GT(nanoseconds("columns 1024"), 4 * nanoseconds("rows 1024"));
    EXPECT_GT(nanoseconds("branch 50"), 4 * nanoseconds("branch 0"));
    EXPECT_GT(nanoseconds("copy 4000000"), 2 * nanoseconds("copy 4000"));
  }
}

TEST_F(ProcessorModel, RowsOfAPowerOfTwoCrowdTheSetsAndPaddedOnesDoNot) {
  build("loops.c");
  constexpr double kInOneSet = (8 + 24) * 0.3;
  EXPECT_NEAR(nanoseconds("scatter 512"), kInOneSet, kInOneSet / 4);
  EXPECT_NEAR(nanoseconds("scatter 128"), kInOneSet * 2 / 5, kInOneSet / 8);
  EXPECT_LT(nanoseconds("scatter 520"), kInOneSet / 10);
  EXPECT_LT(nanoseconds("scatter 136"), kInOneSet / 10);
}

TEST_F(ProcessorModel, SearchesOfLargeTablesDoNotWaitForMemoryAtEachStep) {
  constexpr double kMemoryLatency = 100;
  build("loops.c");
  // Of 25 steps, 21 reach a new line, and a cache of 24 MiB can hold those of the first 18.
  const double search = nanoseconds("search 33554432", "-n 1 --platform laptop");
  EXPECT_GT(search, 3 * kMemoryLatency);
  EXPECT_LT(search, 10 * kMemoryLatency);
  // Every second probe would wait in full, had the wrong path not asked for its line.
  EXPECT_LT(nanoseconds("probe 134217728", "-n 1 --platform laptop"), kMemoryLatency / 3);
}

TEST_F(ProcessorModel, UnoptimisedCodeWaitsForItsVariables) {
  build("loops.c", "-O0");
  EXPECT_NEAR(nanoseconds("chain 1000000"), (13 + 3 + 8) * 0.3, 0.3);
  EXPECT_GT(nanoseconds("exact 3000000"), 0);
}

TEST_F(ProcessorModel, RanksOfANodeShareItsMemory) {
  build("loops.c");
  // A step moves 32 bytes: at a core's 25 GB/s, and at an eighth of the node's 60 GB/s. Some hit the last
  // cache.
  const double alone = nanoseconds("triad 12000000", "-n 1 --platform laptop");
  EXPECT_NEAR(alone, 32 / 25.0, 0.4);
  EXPECT_NEAR(nanoseconds("triad 1000000", "-n 8 --platform laptop"), 32 / 7.5 * 5 / 6, 0.5);
  EXPECT_NEAR(nanoseconds("triad 12000000", "-n 2 --platform cluster"), alone, 0.2);
  EXPECT_NEAR(nanoseconds("triad 1000", "-n 8 --platform laptop"), nanoseconds("triad 1000"), 0.01);
}

TEST_F(ProcessorModel, TimesDoNotDependOnTheHost) {
  build("loops.c");
  const std::string command = "mpisim run -n 3 --platform laptop ./a.out chase 1048576";
  const std::string time = output(command);
  EXPECT_EQ(output("FILLER=$(seq 3000) " + command), time);
  EXPECT_NEAR(nanoseconds("chase 1048576", "-n 3 --platform laptop --processes"), std::stod(time),
              std::stod(time) / 10);
}

TEST_F(ProcessorModel, HostsTakeTheInnermostProperties) {
  build("loops.c");
  writeHosts(property("divide-cycles", "37"), property("Add-Cycles", " 23 "));
  EXPECT_NEAR(nanoseconds("chain 300000", "-n 1 --platform hosts.xml"), (37 + 3) * 0.3, 0.5);
  write("second", "b\n");
  EXPECT_NEAR(nanoseconds("chain 300000", "-n 1 --platform hosts.xml --hostfile second"), (37 + 23) * 0.3,
              0.7);

  const auto refusal = [&](const std::string& stated) {
    writeHosts("", stated);
    return run("mpisim run -n 1 --platform hosts.xml ./a.out chain 1").errors;
  };
  EXPECT_CONTAINS(refusal(property("l3-sise", "1MiB")), "did you mean mpisim/processor/l3-size?");
  EXPECT_CONTAINS(refusal(property("l3-size", "big")), "is not a size");
  EXPECT_CONTAINS(refusal(property("width", "0")), "is not between 1 and 32");
}

TEST_F(ProcessorModel, LinearAlgebraIsChargedByItsSizes) {
  write("blas.c",
        "void dgemm_() {} void cblas_sgemm() {} void zgemm_() {} void dtrsm_() {}\n"
        "void LAPACKE_dgetrf() {} void dsyev_() {} void daxpy_() {}\n");
  write("own.c", "int dscal_(int n) { return n; }\n");
  output("gcc -shared -fPIC blas.c -o libblas.so");
  build("algebra.c", "-O2 own.c -L. -lblas '-Wl,-rpath,$ORIGIN'");
  const CommandResult result = run("mpisim run -n 1 ./a.out");
  EXPECT_EQ(result.output,
            "dgemm 50\nsgemm 25\nzgemm 200\nleft 50\nright 100\ngetrf 33\nquery 0\nvalues 67\nvectors 450\n"
            "axpy 64\nown 0\n");
  EXPECT_FALSE(contains(result.errors, "no simulated time")) << result.errors;
}

TEST_F(ProcessorModel, OnlyRunFoldsMemoryAndSkipsWork) {
  build("shortcuts.c", "-O2 -Wall -Wextra -Werror");
  const CommandResult result = run("mpisim run -n 64 ./a.out 4000000000 timed");
  EXPECT_EQ(result.output, "20 3 2 0\n1.0 2.0\n");
  EXPECT_CONTAINS(result.errors, "folds memory or skips work");

  EXPECT_CONTAINS(run("mpisim check -n 2 ./a.out 200000").errors, "mpisim: ok");
  // With the definitions that another MPI library gets.
  write("plain.h", "#include <mpi.h>\n#undef MPISIM\n");
  build("shortcuts.c", "-Wall -Werror -include plain.h");
  EXPECT_EQ(output("mpiexec -n 2 ./a.out 200000"), "20 20 2 1\n");
}

}  // namespace
}  // namespace mpisim::test
