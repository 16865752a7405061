// Partitioned communication. As in MPICH, the partitions travel as one message once all are ready. On one
// machine of `check` they travel alone, as in Open MPI: each message is a PieceHeader and its data.
#include <fmt/core.h>

#include <map>

#include "mpi_shim/api/p2p.hpp"
#include "mpi_shim/api/requests.hpp"
#include "mpi_shim/collectives/internal.hpp"
#include "mpi_shim/datatypes/builder.hpp"
#include "mpi_shim/errors/mistake.hpp"
#include "mpi_shim/p2p/messages.hpp"

namespace mpisim::shim {
namespace {

// The two sides pair up in the order in which they were made, and each pair gets a context of its own.
struct PairsMade {
  std::map<std::tuple<ContextId, int, int, Access>, std::uint64_t> byEnvelope;
};

// The last piece itself ends the operation, so a rank that has been shown every partition finds it complete.
struct PieceHeader {
  MPI_Count offset = 0;
  MPI_Count partitionsToCome = 0;
};

class PartitionedRequest : public Request {
 public:
  PartitionedRequest(const Buffer& partition, int partitions, PeerAndTag envelope, Communicator& comm,
                     Access access)
      : Request(&comm),
        whole_(partition.slice(0, scaled(partitions, partition.count))),
        type_(partition.type),
        envelope_(envelope),
        partitions_(partitions),
        travelsAlone_(!isVoid() && port::machineHas(Variation::PartitionsTravelAlone)) {
    if (!isVoid()) check::buffer(whole_, access, "buf");
    const std::uint64_t earlier =
        rankLocal<PairsMade>().byEnvelope[{comm.context, envelope.peer, envelope.tag, access}]++;
    context_ = deriveContext(comm.context, valueOf(MPI_REQUEST_NULL), earlier);
  }

  void checkPartition(int partition) const {
    if (partition >= 0 && partition < partitions_) return;
    rejectArgument(MPI_ERR_ARG,
                   fmt::format("partition is {}, but the request has {} partitions", partition, partitions_),
                   "Count partitions from 0.");
  }

  void conclude(MPI_Status& /*status*/, bool /*keepsRequest*/) override {
    // That tells the program of one partition only.
    if (std::string_view(currentCallName()) != "MPI_Parrived") guards_ = Guards();
  }

 protected:
  using Guards = std::vector<std::unique_ptr<BufferGuard>>;

  Buffer partitionAt(int partition) const {
    const MPI_Count count = whole_.count / partitions_;
    return whole_.slice(partition * count, count);
  }

  void guardPartition(int partition, Access access, const CallRecord& since) {
    if (!rankState().thorough || isVoid()) return;
    guards_.resize(partitions_);
    guards_[partition] = guardBuffer(partitionAt(partition), access, BufferGuard::Holder::Partition, since);
  }

  const Communicator& comm() const { return static_cast<const Communicator&>(*errorSource); }
  bool isVoid() const { return envelope_.peer == MPI_PROC_NULL; }

  Buffer whole_;
  Ref<const Datatype> type_;
  PeerAndTag envelope_;
  int partitions_;
  bool travelsAlone_;
  ContextId context_ = 0;
  Guards guards_;  // by partition
};

// Waits for a latch that the last partition opens, and then for its send.
class PartitionedSend final : public PartitionedRequest {
 public:
  using PartitionedRequest::PartitionedRequest;

  void start() override {
    ready_.assign(partitions_, false);
    unready_ = partitions_;
    awaited = reserveRequestId();
    postLatch(awaited, origin());
    if (unready_ > 0) return;
    if (travelsAlone_) post(SendMode::Immediate, asBytes(PieceHeader{}));
    send();
  }

  bool complete(const Completion& /*completion*/, MPI_Status& /*status*/) override {
    if (awaited == id) return true;
    freeRequestId(std::exchange(awaited, id));
    return false;
  }

  void markReady(int partition) {
    checkPartition(partition);
    if (state != State::Active || ready_[partition]) {
      rejectArgument(MPI_ERR_REQUEST,
                     fmt::format("partition {} is already ready, or the request is not started", partition),
                     "After each MPI_Start, mark each partition ready once.");
    }
    ready_[partition] = true;
    guardPartition(partition, Access::Reads, currentCall().record);
    --unready_;
    if (travelsAlone_) sendAlone(partition);
    if (unready_ == 0) send();
  }

 private:
  void sendAlone(int partition) const {
    const Buffer data = partitionAt(partition);
    const PieceHeader header{.offset = partition * data.bytes(), .partitionsToCome = unready_};
    std::vector<std::byte> piece(sizeof header + data.bytes());
    pack(data, std::ranges::copy(asBytes(header), piece.data()).out);
    post(SendMode::Immediate, piece);
  }

  void post(SendMode mode, Bytes data) const {
    Send operation = sendTo(comm(), envelope_, mode, whole_, id, origin());
    operation.context = context_;
    port::send(operation, data);
  }

  void send() {
    openLatch(awaited);
    if (isVoid() || travelsAlone_) return port::completed(id, origin());
    post(SendMode::Standard, Packed(whole_).bytes());
  }

  std::vector<bool> ready_;
  int unready_ = 0;
};

// Collects the partitions that travel alone. The receiver may have divided the buffer in another way.
class Assembly {
 public:
  Assembly(MPI_Count bytes, int partitions)
      : data_(bytes),
        partitionBytes_(bytes / std::max(partitions, 1)),
        missing_(partitions, partitionBytes_),
        isDelivered_(partitions) {}

