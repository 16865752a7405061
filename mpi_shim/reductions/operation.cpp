#include "mpi_shim/reductions/operation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <climits>

#include "mpi_shim/api/reductions.hpp"
#include "mpi_shim/collectives/mistakes.hpp"
#include "mpi_shim/core/names.hpp"
#include "mpi_shim/errors/mistake.hpp"
#include "mpi_shim/misuse/checks.hpp"
#include "simcore/ranks/metering.hpp"

namespace mpisim::shim {
namespace {

// Memory that is laid out like a given buffer, for a function of the program to work on.
class Scratch {
 public:
  explicit Scratch(const Buffer& model) : buffer_{nullptr, model.count, model.type} {
    // The function may also touch the padding of its elements.
    const MPI_Aint lowerBound = model.type->lowerBound;
    MPI_Aint lowest = std::min<MPI_Aint>(buffer_.begin(), lowerBound);
    const MPI_Aint highest = std::max<MPI_Aint>(buffer_.end(), lowerBound + model.count * model.type->extent);
    lowest &= -MPI_Aint{alignof(std::max_align_t)};
    storage_.resize(highest - lowest);
    buffer_.address = reinterpret_cast<void*>(reinterpret_cast<Address>(storage_.data()) - lowest);
  }

  const Buffer& buffer() const { return buffer_; }

