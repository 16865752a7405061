#include "report/lone_input_cause.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "debuginfo/lone_input.hpp"
#include "support/text.hpp"

namespace mpisim {
namespace {

// What comes of ranks that disagree about a number.
constexpr std::array<std::string_view, 17> kCodesOfDisagreement = {"arithmetic-fault",
                                                                   "assertion-failed",
                                                                   "buffer-too-small",
                                                                   "collective-arguments-differ",
                                                                   "collective-data-mismatch",
                                                                   "collective-mismatch",
                                                                   "collective-not-joined",
                                                                   "depends-on-unset-memory",
                                                                   "heap-misuse",
                                                                   "invalid-argument",
                                                                   "invalid-buffer",
                                                                   "invalid-memory-access",
                                                                   "message-never-received",
                                                                   "message-truncated",
                                                                   "receive-never-matched",
                                                                   "send-never-matched",
                                                                   "stack-overflow"};

// The reading statement, and the variable that it reads.
std::optional<std::pair<SourceLine, std::string>> findLoneInput(const ReportedFinding& finding,
                                                                SourceFiles& sources) {
  std::map<std::string, LoneInputs> byFile;
  for (const ReportedPlace& place : finding.places) {
    // The place of an unset variable has no ranks, and names the variable in quotation marks.
    const std::vector<std::string_view> parts = split(place.label, "'");
    const std::string unset(place.ranks.empty() && parts.size() == 3 ? parts[1] : "");
    for (const SourceLine& frame : place.stack) {
      const bool isFortran = lowerCase(frame.file.substr(frame.file.rfind('.') + 1)).starts_with('f');
      const LoneInputs& inputs =
          byFile.try_emplace(frame.file, sources.lines(frame.file), isFortran).first->second;
      const std::optional<LoneInput> input =
          unset.empty() ? inputs.behindLine(frame.line) : inputs.behindVariable(unset);
      if (input) return std::pair(SourceLine{frame.file, input->line}, input->variable);
    }
  }
  return std::nullopt;
}

}  // namespace

void blameLoneInput(ReportedFinding& finding, SourceFiles& sources) {
  const auto hasOtherRank = [](const ReportedPlace& place) {
    return place.ranks.empty() || place.ranks.back() != 0;
  };
  if (std::ranges::count(kCodesOfDisagreement, finding.code) == 0) return;
  if (finding.code != "message-never-received" && std::ranges::none_of(finding.places, hasOtherRank)) return;
  const auto found = findLoneInput(finding, sources);
  if (!found) return;
  const auto& [where, variable] = *found;
  const std::string line = lineInWords(where, finding.places.front().where().file);
  finding.places.push_back(
      {{0}, {where}, "", fmt::format("reads '{}' here, and no other rank does", variable)});
  finding.notes.insert(
      finding.notes.begin(),
      fmt::format("Only rank 0 read '{}', at {}, and no MPI call passes it on. Each rank has its own "
                  "variables, and standard input reaches rank 0 alone.",
                  variable, line));
  finding.fix = fmt::format(
      "Once rank 0 has read '{}', pass it on with MPI_Bcast. Every rank must make that call, outside any "
      "branch on the rank.",
      variable);
}

}  // namespace mpisim
