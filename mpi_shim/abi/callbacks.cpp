#include "mpi_shim/abi/callbacks.hpp"

#include <array>
#include <bit>
#include <memory>

#include "mpi_shim/attributes/attributes.hpp"
#include "mpi_shim/core/rank_state.hpp"
#include "mpi_shim/errors/handlers.hpp"
#include "mpi_shim/fortran/arguments.hpp"
#include "mpi_shim/reductions/operation.hpp"

extern "C" int PMPI_Grequest_start(MPI_Grequest_query_function*, MPI_Grequest_free_function*,
                                   MPI_Grequest_cancel_function*, void*, MPI_Request*);

namespace mpisim::abi {
namespace {

static_assert(std::endian::native == std::endian::little, "the address of a Word also serves as an int's");

constexpr shim::KeyvalAdapter kKeyvalsInC = {
    [](AnyFunction* function, int handle, int keyval, void* state, void* value, void** copied, int* flag) {
      return nativeErrorCode(
          invoke<int>(function, kC.handleToForeign(handle), keyval, state, value, copied, flag));
    },
    [](AnyFunction* function, int handle, int keyval, void* value, void* state) {
      return nativeErrorCode(invoke<int>(function, kC.handleToForeign(handle), keyval, value, state));
    },
    0};

template <int kBytes>
constexpr shim::KeyvalAdapter kKeyvalsInFortran = {
    [](AnyFunction* function, int handle, int keyval, void* state, void* value, void** copied, int* flag) {
      const auto object = static_cast<int>(kFortran.handleToForeign(handle));
      return nativeErrorCode(
          fortran::keyvalAdapter(kBytes).copy(function, object, keyval, state, value, copied, flag));
    },
    [](AnyFunction* function, int handle, int keyval, void* value, void* state) {
      const auto object = static_cast<int>(kFortran.handleToForeign(handle));
      return nativeErrorCode(fortran::keyvalAdapter(kBytes).erase(function, object, keyval, value, state));
    },
    kBytes};

template <bool kIsFortran>
void callErrorHandler(AnyFunction* function, int handle, int* code) {
  Word object = Dialect(kIsFortran).handleToForeign(handle);
  auto foreignCode = static_cast<int>(kC.toForeign(Domain::Error, *code));
  reinterpret_cast<void (*)(Word*, int*, ...)>(function)(&object, &foreignCode, nullptr);
}

template <bool kIsFortran>
void callOperation(AnyFunction* function, void* in, void* inout, int length, MPI_Datatype type) {
  Word foreignLength = length;
  Word foreignType = Dialect(kIsFortran).toForeign(Domain::Datatype, wordFrom(type));
  invoke(function, in, inout, &foreignLength, &foreignType);
}

// Fortran returns its error code in a last argument.
template <class... Arguments>
int callRequestFunction(const RequestCallbacks& callbacks, AnyFunction* function, Arguments... arguments) {
  if (function == nullptr) return MPI_SUCCESS;
  if (!callbacks.takeFortranArguments)
    return nativeErrorCode(invoke<int>(function, callbacks.extraState, arguments...));
  int code = MPI_SUCCESS;
  invoke(function, callbacks.extraState, arguments..., &code);
  return nativeErrorCode(code);
}

int queryRequest(void* state, MPI_Status* status) {
  const auto& callbacks = *static_cast<RequestCallbacks*>(state);
  std::array<Word, 4> foreign{};
  kC.storeStatus(*status, kUnwrittenStatus, foreign.data());
  const int code = callRequestFunction(callbacks, callbacks.query, foreign.data());
  *status = kC.loadStatus(foreign.data());
  return code;
}

int releaseRequest(void* state) {
  const std::unique_ptr<RequestCallbacks> callbacks(static_cast<RequestCallbacks*>(state));
  return callRequestFunction(*callbacks, callbacks->release);
}

int cancelRequest(void* state, int complete) {
  const auto& callbacks = *static_cast<RequestCallbacks*>(state);
  return callbacks.takeFortranArguments ? callRequestFunction(callbacks, callbacks.cancel, &complete)
                                        : callRequestFunction(callbacks, callbacks.cancel, complete);
}

struct LatestRequest {
  RequestCallbacks* callbacks = nullptr;
};

}  // namespace

void adaptKeyval(Dialect dialect, int keyval, int fortranAttributeBytes) {
  const bool isNarrow = fortranAttributeBytes == sizeof(int);
  const auto* inFortran = isNarrow ? &kKeyvalsInFortran<sizeof(int)> : &kKeyvalsInFortran<sizeof(MPI_Aint)>;
  mpisim_adapt_keyval(keyval, dialect.isFortran() ? inFortran : &kKeyvalsInC);
}

void adaptErrorHandler(Dialect dialect, MPI_Errhandler handler) {
  mpisim_adapt_errhandler(handler, dialect.isFortran() ? callErrorHandler<true> : callErrorHandler<false>);
}

void adaptOperation(Dialect dialect, MPI_Op op) {
  mpisim_adapt_op(op, dialect.isFortran() ? callOperation<true> : callOperation<false>);
}

int startRequest(const RequestCallbacks& callbacks, MPI_Request* request) {
  auto kept = std::make_unique<RequestCallbacks>(callbacks);
  const int code = PMPI_Grequest_start(queryRequest, releaseRequest, cancelRequest, kept.get(), request);
  if (code == MPI_SUCCESS) shim::rankLocal<LatestRequest>().callbacks = kept.release();
  return code;
}

RequestCallbacks& latestRequestCallbacks() { return *shim::rankLocal<LatestRequest>().callbacks; }

}  // namespace mpisim::abi
