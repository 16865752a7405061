#include "report/report.hpp"

#include <algorithm>
#include <charconv>
#include <iterator>
#include <set>

#include "report/lone_input_cause.hpp"
#include "simcore/choice/machine_table.hpp"
#include "support/files.hpp"

namespace mpisim {
namespace {

// Replaces each "{@N}" by the line of place N.
std::string withLines(std::string text, const std::vector<ReportedPlace>& places) {
  for (std::size_t at = 0; (at = text.find("{@", at)) != std::string::npos; ++at) {
    std::size_t index = 0;
    const auto [end, error] = std::from_chars(&text[at + 2], text.data() + text.size(), index);
    if (error != std::errc{} || *end != '}' || index >= places.size()) continue;
    text.replace(at, end + 1 - &text[at], lineInWords(places[index].where(), places[0].where().file));
  }
  return text;
}

ReportedFinding reportedFinding(const Evidence& evidence, Symbolizer& symbolizer) {
  const Finding& finding = evidence.finding;
  ReportedFinding reported{.kind = finding.kind,
                           .code = finding.code,
                           .waits = finding.waits,
                           .schedule = evidence.schedule,
                           .contrast = evidence.contrast,
                           .machine = evidence.machine};
  for (const Place& place : finding.places) reported.places.push_back(reportedPlace(place, symbolizer));
  for (ReportedPlace& place : reported.places) place.label = withLines(place.label, reported.places);
  reported.message = withLines(finding.message, reported.places);
  for (const std::string& note : finding.notes) reported.notes.push_back(withLines(note, reported.places));
  reported.fix = withLines(finding.fix, reported.places);

  constexpr std::size_t kMostChoices = 6;
  const std::string home = reported.places.empty() ? "" : reported.places[0].where().file;
  if (const MachineRow* row = rowOf(evidence.machine)) reported.choices.push_back(describe(*row));
  std::size_t deviations = 0;
  for (const Decision& decision : evidence.schedule) {
    if (!decision.deviates() || ++deviations > kMostChoices) continue;
    const SourceLine line = symbolizer.lineOf(decision.site);
    reported.choices.push_back(
        describe(decision, line.line == 0 ? "" : lineInWords(line, home.empty() ? line.file : home)));
  }
  if (deviations > kMostChoices) {
    reported.choices.push_back("and " + std::to_string(deviations - kMostChoices) + " more such choices");
  }
  return reported;
}

std::set<std::string> linesNamedBy(const ReportedFinding& finding) {
  std::set<std::string> lines;
  for (const ReportedPlace& place : finding.places) {
    const SourceLine line = place.where();
    lines.insert(fileAndLine(line) + (line.line == 0 ? line.function + place.call : ""));
  }
  return lines;
}

// The ranks of `again` join the places that say the same; a rank that differs gets a place of its own.
void addRanks(ReportedFinding& finding, ReportedFinding&& again) {
  constexpr std::size_t kMostPlaces = 64;
  for (ReportedPlace& place : again.places) {
    const auto same = std::find_if(finding.places.begin(), finding.places.end(), [&](const auto& known) {
      return known.stack == place.stack && known.call == place.call && known.label == place.label;
    });
    if (same != finding.places.end()) {
      std::vector<RankId> both;
      std::set_union(same->ranks.begin(), same->ranks.end(), place.ranks.begin(), place.ranks.end(),
                     std::back_inserter(both));
      same->ranks = std::move(both);
      continue;
    }
    const bool named = std::any_of(finding.places.begin(), finding.places.end(), [&](const auto& known) {
      return known.where() == place.where() &&
             std::includes(known.ranks.begin(), known.ranks.end(), place.ranks.begin(), place.ranks.end());
    });
    if (!named && finding.places.size() < kMostPlaces) finding.places.push_back(std::move(place));
  }
}

}  // namespace

const ReportedFinding* Report::firstFailure() const {
  for (const ReportedFinding& finding : findings) {
    if (finding.kind != FindingKind::Warning) return &finding;
  }
  return strict && !findings.empty() ? &findings.front() : nullptr;
}

std::string Report::verdict() const {
  if (const ReportedFinding* failure = firstFailure()) return kindName(failure->kind);
  if (refusal) return "refused";
  return exitStatus() == kExitOk ? "ok" : "incomplete";
}

int Report::exitStatus() const {
  if (firstFailure() != nullptr) return kExitFault;
  if (refusal) return kExitRefused;
  if (acceptsBounded && isBoundedAnswer()) return kExitOk;
  return coverage == Coverage::Complete && missingShards.empty() ? kExitOk : kExitIncomplete;
}

void Report::add(ReportedFinding finding) {
  const std::set<std::string> lines = linesNamedBy(finding);
  for (ReportedFinding& known : findings) {
    if (known.code != finding.code || known.kind != finding.kind || linesNamedBy(known) != lines) continue;
    // Places from two schedules would describe a state that never was.
    if (known.choices == finding.choices && known.kind != FindingKind::Deadlock) {
      addRanks(known, std::move(finding));
    }
    return;
  }
  const auto isWarning = [](const ReportedFinding& one) { return one.kind == FindingKind::Warning; };
  const auto at =
      isWarning(finding) ? findings.end() : std::find_if(findings.begin(), findings.end(), isWarning);
  findings.insert(at, std::move(finding));
}

Report makeReport(const Job& job, const Outcome& outcome, Symbolizer& symbolizer) {
  Report report{.mode = job.mode,
                .ranks = job.ranks,
                .strict = job.strict,
                .assumesBuffering = job.assumesBuffering,
                .acceptsBounded = job.search.acceptsBounded,
                .shard = job.search.shard,
                .shardCount = job.search.shardCount,
                .coverage = outcome.coverage,
                .bounded = outcome.bounded,
                .sampled = outcome.sampled,
                .schedules = outcome.schedules,
                .coveredDeviations = outcome.coveredDeviations,
                .randomSchedules = outcome.randomSchedules,
                .hopeless = outcome.hopeless,
                .shardsWouldHelp = outcome.shardsWouldHelp,
                .simulatedSeconds = outcome.simulatedSeconds,
                .summary = outcome.summary,
                .profile = profileOf(outcome, job.ranks, symbolizer),
                .programStatus = outcome.programStatus,
                .remarks = outcome.remarks,
                .refusal = outcome.refusal};
  SourceFiles sources;
  for (const Evidence& evidence : outcome.findings) {
    ReportedFinding finding = reportedFinding(evidence, symbolizer);
    blameLoneInput(finding, sources);
    report.add(std::move(finding));
  }
  if (outcome.standstill) {
    report.standstill = {.lastLines = outcome.standstill->lastLines};
    for (const Place& place : outcome.standstill->ranks)
      report.standstill->ranks.push_back(reportedPlace(place, symbolizer));
  }
  if (report.refusal) {
    const SourceLine site = symbolizer.lineOf(outcome.refusalSite);
    if (site.line != 0) report.refusal = fileAndLine(site) + ": " + *report.refusal;
  }
  return report;
}

ReportedPlace reportedPlace(const Place& place, Symbolizer& symbolizer) {
  return {place.ranks, symbolizer.stack(place.stack), place.call, place.label};
}

const char* kindName(FindingKind kind) {
  switch (kind) {
    case FindingKind::Deadlock:
      return "deadlock";
    case FindingKind::Error:
      return "error";
    case FindingKind::Crash:
      return "crash";
    case FindingKind::Warning:
      break;
  }
  return "warning";
}

std::string fileAndLine(const SourceLine& line) {
  return line.line == 0 ? line.file : line.file + ":" + std::to_string(line.line);
}

std::string lineInWords(const SourceLine& line, const std::string& homeFile) {
  if (line.line == 0) return line.function.empty() ? "an unknown line" : "a line in " + line.function;
  return "line " + std::to_string(line.line) + (line.file == homeFile ? "" : " of " + fileNameOf(line.file));
}

}  // namespace mpisim
