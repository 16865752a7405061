// The collectives that reduce. The order of combining is fixed, so results repeat to the bit.
#include "mpi_shim/api/reductions.hpp"
#include "mpi_shim/collectives/mistakes.hpp"
#include "mpi_shim/communicators/creation.hpp"
#include "mpi_shim/misuse/checks.hpp"
#include "mpi_shim/reductions/operation.hpp"
#include "mpi_shim/reductions/rounds.hpp"
#include "simcore/protocol/port.hpp"

namespace mpisim::shim {
namespace {

// Where each rank folds for itself, the work is quadratic. Above this size a run does it once instead,
// and makes ranks wait for one another, which MPI allows.
constexpr int kMostRanksFoldingAlone = 64;

// Above this size, a run spreads the calls of the program's own operation over the ranks.
constexpr int kMostRanksWithoutRounds = 8;

constexpr std::byte kUndefinedResult{0x5b};

bool foldsOnce(const Communicator& comm) {
  return comm.size() > kMostRanksFoldingAlone && !comm.isInter && !port::exploring();
}

constexpr int kOrderShift = 56;

std::uint64_t kernelName(MPI_Op op, const Datatype& type, FoldOrder order) {
  return static_cast<std::uint64_t>(order) << kOrderShift | valueOf(op) << 32 |
         (type.element != nullptr ? type.element->handle : 0);
}
Kernel kernelNamed(std::uint64_t name) {
  return kernelFor(handleFrom<MPI_Op>(name >> 32 & 0xffffff), handleFrom<MPI_Datatype>(name & 0xffffffff));
}

// These two combiners give the label and then the results, or nothing if the operands differ.

class Reduction final : public Exchange {
 public:
  // By default the result is that of all peers' operands.
  Reduction(const Communicator& comm, CollectiveShape shape, MPI_Op op, MPI_Count count, const Datatype& type)
      : Exchange(comm, shape),
        operands(comm.peers.size()),
        op_(op, type),
        order_(op_.orderFor(operands, type)),
        type_(&type),
        count_(count) {
    operation.agreement.operation = op_.identity();
    operation.bytes = count * type.size;
    if (!op_.isPredefined() || comm.isInter) return;
    operation.combiner = idOf(Combiner::FoldAll);
    operation.combinerArgument = kernelName(op, type, order_);
  }

  void send(const void* address, bool inPlace) {
    operand_ = {address, count_, type_.get()};
    inPlace_ = inPlace;
    check::buffer(operand_, Access::Reads, inPlace ? "recvbuf" : "sendbuf");
  }

  // `count` elements of the result, from element `first` on. Comes after send.
  void receive(void* address, MPI_Count first, MPI_Count count) {
    if (address == MPI_IN_PLACE) rejectInPlace("recvbuf");
    result_ = {address, count, type_.get()};
    resultOffset_ = first * type_->size;
    check::buffer(result_, Access::Writes, "recvbuf");
    if (operand_.type != nullptr && !inPlace_) checkApart(operand_, result_);
  }

  void need(Needs needs) {
    operation.needs = needs;
    operation.combiner = 0;
  }

  // Comes last.
  void perform(Communicator& comm, const Launch& how) {
    if (suitsRounds(comm, how) && allHaveLikeOperands(comm)) return performInRounds(comm);
    const bool getsData = result_.type != nullptr && result_.bytes() > 0;
    if (!getsData || comm.isInter) needOnlySources(comm, [getsData](int /*peer*/) { return getsData; });
    launch(comm, *this, how);
  }

  void post() const override {
    if (operand_.type == nullptr) {
      contribute(asBytes(Label{}), {});
    } else {
      contribute(asBytes(label()), Packed(operand_).bytes());
    }
  }

  void deliver(const Completion& completion, const CallRecord* call) const override {
    if (result_.type == nullptr) return;
    if (operands == 0) return unpack(std::vector(result_.bytes(), kUndefinedResult), result_);
    if (operation.combiner == 0 || completion.data.empty()) {
      foldHere(completion, call);
      return;
    }
    const MPI_Count earlierResults = operation.combiner == idOf(Combiner::FoldPrefixes) ? operands - 1 : 0;
    unpack(partOf(completion.data.subspan(earlierResults * operation.bytes)), result_);
  }

  void lendBuffers(Request& request) const override {
    const bool written = inPlace_ && result_.type != nullptr;
    if (operand_.type != nullptr) request.watch(operand_, written ? Access::Writes : Access::Reads);
    if (result_.type != nullptr && !inPlace_) request.watch(result_, Access::Writes);
    if (counts.type != nullptr && rankState().thorough) request.watch(counts, Access::Reads);
  }

  int operands;                // how many peers' operands make this rank's result
  std::uint64_t division = 0;  // stands for recvcounts
  Buffer counts;               // their memory, if they are an array

 private:
  Label label() const { return Label::of({nullptr, count_, type_.get()}, division); }
  Bytes partOf(Bytes labelled) const {
    return labelled.subspan(sizeof(Label) + resultOffset_, result_.bytes());
  }

