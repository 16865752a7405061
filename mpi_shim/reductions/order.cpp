#include "mpi_shim/reductions/order.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "simcore/protocol/port.hpp"

namespace mpisim::shim {
namespace {

// Measured against the largest number anywhere, as a small one may be the rounding error of a large one.
template <class Real>
bool realsDiffer(Bytes one, Bytes other, std::span<const Bytes> operands) {
  const auto at = [](Bytes bytes, std::size_t offset) {
    Real value{};
    std::memcpy(&value, &bytes[offset], sizeof value);
    return static_cast<double>(value);
  };
  double largest = 0;
  double widestGap = 0;
  for (std::size_t offset = 0; offset < one.size(); offset += sizeof(Real)) {
    largest = std::fmax(largest, std::fabs(at(one, offset)));
    for (const Bytes operand : operands) largest = std::fmax(largest, std::fabs(at(operand, offset)));
    widestGap = std::fmax(widestGap, std::fabs(at(one, offset) - at(other, offset)));
  }
  return widestGap > largest / 1000;
}

}  // namespace

FoldOrder foldOrderOfMachine() {
  const Machine machine = Engine::active->machineFor(Variation::OtherReductionOrder);
  if (machine.variation != Variation::OtherReductionOrder) return FoldOrder::FromFirst;
  return machine.version == 0 ? FoldOrder::FromLast : FoldOrder::InPairs;
}

bool isFloatingPoint(const Datatype& type) {
  return type.element != nullptr && type.element->category >= Category::Real &&
         type.element->category <= Category::LongDoubleComplex;
}

// Bytes, characters and structures may hide rounded numbers or unset bytes, so nothing is sure of them.
bool differBeyondRounding(Bytes one, Bytes other, std::span<const Bytes> operands, const Datatype& type) {
  if (type.element == nullptr || std::ranges::equal(one, other)) return false;
  const Category category = type.element->category;
  if (category <= Category::AddressInteger || category == Category::Pair) return true;
  if (category != Category::Real && category != Category::Complex) return false;
  const MPI_Count size = type.element->size / (category == Category::Complex ? 2 : 1);
  return size == sizeof(float)    ? realsDiffer<float>(one, other, operands)
         : size == sizeof(double) ? realsDiffer<double>(one, other, operands)
                                  : false;
}

}  // namespace mpisim::shim
