#pragma once

#include <string>

#include "mpi_shim/core/object.hpp"

namespace mpisim::shim {

// For MPI_Comm_set_name and its like. A name is forgotten when its handle is retired.
void setName(std::uintptr_t handle, const char* name);
// The name that was set, else that of a predefined handle, else "".
std::string nameOf(std::uintptr_t handle);
// For reports: its name, else words such as "a communicator from MPI_Comm_split".
std::string describeHandle(HandleKind kind, std::uintptr_t handle);
// Such as "communicator".
const char* nounFor(HandleKind kind);
std::uintptr_t nullHandle(HandleKind kind);
// Such as "MPI_INT" or "MPI_ERR_RANK". Null if there is none.
const char* predefinedHandleName(std::uintptr_t handle);
const char* predefinedErrorName(int errorClass);
void forgetName(std::uintptr_t handle);

}  // namespace mpisim::shim
