#include "mpi_shim/misuse/declared_types.hpp"

#include <fmt/core.h>

#include "mpi_shim/core/names.hpp"
#include "mpi_shim/core/rank_state.hpp"

namespace mpisim::shim {
namespace {

enum class Fit : std::uint8_t { Right, Harmless, Wrong };

ScalarKind kindOf(const Datatype& basic) {
  switch (basic.category) {
    case Category::Signed:
    case Category::FortranInteger:
    case Category::AddressInteger:
      return basic.size == 1 ? ScalarKind::Character : ScalarKind::Signed;
    case Category::Unsigned:
      return basic.size == 1 ? ScalarKind::Character : ScalarKind::Unsigned;
    case Category::Real:
    case Category::LongDouble:
      return ScalarKind::Floating;
    case Category::Complex:
    case Category::LongDoubleComplex:
      return ScalarKind::Complex;
    case Category::Logical:
      return ScalarKind::Boolean;
    case Category::Character:
      return basic.size == 1 ? ScalarKind::Character : ScalarKind::Signed;
    default:
      return ScalarKind::Unknown;
  }
}

bool isIntegral(ScalarKind kind) {
  return kind == ScalarKind::Signed || kind == ScalarKind::Unsigned || kind == ScalarKind::Boolean;
}

Fit fitOf(const Datatype& basic, const ScalarType& declared, MPI_Count bytes) {
  const ScalarKind kind = kindOf(basic);
  const auto size = static_cast<MPI_Count>(declared.size);
  if (kind == ScalarKind::Unknown || declared.kind == ScalarKind::Unknown || declared.kind == ScalarKind::Character) {
    return Fit::Right;
  }
  if (kind == declared.kind && basic.size == size) return Fit::Right;
  // The standards of C, C++ and Fortran all let a complex number be used as two real ones.
  if (kind == ScalarKind::Floating && declared.kind == ScalarKind::Complex && size == 2 * basic.size) return Fit::Right;
  if (kind == ScalarKind::Complex && declared.kind == ScalarKind::Floating && basic.size == 2 * size) return Fit::Right;
  // Addresses travel as integers, as for dynamic windows.
  if (declared.kind == ScalarKind::Pointer && isIntegral(kind) && bytes == size && basic.size == size) return Fit::Right;
  if (kind == ScalarKind::Character && size == 1) return Fit::Right;
  if (kind == ScalarKind::Character) return bytes % size == 0 ? Fit::Harmless : Fit::Wrong;
  const bool isTruthValue = kind == ScalarKind::Boolean || declared.kind == ScalarKind::Boolean;
  return isTruthValue && isIntegral(kind) && isIntegral(declared.kind) && basic.size == size ? Fit::Harmless : Fit::Wrong;
}

const char* datatypeFor(const ScalarType& declared) {
  static constexpr std::pair<std::string_view, const char*> kByName[] = {
      {"int", "MPI_INT"},
      {"unsigned int", "MPI_UNSIGNED"},
      {"short int", "MPI_SHORT"},
      {"short unsigned int", "MPI_UNSIGNED_SHORT"},
      {"long int", "MPI_LONG"},
      {"long", "MPI_LONG"},
      {"long unsigned int", "MPI_UNSIGNED_LONG"},
      {"unsigned long", "MPI_UNSIGNED_LONG"},
      {"long long int", "MPI_LONG_LONG"},
      {"long long unsigned int", "MPI_UNSIGNED_LONG_LONG"},
      {"float", "MPI_FLOAT"},
      {"double", "MPI_DOUBLE"},
      {"long double", "MPI_LONG_DOUBLE"},
      {"_Bool", "MPI_C_BOOL"},
      {"bool", "MPI_CXX_BOOL"},
      {"integer(kind=4)", "MPI_INTEGER"},
      {"integer(kind=8)", "MPI_INTEGER8"},
      {"real(kind=4)", "MPI_REAL"},
      {"real(kind=8)", "MPI_DOUBLE_PRECISION"},
      {"logical(kind=4)", "MPI_LOGICAL"},
  };
  for (const auto& [name, datatype] : kByName) {
    if (name == declared.name) return datatype;
  }
  return "the datatype that stands for that type";
}

std::optional<TypeObjection> compare(const Datatype& basic, MPI_Count bytes, std::string_view name,
                                     const ScalarType& declared, const char* pointerFix) {
  const Fit fit = fitOf(basic, declared, bytes);
  if (fit == Fit::Right) return std::nullopt;
  const char* datatype = predefinedHandleName(basic.handle);
  if (declared.kind == ScalarKind::Pointer) {
    return TypeObjection{{.code = "pointer-passed-as-data",
                          .message = fmt::format("'{}' holds addresses here, not {} values", name, datatype),
                          .fix = pointerFix}};
  }
  return TypeObjection{
      {.code = "wrong-buffer-type",
       .message = fmt::format("'{}' holds values of type {}, but the call describes them as {}", name, declared.name, datatype),
       .fix = fmt::format("Pass {}, or change the variable's type.", datatypeFor(declared))},
      fit == Fit::Harmless};
}

constexpr const char* kRowsFix =
    "An array of pointers to rows is not one block of data. Allocate all rows as one block and pass its "
    "first element, or send each row by itself.";

std::optional<TypeObjection> objectToVariable(const Buffer& buffer, const Datatype& basic,
                                              const DeclaredVariable& variable) {
  if (variable.container) {
    return TypeObjection{
        {.code = "pointer-passed-as-data",
         .message = fmt::format("the buffer is the address of a container in '{}' ({}), not of its elements",
                                variable.name, variable.type),
         .fix = "Pass the container's data(). To receive, resize it first."}};
  }
  // Any structure may be passed as raw characters.
  if (!variable.uniform && kindOf(basic) == ScalarKind::Character &&
 buffer.bytes() >= static_cast<MPI_Count>(variable.scalar.size)) {
 return std::nullopt;
}
  const bool isOnePointer = variable.end - variable.begin == sizeof(void*) || !variable.uniform;
  return compare(basic, buffer.bytes(), variable.name, variable.scalar,
                 isOnePointer ? "Pass the pointer itself, without the & in front of it." : kRowsFix);
}

}  // namespace

std::optional<TypeObjection> objectToType(const Buffer& buffer, const this_rank::Region& region,
                                          const std::optional<DeclaredVariable>& variable) {
  const Datatype& basic = *findPredefinedType(buffer.type->sequence.basicType);
  if (variable) return objectToVariable(buffer, basic, *variable);
  if (region.storage != this_rank::Storage::Heap) return std::nullopt;
  const auto pointer = pointerTo(buffer.data(), region.begin, currentOrigin().site);
  return pointer ? compare(basic, buffer.bytes(), pointer->name, pointer->pointee, kRowsFix) : std::nullopt;
}

bool storedAlike(const Datatype& first, const Datatype& second) {
  return first.size == second.size && kindOf(first) == kindOf(second) &&
         (first.category == Category::LongDouble) == (second.category == Category::LongDouble);
}

}  // namespace mpisim::shim
