// What passes between the command and the worker.
#include "simcore/job/job.hpp"
#include "simcore/job/outcome.hpp"
#include "simcore/link/questions.hpp"
#include "simcore/link/wire_codec.hpp"

namespace mpisim {

MPISIM_WIRE_VALUE(Job);
MPISIM_WIRE_VALUE(Outcome);
MPISIM_WIRE_VALUE(Question);
MPISIM_WIRE_VALUE(FileAndLine);
MPISIM_WIRE_VALUE(Layouts);
MPISIM_WIRE_VALUE(std::vector<WrittenCall>);

}  // namespace mpisim
