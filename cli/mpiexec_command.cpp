// mpiexec and mpirun: the flags of MPICH's and Open MPI's launchers, and the program's own exit status.
#include <algorithm>
#include <array>
#include <cstdlib>
#include <sstream>

#include "cli/delivery.hpp"
#include "cli/job_options.hpp"
#include "support/refusal.hpp"
#include "support/text.hpp"

namespace mpisim {
namespace {

using Arguments = std::vector<std::string>;

// Launchers take their flags with one dash or two.
struct LauncherFlag {
  std::string_view names;  // each between spaces
  std::size_t values;
  const char* becomes;  // one of mpisim's options; null if it means nothing in a simulation
};

constexpr std::array<LauncherFlag, 17> kFlags = {{
    {" n np c ", 1, "-n"},
    {" f hostfile machinefile ", 1, "--hostfile"},
    {" ppn npernode N perhost ", 1, "--cores"},
    {" wdir wd ", 1, "--wdir"},
    {" x ", 1, "--export"},
    {" env genv ", 2, "--export"},
    {" map-by ", 1, "--map-by"},
    {" bynode ", 0, "--placement=round-robin"},
    {" h help ", 0, "--help"},
    {" q quiet ", 0, "--quiet"},
    {" strict ", 0, "--strict"},
    {" keep-going ", 0, "--keep-going"},
    {" summary ", 0, "--summary"},
    {" mca gmca prtemca pmixmca ", 2, nullptr},
    {" host hosts H bind-to rank-by launcher iface prefix envlist genvlist cpus-per-proc cpus-per-rank ", 1,
     nullptr},
    {" oversubscribe allow-run-as-root use-hwthread-cpus report-bindings byslot bycore bind-to-core ", 0,
     nullptr},
    {" envall genvall disable-auto-cleanup v verbose ", 0, nullptr},
}};

const LauncherFlag* flagNamed(const std::string& name) {
  const std::string bare = " " + name.substr(name.starts_with("--") ? 2 : 1) + " ";
  const auto* found = std::find_if(kFlags.begin(), kFlags.end(), [&bare](const LauncherFlag& flag) {
    return flag.names.find(bare) != std::string_view::npos;
  });
  return found == kFlags.end() ? nullptr : found;
}

// What is not a launcher's flag is one of mpisim's own options, all of which take one value.
Arguments translated(const Arguments& arguments) {
  Arguments result;
  auto next = arguments.begin();
  while (next != arguments.end() && next->starts_with('-') && *next != "--") {
    const std::string word = *next++;
    const std::size_t equals = word.find('=');
    const LauncherFlag* flag = flagNamed(word.substr(0, equals));
    Arguments values;
    if (equals != std::string::npos) values.push_back(word.substr(equals + 1));
    const std::size_t wanted = flag != nullptr ? flag->values : 1;
    while (values.size() < wanted && next != arguments.end()) values.push_back(*next++);
    if (flag != nullptr && values.size() < wanted) throw Refusal(word + " lacks its value");
    if (flag != nullptr && flag->becomes == nullptr) continue;
    result.emplace_back(flag != nullptr ? flag->becomes : word.substr(0, equals));
    if (!values.empty()) result.push_back(values.size() == 2 ? values[0] + "=" + values[1] : values[0]);
  }
  if (std::find(next, arguments.end(), ":") != arguments.end()) {
    throw Refusal("mpisim runs one program on all ranks, so it cannot take several separated by ':'");
  }
  result.insert(result.end(), next, arguments.end());
  return result;
}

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
  if (report.refusal || report.coverage == Coverage::Interrupted) return report.exitStatus();
  if (report.programStatus != 0) return report.programStatus;
  const bool fatal = std::any_of(report.findings.begin(), report.findings.end(), [&](const auto& finding) {
    return report.strict || finding.kind == FindingKind::Deadlock || finding.code == "simulation-lost";
  });
  return fatal ? kExitFault : kExitOk;
}

class Mpiexec : public Command {
  void rewrite(Arguments& arguments) override {
    Arguments all;
    std::istringstream extra(variable("MPISIM_OPTIONS"));
    for (std::string word; extra >> word;) all.push_back(word);
    all.insert(all.end(), arguments.begin(), arguments.end());
    arguments = translated(all);
  }

  void declare(Options& options) override {
    declareProgram(options, words_);
    declareRanks(options, job_);
    job_.ranks = 1;
    options.text("--wdir", folder_, "FOLDER", "Run the program in this folder");
    const auto exportVariable = [](const std::string& entry) {
      const std::size_t equals = entry.find('=');
      if (equals != std::string::npos) setenv(entry.substr(0, equals).c_str(), &entry[equals + 1], 1);
    };
    options.each("--export", exportVariable, "NAME=VALUE",
                 "Set an environment variable; also -x, -env and -genv");
    const auto mapBy = [this](const std::string& unit) {
      if (lowerCase(unit).starts_with("node")) job_.hardware.placement = "round-robin";
    };
    options.each("--map-by", mapBy, "UNIT", "`node` deals the ranks out to the nodes in turn");
    options.flag("--summary", summary_, "End with the simulated time, as `mpisim run` does");
    declareSeed(options, job_);
    declareHardware(options, job_.hardware);
    declareSearch(options, job_.search);
    declareFindingOptions(options, job_);
    delivery_.declare(options);
  }

  int execute() override {
    if (!pathExists(folder_)) throw Refusal("cannot run in " + folder_ + ": no such folder");
    // The program may be named from here or from its working folder.
    if (folder_ != "." && !words_.empty() && pathExists(words_[0])) words_[0] = absolutePath(words_[0]);
    const Program program(words_, folder_);
    delivery_.quiet = !summary_;
    if (checkWanted()) return checkThenRun(program);
    job_.search = {};
    const Report report = delivery_.perform(program, job_).report;
    delivery_.conclude(report);
    return launcherStatus(report);
  }

  // A test suite looks at the program's output and files too, and a search leaves none.
  int checkThenRun(const Program& program) {
    Job search = job_;
    search.mode = Mode::Check;
    const Execution checked = delivery_.perform(program, search);
    const Report& report = checked.report;
    if (report.firstFailure() != nullptr || report.refusal || report.coverage == Coverage::Interrupted) {
      const int status = delivery_.conclude(report);
      return status == kExitFault && report.programStatus != 0 ? report.programStatus : status;
    }
    job_.search = {};
    const Report ran = launch(program, job_, {.input = checked.input}).report;
    return ran.exitStatus() == kExitOk ? delivery_.conclude(report) : delivery_.conclude(ran);
  }

  Arguments words_;
  std::string folder_ = ".";
  bool summary_ = false;
  Job job_{.mode = Mode::Run};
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
