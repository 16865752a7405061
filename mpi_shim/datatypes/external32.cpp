// The portable representation: big-endian, with sizes that the standard fixes.
#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "mpi_shim/datatypes/buffer.hpp"
#include "simcore/base/conventions.hpp"

namespace mpisim::shim {
namespace {

static_assert(std::endian::native == std::endian::little);

using machine::Quad;

// A basic type as a row of numbers that are converted one by one.
struct Numeral {
  int perElement;
  MPI_Count nativeSize;
  MPI_Count portableSize;
  bool isLongDouble;
  bool isSigned;
};

Numeral numeralOf(const Datatype& basic) {
  const Category category = basic.category;
  const int parts = category == Category::Complex || category == Category::LongDoubleComplex ? 2 : 1;
  MPI_Count portableSize = basic.size / parts;
  if (basic.mpiHandle() == MPI_LONG || basic.mpiHandle() == MPI_UNSIGNED_LONG) portableSize = 4;
  if (basic.mpiHandle() == MPI_WCHAR) portableSize = 2;
  return {parts, basic.size / parts, portableSize,
          category == Category::LongDouble || category == Category::LongDoubleComplex,
          category == Category::Signed};
}

using Digits = std::array<std::byte, sizeof(Quad)>;

void encode(const Numeral& numeral, const std::byte* from, std::byte* to) {
  Digits digits{};
  std::memcpy(digits.data(), from, numeral.nativeSize);
  if (numeral.isLongDouble)
    digits = std::bit_cast<Digits>(static_cast<Quad>(std::bit_cast<long double>(digits)));
  std::reverse_copy(digits.begin(), digits.begin() + numeral.portableSize, to);
}

void decode(const Numeral& numeral, const std::byte* from, std::byte* to) {
  Digits digits{};
  if (numeral.isSigned && from[0] >= std::byte{0x80}) digits.fill(std::byte{0xff});
  std::reverse_copy(from, from + numeral.portableSize, digits.begin());
  if (numeral.isLongDouble) {
    const auto value = static_cast<long double>(std::bit_cast<Quad>(digits));
    std::memcpy(digits.data(), &value, sizeof value);
  }
  std::memcpy(to, digits.data(), numeral.nativeSize);
}

template <class Convert>
void forEachNumeral(const Buffer& buffer, Convert convert) {
  forEachBasic(*buffer.type, buffer.count, [&](const Datatype& basic, MPI_Aint offset, MPI_Count length) {
    const Numeral numeral = numeralOf(basic);
    for (MPI_Count i = 0; i < length * numeral.perElement; ++i) {
      convert(numeral, buffer.at(offset + i * numeral.nativeSize));
    }
  });
}

}  // namespace

MPI_Count externalSize(const Datatype& type) {
  if (type.size == 0) return 0;
  if (type.blocks.empty()) return numeralOf(type).perElement * numeralOf(type).portableSize;
  MPI_Count size = 0;
  for (const Block& block : type.blocks) size += block.length * block.repeat * externalSize(*block.type);
  return size;
}

void packExternal(const Buffer& from, std::byte* to) {
  forEachNumeral(from, [&](const Numeral& numeral, const std::byte* memory) {
    encode(numeral, memory, to);
    to += numeral.portableSize;
  });
}

void unpackExternal(const std::byte* from, const Buffer& to) {
  forEachNumeral(to, [&](const Numeral& numeral, std::byte* memory) {
    decode(numeral, from, memory);
    from += numeral.portableSize;
  });
}

}  // namespace mpisim::shim
