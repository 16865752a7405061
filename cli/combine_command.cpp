#include <unistd.h>

#include "cli/delivery.hpp"
#include "report/json_report.hpp"
#include "report/shards.hpp"
#include "report/text_report.hpp"

namespace mpisim {
namespace {

class Combine : public Command {
  void declare(Options& options) override {
    options.positionals("REPORT", paths_, "What `mpisim check --shard K/N --json` wrote, for each K");
    options.text("--json", json_, "FILE", "Write the joined report as JSON; - is standard output");
  }

  int execute() override {
    requireFitForOutput(json_, paths_);
    std::vector<NamedReport> shards;
    for (const std::string& path : paths_) shards.push_back({path, parseReportJson(readFile(path), path)});
    const Report whole = combineShards(std::move(shards));
    if (!json_.empty()) writeJson(whole, json_);
    tell(reportText(whole, wantsColour(STDERR_FILENO)));
    return whole.exitStatus();
  }

  std::vector<std::string> paths_;
  std::string json_;
};

const CommandEntry combineEntry({.name = "combine",
                                 .position = 75,
                                 .summary = "Join the reports of a search that was split with --shard",
                                 .examples = "mpisim combine part1.json part2.json\n"
                                             "mpisim combine --json whole.json part*.json"},
                                make<Combine>);

}  // namespace
}  // namespace mpisim
