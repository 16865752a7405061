// Partitioned communication. The partitions travel as one message once all are ready, as the standard allows.
#include <fmt/core.h>

#include <map>

#include "mpi_shim/api/p2p.hpp"
#include "mpi_shim/api/requests.hpp"
#include "mpi_shim/datatypes/builder.hpp"
#include "mpi_shim/errors/mistake.hpp"
#include "mpi_shim/p2p/messages.hpp"

namespace mpisim::shim {
namespace {

// The two sides pair up in the order in which they were made, and each pair gets a context of its own.
struct PairsMade {
  std::map<std::tuple<ContextId, int, int, Access>, std::uint64_t> byEnvelope;
};

class PartitionedRequest : public Request {
 public:
  PartitionedRequest(const Buffer& partition, int partitions, PeerAndTag envelope, Communicator& comm,
                     Access access)
      : Request(&comm),
        whole_(partition.slice(0, scaled(partitions, partition.count))),
        type_(partition.type),
        envelope_(envelope),
        partitions_(partitions) {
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

  void conclude(MPI_Status& /*status*/, bool /*keepsRequest*/) override { guards_ = Guards(); }

 protected:
  using Guards = std::vector<std::unique_ptr<BufferGuard>>;

  void guardPartition(int partition, Access access, const CallRecord& since) {
    if (!rankState().thorough || isVoid()) return;
    const MPI_Count count = whole_.count / partitions_;
    guards_.resize(partitions_);
    guards_[partition] =
        guardBuffer(whole_.slice(partition * count, count), access, BufferGuard::Holder::Partition, since);
  }

  const Communicator& comm() const { return static_cast<const Communicator&>(*errorSource); }
  bool isVoid() const { return envelope_.peer == MPI_PROC_NULL; }

  Buffer whole_;
  Ref<const Datatype> type_;
  PeerAndTag envelope_;
  int partitions_;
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
    if (unready_ == 0) send();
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
    if (--unready_ == 0) send();
  }

 private:
  void send() {
    openLatch(awaited);
    if (isVoid()) return port::completed(id, origin());
    Send operation = sendTo(comm(), envelope_, SendMode::Standard, whole_, id, origin());
    operation.context = context_;
    port::send(operation, Packed(whole_).bytes());
  }

  std::vector<bool> ready_;
  int unready_ = 0;
};

class PartitionedReceive final : public PartitionedRequest {
 public:
  using PartitionedRequest::PartitionedRequest;

  void start() override {
    if (isVoid()) return port::completed(id, origin());
    Receive operation = receiveFrom(comm(), envelope_, id, origin());
    operation.context = context_;
    port::receive(operation);
    for (int i = 0; i < partitions_ && rankState().thorough; ++i) guardPartition(i, Access::Writes, call);
  }

  // All partitions arrive together, but the program learns only of this one.
  void askAbout(int partition, MPI_Request handle, int& flag) {
    checkPartition(partition);
    Guards kept = std::exchange(guards_, {});
    api::Request_get_status(handle, flag, nullptr);
    guards_ = std::move(kept);
    if (flag != 0 && !guards_.empty()) guards_[partition] = nullptr;
  }

  bool complete(const Completion& completion, MPI_Status& status) override {
    status = kProcNullStatus;
    if (!isVoid()) deliver(completion, whole_, whole_.count, &status, &call);
    return true;
  }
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
