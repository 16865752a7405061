// Values that programs cache on communicators, datatypes and windows, by the value of their handle.
#pragma once

#include "mpi_shim/core/families.hpp"

namespace mpisim::shim {

// For keys such as MPI_WIN_SIZE. `value` is what C gets, and lasts until deleteAttributes.
void setPredefinedAttribute(std::uintptr_t handle, int keyval, void* value);

// How a binding calls callbacks that do not take C's arguments. Each returns the callback's error code.
// An adapter is not called for the predefined callbacks of C, such as MPI_COMM_DUP_FN.
struct KeyvalAdapter {
  int (*copy)(void (*function)(), int handle, int keyval, void* extraState, void* value, void** copied,
              int* flag);
  int (*erase)(void (*function)(), int handle, int keyval, void* value, void* extraState);
  // 0 if values are pointers. Else they are Fortran integers of this many bytes, cast to void*.
  int integerBytes;
};

}  // namespace mpisim::shim

// For bindings to other languages. Each follows the C call that it amends, if that call succeeded.
extern "C" {
// `adapter` must last for ever.
[[gnu::visibility("default")]] void mpisim_adapt_keyval(int keyval,
                                                        const mpisim::shim::KeyvalAdapter* adapter);
// The value just set is a Fortran integer of 4 or 8 bytes, so C is to get a pointer to it.
[[gnu::visibility("default")]] void mpisim_attribute_is_integer(int handle, int keyval, int bytes);
// Turns the value that C got into the one that Fortran gets.
[[gnu::visibility("default")]] MPI_Aint mpisim_attribute_as_integer(int handle, int keyval, void* value);
}
