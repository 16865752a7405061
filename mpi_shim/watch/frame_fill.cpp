#include "mpi_shim/watch/frame_fill.hpp"

#include <algorithm>
#include <span>

#include "mpi_shim/variables/variable_query.hpp"
#include "simcore/base/engine_scope.hpp"
#include "simcore/base/hook_area.hpp"
#include "simcore/ranks/unset_memory.hpp"

namespace mpisim::shim {
namespace {

Address siteBeingFilled = 0;

}  // namespace

void chooseFill(Address site) {
  const EngineScope scope;
  siteBeingFilled = site;
  if (this_rank::fillExperiment != nullptr) this_rank::fillExperiment->stackSites.insert(site);
  hookArea.setFill(this_rank::unsetFillFor(site));
}

void fillChosenVariables(Address site) {
  this_rank::FillExperiment* experiment = this_rank::fillExperiment;
  if (experiment == nullptr || experiment->frameSite != siteBeingFilled) return;
  const EngineScope scope;
  const auto isUnset = [&](std::uint8_t byte) {
    return byte == this_rank::unsetFill || byte == experiment->fill;
  };
  experiment->variables.clear();
  for (const DeclaredVariable& variable : variablesOfFrame(site)) {
    const std::span bytes(reinterpret_cast<std::uint8_t*>(variable.begin), variable.end - variable.begin);
    // A frame also grows for the arguments of a call, when its variables may have values.
    if (experiment->variables.size() < experiment->chosenVariables && std::ranges::all_of(bytes, isUnset))
      std::ranges::fill(bytes, experiment->fill);
    experiment->variables.emplace_back(variable.name);
  }
}

}  // namespace mpisim::shim
