// Calls that only ask about the rank and the library.
#include "mpi_shim/api/environment.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <cstring>

#include "mpi_shim/api/conversions.hpp"
#include "mpi_shim/core/rank_state.hpp"
#include "mpi_shim/errors/mistake.hpp"
#include "mpi_shim/libc/rank_clock.hpp"
#include "mpi_shim/misuse/checks.hpp"
#include "simcore/protocol/port.hpp"

namespace mpisim::shim::api {

void Is_thread_main(int& flag) { flag = this_rank::threads.running == rankState().mainThread; }
void Comm_rank(Communicator& comm, int& rank) { rank = comm.rank; }
void Comm_size(Communicator& comm, int& size) { size = comm.size(); }
void Comm_get_parent(MPI_Comm& parent) { parent = MPI_COMM_NULL; }
void Pcontrol(int /*level*/) {}

double Wtime() { return rank_clock::wallTime(); }
double Wtick() { return 1e-9; }

void Get_processor_name(char* name, int& resultlen) {
  resultlen = copyString(port::nodeName(port::nodeOf(port::rank())), name, MPI_MAX_PROCESSOR_NAME);
}

void Get_version(int& version, int& subversion) {
  version = MPI_VERSION;
  subversion = MPI_SUBVERSION;
}

void Get_library_version(char* version, int& resultlen) {
  resultlen = copyString("mpisim " MPISIM_LIBRARY_VERSION, version, MPI_MAX_LIBRARY_VERSION_STRING);
}

void Abi_get_version(int& abi_major, int& abi_minor) {
  abi_major = MPI_ABI_VERSION;
  abi_minor = MPI_ABI_SUBVERSION;
}

void Alloc_mem(MPI_Aint size, MPI_Info /*info*/, void*& baseptr) {
  baseptr = std::malloc(size);
  if (baseptr == nullptr && size > 0) {
    rejectArgument(MPI_ERR_NO_MEM, fmt::format("MPI_Alloc_mem cannot allocate {} bytes", size),
                   "Check how the size is computed.");
  }
}

void Free_mem(void* base) {
  const this_rank::Region region = this_rank::regionAround(base);
  const bool isBlock =
      region.storage == this_rank::Storage::Heap && region.begin == reinterpret_cast<Address>(base);
  if (!isBlock && region.storage != this_rank::Storage::Unknown) {
    rejectArgument(MPI_ERR_BASE,
                   "MPI_Free_mem is given memory that is not from MPI_Alloc_mem, or is already freed",
                   "Pass the pointer that MPI_Alloc_mem returned, once.");
  }
  std::free(base);
}

void Status_c2f(const MPI_Status* c_status, int f_status[]) {
  check::notNull(f_status, "f_status");
  std::memcpy(f_status, c_status, sizeof *c_status);
}

void Status_f2c(const int f_status[], MPI_Status* c_status) {
  check::notNull(f_status, "f_status");
  std::memcpy(c_status, f_status, sizeof *c_status);
}

void Status_c2f08(const MPI_Status* c_status, MPI_Status* f08_status) { *f08_status = *c_status; }

}  // namespace mpisim::shim::api
