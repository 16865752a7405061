// An interpreter takes as long to free its objects at the end as a hundred steps of a search. Where nothing
// can come of that, a rank under `check` goes straight to the end of MPI.
#pragma once

#include "simcore/base/ids.hpp"
#include "simcore/process/python_sources.hpp"

namespace mpisim::own_process {

// Before the interpreter starts.
void shortenPythonEnding();
void noteFinalisers(const PythonSource& source);
// Another library than mpi4py may call MPI as its objects are freed.
void noteCallerOfMpi(Address returnAddress);

}  // namespace mpisim::own_process
