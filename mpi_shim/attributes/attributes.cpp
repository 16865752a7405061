// Callbacks may call MPI, even to change these same attributes, so no iterator is kept across one.
#include "mpi_shim/attributes/attributes.hpp"

#include <fmt/core.h>

#include <list>
#include <map>
#include <utility>

#include "mpi_shim/api/attributes.hpp"
#include "mpi_shim/core/handles.hpp"
#include "mpi_shim/core/names.hpp"
#include "mpi_shim/core/rank_state.hpp"
#include "mpi_shim/errors/handlers.hpp"
#include "mpi_shim/errors/mistake.hpp"
#include "mpi_shim/misuse/checks.hpp"
#include "mpi_shim/misuse/large_tags.hpp"
#include "simcore/protocol/port.hpp"

namespace mpisim::shim {
namespace {

constexpr int kFirstKeyval = 1024;

// The callbacks of the three kinds differ only in the type of their handle.
using CopyFunction = int(void* handle, int keyval, void* extraState, void* value, void* copied, int* flag);
using DeleteFunction = int(void* handle, int keyval, void* value, void* extraState);
using AnyFunction = void();

// Lives until it has been freed and no attribute uses it.
struct Keyval : Shared<Keyval> {
  ~Keyval();

  int number = 0;
  HandleKind kind = HandleKind::Comm;
  bool freed = false;
  AnyFunction* copy = nullptr;
  AnyFunction* erase = nullptr;
  void* extraState = nullptr;
  const KeyvalAdapter* adapter = nullptr;
};

struct Attribute {
  Ref<Keyval> keyval;  // null if it is predefined
  int number = 0;
  int integerBytes = 0;  // not 0 if Fortran set it
  void* value = nullptr;
  int narrowValue = 0;

