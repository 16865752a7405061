// What mpich.facts cannot say. Only the source that is generated from that file includes this.
#pragma once

#include <array>

#include "mpi_shim/abi/libraries/library.hpp"

namespace mpisim::abi {

struct MpichStatus {
  unsigned lowBytes;
  unsigned highBytesAndCancelled;
  std::array<int, 3> envelope;
};

constexpr Facts kFacts = {
    .name = "MPICH",
    .handleSize = sizeof(int),
    .status = {sizeof(MpichStatus), offsetof(MpichStatus, envelope),
               [](const void* address, std::int64_t& bytes, int& cancelled) {
                 const auto& status = *static_cast<const MpichStatus*>(address);
                 bytes = std::int64_t{status.highBytesAndCancelled >> 1} << 32 | status.lowBytes;
                 cancelled = static_cast<int>(status.highBytesAndCancelled & 1);
               },
               [](void* address, std::int64_t bytes, int cancelled) {
                 auto& status = *static_cast<MpichStatus*>(address);
                 status.lowBytes = static_cast<unsigned>(bytes);
                 status.highBytesAndCancelled = static_cast<unsigned>(bytes >> 32 << 1 | cancelled);
               }},
    .version = 5,
    .subversion = 0,
    .bsendOverhead = 96,
    .lastErrorCode = 0x3fffffff};

#pragma GCC visibility push(default)
extern "C" {

// Variables here, so they can hold the standard interface's values.
Word MPI_UNWEIGHTED = 10;
Word MPI_WEIGHTS_EMPTY = 11;
void* MPI_F08_STATUS_IGNORE = MPIR_F08_MPI_STATUS_IGNORE_OBJ;
void* MPI_F08_STATUSES_IGNORE = MPIR_F08_MPI_STATUSES_IGNORE_OBJ;
int MPIR_fortran_true = 1;

int MPIR_Dup_fn(int /*object*/, int /*keyval*/, void* /*state*/, void* value, void** copy, int* flag) {
  return copyAttribute(value, copy, flag);
}

int MPIX_Query_cuda_support() { return 0; }
[[gnu::alias("MPIX_Query_cuda_support")]] decltype(MPIX_Query_cuda_support) MPIX_Query_hip_support,
    MPIX_Query_ze_support, PMPIX_Query_cuda_support, PMPIX_Query_hip_support, PMPIX_Query_ze_support;
}
#pragma GCC visibility pop

}  // namespace mpisim::abi
