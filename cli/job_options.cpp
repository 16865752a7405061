#include "cli/job_options.hpp"

#include "cli/lessons.hpp"
#include "report/report.hpp"
#include "report/schedule_file.hpp"
#include "report/words.hpp"
#include "support/limits.hpp"
#include "support/refusal.hpp"

namespace mpisim {
namespace {

void parseShard(const std::string& text, SearchOptions& search) {
  const std::size_t slash = text.find('/');
  if (slash == std::string::npos || text.starts_with("0/")) {
    throw Refusal("'" + text + "' should be K/N with K from 1 to N, such as 2/8");
  }
  search.shard = parseCount(text.substr(0, slash));
  search.shardCount = parseCount(text.substr(slash + 1));
  if (search.shard > search.shardCount) {
    throw Refusal("there is no shard " + text + "; K runs from 1 to " + std::to_string(search.shardCount));
  }
}

}  // namespace

void declareProgram(Options& options, std::vector<std::string>& words) {
  options.rest(words, "PROGRAM [ARG...]");
}

void declareRanks(Options& options, Job& job) {
  job.ranks = 0;
  const auto take = [&job](const std::string& text) {
    if (text.starts_with('p')) throw Refusal("write -n, not -np");
    job.ranks = parseCount(text);
    if (job.ranks > kMostRanks) throw Refusal("mpisim runs at most " + counted(kMostRanks, "rank"));
  };
  options.each("-n,--ranks", take, "N", "Number of ranks");
  options.flag("--processes", job.asksForProcesses,
               "Give each rank a process (default: only if the program needs that)");
}

void requireRanks(const Job& job) {
  if (job.ranks == 0) throw Refusal("give the number of ranks before the program, as in: -n 4 PROGRAM");
}

void declareSeed(Options& options, Job& job) {
  options.number("--seed", job.seed, "S",
                 "Where MPI allows several outcomes, pick at random; 0 picks by time");
}

void declareHardwareDetails(Options& options, HardwareOptions& hardware) {
  options.group("Hardware");
  options.text("--hostfile", hardware.hostfile, "FILE",
               "Hosts for the ranks, as MPICH or Open MPI lists them");
  options.text("--network", hardware.network, "fast|flow", "Network model (default: fast)");
  options.text("--placement", hardware.placement, "block|round-robin",
               "How ranks fill nodes (default: block)");
  options.text("--latency", hardware.latency, "TIME", "Latency of a preset's links, such as 2us");
  options.text("--bandwidth", hardware.bandwidth, "RATE", "Bandwidth of a preset's links, such as 10Gbps");
  options.text("--overhead", hardware.overhead, "TIME",
               "What each message costs its sender, and again its receiver");
  options.text("--gap", hardware.gap, "TIME", "Least time between two messages of a network card");
  options.text("--speed", hardware.speed, "RATE", "Typical instructions a second of each core, such as 12Gf");
  options.count("--cores", hardware.cores, "N", "Cores in each node of a preset");
  options.count("--ranks-per-node", hardware.ranksPerNode, "N",
                "Leaves the other cores to the ranks' threads");
}

void declareHardware(Options& options, HardwareOptions& hardware) {
  options.group("Hardware");
  options.text("--platform", hardware.platform, "NAME|FILE",
               "A preset from `mpisim platforms`, or a SimGrid platform file");
  declareHardwareDetails(options, hardware);
}

void declareAcceptBounded(Options& options, bool& accepts) {
  options.flag("--accept-bounded", accepts, "Let a bounded answer with no fault pass");
}

void declareJobs(Options& options, SearchOptions& search) {
  search.jobs = availableCores();
  const auto takeJobs = [&search](const std::string& text) {
    constexpr int kMostJobs = 1024;
    search.jobs = parseCount(text);
    if (search.jobs > kMostJobs) throw Refusal("the most is " + std::to_string(kMostJobs));
  };
  options.each("-j,--jobs", takeJobs, "J",
               "Cores to use, with the same result for any number (default: all)");
}

void declareSearch(Options& options, SearchOptions& search) {
  options.group("Search");
  options.flag("--keep-going", search.keepGoing, "Collect every distinct finding, not only the first");
  declareJobs(options, search);
  options.factor(
      "--budget", [&search](double factor) { search.budget = budgetTimes(factor); },
      "Work after which to give a bounded answer, in multiples of the default");
  declareAcceptBounded(options, search.acceptsBounded);
  options.seconds("--time-limit", search.timeLimit,
                  "Give up after this much real time (default: " +
                      std::to_string(static_cast<int>(search.timeLimit)) + ")");
  const auto takeShard = [&search](const std::string& text) { parseShard(text, search); };
  options.each("--shard", takeShard, "K/N",
               "Search part K of N; `mpisim combine` joins the parts' --json files");
}

void declareFindingOptions(Options& options, Job& job) {
  options.group("Findings");
  options.flag("--strict", job.strict, "Let warnings fail too");
  options.flag("--assume-buffering", job.assumesBuffering,
               "Let no standard send wait for its receive, as textbooks assume");
  const auto silence = [&job](const std::string& text) {
    job.silenced.push_back(parseSilence(text));
    requireKnownCode(job.silenced.back().code);
  };
  options.each("--silence", silence, "CODE[@FILE[:LINE]]", "Leave a finding out, everywhere or at one place");
  options.number("--spin-limit", job.spinLimit, "INSTRUCTIONS",
                 "Work that a rank may do between two MPI calls, such as 1e11");
}

}  // namespace mpisim
