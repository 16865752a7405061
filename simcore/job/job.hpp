// What the command asks of the worker: the user's executable, with mpisim's library inside it.
#pragma once

#include <algorithm>
#include <limits>
#include <string>
#include <vector>

#include "simcore/choice/choice.hpp"
#include "simcore/choice/machine.hpp"

namespace mpisim {

enum class Mode : std::uint8_t {
  Run,     // one execution in simulated time, following `schedule` where it has a decision
  Check,   // every execution
  Follow,  // one execution under the rules of Check, following `schedule`
};

// As the user gave them; platforms/ interprets them. An empty text or a zero means the default.
struct HardwareOptions {
  std::string platform;
  std::string hostfile;
  std::string network;
  std::string placement;
  std::string latency;
  std::string bandwidth;
  std::string speed;
  int cores = 0;
  std::string hosts;  // such as "a:2,b:2"
  int ranksPerNode = 0;
  std::string overhead;
  std::string gap;
};

// The work after which a search gives a bounded answer, in the units of Outcome::work.
constexpr std::uint64_t kDefaultBudget = 50'000'000;

// For a multiple of the default.
inline std::uint64_t budgetTimes(double factor) {
  return static_cast<std::uint64_t>(std::clamp(factor * kDefaultBudget, 1.0, 1e18));
}

struct SearchOptions {
  bool keepGoing = false;
  int jobs = 1;
  double timeLimit = 600;    // seconds of real time: a backstop, as the budget should end a search first
  std::uint64_t budget = 0;  // of work beyond the natural schedule; 0 for kDefaultBudget
  int shard = 1;             // of shardCount, from 1
  int shardCount = 1;
  // Above 0, Check lists up to this many distinct outputs, and does not warn that they differ.
  int mostOutputs = 0;
  bool acceptsBounded = false;  // a search that ends with its budget counts as a pass
};

// A finding to leave out.
struct Silence {
  std::string code;
  std::string file;  // empty for anywhere
  int line = 0;
};

// What becomes of the ranks' standard output and standard error.
struct OutputOptions {
  // Put before each line. %r stands for the rank, %h for its node's name, %p for its number and %% for %.
  std::string outputPrefix;
  std::string errorPrefix;
  std::uint64_t shownAlready = 0;  // bytes, by an attempt with another Hosting
  bool endsWithReader = false;     // the worker ends without an answer if a pipe is closed
};

enum class Hosting : std::uint8_t {
  Fibers,     // of the worker, which is the program
  Walled,     // fibers of a process that cannot reach the worker's memory
  Processes,  // one for each rank
  Parallel,   // under `run`, each a fiber of its own process, and several at once
};
constexpr int kMostRankProcesses = 4096;
constexpr int kMostParallelRanks = 512;

// How the worker starts the program, unless it is the program.
struct RankCommand {
  std::string executable;
  std::vector<std::string> arguments;  // from argv[0] on
  std::vector<std::string> environment;
};

struct Job {
  Mode mode = Mode::Run;
  int ranks = 1;
  HardwareOptions hardware;
  std::uint64_t seed = 0;  // nonzero: Run chooses at random
  SearchOptions search;
  Schedule schedule;
  Machine machine;                // of Check and Follow
  bool strict = false;            // warnings count as faults
  bool assumesBuffering = false;  // every standard send is complete at once
  std::vector<Silence> silenced;
  // Follow stops at the first choice that `schedule` does not decide, and lists what is open.
  bool pauseAtOpenChoice = false;
  // Instructions that a rank may execute between two MPI calls; 0 for the mode's default.
  std::uint64_t spinLimit = 0;
  bool underDebugger = false;
  bool recordsEvents = false;  // Run and Follow stream their TraceEvents to the command
  OutputOptions output;
  bool asksForProcesses = false;      // the user does
  Hosting hosting = Hosting::Fibers;  // the command turns it into Processes where fibers will not do
  bool mayNeedProcesses = false;      // the program has code that fibers could not run
  bool mayBeParallel = false;         // the worker may ask to start again with that Hosting
  RankCommand rankCommand;
  RankId debuggedRank = 0;  // under a debugger, where ranks are processes
  // The bytes that the machine, its control groups and `ulimit` allow; see memoryLimit().
  std::uint64_t memoryLimit = std::numeric_limits<std::uint64_t>::max();
};

}  // namespace mpisim
