// What openmpi.facts cannot say. Only the source that is generated from that file includes this.
#pragma once

#include "mpi_shim/abi/libraries/library.hpp"

namespace mpisim::abi {

// Fortran's is an array of INTEGERs, aligned as those.
struct [[gnu::packed, gnu::aligned(4)]] OpenMpiStatus {
  int source;
  int tag;
  int error;
  int cancelled;
  std::int64_t bytes;
};

constexpr Facts kFacts = {.name = "Open MPI",
                          .handleSize = sizeof(void*),
                          .status = {sizeof(OpenMpiStatus), offsetof(OpenMpiStatus, source),
                                     [](const void* address, std::int64_t& bytes, int& cancelled) {
                                       const auto& status = *static_cast<const OpenMpiStatus*>(address);
                                       bytes = status.bytes;
                                       cancelled = status.cancelled;
                                     },
                                     [](void* address, std::int64_t bytes, int cancelled) {
                                       auto& status = *static_cast<OpenMpiStatus*>(address);
                                       status.bytes = bytes;
                                       status.cancelled = cancelled;
                                     }},
                          .version = 3,
                          .subversion = 1,
                          .bsendOverhead = 128,
                          .lastErrorCode = 92};

#pragma GCC visibility push(default)
extern "C" {

void* MPI_F_STATUS_IGNORE = mpi_fortran_status_ignore_;
void* MPI_F_STATUSES_IGNORE = mpi_fortran_statuses_ignore_;
void* MPI_F08_STATUS_IGNORE = mpi_fortran_status_ignore_;
void* MPI_F08_STATUSES_IGNORE = mpi_fortran_statuses_ignore_;

int OMPI_C_MPI_DUP_FN(Word /*object*/, int /*keyval*/, void* /*state*/, void* value, void** copy, int* flag) {
  return copyAttribute(value, copy, flag);
}
[[gnu::alias("OMPI_C_MPI_DUP_FN")]] decltype(OMPI_C_MPI_DUP_FN) OMPI_C_MPI_COMM_DUP_FN,
    OMPI_C_MPI_TYPE_DUP_FN, OMPI_C_MPI_WIN_DUP_FN;

int OMPI_C_MPI_NULL_COPY_FN(Word /*object*/, int /*keyval*/, void* /*state*/, void* /*value*/,
                            void** /*copy*/, int* flag) {
  *flag = 0;
  return 0;
}
[[gnu::alias("OMPI_C_MPI_NULL_COPY_FN")]] decltype(OMPI_C_MPI_NULL_COPY_FN) OMPI_C_MPI_COMM_NULL_COPY_FN,
    OMPI_C_MPI_TYPE_NULL_COPY_FN, OMPI_C_MPI_WIN_NULL_COPY_FN;

int OMPI_C_MPI_NULL_DELETE_FN() { return 0; }
[[gnu::alias(
    "OMPI_C_MPI_NULL_DELETE_FN")]] decltype(OMPI_C_MPI_NULL_DELETE_FN) OMPI_C_MPI_COMM_NULL_DELETE_FN,
    OMPI_C_MPI_TYPE_NULL_DELETE_FN, OMPI_C_MPI_WIN_NULL_DELETE_FN;

int MPIX_Query_cuda_support() { return 0; }
[[gnu::alias("MPIX_Query_cuda_support")]] decltype(MPIX_Query_cuda_support) MPIX_Query_rocm_support;
}
#pragma GCC visibility pop

}  // namespace mpisim::abi
