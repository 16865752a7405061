#include "mpi_shim/errors/handlers.hpp"

#include <fmt/core.h>

#include "mpi_shim/api/errors.hpp"
#include "mpi_shim/core/names.hpp"
#include "mpi_shim/core/rank_state.hpp"
#include "mpi_shim/errors/mistake.hpp"
#include "simcore/protocol/port.hpp"

namespace mpisim::shim {
namespace {

struct UserErrorHandler final : Object {
  UserErrorHandler(HandleKind sourceKind, void (*userFunction)())
      : Object(HandleKind::Errhandler), servedKind(sourceKind), function(userFunction) {}

  HandleKind servedKind;
  void (*function)();
  ErrorHandlerAdapter adapter = nullptr;
  // Each call that returns the handler gives the same handle, to be freed once more.
  int handlesHeld = 0;
};

struct DefaultFile : ErrorSource {
  DefaultFile() : ErrorSource(HandleKind::File, valueOf(MPI_FILE_NULL)) {
    errorHandler = MPI_ERRORS_RETURN;
    handlerWasChosen = false;
  }
};

bool isFatal(const ErrorSource& source) {
  return !source.userErrorHandler && source.errorHandler != MPI_ERRORS_RETURN;
}

MPI_Errhandler handOut(UserErrorHandler& handler) {
  if (handler.handlesHeld++ == 0) publishObject(handler);
  return handleFrom<MPI_Errhandler>(handler.handle);
}

template <class Function>
MPI_Errhandler createHandler(HandleKind servedKind, Function* function) {
  return handOut(*new UserErrorHandler(servedKind, reinterpret_cast<void (*)()>(function)));
}

void setHandler(ErrorSource& source, MPI_Errhandler handle) {
  UserErrorHandler* handler = isPredefined(handle) ? nullptr : &objectOf<UserErrorHandler>(handle);
  if (handler != nullptr && handler->servedKind != source.kind) {
    rejectArgument(MPI_ERR_ARG,
                   fmt::format("this error handler was made for a {}, not for a {}",
                               nounFor(handler->servedKind), nounFor(source.kind)),
                   "Create the handler with the call for that kind of object.");
  }
  source.errorHandler = handler != nullptr ? MPI_ERRHANDLER_NULL : handle;
  source.userErrorHandler = handler;
  source.handlerWasChosen = true;
}

MPI_Errhandler getHandler(const ErrorSource& source) {
  return source.userErrorHandler ? handOut(static_cast<UserErrorHandler&>(*source.userErrorHandler))
                                 : source.errorHandler;
}

void callHandler(ErrorSource& source, int errorCode) {
  if (!isFatal(source)) return callUserErrorHandler(source, errorCode);
  port::fail(
      {.kind = FindingKind::Crash,
       .code = "mpi-abort",
       .message = fmt::format("the program raises {} under a fatal error handler", errorClassName(errorCode)),
       .places = {here()},
       .fix = "See which condition leads to this call, or set the handler MPI_ERRORS_RETURN."});
}

// The entry point has already found the window or file.
ErrorSource& enteredSource() { return *currentCall().errorSource; }

}  // namespace

ErrorSource& defaultFileErrorSource() { return rankLocal<DefaultFile>(); }

ErrorSource& errorSourceOf(const Call& call) {
  if (call.errorSource) return *call.errorSource;
  // Before MPI 4.0 such errors went to MPI_COMM_WORLD, and programs still expect that.
  RankState& state = rankState();
  return state.self && !isFatal(*state.self) ? *state.self : state.world;
}

bool errorsAreFatal() { return isFatal(errorSourceOf(currentCall())); }

void callUserErrorHandler(ErrorSource& source, int errorCode) {
  const Ref<Object> kept = source.userErrorHandler;
  if (!kept) return;
  const auto& handler = static_cast<const UserErrorHandler&>(*kept);
  const std::uintptr_t handle = source.handle != 0 ? source.handle : nullHandle(source.kind);
  if (handler.adapter != nullptr)
    return handler.adapter(handler.function, static_cast<int>(handle), &errorCode);
  // The three kinds of handler differ only in the type of the handle.
  auto asComm = handleFrom<MPI_Comm>(handle);
  reinterpret_cast<MPI_Comm_errhandler_function*>(handler.function)(&asComm, &errorCode, nullptr);
}

namespace api {

void Comm_create_errhandler(MPI_Comm_errhandler_function* comm_errhandler_fn, MPI_Errhandler& errhandler) {
  errhandler = createHandler(HandleKind::Comm, comm_errhandler_fn);
}
void Win_create_errhandler(MPI_Win_errhandler_function* win_errhandler_fn, MPI_Errhandler& errhandler) {
  errhandler = createHandler(HandleKind::Win, win_errhandler_fn);
}
void File_create_errhandler(MPI_File_errhandler_function* file_errhandler_fn, MPI_Errhandler& errhandler) {
  errhandler = createHandler(HandleKind::File, file_errhandler_fn);
}

void Comm_set_errhandler(Communicator& comm, MPI_Errhandler errhandler) { setHandler(comm, errhandler); }
void Win_set_errhandler(MPI_Win /*win*/, MPI_Errhandler errhandler) {
  setHandler(enteredSource(), errhandler);
}
void File_set_errhandler(MPI_File /*file*/, MPI_Errhandler errhandler) {
  setHandler(enteredSource(), errhandler);
}

void Comm_get_errhandler(Communicator& comm, MPI_Errhandler& errhandler) { errhandler = getHandler(comm); }
void Win_get_errhandler(MPI_Win /*win*/, MPI_Errhandler& errhandler) {
  errhandler = getHandler(enteredSource());
}
void File_get_errhandler(MPI_File /*file*/, MPI_Errhandler& errhandler) {
  errhandler = getHandler(enteredSource());
}

void Comm_call_errhandler(Communicator& comm, int errorcode) { callHandler(comm, errorcode); }
void Win_call_errhandler(MPI_Win /*win*/, int errorcode) { callHandler(enteredSource(), errorcode); }
void File_call_errhandler(MPI_File /*fh*/, int errorcode) { callHandler(enteredSource(), errorcode); }

void Errhandler_free(MPI_Errhandler& errhandler) {
  if (!isPredefined(errhandler)) {
    auto& handler = objectOf<UserErrorHandler>(errhandler);
    if (--handler.handlesHeld == 0) retire(handler);
  }
  errhandler = MPI_ERRHANDLER_NULL;
}

}  // namespace api
}  // namespace mpisim::shim

void mpisim_adapt_errhandler(MPI_Errhandler handler, mpisim::shim::ErrorHandlerAdapter adapter) {
  mpisim::shim::objectOf<mpisim::shim::UserErrorHandler>(handler).adapter = adapter;
}