 private:
  Buffer buffer_;
  std::vector<std::byte> storage_;
};

[[noreturn]] void rejectOperation(MPI_Op op, const std::string& problem, const char* fix) {
  reject(MPI_ERR_OP, {"invalid-reduction",
                      fmt::format("{} cannot use {} {}", currentCallName(),
                                  describeHandle(HandleKind::Op, valueOf(op)), problem),
                      fix});
}

const char* adviceFor(MPI_Op op, const Datatype* element) {
  if (op == MPI_MINLOC || op == MPI_MAXLOC) {
    return "MPI_MINLOC and MPI_MAXLOC work on pairs of a value and an index: use a struct of the two, with a "
           "type such as MPI_DOUBLE_INT or MPI_2INT.";
  }
  if (element == nullptr) return "Reduce each member by itself, or write the operation with MPI_Op_create.";
  if (element->category == Category::Pair) return "Use MPI_MINLOC or MPI_MAXLOC on pairs.";
  if (element->category == Category::Logical) return "Use MPI_LAND, MPI_LOR or MPI_LXOR on truth values.";
  if (element->category == Category::Byte || element->category == Category::Packed) {
    return "Name the real type of the data, such as MPI_INT, with the count in elements.";
  }
  return "Logical and bitwise operations need integers, and MPI_MIN and MPI_MAX need real numbers or "
         "integers. "
         "Change the type, or write the operation with MPI_Op_create.";
}

void rejectIfOneSided(MPI_Op op) {
  if (op != MPI_REPLACE && op != MPI_NO_OP) return;
  rejectOperation(op, "as it is only for one-sided calls such as MPI_Accumulate",
                  "Use an operation such as MPI_SUM or MPI_MAX.");
}

template <class Function>
MPI_Op createOperation(Function* function, int commute) {
  auto* operation = new UserOperation;
  operation->function = reinterpret_cast<void (*)()>(function);
  operation->takesLargeCount = std::is_same_v<Function, MPI_User_function_c>;
  operation->commutative = commute != 0;
  return publish<MPI_Op>(*operation);
}

void callUser(const UserOperation& user, const Buffer& in, const Buffer& inout, MPI_Datatype type) {
  if (user.takesLargeCount && user.adapter == nullptr) {
    MPI_Count length = in.count;
    reinterpret_cast<MPI_User_function_c*>(user.function)(in.at(0), inout.at(0), &length, &type);
    return;
  }
  for (MPI_Count done = 0; done < in.count; done += INT_MAX) {
    int length = static_cast<int>(std::min<MPI_Count>(in.count - done, INT_MAX));
    const MPI_Aint offset = done * in.type->extent;
    if (user.adapter != nullptr) {
      user.adapter(user.function, in.at(offset), inout.at(offset), length, type);
    } else {
      reinterpret_cast<MPI_User_function*>(user.function)(in.at(offset), inout.at(offset), &length, &type);
    }
  }
}

}  // namespace

Kernel checkedKernel(MPI_Op op, const Datatype& type) {
  const Kernel kernel =
      kernelFor(op, type.element != nullptr ? type.element->mpiHandle() : MPI_DATATYPE_NULL);
  if (kernel != nullptr) return kernel;
  if (type.size == 0 && isPredefined(op)) return kernelFor(MPI_NO_OP, MPI_DATATYPE_NULL);
  rejectOperation(op,
                  type.element != nullptr ? "on " + describeHandle(HandleKind::Datatype, type.element->handle)
                                          : "on a datatype that mixes several types",
                  adviceFor(op, type.element));
}

Operation::Operation(MPI_Op op, const Datatype& type) : handle_(op) {
  if (!shim::isPredefined(op)) {
    user_ = &objectOf<UserOperation>(op);
    return;
  }
  rejectIfOneSided(op);
  kernel_ = checkedKernel(op, type);
}

void Operation::apply(const Buffer& in, const Buffer& inout) const {
  if (in.bytes() == 0) return;
  if (!user_) {
    fold(std::array{Packed(inout).bytes(), Packed(in).bytes()}, inout);
  } else if (in.type->handle != 0) {
    callUser(*user_, in, inout, in.type->mpiHandle());
  } else {
    // The program freed the type while the reduction was pending.
    MPI_Datatype standIn = publishCopy(*in.type);
    callUser(*user_, in, inout, standIn);
    retire(objectAt(valueOf(standIn)));
  }
}

void foldWith(Kernel kernel, std::span<const Bytes> operands, FoldOrder order, std::byte* result) {
  if (order == FoldOrder::FromFirst) {
    std::ranges::copy(operands[0], result);
    for (const Bytes operand : operands.subspan(1)) kernel(operand.data(), result, operand.size());
    return;
  }
  using Value = std::vector<std::byte>;
  const auto load = [](Bytes operand) { return Value(operand.begin(), operand.end()); };
  const auto join = [kernel](Value left, const Value& right) {
    kernel(right.data(), left.data(), left.size());
    return left;
  };
  std::ranges::copy(foldInOrder(order, operands, load, join), result);
}

void Operation::fold(std::span<const Bytes> operands, const Buffer& result, FoldOrder order,
                     std::size_t timedJoins) const {
  if (result.bytes() == 0) return;
  if (!user_) {
    std::vector<std::byte> sum(operands[0].size());
    foldWith(kernel_, operands, order, sum.data());
    unpack(sum, result);
    return;
  }
  const auto load = [&](Bytes operand) {
    Scratch value(result);
    unpack(operand, value.buffer());
    return value;
  };
  std::size_t joins = 0;
  const auto join = [&](Scratch left, Scratch right) {
    if (order == FoldOrder::FromLast && user_->commutative) std::swap(left, right);
    const auto applyOnce = [&] { apply(left.buffer(), right.buffer()); };
    ++joins <= timedJoins ? applyOnce() : metering.waive(applyOnce);
    return right;
  };
  unpack(Packed(foldInOrder(order, operands, load, join).buffer()).bytes(), result);
}

std::vector<std::byte> Operation::joined(Bytes left, Bytes right, const Buffer& model) const {
  const Scratch result(model);
  fold(std::array{left, right}, result.buffer());
  const Packed packed(result.buffer());
  return {packed.bytes().begin(), packed.bytes().end()};
}

FoldOrder Operation::orderFor(int operands, const Datatype& type) const {
  const bool matters =
      user_ ? operands > (user_->commutative ? 1 : 2)
            : operands > 2 && (handle_ == MPI_SUM || handle_ == MPI_PROD) && isFloatingPoint(type);
  return matters ? foldOrderOfMachine() : FoldOrder::FromFirst;
}

void Operation::checkOrder(std::span<const Bytes> operands, const Buffer& result, FoldOrder order,
                           const CallRecord* call) const {
  if (!user_ || order == FoldOrder::FromFirst) return;
  const auto resultIn = [&](FoldOrder one) {
    fold(operands, result, one);
    const Packed packed(result);
    return std::vector(packed.bytes().begin(), packed.bytes().end());
  };
  const std::vector<std::byte> usual = resultIn(FoldOrder::FromFirst);
  if (!differBeyondRounding(usual, resultIn(order), operands, *result.type)) return;
  const bool swaps = order == FoldOrder::FromLast && user_->commutative;
  const char* label = "uses the operation";
  reportWarning(
      {.code = "operation-depends-on-order",
       .message = swaps ? "this operation was created as commutative, but gives another result when "
                          "its operands come in another order"
                        : "this operation gives another result when its operands are grouped otherwise",
       .fix = swaps ? "Pass 0 as commute to MPI_Op_create, or make the function treat its two operands "
                      "alike, in ties too. It must also be associative."
                    : "MPI needs (a op b) op c to equal a op (b op c). Reduce something for which that "
                      "holds, such as a sum and a count in place of a mean.",
       .places = {call != nullptr ? placeOf(*call, label) : here(label)}});
}

void api::Reduce_local(const void* inbuf, void* inoutbuf, MPI_Count count, const Datatype& datatype,
                       MPI_Op op) {
  const Operation operation(op, datatype);
  if (inbuf == MPI_IN_PLACE || inoutbuf == MPI_IN_PLACE) rejectInPlace("either of its buffers");
  const Buffer in{inbuf, count, &datatype};
  const Buffer inout{inoutbuf, count, &datatype};
  check::buffer(in, Access::Reads, "inbuf");
  check::buffer(inout, Access::Writes, "inoutbuf");
  checkApart(in, inout);
  operation.apply(in, inout);
}

void api::Op_create(MPI_User_function* user_fn, int commute, MPI_Op& op) {
  op = createOperation(user_fn, commute);
}

void api::Op_create_c(MPI_User_function_c* user_fn, int commute, MPI_Op& op) {
  op = createOperation(user_fn, commute);
}

void api::Op_free(MPI_Op& op) {
  if (isPredefined(op)) {
    rejectArgument(
        MPI_ERR_OP,
        fmt::format("{} is predefined, and cannot be freed", describeHandle(HandleKind::Op, valueOf(op))),
        "Free only the operations that MPI_Op_create made.");
  }
  retire(objectOf<UserOperation>(op));
  op = MPI_OP_NULL;
}

void api::Op_commutative(MPI_Op op, int& commute) {
  commute = isPredefined(op) ? op != MPI_REPLACE && op != MPI_NO_OP : objectOf<UserOperation>(op).commutative;
}

}  // namespace mpisim::shim

void mpisim_adapt_op(MPI_Op op, mpisim::shim::OperationAdapter adapter) {
  mpisim::shim::objectOf<mpisim::shim::UserOperation>(op).adapter = adapter;
}
