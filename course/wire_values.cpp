// What passes between the processes that test and grade.
#include "course/result.hpp"
#include "simcore/link/wire_codec.hpp"

namespace mpisim {

MPISIM_WIRE_VALUE(Built);
MPISIM_WIRE_VALUE(Observation);
MPISIM_WIRE_VALUE(TestResult);
MPISIM_WIRE_VALUE(std::vector<TestResult>);

}  // namespace mpisim
