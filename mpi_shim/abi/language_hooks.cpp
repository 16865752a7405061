// What MPICH's own C++ and Fortran libraries, and Open MPI's C++ library, call in their C library beyond MPI.
// These names are in no other interface, so they need no library in front of them.
#include <dlfcn.h>

#include <map>
#include <set>
#include <string_view>

#include "mpi_shim/abi/callbacks.hpp"
#include "mpi_shim/abi/signature_names.hpp"
#include "mpi_shim/attributes/attributes.hpp"
#include "mpi_shim/core/rank_state.hpp"
#include "mpi_shim/errors/handlers.hpp"
#include "mpi_shim/reductions/operation.hpp"
#include "simcore/base/engine_scope.hpp"

namespace mpisim::abi {
namespace {

// How MPICH says in which language an attribute is held.
using AttributeType = int;
constexpr AttributeType kPointer = 0;
constexpr AttributeType kNarrowInteger = 3;

int callAsC(int signature, const void* frame, std::initializer_list<Word> arguments) {
  return static_cast<int>(mpisim_abi_call(signature, arguments.begin(), frame, true));
}

int getAttribute(int signature, Domain domain, int handle, int keyval, Word* value, int* flag,
                 AttributeType type, const void* frame) {
  // In Fortran, each predefined keyval is one more than in C.
  const bool isFortrans = keyval >= 0x60000000 && keyval % 2 == 0;
  if (isFortrans) --keyval;
  const int code = callAsC(signature, frame, {handle, keyval, wordFrom(value), wordFrom(flag)});
  if (code == MPI_SUCCESS && *flag != 0 && (isFortrans || type != kPointer)) {
    *value = mpisim_attribute_as_integer(static_cast<int>(kC.toNative(domain, handle)),
                                         static_cast<int>(kC.toNative(Domain::Keyval, keyval)),
                                         pointerFrom<void>(*value));
  }
  return code;
}

int setAttribute(int signature, Domain domain, int handle, int keyval, Word value, AttributeType type,
                 const void* frame) {
  const int code = callAsC(signature, frame, {handle, keyval, value});
  if (code == MPI_SUCCESS && type != kPointer) {
    mpisim_attribute_is_integer(static_cast<int>(kC.toNative(domain, handle)), keyval,
                                type == kNarrowInteger ? sizeof(int) : sizeof(MPI_Aint));
  }
  return code;
}

// A binding's functions that call the program's callbacks for it.
struct Proxies {
  AnyFunction* copy;
  AnyFunction* erase;
};
using ProxiesByKeyval = std::map<int, Proxies>;

template <int kIntegerBytes>
constexpr shim::KeyvalAdapter kThroughProxies = {
    [](AnyFunction* function, int handle, int keyval, void* state, void* value, void** copied, int* flag) {
      return nativeErrorCode(invoke<int>(shim::rankLocal<ProxiesByKeyval>()[keyval].copy, function,
                                         kC.handleToForeign(handle), keyval, state, kPointer, value, copied,
                                         flag));
    },
    [](AnyFunction* function, int handle, int keyval, void* value, void* state) {
      return nativeErrorCode(invoke<int>(shim::rankLocal<ProxiesByKeyval>()[keyval].erase, function,
                                         kC.handleToForeign(handle), keyval, kPointer, value, state));
    },
    kIntegerBytes};

bool liesInCxxLibrary(AnyFunction* function) {
  const EngineScope engine;
  Dl_info place{};
  return dladdr(reinterpret_cast<void*>(function), &place) != 0 &&
         std::string_view(place.dli_fname).find("cxx.so") != std::string_view::npos;
}

// A function and its last argument, which the shim keeps in the place of a function.
using Closure = std::pair<AnyFunction*, Word>;

AnyFunction* closureOf(AnyFunction* function, Word last) {
  return pointerFrom<AnyFunction>(
      wordFrom(&*shim::rankLocal<std::set<Closure>>().emplace(function, last).first));
}
const Closure& closureAt(AnyFunction* kept) { return *pointerFrom<const Closure>(wordFrom(kept)); }

void passByValue(AnyFunction* kept, void* in, void* inout, int length, MPI_Datatype type) {
  const auto [function, last] = closureAt(kept);
  invoke(function, in, inout, Word{length}, kC.toForeign(Domain::Datatype, wordFrom(type)), last);
}

void passByAddress(AnyFunction* kept, void* in, void* inout, int length, MPI_Datatype type) {
  const auto [function, last] = closureAt(kept);
  Word foreignType = kC.toForeign(Domain::Datatype, wordFrom(type));
  invoke(function, in, inout, &length, &foreignType, last);
}

shim::UserOperation& operationOf(Word op) {
  return shim::objectOf<shim::UserOperation>(shim::handleFrom<MPI_Op>(kC.toNative(Domain::Op, op)));
}

void closeOver(shim::UserOperation& operation, AnyFunction* function, Word last,
               shim::OperationAdapter adapter) {
  operation.function = closureOf(function, last);
  operation.adapter = adapter;
}

int createErrorHandler(int signature, AnyFunction* function, Word state, int* handler, const void* frame) {
  const int code = callAsC(signature, frame, {wordFrom(closureOf(function, state)), wordFrom(handler)});
  if (code != MPI_SUCCESS) return code;
  mpisim_adapt_errhandler(shim::handleFrom<MPI_Errhandler>(*handler),
                          [](AnyFunction* kept, int handle, int* error) {
                            invoke(closureAt(kept).first, kC.handleToForeign(handle),
                                   kC.toForeign(Domain::Error, *error), closureAt(kept).second);
                          });
  return code;
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

#define MPISIM_ATTRIBUTE_HOOKS(Object, domain)                                                       \
  int MPII_##Object##_get_attr(int handle, int keyval, Word* value, int* flag, AttributeType type) { \
    return getAttribute(k##Object##_get_attr, domain, handle, keyval, value, flag, type,             \
                        __builtin_frame_address(0));                                                 \
  }                                                                                                  \
  int MPII_##Object##_set_attr(int handle, int keyval, Word value, AttributeType type) {             \
    return setAttribute(k##Object##_set_attr, domain, handle, keyval, value, type,                   \
                        __builtin_frame_address(0));                                                 \
  }
MPISIM_ATTRIBUTE_HOOKS(Comm, Domain::Comm)
MPISIM_ATTRIBUTE_HOOKS(Type, Domain::Datatype)
MPISIM_ATTRIBUTE_HOOKS(Win, Domain::Win)

#define MPISIM_HANDLER_HOOK(Object)                                                                        \
  int MPIX_##Object##_create_errhandler_x(AnyFunction* function, AnyFunction*, Word state, int* handler) { \
    return createErrorHandler(k##Object##_create_errhandler, function, state, handler,                     \
                              __builtin_frame_address(0));                                                 \
  }
