#include "mpi_shim/libc/older_calls.hpp"

namespace mpisim::libc::older {

Call* numbered(long /*number*/) { return nullptr; }

}  // namespace mpisim::libc::older