  // A reduce-scatter spreads the work as it is, and a non-blocking call could not go on with its rounds.
  bool suitsRounds(const Communicator& comm, const Launch& how) const {
    return !op_.isPredefined() && comm.size() > kMostRanksWithoutRounds && !comm.isInter &&
           !port::exploring() && how.form == Launch::Form::Blocking &&
           operation.shape != CollectiveShape::ReduceScatter;
  }

  // Waits for all, so that a missing rank or another call is found as in any collective. That takes no time,
  // as an all-to-all of nothing sends no message.
  [[gnu::noinline]] bool allHaveLikeOperands(Communicator& comm) const {
    Exchange meeting(comm, CollectiveShape::Alltoall);
    meeting.operation.agreement = operation.agreement;
    meeting.operation.combiner = idOf(Combiner::FoldAll);
    meeting.takeTurn(comm);
    meeting.contribute(asBytes(label()), {});
    meeting.endTurn();
    return !awaitCompletion().data.empty() && operation.bytes > 0;
  }

  [[gnu::noinline]] void performInRounds(const Communicator& comm) const {
    ReductionRounds rounds(comm, op_, operand_);
    const auto root = static_cast<int>(operation.agreement.root);
    const ReductionRounds::Value value = operation.shape == CollectiveShape::Reduce ? rounds.reduce(root)
                                         : operation.shape == CollectiveShape::Scan
                                             ? rounds.scan(operands > comm.rank)
                                             : rounds.allreduce();
    if (result_.type != nullptr) unpack(value, result_);
  }

  [[gnu::noinline]] void foldHere(const Completion& completion, const CallRecord* call) const {
    const Label own = label();
    std::vector<Bytes> parts;
    parts.reserve(operands);
    bool reported = false;
    for (int member = firstPeer; member < firstPeer + operands; ++member) {
      if (!completion.contributions[member].present) continue;
      const Bytes contribution = completion.contributions[member].data;
      const auto theirs = readAs<Label>(contribution);
      if (theirs != own && (!reported || theirs.bytes != own.bytes)) {
        reportOperands(Partner::at(member, operation, completion, theirs), own, call);
        reported = true;
      }
      parts.push_back(partOf(contribution));
    }
    op_.checkOrder(parts, result_, order_, call);
    // A real library shares this work out over its rounds. A reduce-scatter has shared it by parts already.
    const bool isShared = operation.shape != CollectiveShape::ReduceScatter;
    op_.fold(parts, result_, order_, isShared ? std::bit_width(parts.size() - 1) : parts.size());
  }

