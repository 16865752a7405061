#include "mpi_shim/rma/messages.hpp"

#include "mpi_shim/core/rank_state.hpp"
#include "mpi_shim/core/request.hpp"
#include "simcore/protocol/port.hpp"

namespace mpisim::shim {
namespace {

struct Services {
  std::vector<Service*> byRequest;
};

// Locks and atomic accesses order ranks too, but the window's log says how.
bool ordersRanks(Topic topic) {
  return topic == Topic::Post || topic == Topic::Complete || topic == Topic::FilePointer;
}

void post(RequestId id, const Communicator& comm, int peer, Topic topic, ReceiveRole role,
          const Origin& origin) {
  port::receive({.request = id,
                 .source = peer == MPI_ANY_SOURCE ? kAnySource : comm.group.worldRank(peer),
                 .context = comm.context,
                 .tag = static_cast<int>(topic),
                 .role = role,
                 .senders = comm.group,
                 .origin = origin});
}

}  // namespace

void tell(const Communicator& comm, int peer, Topic topic, Bytes data, const Origin& origin,
          std::uint64_t extraBytes) {
  Send send{.destination = comm.group.worldRank(peer),
            .context = comm.context,
            .tag = static_cast<int>(topic),
            .rankInCommunicator = comm.rank,
            .mode = SendMode::Immediate,
            .ordersRanks = ordersRanks(topic),
            .origin = origin};
  send.extraBytes = extraBytes;
  port::send(send, data);
}

void expect(RequestId id, const Communicator& comm, int peer, Topic topic, ReceiveRole role) {
  post(id, comm, peer, topic, role, currentOrigin());
}

void giveWay() {
  port::idle(currentOrigin());
  rankState().heardFromOthers = true;
}

Expected::Expected(const Communicator& comm, std::span<const int> peers, Topic topic, ReceiveRole role) {
  ids_.reserve(peers.size());
  for (const int peer : peers) {
    ids_.push_back(reserveRequestId());
    expect(ids_.back(), comm, peer, topic, role);
  }
}

Expected::~Expected() {
  for (const RequestId id : ids_) freeRequestId(id);
}

std::span<const Completion> Expected::wait() {
  if (ids_.empty()) return {};
  rankState().heardFromOthers = true;
  return port::wait(WaitFor::All, ids_, currentOrigin());
}

bool Expected::test(std::span<const Completion>& arrived) {
  if (ids_.empty()) return true;
  arrived = port::test(WaitFor::All, ids_, currentOrigin());
  if (!arrived.empty()) rankState().heardFromOthers = true;
  return !arrived.empty();
}

Service::Service(const Communicator& comm, Topic topic)
    : comm_(comm), origin_(currentOrigin()), topic_(topic), id_(reserveRequestId()) {
  port::serviceHandler = dispatch;
  std::vector<Service*>& services = rankLocal<Services>().byRequest;
  if (services.size() <= id_) services.resize(id_ + 1);
  services[id_] = this;
}

Service::~Service() {
  if (listening_) port::release(id_);
  rankLocal<Services>().byRequest[id_] = nullptr;
  freeRequestId(id_);
}

void Service::listen(int peer) {
  listening_ = true;
  post(id_, comm_, peer, topic_, ReceiveRole::Service, origin_);
}

void Service::dispatch(const Completion& message) {
  Service& service = *rankLocal<Services>().byRequest[message.request];
  service.listening_ = false;
  rankState().heardFromOthers = true;
  service.serve(message.rankInCommunicator, message.data);
}

}  // namespace mpisim::shim
