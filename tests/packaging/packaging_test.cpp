#include <gtest/gtest.h>

#include <nlohmann/json.hpp>
#include <regex>

#include "support/text.hpp"
#include "tests/course/sandbox_probe.hpp"
#include "tests/support/command.hpp"

namespace mpisim::test {
namespace {

class Packaging : public testing::Test, public Workspace {
 protected:
  std::string succeed(const std::string& command) const {
    const CommandResult result = run(command);
    EXPECT_EQ(result.status, 0) << command << "\n" << result.output << result.errors;
    return result.output;
  }

  static std::string source(const std::string& path) { return shellWord(sourcePath(path)); }
  static std::string inContainer() { return shellWord(buildPath("tests/as_in_container")) + " "; }
  static nlohmann::json vsCodeFile(const std::string& name) {
    return nlohmann::json::parse(readFile(sourcePath("editors/vscode/" + name)));
  }

  // What bash offers for the last of the words.
  std::string completions(const std::string& words) const {
    write("complete.sh", "eval \"$(mpisim completion)\"; COMP_WORDS=(mpisim " + words +
                             "); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _mpisim; echo \"${COMPREPLY[*]}\"");
    return std::string(trimmed(succeed("bash complete.sh")));
  }

  void writeStuckProgram(const std::string& name) const {
    write(name,
          "#include <mpi.h>\nint main() {\n  int x;\n  MPI_Init(0, 0);\n"
          "  MPI_Recv(&x, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);\n}\n");
  }
};

TEST_F(Packaging, InAContainerOnlyTheSandboxIsMissed) {
  const CommandResult result = run(inContainer() + "mpisim doctor");
  EXPECT_EQ(result.status, 2);
  for (const char* line : {"c        ok", "c++      ok", "fortran  ok", "python   ok", "gdb      ok",
                           "sandbox  DOES NOT WORK", "user namespaces"})
    EXPECT_CONTAINS(result.output, line);
}

TEST_F(Packaging, DoctorAcceptsAWorkingSandbox) {
  if (const std::string why = whySandboxFails(); !why.empty()) GTEST_SKIP() << why;
  EXPECT_EQ(succeed("mpisim doctor Sandbox"), "sandbox  ok: confines a submission, for grade\n");
  EXPECT_EQ(succeed("ls -A | grep -c -e grades -e trial; true"), "0\n");
}

TEST_F(Packaging, DoctorSaysHowToGetWhatIsMissing) {
  const CommandResult result = run("PATH=/nowhere " + shellWord(buildPath("bin/mpisim")) + " doctor");
  EXPECT_EQ(result.status, 2);
  for (const char* part : {"apt install gcc", "apt install g++", "apt install gfortran",
                           "apt install python3-mpi4py", "gdb      not tried"})
    EXPECT_CONTAINS(result.output, part);
  EXPECT_CONTAINS(run("mpisim doctor rust").errors, "cannot try 'rust'");
}

TEST_F(Packaging, DoctorIsNotContentThatAToolExists) {
  write("mock/gdb", "#!/bin/sh\necho ptrace is forbidden\n");
  const CommandResult result =
      run("chmod +x mock/gdb; PATH=$PWD/mock:$PATH MPISIM_FC=true mpisim doctor fortran gdb");
  for (const char* part : {"fortran  DOES NOT WORK", "gdb      DOES NOT WORK", "ptrace is forbidden"})
    EXPECT_CONTAINS(result.output, part);
}

TEST_F(Packaging, CheckLeavesFilesAloneWithoutDispatch) {
  write("data/kept", "old");
  succeed("mpicc " + source("tests/packaging/programs/changes_files.c"));
  const std::string describe = "stat -c '%n %s %a %Y' data/*; cat data/kept";
  const std::string before = succeed(describe);
  for (const std::string way : {"content", "status", "fifo", "link", "pwritev2", "pipe"}) {
    const CommandResult usual = run("mpisim check -n 1 ./a.out " + way);
    const CommandResult contained = run(inContainer() + "mpisim check -n 1 ./a.out " + way);
    if (isOneOf(way, {"content", "status", "pipe"})) {
      EXPECT_EQ(contained.status, 0) << way << contained.errors;
    }
    EXPECT_EQ(contained.status, usual.status) << way << contained.errors;
    ASSERT_EQ(succeed(describe), before) << way;
  }
}

TEST_F(Packaging, BundledTreeUsesItsOwnLibrariesAndProgramsFollowItsMove) {
  succeed(CMAKE_COMMAND " --install " + shellWord(buildPath(".")) + " --prefix first && " +
          source("toolchain/bundle-libraries") + " first && first/bin/mpicc " +
          source("tests/toolchain/programs/hello.c") + " && mv first 'my tools'");
  EXPECT_CONTAINS(succeed("ldd 'my tools/lib/mpisim/mpisim-routes' | grep libsimgrid"), "my tools/");
  EXPECT_CONTAINS(read("my tools/share/mpisim/licences/README"), "from simgrid ");
  EXPECT_EQ(succeed("'my tools/bin/mpisim' run -n 3 --platform " + source("tests/packaging/chain.xml") +
                    " ./a.out"),
            "sum 3, counted\n");
  succeed("'my tools/bin/mpisim' check -n 2 ./a.out");
}

TEST_F(Packaging, CompletionOffersCommandsOptionsAndValues) {
  EXPECT_EQ(completions("rep"), "replay");
  EXPECT_EQ(completions("replay --gd"), "--gdb");
  EXPECT_EQ(completions("run --gd"), "");
  EXPECT_EQ(completions("run -n 2 --platform fat"), "fat-tree");
  EXPECT_EQ(completions("explain send-needs"), "send-needs-buffering");
  EXPECT_EQ(completions("check ri"), "");
}

TEST_F(Packaging, ManualHasEveryOptionOfEveryCommand) {
  const CommandResult page =
      run("groff -man -ww -Tascii -P-cbou " + shellWord(buildPath("share/man/man1/mpisim.1")));
  EXPECT_EQ(page.errors, "");
  const std::string options = succeed(
      "for name in $(mpisim --help | sed -n '/^Commands/,/^$/s/^  \\([a-z]*\\) .*/\\1/p'); do mpisim $name "
      "--help; "
      "done | grep -o '^  --[a-z-]*' | sort -u");
  ASSERT_GT(linesOf(options).size(), 30);
  for (const std::string_view option : linesOf(options))
    EXPECT_CONTAINS(page.output, std::string(trimmed(option)));
}

TEST_F(Packaging, VsCodeFindsTheLineOfAFinding) {
  writeStuckProgram("week 1/stuck.c");
  const std::string report = run("mpisim check -n 2 \"$PWD/week 1/stuck.c\"").errors;
  const std::vector<std::string_view> lines = linesOf(report);
  ASSERT_GE(lines.size(), 2);
  const nlohmann::json patterns = vsCodeFile("tasks.json")["tasks"][0]["problemMatcher"]["pattern"];
  const auto field = [&](int index, const char* name, const std::string& line) -> std::string {
    std::smatch match;
    if (!std::regex_search(line, match, std::regex(patterns[index]["regexp"].get<std::string>())))
      return "no match";
    return match[patterns[index][name].get<int>()];
  };
  EXPECT_EQ(field(0, "code", std::string(lines[0])), "wait-cycle");
  EXPECT_EQ(field(0, "severity", std::string(lines[0])), "");
  EXPECT_EQ(field(0, "severity", "warning[some-code]: text"), "warning");
  EXPECT_TRUE(field(1, "file", std::string(lines[1])).ends_with("week 1/stuck.c")) << report;
  EXPECT_EQ(field(1, "line", std::string(lines[1])), "5");
}

TEST_F(Packaging, VsCodeLaunchStopsAtTheFault) {
  writeStuckProgram("my program.c");
  run("mpisim check -n 2 'my program.c'");
  EXPECT_CONTAINS(run(vsCodeFile("launch.json")["configurations"][0]["command"]).output,
                  "Stopped at the fault");
}

}  // namespace
}  // namespace mpisim::test
