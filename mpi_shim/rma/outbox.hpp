// The origin's side of a window: accesses wait here until a synchronisation call sends them, and what
// they fetch lands only when they complete. That is the latest that MPI allows, so a program that counts
// on anything sooner fails on every run.
#pragma once

#include <list>
#include <map>

#include "mpi_shim/core/request.hpp"
#include "mpi_shim/rma/batch.hpp"

namespace mpisim::shim {

// One call of the Put and Get family, with checked arguments.
struct Transfer {
  AccessHeader header;
  int target = 0;
  Buffer layout;                 // the target's count and datatype
  std::span<const Buffer> sent;  // at the origin
  Buffer result;                 // if it fetches
};

class Outbox {
 public:
  // A buffer at the origin that belongs to an access.
  struct Loan {
    Buffer buffer;
    Ref<const Datatype> type;
    Origin origin;
    std::uint64_t checksum = 0;
    MPI_Count landingBytes = 0;  // of the reply
    std::uint32_t variable = 0;  // from localVariableAt
    bool watched = false;
    bool atomic = false;
    std::unique_ptr<BufferGuard> guard;
  };

  class AccessRequest;

  // A batch that has been sent.
  struct Flight {
    std::vector<Loan> loans;
    RequestId reply = 0;
    bool awaitsReply = false;
    bool checked = false;  // its loans, by the call that completes it
    AccessRequest* request = nullptr;
  };

  // What is under way to one target.
  struct Link {
    Message batch;
    std::vector<Loan> loans;
    std::list<Flight> flights;
    Origin first;  // of the accesses that have not completed
    std::uint64_t extraBytes = 0;
    bool needsReply = false;
    bool showsOrder = false;
    bool unconfirmed = false;  // nothing will tell when the last batch has taken effect
  };

  explicit Outbox(const Communicator& comm) : comm_(comm) {}

  void add(const Transfer& transfer);
  // Sends what is queued for the target, even if that is nothing. It asks for a reply if it needs one.
  void send(int target, Topic topic, BatchHeader envelope);
  // As send, for accesses whose buffers stay on loan.
  void sendEarly(int target, BatchHeader envelope);
  // As send, and the request completes those accesses at the origin.
  void sendWithRequest(int target, BatchHeader envelope, ErrorSource& window, MPI_Request& handle);
  // Waits for the replies to what was sent, and gives the buffers back to the program.
  void complete(std::span<const int> targets);
  // Forgets targets that are known to have everything.
  void forget(std::span<const int> targets);

  // Null if nothing is under way.
  const Link* find(int target) const;
  std::vector<int> targets() const;
  bool empty() const { return links_.empty(); }
  const Origin& firstPending() const { return links_.begin()->second.first; }

 private:
  Flight& launch(int target, Topic topic, BatchHeader envelope, AccessRequest* request);

  const Communicator& comm_;
  std::map<int, Link> links_;
};

}  // namespace mpisim::shim
