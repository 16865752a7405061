// Groups of options that several commands share.
#pragma once

#include "cli/command.hpp"
#include "simcore/job/job.hpp"

namespace mpisim {

// PROGRAM [ARG...], for Program's constructor.
void declareProgram(Options& options, std::vector<std::string>& words);

// -n. It is required: call requireRanks in execute().
void declareRanks(Options& options, Job& job);
void requireRanks(const Job& job);

void declareSeed(Options& options, Job& job);

// All the hardware options but --platform, which a command may want to take several times.
void declareHardwareDetails(Options& options, HardwareOptions& hardware);
void declareHardware(Options& options, HardwareOptions& hardware);

void declareAcceptBounded(Options& options, bool& accepts);
void declareJobs(Options& options, SearchOptions& search);
// --keep-going, --jobs, --budget, --accept-bounded, --time-limit and --shard.
void declareSearch(Options& options, SearchOptions& search);

// --strict, --assume-buffering, --silence and --spin-limit.
void declareFindingOptions(Options& options, Job& job);

}  // namespace mpisim
