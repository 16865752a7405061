// All that passes between a library with another MPI's name and libmpisim.so, which translates for it.
#pragma once

#include <cstddef>
#include <cstdint>

namespace mpisim::abi {

// An argument or result. Every parameter of MPI is an integer or a pointer.
using Word = std::intptr_t;

// A set of constants that may stand in the same argument.
enum class Domain : std::uint8_t {
  // The handles, as in HandleKind.
  Comm,
  Datatype,
  Op,
  Group,
  Info,
  Win,
  File,
  Message,
  Errhandler,
  Request,
  // Addresses with a special meaning.
  Buffer,
  Weights,
  Status,
  // An MPI_Offset.
  Displacement,
  // The rest are ints.
  Rank,
  Tag,
  Error,
  Keyval,
  ThreadLevel,
  Order,
  Distribution,
  BlockSize,
  Combiner,
  TypeClass,
  Relation,
  Topology,
  SplitType,
  LockType,
  Flavor,
  Model,
  Whence,
  // Sets of bits.
  AccessMode,
  Assertion,
  // The room for a kind of string. `native` is the constant's place in the table, as several have one value.
  Room,
};

constexpr std::size_t kDomains = static_cast<std::size_t>(Domain::Room) + 1;

struct Value {
  Domain domain;
  Word native;
  Word inC;
  Word inFortran;
  const char* unsupported = nullptr;  // the name of a constant that mpisim lacks
};

// Offsets and sizes in bytes.
struct StatusLayout {
  int size;
  int source;  // followed by the tag and the error
  void (*load)(const void* status, std::int64_t& bytes, int& cancelled);
  void (*store)(void* status, std::int64_t bytes, int cancelled);
};

struct Facts {
  const char* name;
  int handleSize;  // but MPI_File is always a pointer
  StatusLayout status;
  int version;
  int subversion;
  int bsendOverhead;
  int lastErrorCode;
};

}  // namespace mpisim::abi

#pragma GCC visibility push(default)
extern "C" {
// Called once by the library of MPICH or Open MPI, as it is loaded. The values are grouped by domain.
void mpisim_abi_load(const mpisim::abi::Facts* facts, const mpisim::abi::Value* values, std::size_t count);
// `signature` is the call's place in the generated list. `frame` is __builtin_frame_address(0) of the
// function that the program called. Nothing is translated for the standard interface, which is that of
// mpisim.
mpisim::abi::Word mpisim_abi_call(int signature, const mpisim::abi::Word* arguments, const void* frame,
                                  bool translates);
double mpisim_abi_call_for_time(int signature, const void* frame);
[[noreturn]] void mpisim_abi_refuse(const char* name, const char* reason, const void* frame);
}
#pragma GCC visibility pop
