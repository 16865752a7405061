// How to tell each of mpisim's outputs, as any release wrote it, from every other file.
#pragma once

#include <functional>
#include <string>

namespace mpisim {

struct OutputKind {
  std::string name;  // such as "a JSON report of mpisim's"
  std::function<bool(const std::string& path)> isEarlierOne;
};

namespace output_kind {

OutputKind report();
// A shard is a report too, but one that `combine` must never replace.
OutputKind combinedReport();
OutputKind page();
OutputKind trace();
OutputKind scalingTable();
OutputKind scalingFigures();
OutputKind junit();
OutputKind sarif();
OutputKind schedule();
OutputKind feedback();
OutputKind gradescopeResults();
// For files that users go on to edit: only the very same content counts as an earlier one.
OutputKind exactly(std::string content);

}  // namespace output_kind
}  // namespace mpisim
