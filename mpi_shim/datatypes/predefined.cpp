#include <deque>

#include "mpi_shim/datatypes/layout.hpp"

namespace mpisim::shim {
namespace {

class PredefinedTypes {
 public:
  PredefinedTypes() {
    using enum Category;
    add(Signed, 1, {MPI_SIGNED_CHAR, MPI_INT8_T});
    add(Signed, 2, {MPI_SHORT, MPI_INT16_T});
    add(Signed, 4, {MPI_INT, MPI_INT32_T});
    add(Signed, 8, {MPI_LONG, MPI_LONG_LONG, MPI_INT64_T});
    add(Unsigned, 1, {MPI_UNSIGNED_CHAR, MPI_UINT8_T});
    add(Unsigned, 2, {MPI_UNSIGNED_SHORT, MPI_UINT16_T});
    add(Unsigned, 4, {MPI_UNSIGNED, MPI_UINT32_T});
    add(Unsigned, 8, {MPI_UNSIGNED_LONG, MPI_UNSIGNED_LONG_LONG, MPI_UINT64_T});
    add(FortranInteger, 1, {MPI_INTEGER1});
    add(FortranInteger, 2, {MPI_INTEGER2});
    add(FortranInteger, 4, {MPI_INTEGER, MPI_INTEGER4});
    add(FortranInteger, 8, {MPI_INTEGER8});
    add(FortranInteger, 16, {MPI_INTEGER16});
    add(AddressInteger, 8, {MPI_AINT, MPI_COUNT, MPI_OFFSET});
    add(Real, 2, {MPI_REAL2});
    add(Real, 4, {MPI_FLOAT, MPI_REAL, MPI_REAL4});
    add(Real, 8, {MPI_DOUBLE, MPI_DOUBLE_PRECISION, MPI_REAL8});
    add(Real, 16, {MPI_REAL16});
    add(LongDouble, sizeof(long double), {MPI_LONG_DOUBLE});
    add(Complex, 4, {MPI_COMPLEX4});
    add(Complex, 8, {MPI_C_FLOAT_COMPLEX, MPI_CXX_FLOAT_COMPLEX, MPI_COMPLEX, MPI_COMPLEX8});
    add(Complex, 16, {MPI_C_DOUBLE_COMPLEX, MPI_CXX_DOUBLE_COMPLEX, MPI_DOUBLE_COMPLEX, MPI_COMPLEX16});
    add(Complex, 32, {MPI_COMPLEX32});
    add(LongDoubleComplex, 2 * sizeof(long double), {MPI_C_LONG_DOUBLE_COMPLEX, MPI_CXX_LONG_DOUBLE_COMPLEX});
    add(Logical, 1, {MPI_C_BOOL, MPI_CXX_BOOL, MPI_LOGICAL1});
    add(Logical, 2, {MPI_LOGICAL2});
    add(Logical, 4, {MPI_LOGICAL, MPI_LOGICAL4});
    add(Logical, 8, {MPI_LOGICAL8});
    add(Logical, 16, {MPI_LOGICAL16});
    add(Character, 1, {MPI_CHAR, MPI_CHARACTER});
    add(Character, sizeof(wchar_t), {MPI_WCHAR});
    add(Byte, 1, {MPI_BYTE});
    add(Packed, 1, {MPI_PACKED});
    addPair(MPI_FLOAT_INT, MPI_FLOAT, MPI_INT);
    addPair(MPI_DOUBLE_INT, MPI_DOUBLE, MPI_INT);
    addPair(MPI_LONG_INT, MPI_LONG, MPI_INT);
    addPair(MPI_2INT, MPI_INT, MPI_INT);
    addPair(MPI_SHORT_INT, MPI_SHORT, MPI_INT);
    addPair(MPI_LONG_DOUBLE_INT, MPI_LONG_DOUBLE, MPI_INT);
    addPair(MPI_2REAL, MPI_REAL, MPI_REAL);
    addPair(MPI_2DOUBLE_PRECISION, MPI_DOUBLE_PRECISION, MPI_DOUBLE_PRECISION);
    addPair(MPI_2INTEGER, MPI_INTEGER, MPI_INTEGER);
    addMarker(MPI_LB).explicitLowerBound = true;
    addMarker(MPI_UB).explicitUpperBound = true;
  }

 private:
  Datatype& create(MPI_Datatype handle, Category category) {
    Datatype& type = types_.emplace_back(valueOf(handle));
    predefinedTypes[valueOf(handle) - kFirstPredefinedType] = &type;
    type.category = category;
    return type;
  }

  void add(Category category, int size, std::initializer_list<MPI_Datatype> handles) {
    const bool isComplex = category == Category::Complex || category == Category::LongDoubleComplex;
    for (MPI_Datatype handle : handles) {
      Datatype& type = create(handle, category);
      type.size = type.extent = type.trueExtent = size;
      type.alignment = isComplex ? size / 2 : size;
      type.committed = type.solid = type.dense = true;
      type.element = &type;
      type.sequence = {.basicType = valueOf(handle), .elements = 1};
    }
  }

  void addPair(MPI_Datatype handle, MPI_Datatype valueType, MPI_Datatype indexType) {
    const Datatype* value = findPredefinedType(valueOf(valueType));
    const Datatype* index = findPredefinedType(valueOf(indexType));
    Datatype& type = create(handle, Category::Pair);
    type.blocks = {{.type = value}, {.type = index, .offset = std::max(value->size, index->size)}};
    measure(type);
    padToAlignment(type);
    commit(type);
    type.element = &type;
  }

  Datatype& addMarker(MPI_Datatype handle) {
    Datatype& type = create(handle, Category::Marker);
    type.committed = type.solid = type.dense = true;
    return type;
  }

  std::deque<Datatype> types_;
};

// Made as the library loads, before any rank exists.
[[maybe_unused]] const PredefinedTypes& kPredefined = *new PredefinedTypes();

}  // namespace

}  // namespace mpisim::shim
