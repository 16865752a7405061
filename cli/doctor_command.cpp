// Tries each tool that mpisim relies on, by the commands that a user would type.
#include <fmt/core.h>
#include <sys/stat.h>

#include "cli/command.hpp"
#include "cli/lost_output.hpp"
#include "cli/program.hpp"
#include "course/scenario.hpp"
#include "report/report.hpp"
#include "support/files.hpp"
#include "support/refusal.hpp"
#include "support/text.hpp"
#include "toolchain/layout.hpp"

namespace mpisim {
namespace {

// Each of these waits for ever on its line 5.
constexpr const char* kStuckC = R"(#include <mpi.h>
int main(void) {
  int value;
  MPI_Init(0, 0);
  MPI_Recv(&value, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  return MPI_Finalize();
}
)";
constexpr const char* kStuckCxx = R"(#include <mpi.h>
#include <vector>
int main() {
  MPI_Init(nullptr, nullptr);
  MPI_Recv(std::vector<int>(1).data(), 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  return MPI_Finalize();
}
)";
constexpr const char* kStuckFortran = R"(program trial
  use mpi_f08
  integer :: value
  call MPI_Init()
  call MPI_Recv(value, 1, MPI_INTEGER, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE)
  call MPI_Finalize()
end program
)";
constexpr const char* kStuckPython = R"(from mpi4py import MPI

world = MPI.COMM_WORLD
value = bytearray(4)
world.Recv(value, source=0)
)";
constexpr const char* kCorrectC =
    "#include <mpi.h>\nint main(void) { MPI_Init(0, 0); return MPI_Finalize(); }\n";
constexpr const char* kExercise = R"(version = 1
submit = ["trial.c"]
[[case]]
name = "trial"
ranks = 2
)";

struct Tool {
  std::string name;
  std::string purpose;
  std::vector<File> files;
  std::vector<std::vector<std::string>> commands;  // mpisim's arguments
  std::string signOfSuccess;                       // in what the last command prints
  std::string remedy;
  bool needsC = false;
};

Tool languageTool(std::string name, const std::string& language, const File& source, std::string remedy) {
  return {.name = std::move(name),
          .purpose = "checks a " + language + " program",
          .files = {source},
          .commands = {{"check", "-n", "2", source.name}},
          .signOfSuccess = "--> " + source.name + ":5",
          .remedy = std::move(remedy)};
}

std::string compilerRemedy(const char* packages, const char* variable) {
  return fmt::format(
      "On Debian or Ubuntu: sudo apt install {}\n"
      "On a cluster, load a module with GCC 12 to 14. {} names another compiler.",
      packages, variable);
}

std::vector<Tool> toolsToTry() {
  return {
      languageTool("c", "C", {"trial.c", kStuckC}, compilerRemedy("gcc libc6-dev", "MPISIM_CC")),
      languageTool("c++", "C++", {"trial.cpp", kStuckCxx}, compilerRemedy("g++", "MPISIM_CXX")),
      languageTool("fortran", "Fortran", {"trial.f90", kStuckFortran},
                   compilerRemedy("gfortran", "MPISIM_FC")),
      languageTool("python", "Python", {"trial.py", kStuckPython},
                   "On Debian or Ubuntu: sudo apt install python3-mpi4py\n"
                   "Without root: python3 -m venv ~/venv && . ~/venv/bin/activate && pip install mpi4py"),
      {.name = "gdb",
       .purpose = "stops at a fault, for replay --gdb",
       .files = {{"trial.c", kStuckC}},
       .commands = {{"check", "-n", "2", "--schedule-dir", ".", "trial.c"},
                    {"replay", "--gdb", "trial-wait-cycle.schedule"}},
       .signOfSuccess = "Stopped at the fault",
       .remedy = "On Debian or Ubuntu: sudo apt install gdb\n"
                 "It needs ptrace, which an emulated processor and some clusters do not offer.",
       .needsC = true},
      {.name = "sandbox",
       .purpose = "confines a submission, for grade",
       .files = {{"exercise/exercise.toml", kExercise}, {"student/trial.c", kCorrectC}},
       .commands = {{"grade", "--single", "exercise", "student"}},
       .signOfSuccess = "1 of 1",
       .remedy = "On Debian or Ubuntu: sudo apt install bubblewrap\n"
                 "It needs user namespaces, which a default container forbids. No command but grade uses it.",
       .needsC = true}};
}

// What was printed in place of the sign of success. Nothing if the tool works.
std::optional<std::string> complaintOf(const Tool& tool) {
  const TemporaryFolder folder;
  // Started by root, the sandbox runs as nobody, who must reach its temporary files in here.
  chmod(folder.path().c_str(), 0711);
  for (const File& file : tool.files) {
    const std::string path = joinPaths(folder.path(), file.name);
    makeFolders(folderOf(path));
    writeFile(path, file.content);
  }
  std::string printed;
  for (std::vector<std::string> command : tool.commands) {
    command.insert(command.begin(), toolchain::Layout::ofRunningProgram().bin() + "/mpisim");
    printed = runCompiler(std::move(command), folder.path(), folder.path()).messages;
  }
  if (printed.find(tool.signOfSuccess) != std::string::npos) return std::nullopt;
  return printed;
}

void printDetail(const char* label, const std::string& text) {
  constexpr std::size_t kMostLines = 8;
  const std::vector<std::string_view> lines = split(text, "\n");
  for (std::size_t i = 0; i < std::min(lines.size(), kMostLines); ++i)
    printOut(fmt::format("  {:<7}{}\n", i == 0 ? label : "", harmless(lines[i])));
}

class Doctor : public Command {
  void declare(Options& options) override {
    options.rest(wanted_, "[c] [c++] [fortran] [python] [gdb] [sandbox]");
  }

  int execute() override {
    std::vector<std::string> unusable;
    for (const Tool& tool : chosenTools()) {
      if (tool.needsC && isIn(unusable, "c")) {
        printOut(fmt::format("{:<9}not tried, as its trial needs the C compiler\n", tool.name));
      } else if (const std::optional<std::string> complaint = complaintOf(tool)) {
        printOut(fmt::format("{:<9}DOES NOT WORK\n", tool.name));
        printDetail("seen:", *complaint);
        printDetail("fix:", tool.remedy);
        unusable.push_back(tool.name);
      } else {
        printOut(fmt::format("{:<9}ok: {}\n", tool.name, tool.purpose));
      }
      flushOutput();
    }
    return unusable.empty() ? kExitOk : kExitRefused;
  }

  std::vector<Tool> chosenTools() {
    std::vector<Tool> tools = toolsToTry();
    for (std::string& name : wanted_) {
      name = lowerCase(name);
      if (std::ranges::count(tools, name, &Tool::name) == 0)
        throw Refusal("doctor cannot try '" + name + "'; see mpisim doctor --help");
    }
    if (!wanted_.empty()) std::erase_if(tools, [&](const Tool& tool) { return !isIn(wanted_, tool.name); });
    return tools;
  }

  std::vector<std::string> wanted_;
};

const CommandEntry doctorEntry(
    {.name = "doctor",
     .position = 110,
     .summary = "Try the compilers, Python, gdb and the sandbox, and say what is missing",
     .examples = "mpisim doctor\nmpisim doctor c fortran"},
    make<Doctor>);

}  // namespace
}  // namespace mpisim
