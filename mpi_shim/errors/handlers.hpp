#pragma once

#include <string>

#include "mpi_shim/core/call.hpp"

namespace mpisim::shim {

// Holds the handler that new files inherit, and that takes the errors of calls on MPI_FILE_NULL.
// A call with no file, such as MPI_File_open, first sets currentCall().errorSource to it.
ErrorSource& defaultFileErrorSource();

// The largest error code in use, for the attribute MPI_LASTUSEDCODE.
const int& lastUsedErrorCode();
int errorClassOf(int errorCode);
// Such as "MPI_ERR_RANK".
std::string errorClassName(int errorCode);

// Whose handler takes the errors of the call.
ErrorSource& errorSourceOf(const Call& call);
// Whether an error of the current call ends the program.
bool errorsAreFatal();
// Calls the source's handler, if it is one of the program's.
void callUserErrorHandler(ErrorSource& source, int errorCode);

// For bindings whose handlers take other arguments than C's: `adapter` is called in place of the function.
using ErrorHandlerAdapter = void (*)(void (*function)(), int handle, int* errorCode);

}  // namespace mpisim::shim

extern "C" [[gnu::visibility("default")]] void mpisim_adapt_errhandler(
    MPI_Errhandler handler, mpisim::shim::ErrorHandlerAdapter adapter);
