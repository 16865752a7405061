// A reduction operation applied to a datatype.
#pragma once

#include "mpi_shim/core/call.hpp"
#include "mpi_shim/datatypes/buffer.hpp"
#include "mpi_shim/reductions/kernels.hpp"
#include "mpi_shim/reductions/order.hpp"

namespace mpisim::shim {

// For bindings whose functions take other arguments than C's: called in place of `function`.
using OperationAdapter = void (*)(void (*function)(), void* in, void* inout, int length, MPI_Datatype type);

struct UserOperation final : Object {
  UserOperation() : Object(HandleKind::Op) {}

  void (*function)() = nullptr;
  OperationAdapter adapter = nullptr;
  bool takesLargeCount = false;
  bool commutative = false;
};

// The kernel of a predefined operation, MPI_REPLACE and MPI_NO_OP included, for the one predefined type
// of which `type` is made. Rejects with MPI_ERR_OP if there is none.
Kernel checkedKernel(MPI_Op op, const Datatype& type);

// Puts the operands, folded with a predefined operation, into `result`.
void foldWith(Kernel kernel, std::span<const Bytes> operands, FoldOrder order, std::byte* result);

class Operation {
 public:
  // Takes a checked handle, and rejects it unless it can reduce `type`.
  Operation(MPI_Op op, const Datatype& type);

  bool isPredefined() const { return !user_; }
  // All of the program's own operations have the same, as their handles and addresses may differ.
  std::uint64_t identity() const { return user_ ? 1 : valueOf(handle_); }

  // inout = in op inout. Both have the same count and type.
  void apply(const Buffer& in, const Buffer& inout) const;
  // Puts operands[0] op operands[1] op ... into `result`. Each operand is packed, and as long as `result`.
  // Only the first `timedJoins` calls of the program's own operation take time.
  void fold(std::span<const Bytes> operands, const Buffer& result, FoldOrder order = FoldOrder::FromFirst,
            std::size_t timedJoins = SIZE_MAX) const;
  // left op right, for the program's own operation. All three are packed, and as long as `model`.
  std::vector<std::byte> joined(Bytes left, Bytes right, const Buffer& model) const;
  // This machine's, if the order could change the result of so many operands.
  FoldOrder orderFor(int operands, const Datatype& type) const;
  // Warns if the program's own operation gives another result in this order. Overwrites `result`.
  void checkOrder(std::span<const Bytes> operands, const Buffer& result, FoldOrder order,
                  const CallRecord* call) const;

 private:
  MPI_Op handle_;
  Kernel kernel_ = nullptr;
  Ref<const UserOperation> user_;
};

}  // namespace mpisim::shim

extern "C" [[gnu::visibility("default")]] void mpisim_adapt_op(MPI_Op op,
                                                               mpisim::shim::OperationAdapter adapter);