MPISIM_HANDLER_HOOK(Comm)
MPISIM_HANDLER_HOOK(Win)
MPISIM_HANDLER_HOOK(File)

void MPII_Keyval_set_proxy(int keyval, AnyFunction* copy, AnyFunction* erase) {
  shim::rankLocal<ProxiesByKeyval>()[keyval] = {copy, erase};
  mpisim_adapt_keyval(keyval,
                      liesInCxxLibrary(copy) ? &kThroughProxies<0> : &kThroughProxies<sizeof(MPI_Aint)>);
}

void MPII_Grequest_set_lang_f77(int /*request*/) { latestRequestCallbacks().takeFortranArguments = true; }

void MPII_Op_set_cxx(int op, AnyFunction* proxy) {
  shim::UserOperation& operation = operationOf(op);
  closeOver(operation, proxy, wordFrom(operation.function), passByValue);
}

int MPIX_Op_create_x(AnyFunction* function, AnyFunction* /*destructor*/, int commute, Word state, int* op) {
  const int code =
      callAsC(kOp_create, __builtin_frame_address(0), {wordFrom(function), commute, wordFrom(op)});
  if (code == MPI_SUCCESS) closeOver(operationOf(*op), function, state, passByValue);
  return code;
}

void ompi_op_set_cxx_callback(Word op, AnyFunction* function) {
  shim::UserOperation& operation = operationOf(op);
  closeOver(operation, operation.function, wordFrom(function), passByAddress);
}
}
#pragma GCC visibility pop

}  // namespace mpisim::abi
