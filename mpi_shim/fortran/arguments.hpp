// Turns Fortran's arguments into C's. The classes are meant as temporaries in a call: each writes its
// result back to the Fortran variable as it is destroyed.
#pragma once

#include <mpi.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "mpi_shim/attributes/attributes.hpp"
#include "mpi_shim/core/call.hpp"

namespace mpisim::fortran {

// Fortran has no null pointer, so it passes one of these variables, which live in a common block.
struct Sentinels {
  int bottom;
  int inPlace;
  int bufferAutomatic;
  int unweighted;
  int weightsEmpty;
  int errcodesIgnore;
  MPI_Status statusIgnore;
  MPI_Status statusesIgnore;
};

void* buffer(void* address);
int* weights(int* address);
MPI_Status* status(int* address);

template <class Handle>
Handle handle(const int* value) {
  return reinterpret_cast<Handle>(static_cast<std::uintptr_t>(static_cast<unsigned>(*value)));
}

template <class Integer>
void* asPointer(const Integer* value) {
  return reinterpret_cast<void*>(static_cast<std::intptr_t>(*value));
}

// `ierror` is optional in mpi_f08.
inline void setError(int* ierror, int code) {
  if (ierror != nullptr) *ierror = code;
}

// One handle or an array of them. Handles are as wide as a pointer in C, and an INTEGER in Fortran.
class Handles {
 public:
  Handles(int* values, MPI_Count count, bool written);
  ~Handles();
  Handles(const Handles&) = delete;
  Handles& operator=(const Handles&) = delete;

  template <class Handle>
  operator Handle*() {
    return reinterpret_cast<Handle*>(wide_);
  }

 private:
  int* values_;
  std::size_t count_;
  bool written_;
  std::array<std::uintptr_t, 4> few_{};
  std::uintptr_t* wide_ = few_.data();
};

// How many datatypes a call of the Alltoallw family reads. Zero if the communicator is not valid.
int peersOf(const int* comm);
int sourcesOf(const int* comm);
int destinationsOf(const int* comm);

// Places in an array, which Fortran counts from 1. `count` is read after the call; null means one.
class Indices {
 public:
  Indices(int* values, int* count);
  ~Indices();
  operator int*() { return values_; }

 private:
  int* values_;
  int* count_;
};

// The addresses of MPI-1, which are INTEGERs.
class NarrowAddresses {
 public:
  NarrowAddresses(int* values, int count, bool written);
  ~NarrowAddresses();
  operator MPI_Aint*() { return wide_.data(); }

 private:
  int* written_;
  std::vector<MPI_Aint> wide_;
};

// Without the blanks that pad it, and those before it too if `stripLeading`.
class StringIn {
 public:
  StringIn(const char* text, std::size_t length, bool stripLeading);
  ~StringIn();
  operator const char*() const { return text_.c_str(); }

 private:
  std::string text_;
};

// Pads the result with blanks. The variable keeps its value if the call gives none.
class StringOut {
 public:
  StringOut(char* variable, std::size_t length, int room);
  ~StringOut();
  operator char*() { return text_.data(); }

 private:
  char* variable_;
  std::size_t length_;
  std::string text_;
};

const shim::KeyvalAdapter& keyvalAdapter(int valueBytes);
// These follow the C call that made the object, so that its callbacks are called as Fortran's are.
void adaptKeyval(const int* keyval, int valueBytes);
void adaptErrorHandler(const int* errhandler);
void noteIntegerAttribute(const int* object, const int* keyval, int valueBytes);
MPI_Aint integerAttribute(const int* object, const int* keyval, void* value);

// These stand in for the C functions of the same names.
int Grequest_start(void (*query)(), void (*release)(), void (*cancel)(), MPI_Aint* extraState,
                   MPI_Request* request);
int Info_get_string(MPI_Info info, const char* key, int* length, char* value, int* flag);

}  // namespace mpisim::fortran
