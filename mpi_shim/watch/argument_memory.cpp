#include "mpi_shim/watch/argument_memory.hpp"

#include <cctype>
#include <cstdlib>
#include <cstring>

namespace mpisim::shim {
namespace {

// A null pointer is left to the library, which may accept it.
std::size_t stringSize(Address text, std::size_t most = SIZE_MAX / 2) {
  return text == 0 ? 0 : std::min(strnlen(reinterpret_cast<const char*>(text), most) + 1, most);
}

std::size_t comparedSize(Address one, Address other) {
  if (one == 0 || other == 0) return 0;
  const auto* text = reinterpret_cast<const char*>(one);
  std::size_t same = 0;
  while (text[same] != 0 && text[same] == reinterpret_cast<const char*>(other)[same]) ++same;
  return same + 1;
}

// It stops where it would lose track of the arguments: at a numbered one, or one that may be on the stack
// though the processor passes its kind in registers of their own.
template <class Visit>
void visitPrintedStrings(const char* format, std::va_list list, const Visit& visit) {
  constexpr int kFloatRegisters = 8;
  int floats = 0;
  // NOLINTBEGIN(clang-analyzer-valist.Uninitialized)
  for (; (format = std::strchr(format, '%')) != nullptr; ++format) {
    format += 1 + std::strspn(format + 1, "-+ #'0123456789");
    if (*format == '*') {
      va_arg(list, int);
      ++format;
    }
    int precision = -1;
    if (*format == '.') {
      precision = *++format == '*' ? va_arg(list, int) : std::atoi(format);
      format += std::strspn(format, "*0123456789");
    }
    const std::size_t modifiers = std::strspn(format, "hljzt");
    format += modifiers;
    if (*format == 0) return;
    if (std::strchr("diouxXcpns", *format) != nullptr) {
      const auto value = va_arg(list, Address);
      if (*format == 's' && modifiers == 0)
        visit(value, precision < 0 ? stringSize(value) : stringSize(value, precision));
    } else if (*format != '%' &&
               (std::strchr("fFeEgGaA", *format) == nullptr || ++floats > kFloatRegisters)) {
      return;
    }
  }
  // NOLINTEND(clang-analyzer-valist.Uninitialized)
}

// As gfortran 8 and later pass an array.
struct FortranArray {
  struct Dimension {
    std::ptrdiff_t stride;
    std::ptrdiff_t lower;
    std::ptrdiff_t upper;
  };

  Address base;
  std::ptrdiff_t offset;
  std::size_t elementSize;
  int version;
  std::uint8_t rank;
  std::uint8_t type;
  std::int16_t attribute;
  std::ptrdiff_t span;
  std::array<Dimension, 15> dimensions;
};

template <class Visit>
void visitElements(const FortranArray& array, int rank, Address first, const Visit& visit) {
  if (rank == 0) return visit(first, array.elementSize);
  const FortranArray::Dimension& dimension = array.dimensions[rank - 1];
  const std::ptrdiff_t count = dimension.upper - dimension.lower + 1;
  // The library steps by elements, whatever the span.
  const auto step = dimension.stride * static_cast<std::ptrdiff_t>(array.elementSize);
  if (rank == 1 && dimension.stride == 1 && count > 0) return visit(first, count * array.elementSize);
  for (std::ptrdiff_t i = 0; i < count; ++i) visitElements(array, rank - 1, first + i * step, visit);
}

std::size_t sizeAfterCall(ArgumentCode code, Address pointer, std::uint64_t first, std::uint64_t result) {
  const int printed = static_cast<int>(result);
  switch (code.extent) {
    case ArgumentCode::ResultUnits:
      return std::max<std::int64_t>(static_cast<std::int64_t>(result), 0);
    case ArgumentCode::ResultProduct:
      return result * first;
    case ArgumentCode::ResultString:
      return result == 0 ? 0 : stringSize(pointer);
    case ArgumentCode::ResultPrinted:
      return std::max(printed + 1, 0);
    default:
      return std::min<std::size_t>(std::max(printed + 1, 0), first);
  }
}

std::size_t sizeBeforeCall(ArgumentCode code, Address pointer, std::uint64_t first, std::uint64_t second) {
  switch (code.extent) {
    case ArgumentCode::Units:
      return first << code.unitLog;
    case ArgumentCode::Product:
      return first * second;
    case ArgumentCode::FirstByte:
      return 1;
    case ArgumentCode::BoundedString:
      return stringSize(pointer, first);
    case ArgumentCode::CopyOfString:
    case ArgumentCode::Appended:
      return stringSize(first);
    case ArgumentCode::Compared:
      return comparedSize(pointer, first);
    case ArgumentCode::FortranItem:
      return std::max(static_cast<int>(first), 0);
    default:
      return stringSize(pointer);
  }
}

}  // namespace

void forEachPiece(const hooks::Arguments& arguments, ArgumentCode code, Address site,
                  void (*visit)(Range piece, ArgumentCode code, Address site)) {
  // From just before the call that has now returned.
  static decltype(arguments.inRegisters) kept;
  static Address keptAt = 0;
  if (code.extent == ArgumentCode::KeepArguments) {
    kept = arguments.inRegisters;
    keptAt = reinterpret_cast<Address>(arguments.onStack);
    return;
  }
  // Another rank may have had a turn during the call.
  if (code.followsCall() && keptAt != reinterpret_cast<Address>(arguments.onStack)) return;

  const auto& values = code.followsCall() ? kept : arguments.inRegisters;
  Address pointer = values[code.pointer];
  if (pointer == 0) return;
  const auto visitBytes = [&](Address begin, std::size_t size) {
    visit({begin, begin + std::min(size, ~begin)}, code, site);
  };
  if (code.followsCall())
    return visitBytes(pointer, sizeAfterCall(code, pointer, values[code.first], arguments.result));
  if (code.extent == ArgumentCode::FortranArray) {
    const auto& array = *reinterpret_cast<const FortranArray*>(pointer);
    if (array.base != 0) visitElements(array, array.rank, array.base, visitBytes);
    return;
  }
  if (code.extent == ArgumentCode::Appended) pointer += stringSize(pointer) - 1;
  visitBytes(pointer, sizeBeforeCall(code, pointer, values[code.first], values[code.second]));
  if (code.extent == ArgumentCode::Format) {
    std::va_list list;
    hooks::startVariableArguments(arguments, code.pointer + 1, list);
    visitPrintedStrings(reinterpret_cast<const char*>(pointer), list, visitBytes);
  }
}

}  // namespace mpisim::shim
