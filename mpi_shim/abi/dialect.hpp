// The constants and statuses of the one other MPI that the program was built for, in C or in Fortran.
#pragma once

#include <mpi.h>

#include <climits>

#include "mpi_shim/abi/facts.hpp"

namespace mpisim::abi {

// In the standard interface, 19 is MPI_DISTRIBUTE_DFLT_DARG. Elsewhere it is a size like any other.
constexpr int kBlocksOfNineteen = INT_MIN + MPI_DISTRIBUTE_DFLT_DARG;
// Marks what a call has yet to write.
constexpr int kUnwritten = INT_MIN;

// Null unless such a library is loaded.
const Facts* loadedFacts();
// Those of a second library, which cannot work beside the first.
const Facts* rivalFacts();
// The MPI_BSEND_OVERHEAD that the program may have been compiled with.
int bsendOverhead();

class Dialect {
 public:
  explicit constexpr Dialect(bool fortran) : fortran_(fortran) {}

  bool isFortran() const { return fortran_; }
  // Of one value in memory, or of a whole status.
  std::size_t foreignSize(Domain domain) const;
  std::size_t nativeSize(Domain domain) const;

  // Handles that are not predefined are the same on both sides. Refuses a constant that mpisim lacks.
  Word toNative(Domain domain, Word foreign) const;
  Word toForeign(Domain domain, Word native) const;
  // For a handle of any kind.
  Word handleToForeign(Word native) const;

  MPI_Status loadStatus(const void* foreign) const;
  // Leaves alone the fields that are as in `before`.
  void storeStatus(const MPI_Status& status, const MPI_Status& before, void* foreign) const;

 private:
  Word foreignOf(const Value& value) const { return fortran_ ? value.inFortran : value.inC; }

  bool fortran_;
};

constexpr Dialect kC{false};
constexpr Dialect kFortran{true};
constexpr MPI_Status kUnwrittenStatus = {
    kUnwritten, kUnwritten, kUnwritten, {kUnwritten, kUnwritten, kUnwritten}};

// Thrown by toNative.
struct UnsupportedConstant {
  const char* name;
};

// Integers of 4 or 8 bytes.
inline Word loadWord(const void* address, std::size_t size) {
  return size == sizeof(int) ? *static_cast<const int*>(address) : *static_cast<const Word*>(address);
}
inline void storeWord(void* address, std::size_t size, Word value) {
  if (size == sizeof(int)) {
    *static_cast<int*>(address) = static_cast<int>(value);
  } else {
    *static_cast<Word*>(address) = value;
  }
}

template <class T>
T* pointerFrom(Word word) {
  return reinterpret_cast<T*>(word);
}
template <class T>
Word wordFrom(T* pointer) {
  return reinterpret_cast<Word>(pointer);
}

}  // namespace mpisim::abi