  void holdInteger(int bytes) {
    integerBytes = bytes;
    if (bytes != 0) narrowValue = static_cast<int>(reinterpret_cast<MPI_Aint>(value));
  }
  void* valueForC() {
    if (integerBytes == 0) return value;
    return integerBytes == sizeof narrowValue ? static_cast<void*>(&narrowValue) : &value;
  }
  void* valueForCallbacks() {
    return keyval->adapter != nullptr && keyval->adapter->integerBytes != 0 ? value : valueForC();
  }
};

struct Store {
  IdTable<Keyval> keyvals;
  // Oldest first. In lists, as C holds pointers into the attributes that Fortran sets.
  std::map<std::uintptr_t, std::list<Attribute>> byHandle;
  int universeSize = port::worldSize();
};

Store& store() { return rankLocal<Store>(); }

Keyval::~Keyval() { store().keyvals.remove(unstamped(number - kFirstKeyval)); }

Keyval* findKeyval(int number) {
  Keyval* keyval = number >= kFirstKeyval ? store().keyvals.find(unstamped(number - kFirstKeyval)) : nullptr;
  return keyval != nullptr && keyval->number == number ? keyval : nullptr;
}

// Null if the handle has none.
std::list<Attribute>* attributesOf(std::uintptr_t handle) {
  auto* all = findRankLocal<Store>();
  if (all == nullptr) return nullptr;
  const auto found = all->byHandle.find(handle);
  return found == all->byHandle.end() ? nullptr : &found->second;
}

Attribute* findAttribute(std::uintptr_t handle, int keyval) {
  if (std::list<Attribute>* attributes = attributesOf(handle)) {
    for (Attribute& attribute : *attributes) {
      if (attribute.number == keyval) return &attribute;
    }
  }
  return nullptr;
}

void forget(std::uintptr_t handle, int keyval) {
  std::list<Attribute>* attributes = attributesOf(handle);
  if (attributes == nullptr) return;
  attributes->remove_if([keyval](const Attribute& attribute) { return attribute.number == keyval; });
  if (attributes->empty()) store().byHandle.erase(handle);
}

bool isPredefinedKey(HandleKind kind, int keyval) {
  if (kind == HandleKind::Comm) return keyval >= MPI_TAG_UB && keyval <= MPI_UNIVERSE_SIZE;
  return kind == HandleKind::Win && keyval >= MPI_WIN_BASE && keyval <= MPI_WIN_MODEL;
}

// Every communicator has these, and not only MPI_COMM_WORLD, as in MPICH.
const int* predefinedValue(int keyval) {
  static constexpr int kTagUpperBound = check::kTagUpperBound;
  static constexpr int kEveryRank = MPI_ANY_SOURCE;
  static constexpr int kNoRank = MPI_PROC_NULL;
  static constexpr int kZero = 0;
  static constexpr int kOne = 1;
  switch (keyval) {
    case MPI_TAG_UB:
      return &kTagUpperBound;
    case MPI_IO:
      return &kEveryRank;
    case MPI_HOST:
      return &kNoRank;
    case MPI_WTIME_IS_GLOBAL:
      // Under `check` a rank's clock follows only its own work.
      return port::exploring() ? &kZero : &kOne;
    case MPI_LASTUSEDCODE:
      return &lastUsedErrorCode();
    case MPI_UNIVERSE_SIZE:
      return &store().universeSize;
    default:
      return &kZero;
  }
}

Keyval& checkedKeyval(HandleKind kind, int number) {
  Keyval* keyval = findKeyval(number);
  if (keyval != nullptr && keyval->kind == kind) return *keyval;

  std::string problem = fmt::format("{}, which is not a keyval or has been freed", number);
  if (keyval != nullptr) problem = fmt::format("a keyval that was made for a {}", nounFor(keyval->kind));
  if (number == MPI_KEYVAL_INVALID) problem = "MPI_KEYVAL_INVALID";
  if (isPredefinedKey(kind, number)) problem = "a predefined keyval, which can only be read";
  const char* maker = kind == HandleKind::Comm ? "Comm" : kind == HandleKind::Win ? "Win" : "Type";
  rejectArgument(MPI_ERR_KEYVAL, fmt::format("{} was given {}", currentCallName(), problem),
                 fmt::format("Use a keyval from MPI_{}_create_keyval.", maker));
}

void checkCallback(int errorCode, const char* which) {
  if (errorCode == MPI_SUCCESS) return;
  rejectArgument(errorCode,
                 fmt::format("in {}, the {} callback of an attribute returned {}, which is an error",
                             currentCallName(), which, errorCode),
                 "Have the callback return MPI_SUCCESS.");
}

// If the callback fails, the attribute stays.
void erase(std::uintptr_t handle, Attribute& attribute) {
  const int number = attribute.number;
  const Ref<Keyval> keyval = attribute.keyval;
  if (keyval && keyval->erase != nullptr) {
    void* value = attribute.valueForCallbacks();
    checkCallback(keyval->adapter != nullptr
                      ? keyval->adapter->erase(keyval->erase, static_cast<int>(handle), number, value,
                                               keyval->extraState)
                      : reinterpret_cast<DeleteFunction*>(keyval->erase)(handleFrom<void*>(handle), number,
                                                                         value, keyval->extraState),
                  "delete");
  }
  forget(handle, number);
}

void copyAttribute(std::uintptr_t from, Attribute& original, std::uintptr_t to) {
  Attribute copy = original;
  const Keyval& keyval = *copy.keyval;
  if (keyval.copy != reinterpret_cast<AnyFunction*>(MPI_COMM_DUP_FN)) {
    void* value = original.valueForCallbacks();
    int wanted = 0;
    checkCallback(
        keyval.adapter != nullptr
            ? keyval.adapter->copy(keyval.copy, static_cast<int>(from), keyval.number, keyval.extraState,
                                   value, &copy.value, &wanted)
            : reinterpret_cast<CopyFunction*>(keyval.copy)(handleFrom<void*>(from), keyval.number,
                                                           keyval.extraState, value, &copy.value, &wanted),
        "copy");
    if (wanted == 0) return;
    copy.holdInteger(keyval.adapter != nullptr ? keyval.adapter->integerBytes : 0);
  }
  store().byHandle[to].push_back(std::move(copy));
}

template <class Copy, class Delete>
int createKeyval(HandleKind kind, Copy* copy, Delete* erase, void* extraState) {
  auto* keyval = new Keyval;
  intrusive_ptr_add_ref(keyval);
  keyval->number =
      kFirstKeyval + static_cast<int>(stampedId(store().keyvals.add(keyval), currentCall().record));
  keyval->kind = kind;
  keyval->copy = reinterpret_cast<AnyFunction*>(copy);
  keyval->erase = reinterpret_cast<AnyFunction*>(erase);
  keyval->extraState = extraState;
  return keyval->number;
}

void freeKeyval(HandleKind kind, int& number) {
  Keyval& keyval = checkedKeyval(kind, number);
  if (!std::exchange(keyval.freed, true)) intrusive_ptr_release(&keyval);
  number = MPI_KEYVAL_INVALID;
}

void deleteAttribute(HandleKind kind, std::uintptr_t handle, int number) {
  checkedKeyval(kind, number);
  if (Attribute* attribute = findAttribute(handle, number)) erase(handle, *attribute);
}

void setAttribute(HandleKind kind, std::uintptr_t handle, int number, void* value) {
  const Ref<Keyval> keyval = &checkedKeyval(kind, number);
  deleteAttribute(kind, handle, number);
  store().byHandle[handle].push_back({.keyval = keyval, .number = number, .value = value});
}

void getAttribute(HandleKind kind, std::uintptr_t handle, int number, void*& value, int& flag) {
  check::roomForPointer(&value, "attribute_val");
  if (!isPredefinedKey(kind, number)) {
    checkedKeyval(kind, number);
  } else if (kind == HandleKind::Comm) {
    if (number == MPI_TAG_UB) noteTagBoundAsked();
    value = const_cast<int*>(predefinedValue(number));
    flag = 1;
    return;
  }
  Attribute* attribute = findAttribute(handle, number);
  flag = attribute != nullptr;
  if (attribute != nullptr) value = attribute->valueForC();
}

}  // namespace

void deleteAttributes(HandleKind /*kind*/, std::uintptr_t handle) {
  while (std::list<Attribute>* attributes = attributesOf(handle)) erase(handle, attributes->back());
}

void copyAttributes(HandleKind kind, std::uintptr_t from, std::uintptr_t to) {
  const std::list<Attribute>* attributes = attributesOf(from);
  if (attributes == nullptr) return;
  std::vector<int> numbers;
  for (const Attribute& attribute : *attributes) {
    if (attribute.keyval && attribute.keyval->copy != nullptr) numbers.push_back(attribute.number);
  }
  try {
    for (const int number : numbers) {
      if (Attribute* attribute = findAttribute(from, number)) copyAttribute(from, *attribute, to);
    }
  } catch (const CallFailed&) {
    // The handle will be given out again, so the copies must go even if their own callbacks fail.
    try {
      deleteAttributes(kind, to);
    } catch (const CallFailed&) {
      store().byHandle.erase(to);
    }
    throw;
  }
}

void setPredefinedAttribute(std::uintptr_t handle, int keyval, void* value) {
  store().byHandle[handle].push_back({.number = keyval, .value = value});
}

void api::Comm_create_keyval(MPI_Comm_copy_attr_function* copy, MPI_Comm_delete_attr_function* erase,
                             int& keyval, void* extraState) {
  keyval = createKeyval(HandleKind::Comm, copy, erase, extraState);
}
void api::Comm_free_keyval(int& keyval) { freeKeyval(HandleKind::Comm, keyval); }
void api::Comm_set_attr(Communicator& comm, int keyval, void* value) {
  setAttribute(HandleKind::Comm, comm.handle, keyval, value);
}
void api::Comm_get_attr(Communicator& comm, int keyval, void*& value, int& flag) {
  getAttribute(HandleKind::Comm, comm.handle, keyval, value, flag);
}
void api::Comm_delete_attr(Communicator& comm, int keyval) {
  deleteAttribute(HandleKind::Comm, comm.handle, keyval);
}

void api::Type_create_keyval(MPI_Type_copy_attr_function* copy, MPI_Type_delete_attr_function* erase,
                             int& keyval, void* extraState) {
  keyval = createKeyval(HandleKind::Datatype, copy, erase, extraState);
}
void api::Type_free_keyval(int& keyval) { freeKeyval(HandleKind::Datatype, keyval); }
void api::Type_set_attr(const Datatype& datatype, int keyval, void* value) {
  setAttribute(HandleKind::Datatype, datatype.handle, keyval, value);
}
void api::Type_get_attr(const Datatype& datatype, int keyval, void*& value, int& flag) {
  getAttribute(HandleKind::Datatype, datatype.handle, keyval, value, flag);
}
void api::Type_delete_attr(const Datatype& datatype, int keyval) {
  deleteAttribute(HandleKind::Datatype, datatype.handle, keyval);
}

void api::Win_create_keyval(MPI_Win_copy_attr_function* copy, MPI_Win_delete_attr_function* erase,
                            int& keyval, void* extraState) {
  keyval = createKeyval(HandleKind::Win, copy, erase, extraState);
}
void api::Win_free_keyval(int& keyval) { freeKeyval(HandleKind::Win, keyval); }
void api::Win_set_attr(MPI_Win win, int keyval, void* value) {
  setAttribute(HandleKind::Win, valueOf(win), keyval, value);
}
void api::Win_get_attr(MPI_Win win, int keyval, void*& value, int& flag) {
  getAttribute(HandleKind::Win, valueOf(win), keyval, value, flag);
}
void api::Win_delete_attr(MPI_Win win, int keyval) { deleteAttribute(HandleKind::Win, valueOf(win), keyval); }

}  // namespace mpisim::shim

void mpisim_adapt_keyval(int keyval, const mpisim::shim::KeyvalAdapter* adapter) {
  mpisim::shim::findKeyval(keyval)->adapter = adapter;
}

void mpisim_attribute_is_integer(int handle, int keyval, int bytes) {
  mpisim::shim::findAttribute(handle, keyval)->holdInteger(bytes);
}

MPI_Aint mpisim_attribute_as_integer(int handle, int keyval, void* value) {
  if (keyval == MPI_WIN_SIZE) return *static_cast<MPI_Aint*>(value);
  if (keyval < mpisim::shim::kFirstKeyval && keyval != MPI_WIN_BASE) return *static_cast<int*>(value);
  const auto* attribute = mpisim::shim::findAttribute(handle, keyval);
  return reinterpret_cast<MPI_Aint>(attribute != nullptr ? attribute->value : value);
}
