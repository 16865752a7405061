#include <gtest/gtest.h>

#include "support/processor.hpp"
#include "tests/support/command.hpp"
#include "toolchain/compiler.hpp"
#include MPISIM_FOR_PROCESSOR(tests/toolchain, options.hpp)

namespace mpisim::test {
namespace {

class Toolchain : public testing::Test, public Workspace {
 protected:
  void SetUp() override { succeed("cp -r '" + sourcePath("tests/toolchain/programs") + "'/* ."); }

  std::string succeed(const std::string& command) const {
    const CommandResult result = run(command);
    EXPECT_EQ(result.status, 0) << command << "\n" << result.output << result.errors;
    return result.output;
  }

  void install(const std::string& prefix) const {
    succeed(CMAKE_COMMAND " --install '" + buildPath(".") + "' --prefix first && mv first '" + prefix + "'");
  }

  void expectBothLines(const std::string& program) const {
    const std::string report = run("mpisim run -n 2 " + program).errors;
    EXPECT_CONTAINS(report, "twin_calls.c:8");
    EXPECT_CONTAINS(report, "twin_calls.c:11");
  }

  void buildWithCMake(const std::string& options) const {
    write("CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.10)
project(user C)
find_package(MPI REQUIRED)
link_libraries(MPI::MPI_C)
add_executable(hello hello.c)
add_executable(twin_calls twin_calls.c)
)");
    succeed("HOME=$PWD " CMAKE_COMMAND " -G Ninja -B out -DCMAKE_BUILD_TYPE=Release " + options +
            " . && ninja -C out");
    EXPECT_EQ(succeed("mpiexec -n 3 out/hello"), "sum 3, counted\n");
    expectBothLines("out/twin_calls");
  }
};

TEST_F(Toolchain, KnowsSourceFilesByExtension) {
  using toolchain::Language;
  using toolchain::languageOf;
  EXPECT_EQ(languageOf("my ring.c"), Language::C);
  EXPECT_EQ(languageOf("ring.C"), Language::Cxx);
  EXPECT_EQ(languageOf("v1.c/ring.F90"), Language::Fortran);
  EXPECT_EQ(languageOf("v1.c/ring"), std::nullopt);
}

TEST_F(Toolchain, ShowsCommandsThatWork) {
  succeed("cp hello.c 'my $file.c' && eval \"$(mpicc -show 'my $file.c' -o hello -lmpich)\"");
  EXPECT_EQ(succeed("mpiexec -n 2 ./hello"), "sum 1, counted\n");
  EXPECT_TRUE(succeed("mpif77 -show").starts_with("gfortran "));
  EXPECT_TRUE(succeed("MPICH_CXX='ccache clang++' mpic++ -show").starts_with("ccache clang++ "));
  EXPECT_FALSE(contains(succeed("mpicc -show -c hello.c"), "-lmpisim"));
}

TEST_F(Toolchain, LinksOnlyWhenThereIsAProgram) {
  write("all.h", "#include <mpi.h>\n");
  succeed("mpicc -v && mpicc all.h -o all.gch && mpicc -x c-header hello.c -o hello.gch");
}

TEST_F(Toolchain, BuildsWithSanitizersOrOpenMpRunWithoutRemarks) {
  EXPECT_CONTAINS(succeed("mpicc -fopenmp -fsanitize=thread,undefined hello.c 2>&1"), "sanitizer cannot run");
  const CommandResult result = run("mpisim run -n 2 ./a.out");
  EXPECT_EQ(result.output, "sum 1, counted\n");
  EXPECT_FALSE(contains(result.errors, "note")) << result.errors;
}

TEST_F(Toolchain, RefusesWhatCannotWork) {
  for (const char* command : {"mpicc -static hello.c", "mpicc -cc=no-such-compiler hello.c"}) {
    const CommandResult result = run(command);
    EXPECT_EQ(result.status, 2);
    EXPECT_TRUE(result.errors.starts_with("mpicc: ")) << result.errors;
  }
}

TEST_F(Toolchain, OptimisedCallsKeepTheirLines) {
  for (const std::string options : {"-O2 -flto -pipe", "-cc=clang -O2 -flto"}) {
    succeed("mpicc " + options + " twin_calls.c");
    expectBothLines("./a.out");
  }
}

TEST_F(Toolchain, CountsExactlyWhatTheProcessorExecutes) {
  for (const std::string options : kSteppedBuilds) {
    const std::string build = "mpicxx -compile-info " + options + " -I" + kProcessorName +
                              " -fno-plt -Wl,-z,now,--no-as-needed shapes.cc '" HOOKS_ALONE "'";
    const std::string stepped =
        succeed(build + " -DSINGLE_STEP | sed -E 's/ -f(\"plugin=[^\"]*\"|plugin=[^ ]*)//' | sh && ./a.out");
    EXPECT_EQ(succeed(build + " | sh && ./a.out"), stepped) << options;
    EXPECT_EQ(succeed("WATCHING=1 ./a.out"), stepped) << options;
    EXPECT_EQ(succeed("WATCHING=hop ./a.out"), stepped) << options;
  }
}

TEST_F(Toolchain, RewrittenCodeComputesTheSameOnEveryProcessor) {
  write("counter.c", "long mpisim_executed = -1L << 59;\n");
  for (const std::string options : kWaysToGenerateCode) {
    succeed("mpicc -compile-info " + options +
            " -Wl,--no-as-needed stretches.c counter.c '" HOOKS_ALONE "' | sh");
    for (const std::string mode : {"", "WATCHING=1", "WATCHING=hop"}) {
      EXPECT_EQ(succeed(mode + " ./a.out"), "2250301019 60 2065652674292443337 -0x1.116e6a3c75p+13 -76\n")
          << options << ' ' << mode;
    }
  }
}

TEST_F(Toolchain, OptimisedDivisionsStopAtAZeroThatIsNotGuarded) {
  write("share.c", R"(#include <mpi.h>
__attribute__((noinline)) int guarded(int all, int parts) { return parts != 0 ? all / parts : 1; }
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  volatile int share = guarded(argc + 100, argc - 1) + 100 / (argc - 3);
  share = share % (argc - 2);
  MPI_Finalize();
}
)");
  for (const std::string options : {"-O2", "-cc=clang -O0", "-cc=clang -O2"}) {
    SCOPED_TRACE(options);
    succeed("mpicc " + options + " share.c && mpisim check -n 1 ./a.out");
    const std::string report = run("mpisim check -n 1 ./a.out zero").errors;
    EXPECT_CONTAINS(report, "divided an integer by zero");
    EXPECT_CONTAINS(report, "share.c:6");
  }
}

TEST_F(Toolchain, BuildsFunctionsThatEndInALoop) {
  write("last.c", "void spin(int i) { volatile int a[8]; for (;;) a[i % 8] = 1; }\n");
  succeed("mpicc -O2 -c last.c && mpicc -cc=clang -O2 -c last.c");
}

TEST_F(Toolchain, SharedLibrariesAreCountedOrNamed) {
  write("work.c",
        "int calls; int work(void) { for (volatile int i = 0; i < 9999999;) i = i + 1; return ++calls; }");
  write("main.c", R"(#include <mpi.h>
#include <stdio.h>
int work(void);
int main(void) {
  MPI_Init(0, 0);
  const int calls = work();
  printf("%d %s\n", calls, MPI_Wtime() > 1e-4 ? "counted" : "free");
  return MPI_Finalize();
})");
  succeed("mpicc -shared -fPIC work.c -o libwork.so && mpicc main.c -L. -lwork '-Wl,-rpath,$ORIGIN'");
  CommandResult result = run("mpisim run -n 2 ./a.out");
  EXPECT_EQ(result.output, "1 counted\n1 counted\n");
  EXPECT_FALSE(contains(result.errors, "no simulated time"));

  result = run("gcc -shared -fPIC work.c -o libwork.so && mpisim run -n 2 ./a.out");
  EXPECT_EQ(result.output, "1 free\n1 free\n");
  EXPECT_CONTAINS(result.errors, "computation in libwork.so takes no simulated time");

  result = run("gcc -c work.c && mpicc main.c work.o && mpisim run -n 1 ./a.out");
  EXPECT_CONTAINS(result.errors, "computation in work.c takes no simulated time");
}

TEST_F(Toolchain, LibraryCallsAndSkeletonsTakeTime) {
  write("costs.c", R"(#include <math.h>
#include <mpi.h>
#include <mpisim.h>
#include <stdio.h>
#include <string.h>
static char a[8000000], b[8000000];
static volatile double x = 1;
static volatile size_t size = sizeof a;
static double lap(void) {
  static double last;
  const double before = last;
  last = MPI_Wtime();
  return last - before;
}
int main(void) {
  MPI_Init(0, 0);
  lap();
  mpisim_compute(1e9);
  const double million = lap() / 1000;
  mpisim_compute_for(2.5);
  const double fixed = lap();
  memcpy(a, b, size);
  const double copy = lap();
  for (int i = 0; i < 100000; ++i) x = sin(x);
  const double sines = lap();
  printf("%.2f %.1f %.0f\n", fixed, copy / million, sines / million);
  return MPI_Finalize();
})");
  EXPECT_EQ(succeed("mpicc -O2 costs.c -lm && mpiexec -n 1 ./a.out"), "2.50 1.9 15\n");
}

TEST_F(Toolchain, CProgramsDoNotLoadTheFortranLibrary) {
  EXPECT_FALSE(contains(succeed("mpicc hello.c && ldd a.out"), "gfortran"));
}

TEST_F(Toolchain, PkgConfigBuildsAreCounted) {
  for (const std::string compiler : {"gcc", "clang"}) {
    succeed("export PKG_CONFIG_PATH='" + buildPath("lib/pkgconfig") + "'; eval " + compiler +
            " -O2 hello.c \"$(pkg-config --cflags --libs mpisim)\"");
    EXPECT_EQ(succeed("mpiexec -n 2 ./a.out"), "sum 1, counted\n");
  }
}

TEST_F(Toolchain, FindMpiServesAnotherCompilerThanTheWrappers) {
  buildWithCMake("-DCMAKE_C_COMPILER=clang -DMPI_HOME='" + buildPath(".") + "'");
}

TEST_F(Toolchain, InstalledTreeWorksAfterMoving) {
  install("my tools");
  EXPECT_EQ(succeed("'my tools/bin/mpisim' run -n 2 hello.c"), "sum 1, counted\n");
  EXPECT_CONTAINS(succeed("'my tools/bin/mpicc' hello.c && ldd a.out"), "my tools/lib/mpisim/libmpisim.so");
  EXPECT_FALSE(
      contains(succeed("find 'my tools' -type f -exec readelf -d {} + 2>&1; true"), buildPath("lib")));
  buildWithCMake("-DMPI_HOME=\"$PWD/my tools\"");
}

TEST_F(Toolchain, PackageStandsBesideAnotherMpi) {
  succeed("cpack --config '" + buildPath("CPackConfig.cmake") +
          "' -B . -D CPACK_DEBIAN_COMPRESSION_TYPE=zstd");
  const std::string needs = succeed("dpkg-deb --field mpisim_*.deb Depends");
  for (const char* package : {"libsimgrid", "libdw1", "gfortran"}) EXPECT_CONTAINS(needs, package);
  EXPECT_EQ(succeed("dpkg-deb --extract mpisim_*.deb root && find -L root/usr -type f | sort"),
            "root/usr/bin/mpisim\nroot/usr/share/bash-completion/completions/mpisim\nroot/usr/share/man/man1/"
            "mpisim.1\n");
  EXPECT_EQ(succeed("root/usr/bin/mpisim run -n 2 hello.c"), "sum 1, counted\n");
}

}  // namespace
}  // namespace mpisim::test
