#pragma once

#include <array>
#include <memory>
#include <vector>

#include "mpi_shim/core/object.hpp"
#include "simcore/protocol/operations.hpp"

namespace mpisim::shim {

class Datatype;

// What a predefined type holds, which decides the reductions that apply to it.
enum class Category : std::uint8_t {
  Derived,
  Signed,  // C integers, MPI_SIGNED_CHAR included
  Unsigned,
  FortranInteger,
  AddressInteger,  // MPI_AINT, MPI_OFFSET and MPI_COUNT
  Real,            // IEEE, of its size
  LongDouble,
  Complex,
  LongDoubleComplex,
  Logical,    // Fortran's, C's and C++'s
  Character,  // MPI_CHAR, MPI_WCHAR and MPI_CHARACTER
  Byte,
  Packed,
  Pair,    // a value and an index; `blocks` has the two
  Marker,  // MPI_LB and MPI_UB
};

// `repeat` stretches of `bytes` bytes, each `stride` bytes after the one before.
struct Run {
  MPI_Aint offset = 0;
  MPI_Count bytes = 0;
  MPI_Count repeat = 1;
  MPI_Aint stride = 0;
};

// `repeat` arrays of `length` elements, each `stride` bytes after the one before.
struct Block {
  Ref<const Datatype> type;
  MPI_Aint offset = 0;
  MPI_Count length = 1;
  MPI_Count repeat = 1;
  MPI_Aint stride = 0;
};

// A sequence of basic types, in a form that can be joined to others.
struct TypeSequence {
  std::uint64_t hash = 0;
  std::uint64_t scale = 1;      // what joining it multiplies the hash before it by
  std::uint64_t basicType = 0;  // the handle of the only basic type, or 0
  MPI_Count elements = 0;

  void append(const TypeSequence& next);
  TypeSequence repeated(MPI_Count times) const;
  Signature signature() const { return {basicType != 0 ? 0 : hash, basicType}; }
};

// The arguments of the constructor, for MPI_Type_get_contents.
struct Recipe {
  int combiner = MPI_COMBINER_NAMED;
  std::vector<int> integers;
  std::vector<MPI_Aint> addresses;
  std::vector<MPI_Count> largeCounts;
  std::vector<Ref<const Datatype>> types;
};

// Predefined types are shared by all ranks, and never change.
class Datatype final : public Object {
 public:
  explicit Datatype(std::uintptr_t predefinedHandle = 0) : Object(HandleKind::Datatype, predefinedHandle) {}

  MPI_Datatype mpiHandle() const { return handleFrom<MPI_Datatype>(handle); }
  // Of the first `bytes` bytes of an array of this type. Equal for equal sequences of as many bytes.
  Signature signatureOf(MPI_Count bytes) const {
    return sequence.basicType != 0 ? Signature{0, sequence.basicType} : sequenceOf(bytes).signature();
  }
  // The basic types that lie wholly in those bytes. `leftOver` gets the number of bytes after them.
  TypeSequence sequenceOf(MPI_Count bytes, MPI_Count* leftOver = nullptr) const;

  MPI_Count size = 0;
  MPI_Aint lowerBound = 0;
  MPI_Aint extent = 0;
  MPI_Aint trueLowerBound = 0;
  MPI_Aint trueExtent = 0;
  Category category = Category::Derived;
  bool committed = false;
  bool solid = false;            // one element is `size` bytes in order, from trueLowerBound
  bool dense = false;            // and so is an array of them
  bool overlapsItself = false;   // known once committed
  bool placedByAddress = false;  // its parts may lie in different variables
  bool explicitLowerBound = false;
  bool explicitUpperBound = false;
  std::uint8_t alignment = 1;
  // The predefined type, pairs included, of which it is wholly made. Null for a mixture.
  const Datatype* element = nullptr;
  TypeSequence sequence;
  std::vector<Block> blocks;  // empty for a basic type
  std::vector<Run> runs;      // one element, if it is committed and they are few
  std::unique_ptr<Recipe> recipe;
};

constexpr std::uintptr_t kFirstPredefinedType = 0x200;
// By handle, from the first on. Filled as the library loads.
inline constinit std::array<const Datatype*, 0x200> predefinedTypes{};
// Null unless it is the handle of a predefined type.
inline const Datatype* findPredefinedType(std::uintptr_t handle) {
  const std::uintptr_t index = handle - kFirstPredefinedType;
  return index < predefinedTypes.size() ? predefinedTypes[index] : nullptr;
}
inline const Datatype& predefinedType(MPI_Datatype handle) { return *findPredefinedType(valueOf(handle)); }
// A new handle for the type, as calls such as MPI_File_get_view return. Predefined types keep theirs.
MPI_Datatype publishCopy(const Datatype& type);

}  // namespace mpisim::shim
