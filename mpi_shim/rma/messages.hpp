// The messages that windows and files exchange behind the program's back, each in its own communicator.
#pragma once

#include <vector>

#include "mpi_shim/core/communicator.hpp"
#include "simcore/protocol/operations.hpp"

namespace mpisim::shim {

enum class Topic : int {
  Passive,      // locks, and the accesses under them
  Rival,        // the sender takes exclusive locks on the receiver's window
  Reply,        // what a batch of accesses fetched
  Fence,        // the accesses of a fence epoch
  Post,         // MPI_Win_post has been called
  Exposed,      // accesses after MPI_Win_start whose origin waits for a reply
  Complete,     // MPI_Win_complete, with the accesses that need no reply
  Stores,       // changes to shared memory
  StoresSeen,   // they have been applied
  FilePointer,  // a step of a file's shared pointer
};

using Message = std::vector<std::byte>;

inline void append(Message& message, Bytes bytes) {
  message.insert(message.end(), bytes.begin(), bytes.end());
}
inline Message messageOf(Bytes bytes) { return {bytes.begin(), bytes.end()}; }

// `peer` is a rank of `comm`. `extraBytes` take time on the network but travel by other means.
void tell(const Communicator& comm, int peer, Topic topic, Bytes data, const Origin& origin,
          std::uint64_t extraBytes = 0);
void expect(RequestId id, const Communicator& comm, int peer, Topic topic, ReceiveRole role);
// Lets other ranks run and this rank's services answer them, as a missed poll does.
void giveWay();

// One receive from each of several peers.
class Expected {
 public:
  Expected(const Communicator& comm, std::span<const int> peers, Topic topic, ReceiveRole role);
  ~Expected();
  Expected(const Expected&) = delete;
  Expected& operator=(const Expected&) = delete;

  // The answers last until the next call that blocks.
  std::span<const Completion> wait();
  // False if they have not all arrived.
  bool test(std::span<const Completion>& arrived);

 private:
  std::vector<RequestId> ids_;
};

// Answers messages while its rank is blocked in, or polls, any call.
class Service {
 public:
  Service(const Communicator& comm, Topic topic);
  virtual ~Service();
  Service(const Service&) = delete;
  Service& operator=(const Service&) = delete;

  // Accepts one message, from a rank of the communicator or from MPI_ANY_SOURCE.
  void listen(int peer);

 protected:
  // Must not block.
  virtual void serve(int peer, Bytes message) = 0;
  // The call that set the service up, in whose name it speaks.
  const Origin& origin() const { return origin_; }

 private:
  static void dispatch(const Completion& message);

  const Communicator& comm_;
  const Origin origin_;
  const Topic topic_;
  const RequestId id_;
  bool listening_ = false;
};

}  // namespace mpisim::shim
