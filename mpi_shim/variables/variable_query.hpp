// What the program's debug information says about an address in the running rank. The command reads it
// on demand; answers are kept, so a repeated question costs a table look-up.
//
// An answer is certain or absent. There is none without debug information, where variables share a
// place, or where the compiler may have lent a variable's place to something else.
//
// Call these as the rank, on its stack. They allocate nothing from its heap. The texts belong to the
// engine and differ in address between forked workers: copy them rather than keep the pointers.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "simcore/base/ids.hpp"
#include "simcore/link/scalar_kind.hpp"

namespace mpisim {

struct ScalarType {
  ScalarKind kind = ScalarKind::Unknown;
  std::size_t size = 0;
  std::string_view name;  // without typedefs, such as "unsigned int" or "real(kind=8)"
};

struct DeclaredVariable {
  std::string_view name;
  std::string_view type;  // such as "double[10]" or "std::vector<int>"
  Address begin = 0;      // of the whole variable, even if the address lies in a member or an element
  Address end = 0;
  ScalarType scalar;  // the one that begins exactly at the address
  // The variable is one such scalar, or an array of them of any dimension: it has no structure in it.
  bool uniform = false;
  // A std::vector, std::string or the like begins at the address: its elements are elsewhere.
  bool container = false;
  // False if the block that declares it has been left, in a function that has not yet returned.
  bool inScope = true;
  std::size_t structureSize = 0;  // of the outermost structure around the address, if there is one
};

// The local, static or global variable that holds `address`.
std::optional<DeclaredVariable> variableAt(const void* address);

// The locals of fixed size in the frame whose call returns to `site`, with their names and places only. Call
// as the engine.
std::vector<DeclaredVariable> variablesOfFrame(Address site);

struct PointerVariable {
  std::string_view name;
  ScalarType pointee;   // the scalar that begins exactly at the address; if a pointer is passed, not Unknown
                        // or Character
  bool uniform = true;  // false for a pointer to a structure
  bool container = false;         // as in DeclaredVariable
  Address end = 0;                // of the elements of a std::vector; 0 for a pointer
  std::size_t structureSize = 0;  // as in DeclaredVariable
};

// The pointer variable through which the user's call at `site` passed `address`, which lies in a heap
// block that starts at `blockBegin`. It must point into that block, at or before the address, and stand
// without a cast in the call's source text, as in `p`, `p + i` or `&p[i]`. A std::vector counts too, as in
// `p.data()`. Of a structure only the one that `p` itself points at is known, since what follows a header may
// be anything.
std::optional<PointerVariable> pointerTo(const void* address, Address blockBegin, Address site);

// Whether the program's text shows that the receive or probe at `site` does not get MPI_ANY_SOURCE.
bool computesSource(Address site);

// The call in the user's code that led, maybe through a library, to the call at `site`, which was made with
// this stack pointer. `site` itself if there is none.
Address siteInUsersCode(Address site, Address stackPointer);

}  // namespace mpisim
