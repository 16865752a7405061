// What the generated entry points are made of.
#pragma once

#include <limits>

#include "mpi_shim/core/names.hpp"
#include "mpi_shim/core/rank_state.hpp"
#include "mpi_shim/errors/mistake.hpp"
#include "mpi_shim/misuse/checks.hpp"
#include "simcore/base/seldom.hpp"
#include "simcore/process/own_process.hpp"
#include "simcore/ranks/machine.hpp"

namespace mpisim::shim {

struct UntimedStretch {
  UntimedStretch() {
    if (seldom(this_rank::hasOwnProcess)) own_process::setInMpi(true);
  }
  UntimedStretch(const UntimedStretch&) = delete;
  UntimedStretch& operator=(const UntimedStretch&) = delete;
  ~UntimedStretch() {
    if (seldom(this_rank::hasOwnProcess)) own_process::setInMpi(false);
  }
};

// Makes its call the rank's current one for as long as it lives.
struct Entry {
  Call call;
  [[no_unique_address]] UntimedStretch untimed{};

  [[gnu::always_inline]] explicit Entry(const CallInfo& info, auto... shown) : call(info, shown...) {}
  ~Entry();
  void begin(const void* frame);
  void beginAnyTime(const void* frame);
  // These check a handle, and let its object take the call's errors.
  Communicator& enter(MPI_Comm handle, const char* name) {
    Communicator& comm = handle == MPI_COMM_WORLD ? rankState().world : check::communicator(handle, name);
    call.errorSource = &comm;
    return comm;
  }
  void enter(HandleKind kind, std::uintptr_t handle, const char* name);
  void enterFileCall();
  // Runs the program's error handler, if it has one.
  void fail(int errorCode);
};

namespace entry {

inline std::int32_t shown(int value) { return value; }
inline std::int32_t shown(MPI_Count value) {
  using Limits = std::numeric_limits<std::int32_t>;
  return static_cast<std::int32_t>(std::clamp<MPI_Count>(value, Limits::min(), Limits::max()));
}
inline std::int32_t shown(const void* handle) { return static_cast<std::int32_t>(valueOf(handle)); }

inline void notNull(const void* pointer, const char* name) {
  if (pointer == nullptr) check::notNull(pointer, name);
}
inline void count(MPI_Count value, const char* name) {
  if (value < 0) check::count(value, name);
}
void natural(int value, const char* name);
inline void size(MPI_Aint value, const char* name) { check::notNegative(value, name, MPI_ERR_SIZE); }
inline void tag(int value, const char* name) {
  if (value < 0 || value > check::kPortableTagBound) check::tag(value, name);
}
void wildcardTag();
inline void anytag(int value, const char* name) {
  if (value != MPI_ANY_TAG) return tag(value, name);
  if (rankState().thorough) wildcardTag();
}

const Datatype& unusualDatatype(MPI_Count count, MPI_Datatype handle, const char* name);
// The datatype of `count` elements.
inline const Datatype& datatype(MPI_Count count, MPI_Datatype handle, const char* name) {
  const Datatype* predefined = findPredefinedType(valueOf(handle));
  return predefined != nullptr ? *predefined : unusualDatatype(count, handle, name);
}

void unusualPeer(int value, const char* name, const Communicator& comm);
void unusualRoot(int value, const char* name, const Communicator& comm);
inline void dest(int value, const char* name, const Communicator& comm) {
  if (value < 0 || value >= comm.peers.size()) unusualPeer(value, name, comm);
}
void wildcardSource(const Communicator& comm);
inline void source(int value, const char* name, const Communicator& comm) {
  if (value != MPI_ANY_SOURCE) return dest(value, name, comm);
  if (rankState().thorough) wildcardSource(comm);
}
inline void root(int value, const char* name, const Communicator& comm) {
  if (value < 0 || value >= comm.peers.size()) unusualRoot(value, name, comm);
}

inline void store(MPI_Count value, MPI_Count* result) { *result = value; }
inline void store(MPI_Count value, int* result) {
  *result = shown(value) == value ? shown(value) : MPI_UNDEFINED;
}

// A tail call, so that the entry point's own frame is scrubbed too.
int scrubAndReturn(int result);
MPI_Aint scrubAndReturn(MPI_Aint result);
double scrubAndReturn(double result);
template <class Result>
[[gnu::always_inline]] inline Result leave(Result result) {
  if (this_rank::scrubbing) return scrubAndReturn(result);
  // Optimised code may keep an unset variable in one of them.
  machine::clearSpareResultRegisters();
  return result;
}

}  // namespace entry
}  // namespace mpisim::shim
