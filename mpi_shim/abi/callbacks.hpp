// Calls from MPI back into code that was built for another binary interface.
#pragma once

#include "mpi_shim/abi/dialect.hpp"
#include "mpi_shim/abi/signature.hpp"

namespace mpisim::abi {

// Each follows the call that made the object, and takes mpisim's handle of it.
void adaptKeyval(Dialect dialect, int keyval, int fortranAttributeBytes);
void adaptErrorHandler(Dialect dialect, MPI_Errhandler handler);
void adaptOperation(Dialect dialect, MPI_Op op);

struct RequestCallbacks {
  AnyFunction* query;
  AnyFunction* release;
  AnyFunction* cancel;
  void* extraState;
  bool takeFortranArguments;
};

// Stands in for MPI_Grequest_start.
int startRequest(const RequestCallbacks& callbacks, MPI_Request* request);
// Of the request that this rank has just started.
RequestCallbacks& latestRequestCallbacks();

inline int nativeErrorCode(int foreign) { return static_cast<int>(kC.toNative(Domain::Error, foreign)); }

// Calls a function whose type is known only by convention.
template <class Result = void, class... Arguments>
Result invoke(AnyFunction* function, Arguments... arguments) {
  return reinterpret_cast<Result (*)(Arguments...)>(function)(arguments...);
}

}  // namespace mpisim::abi
