// What an MPI_Request stands for. Each family of calls derives its own kinds.
//
//   auto request = std::make_unique<MyRequest>(comm);
//   request->watch(buffer, Access::Writes);
//   startRequest(std::move(request), handle);
#pragma once

#include <memory>
#include <utility>

#include "mpi_shim/core/handles.hpp"
#include "mpi_shim/core/rank_state.hpp"
#include "mpi_shim/misuse/buffer_watch.hpp"
#include "simcore/protocol/port.hpp"

namespace mpisim::shim {

// Two ids of each thread that no Request has, for calls that post an operation and wait for it before they
// return.
inline RequestId blockingRequest() { return rankState().blockingRequests[0]; }
inline RequestId secondBlockingRequest() { return rankState().blockingRequests[1]; }

// Further ids for the port, which belong to no MPI_Request.
RequestId reserveRequestId();
void freeRequestId(RequestId id);

// Waits for one operation of the current call. The answer lasts until the next call that blocks.
inline const Completion& awaitCompletion(RequestId id = blockingRequest()) {
  const Completion& completion = port::wait(WaitFor::All, {&id, 1}, currentOrigin()).front();
  noteHearingFromOthers();
  return completion;
}

class Request {
 public:
  enum class State : std::uint8_t {
    Inactive,  // persistent, and not started
    Active,
    Done,  // complete() has run, but the program has not yet been told
  };

  // Takes an id and remembers the current call. `source` takes its errors, and may be null.
  explicit Request(ErrorSource* source);
  virtual ~Request();
  Request(const Request&) = delete;
  Request& operator=(const Request&) = delete;

  // Posts an operation to the port under `id`, or calls port::completed. Must not block.
  virtual void start() = 0;
  // Takes the completion of `awaited`: delivers the data and fills in `status`, which starts empty.
  // Returns false if the request has a further stage, which is then pending under `awaited`.
  // It may reject, and must not block.
  virtual bool complete(const Completion& completion, MPI_Status& status) = 0;
  // By default these two are rejected while the request is active, as for collectives.
  virtual void cancel();
  // MPI_Request_free of an active request. Returns false if the request must live on until it completes.
  virtual bool abandon();
  // Runs when the program is told of the completion, once the port's answers are no longer needed.
  virtual void conclude(MPI_Status& /*status*/, bool /*keepsRequest*/) {}

  // Has the buffer checked for misuse whenever the request is active, and keeps its datatype alive.
  void watch(const Buffer& buffer, Access access) { watches.add(*this, buffer, access); }
  Origin origin() const { return call.origin(); }
  bool isOverwritten() const { return overwrittenBy.callId != 0; }

  const RequestId id;
  RequestId awaited;  // `id` at each start
  State state = State::Inactive;
  bool persistent = false;
  bool abandoned = false;  // its handle has been freed
  bool listed = false;     // while a list of requests is searched for duplicates
  CallRecord call;
  Ref<ErrorSource> errorSource;
  const MPI_Request* storedAt = nullptr;  // where the program had its handle put
  Origin overwrittenBy;                   // the call that put another handle there, if any
  MPI_Status result{};                    // while Done
  BufferWatches watches;
};

// Starts the request and stores its handle.
void startRequest(std::unique_ptr<Request> request, MPI_Request& handle);
// Stores the handle of a persistent request, which MPI_Start starts.
void keepPersistentRequest(std::unique_ptr<Request> request, MPI_Request& handle);
// Stores the handle of a request whose work is already done. `status` may be null.
void startFinishedRequest(ErrorSource* source, const MPI_Status* status, MPI_Request& handle);

// Where costly checks are on, the handles of requests are stamped.
Request* findStampedRequest(MPI_Request handle);
// Null unless it is the handle of a request, freed ones that live on included.
inline Request* findRequest(MPI_Request handle) {
  if (rankState().thorough) [[unlikely]]
    return findStampedRequest(handle);
  return rankState().requests.find(valueOf(handle) - firstHandleOf(HandleKind::Request));
}
// Runs start() and makes the request active.
void activate(Request& request);
// Passes it the completion of `awaited`. Afterwards it is Done, unless it has a further stage.
void advance(Request& request, const Completion& completion);
// Completes those that the program has freed, as far as their operations have finished.
void finishAbandonedRequests();
std::string describeRequest(RequestId id);

// An operation that the rank itself completes later, by opening it.
void postLatch(RequestId id, const Origin& origin);
void openLatch(RequestId id);

}  // namespace mpisim::shim
