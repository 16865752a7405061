#include "mpi_shim/reductions/kernels.hpp"

#include <cstdint>
#include <cstring>
#include <type_traits>

#include "mpi_shim/reductions/half.hpp"
#include "simcore/base/conventions.hpp"

namespace mpisim::shim {
namespace {

// Elements are assigned member by member, so that no stray byte reaches the padding of a long double.
template <class T>
struct [[gnu::packed, gnu::may_alias]] Scalar {
  T value;
};
template <class T>
struct [[gnu::packed, gnu::may_alias]] Complex {
  T real;
  T imaginary;
};
template <class Value, class Index>
struct [[gnu::packed, gnu::may_alias]] Located {
  Value value;
  Index index;
};

// Fortran's REAL*16.
using machine::Quad;

// The type in which sums and products of T wrap around instead of overflowing.
template <class T>
using Wrapping = std::conditional_t<std::is_integral_v<T>, std::uint64_t, T>;

template <class Element, auto combine>
void each(const std::byte* in, std::byte* inout, std::size_t bytes) {
  const auto* left = reinterpret_cast<const Element*>(in);
  auto* right = reinterpret_cast<Element*>(inout);
  for (std::size_t i = 0; i < bytes / sizeof(Element); ++i) combine(left[i], right[i]);
}

template <class T, auto function>
void assign(const Scalar<T>& left, Scalar<T>& right) {
  right.value = static_cast<T>(function(left.value, right.value));
}
template <class T, auto function>
constexpr Kernel kScalar = each<Scalar<T>, assign<T, function>>;

constexpr auto kSum = []<class T>(T a, T b) { return Wrapping<T>(a) + Wrapping<T>(b); };
constexpr auto kProduct = []<class T>(T a, T b) { return Wrapping<T>(a) * Wrapping<T>(b); };
constexpr auto kMinimum = [](auto a, auto b) { return a < b ? a : b; };
constexpr auto kMaximum = [](auto a, auto b) { return a > b ? a : b; };
constexpr auto kBitAnd = [](auto a, auto b) { return a & b; };
constexpr auto kBitOr = [](auto a, auto b) { return a | b; };
constexpr auto kBitXor = [](auto a, auto b) { return a ^ b; };
constexpr auto kAnd = [](auto a, auto b) { return a != 0 && b != 0; };
constexpr auto kOr = [](auto a, auto b) { return a != 0 || b != 0; };
constexpr auto kXor = [](auto a, auto b) { return (a != 0) != (b != 0); };

template <class T>
void addComplex(const Complex<T>& left, Complex<T>& right) {
  right.real = left.real + right.real;
  right.imaginary = left.imaginary + right.imaginary;
}

template <class T>
void multiplyComplex(const Complex<T>& left, Complex<T>& right) {
  const T real = left.real * right.real - left.imaginary * right.imaginary;
  right.imaginary = left.real * right.imaginary + left.imaginary * right.real;
  right.real = real;
}

template <class Pair, bool greatest>
void keepExtreme(const Pair& left, Pair& right) {
  const bool beats = greatest ? left.value > right.value : left.value < right.value;
  if (beats || (left.value == right.value && left.index < right.index)) {
    right.value = left.value;
    right.index = left.index;
  }
}

// Each of the following gives the operations that the standard defines for one family of types.

template <class T>
Kernel number(MPI_Op op) {
  if (op == MPI_SUM) return kScalar<T, kSum>;
  if (op == MPI_PROD) return kScalar<T, kProduct>;
  if (op == MPI_MIN) return kScalar<T, kMinimum>;
  if (op == MPI_MAX) return kScalar<T, kMaximum>;
  return nullptr;
}

template <class T>
Kernel logical(MPI_Op op) {
  if (op == MPI_LAND) return kScalar<T, kAnd>;
  if (op == MPI_LOR) return kScalar<T, kOr>;
  if (op == MPI_LXOR) return kScalar<T, kXor>;
  return nullptr;
}

Kernel bits(MPI_Op op) {
  if (op == MPI_BAND) return kScalar<std::uint8_t, kBitAnd>;
  if (op == MPI_BOR) return kScalar<std::uint8_t, kBitOr>;
  if (op == MPI_BXOR) return kScalar<std::uint8_t, kBitXor>;
  return nullptr;
}

template <class T>
Kernel integer(MPI_Op op) {
  if (const Kernel kernel = number<T>(op)) return kernel;
  if (const Kernel kernel = logical<T>(op)) return kernel;
  return bits(op);
}

template <class T>
Kernel complex(MPI_Op op) {
  if (op == MPI_SUM) return each<Complex<T>, addComplex<T>>;
  if (op == MPI_PROD) return each<Complex<T>, multiplyComplex<T>>;
  return nullptr;
}

template <class Value, class Index = int>
Kernel located(MPI_Op op) {
  using Pair = Located<Value, Index>;
  if (op == MPI_MINLOC) return each<Pair, keepExtreme<Pair, false>>;
  if (op == MPI_MAXLOC) return each<Pair, keepExtreme<Pair, true>>;
  return nullptr;
}

void replace(const std::byte* in, std::byte* inout, std::size_t bytes) { std::memmove(inout, in, bytes); }
void keep(const std::byte* /*in*/, std::byte* /*inout*/, std::size_t /*bytes*/) {}

}  // namespace

Kernel kernelFor(MPI_Op op, MPI_Datatype element) {
  if (op == MPI_REPLACE) return replace;
  if (op == MPI_NO_OP) return keep;

  const auto is = [element](auto... types) { return ((element == types) || ...); };
  if (is(MPI_DOUBLE, MPI_DOUBLE_PRECISION, MPI_REAL8)) return number<double>(op);
  if (is(MPI_INT, MPI_INT32_T, MPI_INTEGER, MPI_INTEGER4)) return integer<std::int32_t>(op);
  if (is(MPI_FLOAT, MPI_REAL, MPI_REAL4)) return number<float>(op);
  if (is(MPI_LONG, MPI_LONG_LONG, MPI_INT64_T, MPI_INTEGER8, MPI_AINT, MPI_COUNT, MPI_OFFSET)) {
    return integer<std::int64_t>(op);
  }
  if (is(MPI_UNSIGNED_LONG, MPI_UNSIGNED_LONG_LONG, MPI_UINT64_T)) return integer<std::uint64_t>(op);
  if (is(MPI_UNSIGNED, MPI_UINT32_T)) return integer<std::uint32_t>(op);
  if (is(MPI_SHORT, MPI_INT16_T, MPI_INTEGER2)) return integer<std::int16_t>(op);
  if (is(MPI_UNSIGNED_SHORT, MPI_UINT16_T)) return integer<std::uint16_t>(op);
  if (is(MPI_SIGNED_CHAR, MPI_INT8_T, MPI_INTEGER1)) return integer<std::int8_t>(op);
  if (is(MPI_UNSIGNED_CHAR, MPI_UINT8_T)) return integer<std::uint8_t>(op);
  // The standard leaves these out, but MPICH and Open MPI take them, and programs rely on it.
  if (is(MPI_CHAR, MPI_CHARACTER)) return integer<char>(op);
  if (is(MPI_INTEGER16)) return integer<__int128_t>(op);
  if (is(MPI_LONG_DOUBLE)) return number<long double>(op);
  if (is(MPI_REAL16)) return number<Quad>(op);
  if (is(MPI_REAL2)) return number<Half>(op);
  if (is(MPI_BYTE)) return bits(op);

  if (is(MPI_C_BOOL, MPI_CXX_BOOL, MPI_LOGICAL1)) return logical<std::int8_t>(op);
  if (is(MPI_LOGICAL2)) return logical<std::int16_t>(op);
  if (is(MPI_LOGICAL, MPI_LOGICAL4)) return logical<std::int32_t>(op);
  if (is(MPI_LOGICAL8)) return logical<std::int64_t>(op);
  if (is(MPI_LOGICAL16)) return logical<__int128_t>(op);

  if (is(MPI_C_FLOAT_COMPLEX, MPI_CXX_FLOAT_COMPLEX, MPI_COMPLEX, MPI_COMPLEX8)) return complex<float>(op);
  if (is(MPI_C_DOUBLE_COMPLEX, MPI_CXX_DOUBLE_COMPLEX, MPI_DOUBLE_COMPLEX, MPI_COMPLEX16)) {
    return complex<double>(op);
  }
  if (is(MPI_C_LONG_DOUBLE_COMPLEX, MPI_CXX_LONG_DOUBLE_COMPLEX)) return complex<long double>(op);
  if (is(MPI_COMPLEX4)) return complex<Half>(op);
  if (is(MPI_COMPLEX32)) return complex<Quad>(op);

  if (is(MPI_DOUBLE_INT)) return located<double>(op);
  if (is(MPI_FLOAT_INT)) return located<float>(op);
  if (is(MPI_2INT, MPI_2INTEGER)) return located<int>(op);
  if (is(MPI_LONG_INT)) return located<long>(op);
  if (is(MPI_SHORT_INT)) return located<short>(op);
  if (is(MPI_LONG_DOUBLE_INT)) return located<long double>(op);
  if (is(MPI_2REAL)) return located<float, float>(op);
  if (is(MPI_2DOUBLE_PRECISION)) return located<double, double>(op);
  return nullptr;
}

}  // namespace mpisim::shim
