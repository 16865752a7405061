// The hidden fields of MPI_Status.
#pragma once

#include <mpi.h>

#include <cstring>

namespace mpisim::shim {

constexpr MPI_Status kEmptyStatus = {MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_SUCCESS, {}};
constexpr MPI_Status kProcNullStatus = {MPI_PROC_NULL, MPI_ANY_TAG, MPI_SUCCESS, {}};

inline void setStatusBytes(MPI_Status& status, MPI_Count bytes) {
  std::memcpy(status.MPI_internal, &bytes, sizeof bytes);
}
inline MPI_Count statusBytes(const MPI_Status& status) {
  MPI_Count bytes = 0;
  std::memcpy(&bytes, status.MPI_internal, sizeof bytes);
  return bytes;
}
inline void setStatusCancelled(MPI_Status& status, bool cancelled) { status.MPI_internal[2] = cancelled; }
inline bool statusCancelled(const MPI_Status& status) { return status.MPI_internal[2] != 0; }

// Fills a user's status, which may be null. Only calls that complete several requests set MPI_ERROR.
inline void storeStatus(const MPI_Status& status, MPI_Status* destination) {
  if (destination == nullptr) return;
  destination->MPI_SOURCE = status.MPI_SOURCE;
  destination->MPI_TAG = status.MPI_TAG;
  std::memcpy(destination->MPI_internal, status.MPI_internal, sizeof status.MPI_internal);
}

}  // namespace mpisim::shim
