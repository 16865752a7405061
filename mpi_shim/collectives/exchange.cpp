#include "mpi_shim/collectives/exchange.hpp"

#include "mpi_shim/communicators/creation.hpp"
#include "simcore/protocol/port.hpp"

namespace mpisim::shim {
namespace {

// A call matches its large-count form, but not its non-blocking one.
std::uint64_t identityOf(const char* call) {
  std::uint64_t hash = 0;
  for (; *call != '\0' && !(call[0] == '_' && call[1] == 'c' && call[2] == '\0'); ++call) {
    hash = hash * 127 + *call;
  }
  return hash;
}

// On an intercommunicator MPICH and Open MPI gather these at one rank of each group, so that all wait for
// all.
bool passesThroughLeaders(CollectiveShape shape) {
  return shape != CollectiveShape::Gather && shape != CollectiveShape::Reduce &&
         shape != CollectiveShape::Alltoall;
}

class CollectiveRequest final : public Request {
 public:
  CollectiveRequest(Communicator& comm, std::unique_ptr<Exchange> exchange)
      : Request(&comm), exchange_(std::move(exchange)) {
    exchange_->operation.request = id;
    exchange_->lendBuffers(*this);
  }

  void start() override {
    exchange_->post();
    ++exchange_->operation.sequence;
  }

  bool complete(const Completion& completion, MPI_Status& /*status*/) override {
    exchange_->deliver(completion, &call);
    return true;
  }

  Exchange& exchange() { return *exchange_; }

 private:
  std::unique_ptr<Exchange> exchange_;
};

const Completion& meet(Communicator& comm, Exchange& exchange, Bytes own) {
  exchange.takeTurn(comm);
  exchange.contribute({}, own);
  exchange.endTurn();
  return awaitCompletion();
}

std::vector<std::uint64_t*> talliesOf(RankId rank) {
  auto* state = static_cast<RankState*>(this_rank::mpiStateOf(rank));
  if (state == nullptr) return {};
  std::vector tallies{&state->world.collectivesBegun};
  if (state->self) tallies.push_back(&state->self->collectivesBegun);
  for (Object* object : state->objects.items()) {
    if (auto* comm = dynamic_cast<Communicator*>(object)) tallies.push_back(&comm->collectivesBegun);
  }
  for (Request* request : state->requests.items()) {
    if (auto* collective = dynamic_cast<CollectiveRequest*>(request))
      tallies.push_back(&collective->exchange().operation.sequence);
  }
  return tallies;
}

[[gnu::constructor]] void offerTallies() { this_rank::talliesOf = talliesOf; }

}  // namespace

bool labelledAlike(std::span<const Bytes> contributions) {
  const auto first = readAs<Label>(contributions.front());
  return std::all_of(contributions.begin(), contributions.end(),
                     [&](Bytes contribution) { return readAs<Label>(contribution) == first; });
}

Exchange::Exchange(const Communicator& comm, CollectiveShape shape, Needs needs)
    : operation{.request = blockingRequest(),
                .member = comm.rank,
                .members = comm.group,
                .shape = shape,
                .needs = needs,
                .origin = currentOrigin()} {
  operation.agreement.call = identityOf(operation.origin.call());
  if (!comm.isInter) return;
  const CommunicatorExtras& extras = *findExtras(comm);
  operation.members = extras.bothGroups;
  if (extras.localGroupIsFirst) {
    firstPeer = comm.size();
  } else {
    operation.member += comm.peers.size();
  }
}

void Exchange::setRoot(int root) {
  if (root != MPI_PROC_NULL)
    operation.agreement.root = root == MPI_ROOT ? operation.member : firstPeer + root;
}

void Exchange::needOnlySources(const Communicator& comm, const std::function<bool(int peer)>& givesData) {
  if (!port::exploring() || operation.needs == Needs::Nobody) return;
  const int peers = operation.needs == Needs::Root      ? 1
                    : operation.needs == Needs::Earlier ? comm.rank
                                                        : comm.peers.size();
  int sources = 0;
  for (int peer = 0; peer < peers; ++peer)
    sources += givesData(peer) || (!comm.isInter && peers > 1 && peer == comm.rank);
  if (sources == peers) {
    if (!comm.isInter || operation.needs != Needs::Everyone) return;
    if (comm.size() == 1) return;
    if (passesThroughLeaders(operation.shape) && !port::machineHas(Variation::CollectivesLeaveEarly)) return;
  }
  for (int peer = 0; peer < peers; ++peer) {
    if (givesData(peer)) needed_.push_back(firstPeer + peer);
  }
  operation.needs = Needs::Listed;
}

void Exchange::contribute(Bytes head, Bytes body, std::span<const PeerBytes> traffic) const {
  port::collective(operation, head, body, {needed_, traffic});
}

void launchRequest(Communicator& comm, std::unique_ptr<Exchange> exchange, const Launch& how) {
  if (how.form == Launch::Form::Nonblocking) {
    auto request = std::make_unique<CollectiveRequest>(comm, std::move(exchange));
    request->exchange().takeTurn(comm);
    startRequest(std::move(request), *how.request);
    return;
  }
  // Persistent collectives match in the order of their initialisation, and may then start in any order.
  Exchange initialisation(comm, CollectiveShape::Barrier, Needs::Nobody);
  initialisation.operation.agreement = exchange->operation.agreement;
  meet(comm, initialisation, {});
  exchange->operation.context = childContext(comm);
  keepPersistentRequest(std::make_unique<CollectiveRequest>(comm, std::move(exchange)), *how.request);
}

void synchronise(Communicator& comm) {
  Exchange exchange(comm, CollectiveShape::Barrier);
  meet(comm, exchange, {});
}

Bytes shareFromRoot(Communicator& comm, int root, Bytes data) {
  Exchange exchange(comm, CollectiveShape::Broadcast, Needs::Root);
  exchange.setRoot(root);
  exchange.operation.bytes = data.size();
  return meet(comm, exchange, comm.rank == root ? data : Bytes{}).contributions[root].data;
}

std::span<const Contribution> shareWithAll(Communicator& comm, Bytes own) {
  return combineAll(comm, own, Combiner::None, 0, CollectiveShape::Allgather).contributions;
}

const Completion& combineAll(Communicator& comm, Bytes own, Combiner combiner, std::uint64_t argument,
                             CollectiveShape shape) {
  Exchange exchange(comm, shape);
  exchange.operation.bytes = own.size();
  exchange.operation.combiner = idOf(combiner);
  exchange.operation.combinerArgument = argument;
  return meet(comm, exchange, own);
}

}  // namespace mpisim::shim
