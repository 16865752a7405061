// A contribution is a label and then the data. If its blocks are not all alike, the label's `layout` is one
// more than the number of entries in a directory that comes between the two.
#include "mpi_shim/collectives/transfer.hpp"

#include "mpi_shim/collectives/mistakes.hpp"
#include "mpi_shim/misuse/checks.hpp"

namespace mpisim::shim {
namespace {

// Directories are sorted by key, and leave out empty blocks.
struct Entry {
  std::uint64_t key = 0;
  std::uint64_t offset = 0;
  Signature signature;
  MPI_Count bytes = 0;
};

std::uint64_t keyFor(int receiver, int lane) { return std::uint64_t(lane) << 32 | std::uint32_t(receiver); }

struct Piece {
  Label label;
  Bytes data;
};

Piece pieceOf(Bytes contribution, std::uint64_t key) {
  const auto label = readAs<Label>(contribution);
  const Bytes rest = contribution.subspan(sizeof(Label));
  if (label.layout == 0) return {label, rest.subspan(key * label.bytes, label.bytes)};

  const std::span directory(reinterpret_cast<const Entry*>(rest.data()), label.layout - 1);
  auto entry = directory.begin() + std::min<std::uint64_t>(key, directory.size());
  if (entry == directory.end() || entry->key != key) {
    entry =
        std::partition_point(directory.begin(), entry, [&](const Entry& other) { return other.key < key; });
  }
  if (entry == directory.end() || entry->key != key) return {};
  return {{entry->signature, entry->bytes},
          rest.subspan(directory.size_bytes() + entry->offset, entry->bytes)};
}

}  // namespace

// Gives nothing if the blocks differ.
Ref<Blob> concatenate(std::span<const Bytes> contributions, std::uint64_t /*argument*/) {
  if (!labelledAlike(contributions)) return Blob::uninitialised(0);
  const std::size_t block = contributions[0].size() - sizeof(Label);
  Ref<Blob> joined = Blob::uninitialised(sizeof(Label) + contributions.size() * block);
  std::byte* next = std::copy_n(contributions[0].data(), sizeof(Label), joined->storage());
  for (const Bytes contribution : contributions)
    next = std::copy_n(contribution.data() + sizeof(Label), block, next);
  return joined;
}

void Transfer::joinBlocks() { operation.combiner = idOf(Combiner::Concatenate); }

void Transfer::findSources(const Communicator& comm) {
  if (!topology) return needOnlySources(comm, [this](int peer) { return receives[peer].bytes() > 0; });
  for (int i = 0; i < receives.size(); ++i) {
    if (senderOf(i) == MPI_PROC_NULL) continue;
    // MPICH and Open MPI send even an empty block to a neighbour.
    if (receives[i].bytes() == 0 && port::machineHas(Variation::CollectivesLeaveEarly)) {
      skipsEmptyNeighbours_ = true;
    } else {
      needed_.push_back(senderOf(i));
    }
  }
}

void Transfer::post() const {
  const bool personal = sending_ == Sending::Personal;
  std::vector<PeerBytes> traffic;
  if (topology) {
    int block = 0;
    for (const Neighbour& destination : topology->destinations) {
      const std::uint64_t bytes = sends[personal ? block++ : 0].bytes();
      if (destination.rank != MPI_PROC_NULL) traffic.push_back({destination.rank, bytes});
    }
  } else if (!sends.areEven()) {
    for (int peer = 0; peer < sends.size(); ++peer) {
      const std::uint64_t bytes = sends[peer].bytes();
      if (bytes > 0) traffic.push_back({firstPeer + peer, bytes});
    }
  }

  if (!sends.areEven() || (topology && personal)) {
    postListed(traffic);
    return;
  }
  const Label label = Label::ofSent(sends[0]);
  contribute(asBytes(label), Packed(sends.whole()).bytes(), traffic);
}

void Transfer::postListed(std::span<const PeerBytes> traffic) const {
  std::vector<Entry> directory;
  std::uint64_t total = 0;
  for (int i = 0; i < sends.size(); ++i) {
    const Label label = Label::ofSent(sends[i]);
    if (label.bytes == 0) continue;
    const std::uint64_t key =
        topology ? keyFor(topology->destinations[i].rank, topology->destinations[i].lane) : i;
    directory.push_back({key, total, label.signature, label.bytes});
    total += label.bytes;
  }
  if (topology) {
    std::sort(directory.begin(), directory.end(),
              [](const Entry& a, const Entry& b) { return a.key < b.key; });
  }

  const Label label{.layout = directory.size() + 1};
  const Bytes entries = std::as_bytes(std::span(directory));
  const std::vector<Buffer> stretches = sends.stretches();
  // The usual case, of blocks that follow one another, needs no copy of the data.
  const bool direct = stretches.size() == 1 && stretches[0].isContiguous();
  const std::size_t size = sizeof label + entries.size() + (direct ? 0 : total);
  const auto head = std::make_unique_for_overwrite<std::byte[]>(size);
  std::byte* next = std::copy_n(asBytes(label).data(), sizeof label, head.get());
  next = std::copy(entries.begin(), entries.end(), next);
  if (direct) {
    contribute({head.get(), size}, {stretches[0].data(), total}, traffic);
    return;
  }
  for (const Buffer& stretch : stretches) {
    pack(stretch, next);
    next += stretch.bytes();
  }
  contribute({head.get(), size}, {}, traffic);
}

int Transfer::senderOf(int block) const {
  if (topology) return topology->sources[block].rank;
  const bool fromRoot =
      operation.shape == CollectiveShape::Broadcast || operation.shape == CollectiveShape::Scatter;
  return fromRoot ? static_cast<int>(operation.agreement.root) : firstPeer + block;
}

void Transfer::deliver(const Completion& completion, const CallRecord* call) const {
  if (receives.size() == 0) return;
  Label expected = Label::of(receives[0]);
  if (operation.combiner != 0 && !completion.data.empty() && readAs<Label>(completion.data) == expected) {
    unpack(completion.data.subspan(sizeof(Label)), receives.whole());
    return;
  }

  bool reported = false;
  for (int i = 0; i < receives.size(); ++i) {
    const int sender = senderOf(i);
    if (sender == MPI_PROC_NULL) continue;
    const Buffer into = receives[i];
    if ((skipsEmptyNeighbours_ && into.bytes() == 0) || !completion.contributions[sender].present) continue;
    if (!receives.areEven()) expected = Label::of(into);
    const std::uint64_t key =
        sending_ == Sending::Common ? 0 : keyFor(rank_, topology ? topology->sources[i].lane : 0);
    const Piece piece = pieceOf(completion.contributions[sender].data, key);
    if (piece.label != expected && !reported) {
      reported = !acceptBlock(Partner::at(sender, operation, completion, piece.label), into, peers_, call);
    }
    if (piece.data.empty()) continue;
    unpack(piece.data, into);
    if (rankState().thorough) {
      check::packedArrival({piece.label.signature, piece.label.bytes, operation.members.worldRank(sender),
                            completion.contributions[sender].origin},
                           piece.data, into, call);
    }
  }
}

void Transfer::lendBuffers(Request& request) const {
  if (!sendsInPlace) sends.lendTo(request, Access::Reads);
  receives.lendTo(request, Access::Writes);
}

}  // namespace mpisim::shim
