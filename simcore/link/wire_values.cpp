// The members of jobs and outcomes. Structured bindings make a forgotten member a compile error.
#include "simcore/link/wire.hpp"
#include "simcore/link/wire_codec.hpp"

namespace mpisim {

static void members(Decision& value, auto& visit) {
  auto& [key, call, pick, naturalPick, site] = value;
  visit(key, call, pick, naturalPick, site);
}

static void members(HardwareOptions& value, auto& visit) {
  auto& [platform, hostfile, network, placement, latency, bandwidth, speed, cores] = value;
  visit(platform, hostfile, network, placement, latency, bandwidth, speed, cores);
}

static void members(Silence& value, auto& visit) {
  auto& [code, file, line] = value;
  visit(code, file, line);
}

static void members(Job& value, auto& visit) {
  auto& [mode, ranks, hardware, seed, search, schedule, strict, silenced, pauseAtOpenChoice, spinLimit,
         underDebugger, tracePath] = value;
  visit(mode, ranks, hardware, seed, search, schedule, strict, silenced, pauseAtOpenChoice, spinLimit,
        underDebugger, tracePath);
}

static void members(Place& value, auto& visit) {
  auto& [ranks, stack, call, label] = value;
  visit(ranks, stack, call, label);
}

static void members(Finding& value, auto& visit) {
  auto& [kind, code, message, places, notes, fix, waits] = value;
  visit(kind, code, message, places, notes, fix, waits);
}

static void members(Evidence& value, auto& visit) {
  auto& [finding, schedule, contrast] = value;
  visit(finding, schedule, contrast);
}

static void members(Pause& value, auto& visit) {
  auto& [ranks, options] = value;
  visit(ranks, options);
}

static void members(Module& value, auto& visit) {
  auto& [path, bias] = value;
  visit(path, bias);
}

static void members(Output& value, auto& visit) {
  auto& [schedule, byRank] = value;
  visit(schedule, byRank);
}

static void members(Outcome& value, auto& visit) {
  auto& [findings, coverage, schedules, simulatedSeconds, summary, programStatus, remarks, schedule, pause,
         refusal, refusalSite, modules, outputs, moreOutputs, bounded] = value;
  visit(findings, coverage, schedules, simulatedSeconds, summary, programStatus, remarks, schedule, pause,
        refusal, refusalSite, modules, outputs, moreOutputs, bounded);
}

std::string encodeJob(const Job& job) { return wire::encode(job); }
Job decodeJob(std::string_view bytes) { return wire::decode<Job>(bytes); }
std::string encodeOutcome(const Outcome& outcome) { return wire::encode(outcome); }
Outcome decodeOutcome(std::string_view bytes) { return wire::decode<Outcome>(bytes); }

}  // namespace mpisim
