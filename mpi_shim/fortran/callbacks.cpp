// Calls from MPI into Fortran, and the callbacks that MPI itself provides.
#include "mpi_shim/attributes/attributes.hpp"
#include "mpi_shim/errors/handlers.hpp"
#include "mpi_shim/fortran/arguments.hpp"

namespace mpisim::fortran {
namespace {

template <class Integer>
Integer asInteger(void* pointer) {
  return static_cast<Integer>(reinterpret_cast<std::intptr_t>(pointer));
}

// Fortran passes every argument by its address.
template <class... Arguments>
void call(void (*function)(), Arguments*... arguments) {
  reinterpret_cast<void (*)(Arguments * ...)>(function)(arguments...);
}

template <class Integer>
int copyAttribute(void (*function)(), int object, int keyval, void* extraState, void* value, void** copied,
                  int* flag) {
  auto state = asInteger<Integer>(extraState);
  auto in = asInteger<Integer>(value);
  Integer out = 0;
  int code = MPI_SUCCESS;
  call(function, &object, &keyval, &state, &in, &out, flag, &code);
  *copied = asPointer(&out);
  return code;
}

template <class Integer>
int deleteAttribute(void (*function)(), int object, int keyval, void* value, void* extraState) {
  auto state = asInteger<Integer>(extraState);
  auto in = asInteger<Integer>(value);
  int code = MPI_SUCCESS;
  call(function, &object, &keyval, &in, &state, &code);
  return code;
}

template <class Integer>
constexpr shim::KeyvalAdapter kKeyvalAdapter = {copyAttribute<Integer>, deleteAttribute<Integer>,
                                                sizeof(Integer)};

struct GeneralizedRequest {
  void (*query)();
  void (*release)();
  void (*cancel)();
  MPI_Aint* extraState;
};

int queryRequest(void* state, MPI_Status* status) {
  const auto& request = *static_cast<GeneralizedRequest*>(state);
  int code = MPI_SUCCESS;
  call(request.query, request.extraState, status, &code);
  return code;
}

int releaseRequest(void* state) {
  const auto* request = static_cast<GeneralizedRequest*>(state);
  int code = MPI_SUCCESS;
  call(request->release, request->extraState, &code);
  delete request;
  return code;
}

int cancelRequest(void* state, int complete) {
  const auto& request = *static_cast<GeneralizedRequest*>(state);
  int code = MPI_SUCCESS;
  call(request.cancel, request.extraState, &complete, &code);
  return code;
}

}  // namespace

const shim::KeyvalAdapter& keyvalAdapter(int valueBytes) {
  return valueBytes == sizeof(int) ? kKeyvalAdapter<int> : kKeyvalAdapter<MPI_Aint>;
}

void adaptKeyval(const int* keyval, int valueBytes) {
  mpisim_adapt_keyval(*keyval, &keyvalAdapter(valueBytes));
}

void adaptErrorHandler(const int* errhandler) {
  mpisim_adapt_errhandler(handle<MPI_Errhandler>(errhandler),
                          [](void (*function)(), int object, int* code) { call(function, &object, code); });
}

void noteIntegerAttribute(const int* object, const int* keyval, int valueBytes) {
  mpisim_attribute_is_integer(*object, *keyval, valueBytes);
}

MPI_Aint integerAttribute(const int* object, const int* keyval, void* value) {
  return mpisim_attribute_as_integer(*object, *keyval, value);
}

int Grequest_start(void (*query)(), void (*release)(), void (*cancel)(), MPI_Aint* extraState,
                   MPI_Request* request) {
  return PMPI_Grequest_start(queryRequest, releaseRequest, cancelRequest,
                             new GeneralizedRequest{query, release, cancel, extraState}, request);
}

}  // namespace mpisim::fortran

#pragma GCC visibility push(default)
extern "C" {

void mpi_null_copy_fn_(int*, int*, void*, void*, void*, int* flag, int* code) {
  *flag = 0;
  *code = MPI_SUCCESS;
}

void mpi_null_delete_fn_(int*, int*, void*, void*, int* code) { *code = MPI_SUCCESS; }

void mpi_dup_fn_(int*, int*, int*, const int* in, int* out, int* flag, int* code) {
  *out = *in;
  *flag = 1;
  *code = MPI_SUCCESS;
}

void mpi_comm_dup_fn_(int*, int*, MPI_Aint*, const MPI_Aint* in, MPI_Aint* out, int* flag, int* code) {
  *out = *in;
  *flag = 1;
  *code = MPI_SUCCESS;
}

[[gnu::alias("mpi_null_copy_fn_")]] decltype(mpi_null_copy_fn_) mpi_comm_null_copy_fn_,
    mpi_type_null_copy_fn_, mpi_win_null_copy_fn_;
[[gnu::alias("mpi_null_delete_fn_")]] decltype(mpi_null_delete_fn_) mpi_comm_null_delete_fn_,
    mpi_type_null_delete_fn_, mpi_win_null_delete_fn_;
[[gnu::alias("mpi_comm_dup_fn_")]] decltype(mpi_comm_dup_fn_) mpi_type_dup_fn_, mpi_win_dup_fn_;

// Does nothing, but the compiler must assume that it changes the buffer.
void mpi_f_sync_reg_(void* /*buffer*/) {}
}
#pragma GCC visibility pop