  void add(Bytes piece) {
    auto offset = readAs<PieceHeader>(piece).offset;
    for (Bytes rest = piece.subspan(sizeof(PieceHeader)); !rest.empty() && offset < std::ssize(data_);) {
      const MPI_Count length =
          std::min<MPI_Count>(std::ssize(rest), partitionBytes_ - offset % partitionBytes_);
      std::copy_n(rest.begin(), length, data_.begin() + offset);
      missing_[offset / partitionBytes_] -= length;
      offset += length;
      rest = rest.subspan(length);
    }
  }

  // Partitions of no data arrive only with the end of the operation.
  bool has(int partition) const { return partitionBytes_ > 0 && missing_[partition] == 0; }

  // Only once, since the program may then change it.
  void deliver(int partition, const Buffer& into) {
    if (!isDelivered_[partition])
      unpack(Bytes(data_).subspan(partition * partitionBytes_, partitionBytes_), into);
    isDelivered_[partition] = true;
  }

 private:
  std::vector<std::byte> data_;
  MPI_Count partitionBytes_;
  std::vector<MPI_Count> missing_;  // bytes, by partition
  std::vector<bool> isDelivered_;
};

class PartitionedReceive final : public PartitionedRequest {
 public:
  using PartitionedRequest::PartitionedRequest;

  void start() override {
    if (isVoid()) return port::completed(id, origin());
    if (travelsAlone_) assembly_.emplace(whole_.bytes(), partitions_);
    post();
    for (int i = 0; i < partitions_ && rankState().thorough; ++i) guardPartition(i, Access::Writes, call);
  }

  // Whatever else has arrived, the program learns only of this partition.
  void askAbout(int partition, MPI_Request handle, int& flag) {
    checkPartition(partition);
    const auto cameAlone = [&] { return assembly_ && assembly_->has(partition); };
    if (!cameAlone()) api::Request_get_status(handle, flag, nullptr);
    if (cameAlone()) {
      assembly_->deliver(partition, partitionAt(partition));
      flag = 1;
    }
    if (flag != 0 && !guards_.empty()) guards_[partition] = nullptr;
  }

  bool complete(const Completion& completion, MPI_Status& status) override {
    status = kProcNullStatus;
    if (assembly_) return completePiece(completion, status);
    if (isVoid()) return true;
    deliver(completion, whole_, whole_.count, &status, &call);
    if (std::ssize(completion.data) < whole_.bytes()) rejectShorter(completion);
    return true;
  }

 private:
  void post() const {
    Receive operation = receiveFrom(comm(), envelope_, id, origin());
    operation.context = context_;
    port::receive(operation);
  }

  bool completePiece(const Completion& piece, MPI_Status& status) {
    assembly_->add(piece.data);
    if (readAs<PieceHeader>(piece.data).partitionsToCome > 0) {
      post();
      return false;
    }
    for (int i = 0; i < partitions_; ++i) assembly_->deliver(i, partitionAt(i));
    assembly_.reset();
    storeStatus(piece, whole_.bytes(), status);
    return true;
  }

  [[noreturn]] void rejectShorter(const Completion& message) const {
    const std::string sent = check::describeData(message.signature, std::ssize(message.data));
    const std::string expected = check::describeData(whole_.signature(), whole_.bytes());
    reject(MPI_ERR_COUNT,
           {.code = "invalid-argument",
            .message = fmt::format("a partitioned send of {} meets a receive of {}", sent, expected),
            .fix = "Make partitions times count the same on both sides. The count is that of one partition.",
            .places = {placeOf(call, "expects " + expected),
                       placeOf(message.source, message.sender, "sends " + sent)}});
  }

  std::optional<Assembly> assembly_;  // while partitions are arriving alone
};

template <class Kind>
Kind& partitionedRequest(MPI_Request handle, const char* maker) {
  Request* request = findRequest(handle);
  currentCall().errorSource = request->errorSource;
  if (auto* partitioned = dynamic_cast<Kind*>(request)) return *partitioned;
  rejectArgument(MPI_ERR_REQUEST, fmt::format("the request is from {}", request->call.info->name),
                 fmt::format("Pass a request from {}.", maker));
}

}  // namespace

namespace api {

void Psend_init(const void* buf, int partitions, MPI_Count count, const Datatype& datatype, int dest, int tag,
                Communicator& comm, MPI_Info /*info*/, MPI_Request& request) {
  keepPersistentRequest(std::make_unique<PartitionedSend>(Buffer{buf, count, &datatype}, partitions,
                                                          PeerAndTag{dest, tag}, comm, Access::Reads),
                        request);
}

void Precv_init(void* buf, int partitions, MPI_Count count, const Datatype& datatype, int source, int tag,
                Communicator& comm, MPI_Info /*info*/, MPI_Request& request) {
  keepPersistentRequest(std::make_unique<PartitionedReceive>(Buffer{buf, count, &datatype}, partitions,
                                                             PeerAndTag{source, tag}, comm, Access::Writes),
                        request);
}

void Pready(int partition, MPI_Request request) {
  partitionedRequest<PartitionedSend>(request, "MPI_Psend_init").markReady(partition);
}

void Pready_range(int partition_low, int partition_high, MPI_Request request) {
  for (int partition = partition_low; partition <= partition_high; ++partition) Pready(partition, request);
}

void Pready_list(int length, const int array_of_partitions[], MPI_Request request) {
  for (int i = 0; i < length; ++i) Pready(array_of_partitions[i], request);
}

void Parrived(MPI_Request request, int partition, int& flag) {
  if (request == MPI_REQUEST_NULL) return Request_get_status(request, flag, nullptr);
  partitionedRequest<PartitionedReceive>(request, "MPI_Precv_init").askAbout(partition, request, flag);
}

}  // namespace api
}  // namespace mpisim::shim
