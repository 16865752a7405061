// mpiexec and mpirun: the flags of MPICH's and Open MPI's launchers, and the program's own exit status.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <sstream>

#include "cli/delivery.hpp"
#include "cli/job_options.hpp"
#include "cli/launcher_flags.hpp"
#include "cli/rank_mapping.hpp"
#include "support/refusal.hpp"
#include "support/text.hpp"

namespace mpisim {
namespace {

using Arguments = std::vector<std::string>;

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

bool checkWanted() {
  const std::string value = lowerCase(variable("MPISIM_CHECK"));
  return !value.empty() && value != "0" && value != "no" && value != "false" && value != "off";
}

// A real launcher would hang or die where the program's own status is still 0.
int launcherStatus(const Report& report) {
  if (report.refusal || report.coverage == Coverage::Interrupted || report.coverage == Coverage::OutOfTime)
    return report.exitStatus();
  if (report.programStatus != 0) return report.programStatus;
  const bool fatal = std::any_of(report.findings.begin(), report.findings.end(), [&](const auto& finding) {
    return report.strict || finding.kind == FindingKind::Deadlock || finding.code == "simulation-lost";
  });
  return fatal ? kExitFault : kExitOk;
}

// `-x NAME` passes on what the ranks inherit anyway.
void exportVariable(const std::string& entry) {
  const std::size_t equals = entry.find('=');
  if (equals == 0) throw Refusal("'" + entry + "' names no variable");
  if (equals != std::string::npos) setenv(entry.substr(0, equals).c_str(), &entry[equals + 1], 1);
}

// All ranks are of MPICH's process group 0.
std::string linePrefix(const std::string& pattern) {
  std::string prefix;
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    const std::string piece = pattern.substr(at, pattern[at] == '%' ? 2 : 1);
    at += piece.size() - 1;
    if (piece[0] == '%' &&
        (piece.size() < 2 || std::string_view("rhpg%").find(piece[1]) == std::string::npos)) {
      throw Refusal("mpisim does not support '" + piece + "'; it knows %r, %h, %p, %g and %%");
    }
    prefix += piece == "%g" ? "0" : piece;
  }
  return prefix;
}

OutputOptions taggedOutput(const std::string& gap) {
  return {"[1,%r]<stdout>:" + gap, "[1,%r]<stderr>:" + gap};
}

class Mpiexec : public Command {
  void rewrite(Arguments& arguments) override {
    Arguments all;
    if (!variable("MPIEXEC_TIMEOUT").empty()) all.push_back("--timeout=" + variable("MPIEXEC_TIMEOUT"));
    std::istringstream extra(variable("MPISIM_OPTIONS"));
    for (std::string word; extra >> word;) all.push_back(word);
    all.insert(all.end(), arguments.begin(), arguments.end());
    arguments = translateLauncherFlags(all);
  }

  void declare(Options& options) override {
    declareProgram(options, words_);
    declareRanks(options, job_);
    options.text("--wdir", folder_, "FOLDER", "Run the program in this folder");
    options.each("--export", exportVariable, "NAME=VALUE", "Set an environment variable; also -x and -genv");
    options.each("--env", exportVariable, "NAME=VALUE", "The same, and it wins over those");
    const auto takeTimeout = [this](const std::string& text) {
      launch_.timeLimit = text == "0" || text == "-1" ? 0 : parseCount(text);
    };
    options.each("--timeout", takeTimeout, "SECONDS", "Stop the run after this much real time");
    const auto takeReader = [this](const std::string& rank) {
      if (rank != "0" && rank != "none") throw Refusal("only rank 0 can read standard input, or none");
      launch_.thenOwnInput = rank == "0";
    };
    options.each("--stdin", takeReader, "0|none", "The rank that reads standard input");
    options.flag("--version", version_, "Print the version");
    options.flag("--summary", summary_, "End with the simulated time, as `mpisim run` does");
    declareSeed(options, job_);
    declareLinePrefixes(options);
    mapping_.declare(options);
    declareHardware(options, job_.hardware);
    declareSearch(options, job_.search);
    declareFindingOptions(options, job_);
    delivery_.declare(options);
  }

