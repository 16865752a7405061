#include <unistd.h>

#include "cli/job_options.hpp"
#include "cli/outputs.hpp"
#include "report/json_report.hpp"
#include "report/shards.hpp"
#include "report/text_report.hpp"
#include "support/files.hpp"

namespace mpisim {
namespace {

class Combine : public Command {
  void declare(Options& options) override {
    options.positionals("REPORT", paths_, "What `mpisim check --shard K/N --json` wrote, for each K");
    declareAcceptBounded(options, acceptsBounded_);
    options.text("--json", json_.path, "FILE", "Write the joined report as JSON; - is standard output");
  }

  int execute() override {
    checkOutputs({json_}, paths_);
    std::vector<NamedReport> shards;
    for (const std::string& path : paths_)
      shards.push_back({path, parseReportJson(readText(path, "the report"), path)});
    Report whole = combineShards(std::move(shards));
    whole.acceptsBounded |= acceptsBounded_;
    if (json_.wanted()) json_.write(reportJson(whole));
    tell(reportText(whole, wantsColour(STDERR_FILENO)));
    return whole.exitStatus();
  }

  std::vector<std::string> paths_;
  bool acceptsBounded_ = false;
  OutputFile json_{"--json", output_kind::combinedReport()};
};

const CommandEntry combineEntry({.name = "combine",
                                 .position = 75,
                                 .summary = "Join the reports of a search that was split with --shard",
                                 .examples = "mpisim combine part1.json part2.json\n"
                                             "mpisim combine --json whole.json part*.json"},
                                make<Combine>);

}  // namespace
}  // namespace mpisim
