#include "mpi_shim/watch/frame_fill.hpp"

#include <cstring>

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
  experiment->variables.clear();
  for (const DeclaredVariable& variable : variablesOfFrame(site)) {
    if (experiment->variables.size() < experiment->chosenVariables)
      std::memset(reinterpret_cast<void*>(variable.begin), experiment->fill, variable.end - variable.begin);
    experiment->variables.emplace_back(variable.name);
  }
}

}  // namespace mpisim::shim