  void declareLinePrefixes(Options& options) {
    options.group("Marks on the ranks' output");
    const auto takePattern = [this](const std::string& pattern) {
      job_.output.outputPrefix = job_.output.errorPrefix = linePrefix(pattern);
    };
    options.each("--prepend-pattern", takePattern, "TEXT",
                 "Begin each line so; %r is the rank, and -l gives '[%r] '");
    options.flag("--tag-output", tagged_, "Begin each line with [1,RANK]<stdout>:");
    const auto takeDirective = [this](const std::string& directive) {
      if (lowerCase(directive) != "tag") throw Refusal("mpisim supports only 'tag', not '" + directive + "'");
      job_.output = taggedOutput(" ");
    };
    options.each("--output", takeDirective, "tag", "The same, with a space behind it");
  }

  // A launcher reads its own files before it changes the folder.
  void findHardwareFiles() {
    HardwareOptions& hardware = job_.hardware;
    if (hardware.hostfile.empty() && hardware.hosts.empty()) hardware.hostfile = variable("HYDRA_HOST_FILE");
    if (folder_ == ".") return;
    for (std::string* path : {&hardware.hostfile, &hardware.platform}) {
      const std::string there = joinPaths(folder_, *path);
      if (isRegularFile(*path) || isRegularFile(there))
        *path = absolutePath(isRegularFile(*path) ? *path : there);
    }
  }

  int execute() override {
    if (version_) {
      std::puts("mpisim " MPISIM_VERSION);
      return kExitOk;
    }
    if (tagged_) job_.output = taggedOutput("");
    if (!pathExists(folder_)) throw Refusal("cannot run in " + folder_ + ": no such folder");
    findHardwareFiles();
    mapping_.settle();
    // The program may be named from here or from its working folder.
    if (folder_ != "." && !words_.empty() && pathExists(words_[0])) words_[0] = absolutePath(words_[0]);
    const Program program(words_, folder_);
    delivery_.quiet = !summary_;
    if (checkWanted()) return checkThenRun(program);
    job_.search = {};
    const Report report = delivery_.perform(program, job_, launch_).report;
    delivery_.conclude(report);
    return launcherStatus(report);
  }

  // A test suite looks at the program's output and files too, and a search leaves none.
  int checkThenRun(const Program& program) {
    Job search = job_;
    search.mode = Mode::Check;
    const Execution checked = delivery_.perform(program, search, {.thenOwnInput = launch_.thenOwnInput});
    const Report& report = checked.report;
    if (report.firstFailure() != nullptr || report.refusal || report.coverage == Coverage::Interrupted) {
      const int status = delivery_.conclude(report);
      return status == kExitFault && report.programStatus != 0 ? report.programStatus : status;
    }
    job_.search = {};
    launch_.input = checked.input;
    const Report ran = launch(program, job_, launch_).report;
    return ran.exitStatus() == kExitOk ? delivery_.conclude(report) : delivery_.conclude(ran);
  }

  Arguments words_;
  std::string folder_ = ".";
  bool summary_ = false;
  bool version_ = false;
  bool tagged_ = false;
  Job job_{.mode = Mode::Run};
  RankMapping mapping_{job_};
  LaunchOptions launch_;
  Delivery delivery_;
};

const CommandEntry mpiexecEntry(
    {.name = "mpiexec",
     .position = 110,
     .summary = "Launch as MPICH's and Open MPI's mpiexec and mpirun do, with their flags",
     .examples = "mpiexec -n 4 ./ring\n"
                 "mpirun -np 16 --hostfile hosts ./halo\n"
                 "MPISIM_CHECK=1 MPISIM_OPTIONS='--time-limit 10' ctest"},
    make<Mpiexec>);

}  // namespace
}  // namespace mpisim
