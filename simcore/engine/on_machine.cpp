#include "simcore/engine/on_machine.hpp"

#include <fmt/core.h>

#include "simcore/ranks/unset_memory.hpp"

namespace mpisim {

std::uint8_t unsetFillOf(Machine machine) {
  static const std::uint8_t plainFill = this_rank::unsetFill;
  if (machine.variation != Variation::OtherUnsetMemory) return plainFill;
  return machine.version == kFillOfZeros ? 0x00 : 0xFF;
}

void switchTo(const Job& job, const Surroundings& surroundings) {
  for (RankId rank = 0; rank < job.ranks; ++rank) surroundings.host.reset(rank);
  this_rank::unsetFill = unsetFillOf(job.machine);
  surroundings.heartbeat.machine = job.machine;
  surroundings.heartbeat.deviationCount = 0;
}

void blameMachine(const MachineRow& row, Finding& finding) {
  if (!finding.isFault()) return;
  if (row.aspect->kind == Aspect::Kind::UnusedFreedom) {
    finding.notes.insert(finding.notes.begin(),
                         {"MPI allows that, though neither MPICH nor Open MPI does it by default.",
                          fmt::format("Then {} [{}].", finding.message, finding.code)});
    finding.kind = FindingKind::Warning;
    finding.code = "not-portable";
    finding.message = fmt::format("the program fails if {}", row.clause);
  } else if (!finding.fix.empty()) {
    finding.notes.push_back(finding.fix);
  }
  finding.fix = row.aspect->advice;
}

}  // namespace mpisim
