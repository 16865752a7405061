#include "mpi_shim/core/request.hpp"

#include <fmt/core.h>

#include "mpi_shim/core/handles.hpp"
#include "mpi_shim/core/status.hpp"
#include "mpi_shim/errors/mistake.hpp"
#include "mpi_shim/threads/levels.hpp"
#include "simcore/protocol/port.hpp"

namespace mpisim::shim {
namespace {

class FinishedRequest final : public Request {
 public:
  FinishedRequest(ErrorSource* source, const MPI_Status& status) : Request(source), status_(status) {}

  void start() override { port::completed(id, origin()); }
  bool complete(const Completion& /*completion*/, MPI_Status& status) override {
    status = status_;
    return true;
  }
  void cancel() override {}
  bool abandon() override {
    port::release(id);
    return true;
  }

 private:
  MPI_Status status_;
};

[[gnu::noinline]] MPI_Request stampedHandleOf(const Request& request) {
  return handleFrom<MPI_Request>(firstHandleOf(HandleKind::Request) + stampedId(request.id, request.call));
}

void storeHandle(Request& request, MPI_Request& handle) {
  // A copy of the old handle may exist, so this only explains a request that is never completed.
  if (Request* previous = findRequest(handle); previous != nullptr && previous->storedAt == &handle) {
    previous->overwrittenBy = request.origin();
    previous->storedAt = nullptr;
  }
  request.storedAt = &handle;
  handle = rankState().thorough ? stampedHandleOf(request)
                                : handleFrom<MPI_Request>(handleFor(HandleKind::Request, request.id));
}

[[noreturn]] void rejectWhileActive(const Request& request, const char* verb) {
  reject(MPI_ERR_REQUEST,
         {.code = "invalid-argument",
          .message = fmt::format("an active request from {} cannot be {}", request.call.info->name, verb),
          .fix = "Complete the request with MPI_Wait.",
          .places = {here(), placeOf(request.call, "the request is made here")}});
}

ContextId latchContext() { return deriveContext(0, valueOf(MPI_REQUEST_NULL)); }

}  // namespace

Request* findStampedRequest(MPI_Request handle) {
  Request* request = rankState().requests.find(idOf(HandleKind::Request, valueOf(handle)));
  return request != nullptr && stampedHandleOf(*request) == handle ? request : nullptr;
}

RequestId reserveRequestId() { return rankState().requests.add(nullptr); }
void freeRequestId(RequestId id) { rankState().requests.remove(id); }

Request::Request(ErrorSource* source)
    : id(rankState().requests.add(this)), awaited(id), call(currentCall().record), errorSource(source) {}

Request::~Request() {
  watches.drop();
  if (abandoned) --rankState().abandonedRequests;
  freeRequestId(id);
}

void Request::cancel() { rejectWhileActive(*this, "cancelled"); }
bool Request::abandon() { rejectWhileActive(*this, "freed"); }

void activate(Request& request) {
  request.awaited = request.id;
  request.start();
  request.state = Request::State::Active;
  request.watches.begin();
}

void advance(Request& request, const Completion& completion) {
  if (request.state == Request::State::Done) return;
  request.watches.end();
  request.result = kEmptyStatus;
  // The request's own handler takes its errors.
  Ref<ErrorSource>& errorSource = currentCall().errorSource;
  if (errorSource != request.errorSource) errorSource = request.errorSource;
  try {
    if (!request.complete(completion, request.result)) return;
  } catch (const CallFailed& failure) {
    request.result.MPI_ERROR = failure.errorCode;
  }
  request.state = Request::State::Done;
}

void startRequest(std::unique_ptr<Request> request, MPI_Request& handle) {
  activate(*request);
  storeHandle(*request.release(), handle);
}

void keepPersistentRequest(std::unique_ptr<Request> request, MPI_Request& handle) {
  request->persistent = true;
  storeHandle(*request.release(), handle);
}

void startFinishedRequest(ErrorSource* source, const MPI_Status* status, MPI_Request& handle) {
  startRequest(std::make_unique<FinishedRequest>(source, status != nullptr ? *status : kEmptyStatus), handle);
}

void finishAbandonedRequests() {
  RankState& state = rankState();
  std::vector<Request*> requests;
  std::vector<RequestId> ids;
  for (Request* request : state.requests.items()) {
    if (request == nullptr || !request->abandoned) continue;
    requests.push_back(request);
    ids.push_back(request->awaited);
  }
  for (const Completion& completion : port::wait(WaitFor::Finished, ids, currentOrigin())) {
    advance(*requests[completion.position], completion);
    state.heardFromOthers = true;
  }
  for (Request* request : requests) {
    if (request->state == Request::State::Done) delete request;
  }
}

std::string describeRequest(RequestId id) {
  const IdTable<Request>& requests = rankState().requests;
  const Request* request = requests.find(id);
  if (request == nullptr) {
    const auto awaits = [id](const Request* other) { return other != nullptr && other->awaited == id; };
    const auto found = std::find_if(requests.items().begin(), requests.items().end(), awaits);
    if (found != requests.items().end()) request = *found;
  }
  if (request == nullptr) {
    const Call* call = threads::callBlockedOn(id);
    return call != nullptr ? call->record.describe() : "";
  }
  if (!request->isOverwritten()) return request->call.describe();
  return fmt::format("{}, whose request was overwritten by a later {}", request->call.describe(),
                     request->overwrittenBy.call());
}

void postLatch(RequestId id, const Origin& origin) {
  port::receive({.request = id,
                 .source = port::rank(),
                 .context = latchContext(),
                 .tag = static_cast<int>(id),
                 .role = ReceiveRole::Latch,
                 .origin = origin});
}

void openLatch(RequestId id) {
  port::send({.destination = port::rank(),
              .context = latchContext(),
              .tag = static_cast<int>(id),
              .mode = SendMode::Immediate,
              .origin = currentOrigin()},
             {});
}

}  // namespace mpisim::shim
