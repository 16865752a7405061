#include "mpi_shim/rma/shared_memory.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "mpi_shim/collectives/internal.hpp"
#include "mpi_shim/core/rank_state.hpp"
#include "mpi_shim/errors/mistake.hpp"
#include "simcore/protocol/port.hpp"

namespace mpisim::shim {
namespace {

constexpr std::size_t kLargestCopiedMebibytes = 64;

struct StoresHeader {
  std::int32_t waiter = 0;      // who is told once they have been applied
  std::int16_t asksForOwn = 0;  // it has no changes, and asks the receiver to send its own
  SeenWrites senderWrites = SeenWrites::None;
  std::uint8_t unused = 0;
};

// Followed by the old bytes, then the new.
struct Change {
  std::size_t offset = 0;
  std::size_t length = 0;
};

}  // namespace

// One for each peer, so that the search does not branch on the order of their changes.
class SharedMemory::Listener final : public Service {
 public:
  Listener(SharedMemory& memory, int peer) : Service(memory.comm_, Topic::Stores), memory_(memory) {
    listen(peer);
  }

 private:
  void serve(int peer, Bytes message) override {
    const auto header = readAs<StoresHeader>(message);
    if (header.asksForOwn != 0) memory_.sendChanges(header.waiter, origin());
    memory_.applyChanges(message.subspan(sizeof header), peer, header.senderWrites, origin());
    tell(memory_.comm_, header.waiter, Topic::StoresSeen, {}, origin());
    listen(peer);
  }

  SharedMemory& memory_;
};

SharedMemory::SharedMemory(Communicator& comm, std::size_t size) : comm_(comm) {
  if (!port::exploring()) {
    block_.emplace(comm, size);
    base_ = block_->base();
    return;
  }
  if (size > kLargestCopiedMebibytes << 20) {
    port::refuse(fmt::format("`check` supports shared windows of up to {} MiB, and this one has {} bytes. "
                             "Check a smaller problem, or use `run`.",
                             kLargestCopiedMebibytes, size),
                 currentOrigin());
  }
  base_ = static_cast<std::byte*>(std::calloc(size, 1));
  published_.resize(size);
  for (int peer = 0; peer < comm.size(); ++peer)
    listeners_.push_back(std::make_unique<Listener>(*this, peer));
}

SharedMemory::~SharedMemory() {
  if (isCopied()) std::free(base_);
}

void SharedMemory::publish() {
  if (published_.empty() || std::memcmp(base_, published_.data(), published_.size()) == 0) return;
  sendChanges(comm_.rank, currentOrigin());
  tell(comm_, comm_.rank, Topic::StoresSeen, {}, currentOrigin());
  awaitEveryone();
}

void SharedMemory::publishFor(int owner) {
  tell(comm_, owner, Topic::Stores, asBytes(StoresHeader{comm_.rank, 1}), currentOrigin());
  awaitEveryone();
}

void SharedMemory::awaitEveryone() {
  std::vector<int> everyone(comm_.size());
  std::iota(everyone.begin(), everyone.end(), 0);
  Expected(comm_, everyone, Topic::StoresSeen, ReceiveRole::ServiceReply).wait();
}

void SharedMemory::sendChanges(int waiter, const Origin& origin) {
  Message message = messageOf(asBytes(StoresHeader{waiter, 0, own_->seenWrites()}));
  const std::size_t size = published_.size();
  for (std::size_t begin = 0, end = 0;; begin = end) {
    begin = std::mismatch(base_ + begin, base_ + size, published_.data() + begin).first - base_;
    if (begin == size) break;
    for (end = begin; end < size && base_[end] != published_[end];) ++end;
    append(message, asBytes(Change{begin, end - begin}));
    append(message, {published_.data() + begin, end - begin});
    append(message, {base_ + begin, end - begin});
    std::copy(base_ + begin, base_ + end, published_.data() + begin);
  }
  for (int peer = 0; peer < comm_.size(); ++peer) {
    if (peer != comm_.rank) tell(comm_, peer, Topic::Stores, message, origin);
  }
}

void SharedMemory::applyChanges(Bytes changes, int peer, SeenWrites peerWrites, const Origin& origin) {
  const bool crossingIsRace = std::max(peerWrites, own_->seenWrites()) == SeenWrites::Plain;
  while (!changes.empty()) {
    const auto change = readAs<Change>(changes);
    const std::byte* before = changes.data() + sizeof change;
    for (std::byte* copy : {base_, published_.data()}) {
      if (!crossingIsRace && std::memcmp(copy + change.offset, before, change.length) != 0) {
        port::refuse(fmt::format("Rank {} and another store to byte {} of a shared window with no MPI "
                                 "synchronisation between them. That is a data race unless they use the "
                                 "processor's atomic instructions, which `check` cannot follow. Use "
                                 "MPI_Fetch_and_op or MPI_Win_lock, or use `run`.",
                                 peer, change.offset),
                     origin);
      }
      std::memcpy(copy + change.offset, before + change.length, change.length);
    }
    changes = changes.subspan(sizeof change + 2 * change.length);
  }
}

}  // namespace mpisim::shim