  Operation op_;
  FoldOrder order_;
  Ref<const Datatype> type_;
  MPI_Count count_;
  Buffer operand_;  // these two have no type on a rank that lacks them
  Buffer result_;
  MPI_Count resultOffset_ = 0;
  bool inPlace_ = false;
};

void sendOperand(Reduction& reduction, const void* sendbuf, const void* recvbuf, const Communicator& comm) {
  const bool inPlace = meansInPlace(sendbuf, comm);
  if (inPlace && recvbuf == MPI_IN_PLACE) rejectInPlace("recvbuf");
  reduction.send(inPlace ? recvbuf : sendbuf, inPlace);
}

void reduceScatter(const void* sendbuf, void* recvbuf, MPI_Count total, MPI_Count first, MPI_Count count,
                   std::uint64_t division, const Buffer& counts, const Datatype& datatype, MPI_Op op,
                   Communicator& comm, const Launch& how) {
  Reduction reduction(comm, CollectiveShape::ReduceScatter, op, total, datatype);
  reduction.operation.bytes = count * datatype.size;
  // The two groups of an intercommunicator may divide the result differently.
  reduction.division = comm.isInter ? 0 : division;
  reduction.counts = counts;
  sendOperand(reduction, sendbuf, recvbuf, comm);
  reduction.receive(recvbuf, first, count);
  reduction.perform(comm, how);
}

void scan(const void* sendbuf, void* recvbuf, MPI_Count count, const Datatype& datatype, MPI_Op op,
          int operands, Communicator& comm, const Launch& how) {
  requireIntra(comm);
  Reduction reduction(comm, CollectiveShape::Scan, op, count, datatype);
  reduction.operands = operands;
  if (isPredefined(op) && foldsOnce(comm)) {
    reduction.operation.combiner = idOf(Combiner::FoldPrefixes);
  } else {
    reduction.need(Needs::Earlier);
  }
  sendOperand(reduction, sendbuf, recvbuf, comm);
  // MPI_Exscan's result on rank 0 is undefined, unless the operand lies there.
  const bool hasOwnBuffer = count > 0 && recvbuf != nullptr && recvbuf != sendbuf && sendbuf != MPI_IN_PLACE;
  if (operands > 0 || (hasOwnBuffer && port::machineHas(Variation::ExscanWritesFirstRank)))
    reduction.receive(recvbuf, 0, count);
  reduction.perform(comm, how);
}

}  // namespace

Ref<Blob> foldPrefixes(std::span<const Bytes> contributions, std::uint64_t name) {
  const std::size_t bytes = contributions[0].size() - sizeof(Label);
  if (!labelledAlike(contributions)) return Blob::uninitialised(0);
  Ref<Blob> result = Blob::uninitialised(sizeof(Label) + contributions.size() * bytes);
  std::byte* prefix = std::copy(contributions[0].begin(), contributions[0].end(), result->storage());
  if (bytes == 0) return result;
  const Kernel kernel = kernelNamed(name);
  for (const Bytes next : contributions.subspan(1)) {
    std::memcpy(prefix, prefix - bytes, bytes);
    kernel(next.data() + sizeof(Label), prefix, bytes);
    prefix += bytes;
  }
  return result;
}

Ref<Blob> foldAll(std::span<const Bytes> contributions, std::uint64_t name) {
  const std::size_t bytes = contributions[0].size() - sizeof(Label);
  if (!labelledAlike(contributions)) return Blob::uninitialised(0);
  Ref<Blob> result = Blob::uninitialised(sizeof(Label) + bytes);
  std::byte* sum = std::copy_n(contributions[0].begin(), sizeof(Label), result->storage());
  if (bytes == 0) return result;
  std::vector<Bytes> operands;
  operands.reserve(contributions.size());
  for (const Bytes contribution : contributions) operands.push_back(contribution.subspan(sizeof(Label)));
  foldWith(kernelNamed(name), operands, static_cast<FoldOrder>(name >> kOrderShift), sum);
  return result;
}

void api::Reduce(const void* sendbuf, void* recvbuf, MPI_Count count, const Datatype& datatype, MPI_Op op,
                 int root, Communicator& comm, Launch how) {
  // A bystander in an intercommunicator has no data, and every operation suits a type without any.
  const Datatype& type = root == MPI_PROC_NULL ? *findPredefinedType(valueOf(MPI_LB)) : datatype;
  Reduction reduction(comm, CollectiveShape::Reduce, op, count, type);
  reduction.setRoot(root);
  if (facesRoot(root)) {
    if (!isRoot(comm, root) && meansInPlace(sendbuf, comm)) rejectInPlaceAwayFromRoot("sendbuf", root);
    sendOperand(reduction, sendbuf, recvbuf, comm);
  }
  if (isRoot(comm, root)) {
    reduction.receive(recvbuf, 0, count);
  } else {
    reduction.need(Needs::Nobody);
  }
  reduction.perform(comm, how);
}

void api::Allreduce(const void* sendbuf, void* recvbuf, MPI_Count count, const Datatype& datatype, MPI_Op op,
                    Communicator& comm, Launch how) {
  Reduction reduction(comm, CollectiveShape::Allreduce, op, count, datatype);
  reduction.operation.agreement.inPlace = sendbuf == MPI_IN_PLACE && count > 0;
  sendOperand(reduction, sendbuf, recvbuf, comm);
  reduction.receive(recvbuf, 0, count);
  reduction.perform(comm, how);
}

void api::Reduce_scatter(const void* sendbuf, void* recvbuf, Numbers recvcounts, const Datatype& datatype,
                         MPI_Op op, Communicator& comm, Launch how) {
  checkNumbers(recvcounts, comm.size(), "recvcounts");
  MPI_Count total = 0;
  MPI_Count first = 0;
  Fingerprint division;
  for (int rank = 0; rank < comm.size(); ++rank) {
    const MPI_Count count = recvcounts[rank];
    if (count < 0) rejectElement(MPI_ERR_COUNT, "recvcounts", rank, count, "A count is 0 or more.");
    if (rank == comm.rank) first = total;
    total += count;
    division.add(count);
  }
  reduceScatter(sendbuf, recvbuf, total, first, recvcounts[comm.rank], division.low,
                memoryOf(recvcounts, comm.size()), datatype, op, comm, how);
}

void api::Reduce_scatter_block(const void* sendbuf, void* recvbuf, MPI_Count recvcount,
                               const Datatype& datatype, MPI_Op op, Communicator& comm, Launch how) {
  reduceScatter(sendbuf, recvbuf, recvcount * comm.size(), recvcount * comm.rank, recvcount, 0, {}, datatype,
                op, comm, how);
}

void api::Scan(const void* sendbuf, void* recvbuf, MPI_Count count, const Datatype& datatype, MPI_Op op,
               Communicator& comm, Launch how) {
  scan(sendbuf, recvbuf, count, datatype, op, comm.rank + 1, comm, how);
}

void api::Exscan(const void* sendbuf, void* recvbuf, MPI_Count count, const Datatype& datatype, MPI_Op op,
                 Communicator& comm, Launch how) {
  scan(sendbuf, recvbuf, count, datatype, op, comm.rank, comm, how);
}

}  // namespace mpisim::shim
