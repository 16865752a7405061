#include "cli/uncounted_work.hpp"

#include <fmt/core.h>

#include "cli/measured_work.hpp"
#include "cli/python.hpp"
#include "report/words.hpp"
#include "support/text.hpp"
#include "toolchain/uncounted.hpp"

namespace mpisim {
namespace {

std::string newWorkFileFor(const Program& program) {
  std::string name = stemOf(program.name()) + ".work";
  for (int number = 2; pathExists(name); ++number)
    name = fmt::format("{}-{}.work", stemOf(program.name()), number);
  return shellWord(name);
}

std::optional<std::string> remarkOnUncountedWork(const Program& program) {
  if (program.work) return std::nullopt;
  const std::string option = "--work " + shellWord(stemOf(program.name()) + ".work");
  if (isScript(program.name()) || isPythonName(program.executable()))
    return "Python's computing takes no simulated time, so the time leaves it out; " + option +
           " measures it";
  constexpr std::size_t kMostNamed = 3;
  std::vector<std::string> parts = toolchain::uncountedParts(program.executable());
  if (parts.empty()) return std::nullopt;
  if (const std::size_t count = parts.size(); count > kMostNamed) {
    parts.resize(kMostNamed);
    parts.push_back(fmt::format("{} more", count - kMostNamed));
  }
  return fmt::format(
      "computation in {} takes no simulated time; to count it, compile that code with mpisim's mpicc, mpicxx "
      "or "
      "mpifort, or measure it with {}",
      listInWords(parts), option);
}

}  // namespace

void noteUncountedWork(const Program& program, Delivery& delivery) {
  if (const auto remark = delivery.quiet ? std::nullopt : remarkOnUncountedWork(program))
    delivery.remarks.push_back(*remark);
}

bool omitsMostWork(Program program, const Job& job, const LaunchOptions& options, const Report& report) {
  if (!remarkOnUncountedWork(program)) return false;
  if (report.summary.instructions == 0) return true;
  // A process takes about this long to touch its code for the first time.
  constexpr Seconds kStartOfRank = 0.01;
  program.work = std::make_shared<MeasuredWork>("");
  launch(program, job, options);
  const RunSummary& counted = report.summary;
  const Seconds known = std::max(counted.computing, 1e-9 * static_cast<double>(counted.instructions));
  return program.work->latestTotal() - kStartOfRank * job.ranks > 2 * known + counted.sleeping;
}

std::string commandWithWork(const Program& program) {
  const std::string typed = readFile("/proc/self/cmdline");
  std::string command = "mpisim";
  bool hasOption = false;
  for (std::size_t at = typed.find('\0') + 1; at < typed.size(); at = typed.find('\0', at) + 1) {
    const std::string word = typed.c_str() + at;
    command += " " + shellWord(word);
    if (!word.starts_with('-') && !std::exchange(hasOption, true))
      command += " --work " + newWorkFileFor(program);
  }
  return command;
}

}  // namespace mpisim
