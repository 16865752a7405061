#include "simcore/engine/layout_demand.hpp"

#include <algorithm>

namespace mpisim {
namespace {

bool isAmong(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, word) > 0;
}

}  // namespace

// A program that stops itself before it has begun to work has looked at the layout and not liked it.
// One that stops later has found its results wrong.
bool rejectsLayout(const Finding& finding, const std::function<Transcript()>& transcript) {
  if (finding.code == "shared-window-across-nodes") return true;
  const bool asserts = finding.code == "assertion-failed";
  if (!asserts &&
      !isAmong(finding.code, {"mpi-abort", "nonzero-exit", "program-aborted", "uncaught-exception"}))
    return false;
  if (finding.places.empty() || finding.places.front().ranks.empty()) return false;

  // Comparing the nodes' sizes or names takes a collective or two.
  int collectivesLeft = asserts ? 1 : 2;
  const Transcript whole = transcript();
  const std::vector<Transcript::Call>& calls = whole.ranks[finding.places.front().ranks.front()].calls;
  for (auto call = calls.rbegin(); call != calls.rend(); ++call) {
    const std::string_view name = call->origin.call;
    if (name == "MPI_Comm_split_type") break;
    if (isAmong(name, {"MPI_Init", "MPI_Init_thread", "MPI_Barrier", "MPI_Comm_free", "MPI_Finalize"}))
      continue;
    if (call->kind != TraceKind::Collective || --collectivesLeft < 0) return false;
  }
  return true;
}

}  // namespace mpisim
