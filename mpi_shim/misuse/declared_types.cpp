#include "mpi_shim/misuse/declared_types.hpp"

#include <fmt/core.h>

#include "mpi_shim/core/names.hpp"
#include "mpi_shim/core/rank_state.hpp"
#include "mpi_shim/misuse/fortran_buffers.hpp"

namespace mpisim::shim {
namespace {

constexpr MPI_Count kMostMembersCompared = 8;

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
  if (kind == ScalarKind::Unknown || declared.kind == ScalarKind::Unknown ||
      declared.kind == ScalarKind::Character) {
    return Fit::Right;
  }
  if (declared.kind == ScalarKind::Between) {
    const bool isImaginaryPart = declared.name.find("complex") != std::string_view::npos;
    return kind == ScalarKind::Character || isImaginaryPart ? Fit::Right : Fit::Wrong;
  }
  if (kind == declared.kind && basic.size == size) return Fit::Right;
  // The standards of C, C++ and Fortran all let a complex number be used as two real ones.
  if (kind == ScalarKind::Floating && declared.kind == ScalarKind::Complex && size == 2 * basic.size)
    return Fit::Right;
  if (kind == ScalarKind::Complex && declared.kind == ScalarKind::Floating && basic.size == 2 * size)
    return Fit::Right;
  // Addresses travel as integers, as for dynamic windows.
  if (declared.kind == ScalarKind::Pointer && isIntegral(kind) && bytes == size && basic.size == size)
    return Fit::Right;
  if (kind == ScalarKind::Character && size == 1) return Fit::Right;
  if (kind == ScalarKind::Character) return bytes >= size ? Fit::Harmless : Fit::Wrong;
  const bool isTruthValue = kind == ScalarKind::Boolean || declared.kind == ScalarKind::Boolean;
  return isTruthValue && isIntegral(kind) && isIntegral(declared.kind) && basic.size == size ? Fit::Harmless
                                                                                             : Fit::Wrong;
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
      {"complex(kind=4)", "MPI_COMPLEX"},
      {"complex(kind=8)", "MPI_DOUBLE_COMPLEX"},
      {"logical(kind=4)", "MPI_LOGICAL"},
  };
  for (const auto& [name, datatype] : kByName) {
    if (name == declared.name) return datatype;
  }
  return "the datatype that stands for that type";
}

// What the program says of one address.
struct Declaration {
  std::string_view name;
  ScalarType scalar;
  bool uniform = false;
  bool isOnePointer = false;
};

std::optional<Declaration> declarationAt(const void* address, const this_rank::Region& region) {
  if (region.storage == this_rank::Storage::Heap) {
    const auto pointer = pointerTo(address, region.begin, currentOrigin().site);
    if (!pointer) return std::nullopt;
    return Declaration{pointer->name, pointer->pointee, pointer->uniform, !pointer->uniform};
  }
  const auto variable = variableAt(address);
  if (!variable) return std::nullopt;
  return Declaration{variable->name, variable->scalar, variable->uniform,
                     !variable->uniform || variable->end - variable->begin == sizeof(void*)};
}

Mistake describeMisfit(const Datatype& basic, const Declaration& declared) {
  const char* datatype = predefinedHandleName(basic.handle);
  const char* call = currentCallName();
  if (declared.scalar.kind == ScalarKind::Pointer) {
    return {
        .code = "pointer-passed-as-data",
        .message = fmt::format("'{}' holds an address, but {} is told {}", declared.name, call, datatype),
        .fix =
            declared.isOnePointer
                ? "Pass the pointer itself, not its address. What it points to is never sent along with it."
                : "An array of pointers to rows is not one block of data. Allocate all rows as one block "
                  "and pass its first element, or send each row by itself."};
  }
  if (declared.scalar.kind == ScalarKind::Between) {
    return {.code = "wrong-buffer-type",
            .message = fmt::format("{} is told of {} at a place in '{}' where no value begins", call,
                                   datatype, declared.name),
            .fix =
                "Take a struct's displacements from offsetof or MPI_Get_address: the compiler puts padding "
                "between members. The strides and displacements of hvector and hindexed types are in bytes."};
  }
  return {.code = "wrong-buffer-type",
          .message = fmt::format("'{}' holds {}, but {} is told {}", declared.name, declared.scalar.name,
                                 call, datatype),
          .fix = fmt::format("Use {}, or change the declaration.", datatypeFor(declared.scalar))};
}

std::optional<TypeObjection> objectionTo(const Datatype& basic, const Declaration& declared,
                                         MPI_Count bytes) {
  const Fit fit = fitOf(basic, declared.scalar, bytes);
  if (fit == Fit::Right) return std::nullopt;
  return TypeObjection{describeMisfit(basic, declared), fit == Fit::Harmless};
}

}  // namespace

std::optional<TypeObjection> objectToType(const Buffer& buffer, const this_rank::Region& region,
                                          const std::optional<DeclaredVariable>& variable) {
  if (variable && variable->container) {
    return TypeObjection{
        {.code = "pointer-passed-as-data",
         .message = fmt::format("the buffer is the address of a container in '{}' ({}), not of its elements",
                                variable->name, variable->type),
         .fix = "Pass the container's data(). To receive, resize it first. A vector of vectors is not one "
                "block: "
                "use one flat vector, or pass one row at a time."}};
  }
  const Datatype& basic = *findPredefinedType(buffer.type->sequence.basicType);
  if (kindOf(basic) == ScalarKind::Unknown) return std::nullopt;
  const MPI_Count bytes = buffer.bytes();
  if (const auto argument =
          variable ? std::nullopt : fortranBufferAt(buffer.data(), predefinedHandleName(basic.handle)))
    return objectionTo(basic, {argument->name, argument->scalar, true}, bytes);
  if (!variable && region.storage != this_rank::Storage::Heap) return std::nullopt;
  const MPI_Count compared =
      buffer.isContiguous() ? std::min(bytes, kMostMembersCompared * basic.size) : basic.size;
  const Address end = variable ? variable->end : region.end;
  for (MPI_Count offset = 0; offset < compared && buffer.begin() + offset < end; offset += basic.size) {
    const std::optional<Declaration> declared = declarationAt(buffer.data() + offset, region);
    if (!declared) break;
    // Any structure may be passed as raw characters.
    if (!declared->uniform && basic.size == 1 && bytes >= static_cast<MPI_Count>(declared->scalar.size))
      break;
    if (std::optional<TypeObjection> objection = objectionTo(basic, *declared, bytes)) return objection;
    if (declared->uniform || declared->scalar.size != static_cast<std::size_t>(basic.size)) break;
  }
  return std::nullopt;
}

bool storedAlike(const Datatype& first, const Datatype& second) {
  return first.size == second.size && kindOf(first) == kindOf(second) &&
         (first.category == Category::LongDouble) == (second.category == Category::LongDouble);
}

}  // namespace mpisim::shim
