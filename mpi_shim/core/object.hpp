// What a handle stands for.
//
// Predefined handles have the ABI's values, all below kFirstUserHandle. The others hold their kind and
// their place in a table of the rank. Every handle fits an int, so Fortran uses the same numbers.
#pragma once

#include <mpi.h>

#include "simcore/base/ids.hpp"
#include "simcore/base/shared.hpp"

namespace mpisim::shim {

enum class HandleKind : std::uint8_t {
  Comm,
  Datatype,
  Op,
  Group,
  Info,
  Win,
  File,
  Message,
  Errhandler,
  Request
};

constexpr std::uintptr_t kFirstUserHandle = 0x1000;

template <class Handle>
std::uintptr_t valueOf(Handle handle) {
  return reinterpret_cast<std::uintptr_t>(handle);
}
template <class Handle>
Handle handleFrom(std::uintptr_t value) {
  return reinterpret_cast<Handle>(value);
}
template <class Handle>
bool isPredefined(Handle handle) {
  return valueOf(handle) < kFirstUserHandle;
}

// Lives in the rank's heap for as long as its handle or a Ref does.
class Object {
 public:
  explicit Object(HandleKind objectKind, std::uintptr_t predefinedHandle = 0)
      : handle(predefinedHandle), kind(objectKind), permanent_(predefinedHandle != 0) {}
  virtual ~Object() = default;
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;

  Origin created;        // the call that returned its handle
  std::uint32_t handle;  // 0 while the program has none
  const HandleKind kind;
  bool mustBeFreed = true;  // else MPI_Finalize does not warn about its handle

 private:
  friend void intrusive_ptr_add_ref(const Object* object) {
    if (!object->permanent_) ++object->references_;
  }
  friend void intrusive_ptr_release(const Object* object) {
    if (!object->permanent_ && --object->references_ == 0) delete object;
  }

  const bool permanent_;
  mutable std::uint32_t references_ = 0;
};

// A communicator, window or file.
class ErrorSource : public Object {
 public:
  using Object::Object;

  // Predefined, or kept alive by `userErrorHandler`. Set both through errors/handlers.hpp.
  MPI_Errhandler errorHandler = MPI_ERRORS_ARE_FATAL;
  Ref<Object> userErrorHandler;
  // False for files until the program sets a handler: their errors return, and few programs look.
  bool handlerWasChosen = true;

  void inheritErrorHandler(const ErrorSource& parent) {
    errorHandler = parent.errorHandler;
    userErrorHandler = parent.userErrorHandler;
    handlerWasChosen = parent.handlerWasChosen;
  }
};

// Gives the object a handle, which holds a reference to it.
std::uintptr_t publishObject(Object& object);
template <class Handle>
Handle publish(Object& object) {
  return handleFrom<Handle>(publishObject(object));
}
// Frees the object's handle.
void retire(const Object& object);

// Null unless `value` is a live handle of that kind. Of the predefined handles, only communicators and
// datatypes have objects.
Object* findObject(HandleKind kind, std::uintptr_t value);
// The object behind a handle that has been checked and is not predefined.
Object& objectAt(std::uintptr_t value);
template <class T, class Handle>
T& objectOf(Handle handle) {
  return static_cast<T&>(objectAt(valueOf(handle)));
}

}  // namespace mpisim::shim
