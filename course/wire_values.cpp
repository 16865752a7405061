// What passes between the processes that test and grade.
#include "course/marks.hpp"
#include "simcore/link/wire_codec.hpp"

namespace mpisim {

MPISIM_WIRE_VALUE(Built);
MPISIM_WIRE_VALUE(Observation);
MPISIM_WIRE_VALUE(TestResult);
MPISIM_WIRE_VALUE(Marks);

}  // namespace mpisim
