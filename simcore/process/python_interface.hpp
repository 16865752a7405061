// The little of CPython's stable interface that must be spelled out. Its functions are found as the process
// starts.
#pragma once

#include <dlfcn.h>

namespace mpisim::own_process {

struct PythonObject;

struct MethodDefinition {
  const char* name;
  void* (*function)(void* module, void* argument);
  int flags;
  const char* documentation;
};

// Becomes the interpreter's function of that name, or null.
struct Named {
  const char* name;
  template <class Function>
  operator Function*() const {  // NOLINT(google-explicit-constructor)
    return reinterpret_cast<Function*>(dlsym(RTLD_DEFAULT, name));
  }
};

}  // namespace mpisim::own_process
