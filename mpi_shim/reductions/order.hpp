// The order in which a reduction combines its operands. It is that of the ranks, except on some of the
// machines that `check` tries.
#pragma once

#include <bit>
#include <span>
#include <utility>

#include "mpi_shim/datatypes/buffer.hpp"

namespace mpisim::shim {

enum class FoldOrder : std::uint8_t { FromFirst, FromLast, InPairs };

// Asking tells `check` that the order could matter.
FoldOrder foldOrderOfMachine();
bool isFloatingPoint(const Datatype& type);
// Whether two results of folding `operands` surely differ by more than rounding. All are packed.
bool differBeyondRounding(Bytes one, Bytes other, std::span<const Bytes> operands, const Datatype& type);

// `load(operand)` makes a value of an operand, and `join(left, right)` one of two values, in either's memory.
template <class Load, class Join>
auto foldInOrder(FoldOrder order, std::span<const Bytes> operands, const Load& load, const Join& join)
    -> decltype(load(Bytes())) {
  if (order == FoldOrder::InPairs && operands.size() > 2) {
    const std::size_t half = std::bit_floor(operands.size() - 1);
    auto left = foldInOrder(order, operands.first(half), load, join);
    return join(std::move(left), foldInOrder(order, operands.subspan(half), load, join));
  }
  const bool fromLast = order == FoldOrder::FromLast;
  auto sum = load(fromLast ? operands.back() : operands.front());
  for (std::size_t i = 1; i < operands.size(); ++i) {
    sum = fromLast ? join(load(operands[operands.size() - 1 - i]), std::move(sum))
                   : join(std::move(sum), load(operands[i]));
  }
  return sum;
}

}  // namespace mpisim::shim
