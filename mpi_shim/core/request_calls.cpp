// Starting, cancelling and freeing requests, generalised requests, and statuses.
#include <fmt/core.h>

#include <set>
#include <typeindex>

#include "mpi_shim/api/requests.hpp"
#include "mpi_shim/core/request.hpp"
#include "mpi_shim/core/status.hpp"
#include "mpi_shim/errors/mistake.hpp"
#include "mpi_shim/misuse/checks.hpp"
#include "mpi_shim/p2p/messages.hpp"
#include "simcore/protocol/port.hpp"

namespace mpisim::shim {
namespace {

// The request behind a checked handle, whose error handler takes the call's errors from here on.
Request& enterRequest(MPI_Request handle) {
  Request& request = *findRequest(handle);
  currentCall().errorSource = request.errorSource;
  return request;
}

[[noreturn]] void rejectRequest(const Request& request, std::string message, std::string fix) {
  reject(MPI_ERR_REQUEST, {.code = "invalid-argument",
                           .message = std::move(message),
                           .fix = std::move(fix),
                           .places = {here(), placeOf(request.call, "the request is made here")}});
}

// Whether two of the requests could fit the same partner, so that the order of starting them matters.
bool compete(std::span<const MPI_Request> handles) {
  std::set<std::tuple<std::type_index, const ErrorSource*, int, int>> envelopes;
  for (MPI_Request handle : handles) {
    const auto* request = dynamic_cast<const MessageRequest*>(findRequest(handle));
    if (request == nullptr || request->envelope().peer == MPI_PROC_NULL) continue;
    const auto [peer, tag] = request->envelope();
    if (peer == MPI_ANY_SOURCE || tag == MPI_ANY_TAG) return handles.size() > 1;
    if (!envelopes.emplace(typeid(*request), request->errorSource.get(), peer, tag).second) return true;
  }
  return false;
}

struct GeneralisedCallbacks {
  MPI_Grequest_query_function* query;
  MPI_Grequest_free_function* free;
  MPI_Grequest_cancel_function* cancel;
  void* extraState;
};

class GeneralisedRequest final : public Request {
 public:
  explicit GeneralisedRequest(const GeneralisedCallbacks& callbacks)
      : Request(nullptr), callbacks_(callbacks) {}

  void start() override { postLatch(id, origin()); }
  bool complete(const Completion& /*completion*/, MPI_Status& /*status*/) override { return true; }

  void conclude(MPI_Status& status, bool keepsRequest) override {
    const int queried = callbacks_.query != nullptr ? callbacks_.query(callbacks_.extraState, &status) : 0;
    status.MPI_ERROR = MPI_SUCCESS;
    if (!keepsRequest) freeState();
    passOn(queried, "query");
  }

  void cancel() override {
    if (callbacks_.cancel != nullptr)
      passOn(callbacks_.cancel(callbacks_.extraState, declaredComplete_), "cancel");
  }

  bool abandon() override {
    if (!declaredComplete_) return false;
    port::release(id);
    freeState();
    return true;
  }

  void declareComplete() {
    if (declaredComplete_) rejectRequest(*this, "the request is already complete", "Complete it once.");
    declaredComplete_ = true;
    if (!abandoned) {
      // Opening the latch would take time, in which a test could miss.
      port::release(id);
      return port::completed(id, origin());
    }
    const std::unique_ptr<Request> self(this);
    abandon();
  }

 private:
  void freeState() const {
    if (callbacks_.free != nullptr) passOn(callbacks_.free(callbacks_.extraState), "free");
  }

  static void passOn(int errorCode, const char* callback) {
    if (errorCode == MPI_SUCCESS) return;
    rejectArgument(errorCode, fmt::format("the request's {} function returned error {}", callback, errorCode),
                   "Return MPI_SUCCESS from the function unless it fails.");
  }

  GeneralisedCallbacks callbacks_;
  bool declaredComplete_ = false;
};

// The bytes of the first `elements` basic types in an array of `type`.
MPI_Count bytesOfElements(const Datatype& type, MPI_Count elements) {
  if (type.sequence.elements == 0) return 0;
  MPI_Count bytes = elements / type.sequence.elements * type.size;
  MPI_Count left = elements % type.sequence.elements;
  for (const Block& block : type.blocks) {
    const MPI_Count taken = std::min(left, block.length * block.repeat * block.type->sequence.elements);
    if (taken > 0) bytes += bytesOfElements(*block.type, taken);
    left -= taken;
  }
  return bytes;
}

}  // namespace

namespace api {

void Start(MPI_Request& handle) {
  Request& request = enterRequest(handle);
  if (!request.persistent) {
    rejectRequest(request, fmt::format("the request from {} is not persistent", request.call.info->name),
                  "Start only requests from calls such as MPI_Send_init. The others start by themselves.");
  }
  if (request.state != Request::State::Inactive) {
    rejectRequest(request, "the request is started while it is still active",
                  "Complete it with MPI_Wait before starting it again.");
  }
  activate(request);
}

void Startall(int count, MPI_Request array_of_requests[]) {
  check::array(array_of_requests, count, sizeof(MPI_Request), "array_of_requests");
  const bool backwards = rankState().thorough && compete(std::span(array_of_requests, count)) &&
                         port::machineHas(Variation::StartsInOtherOrder);
  for (int i = 0; i < count; ++i) {
    MPI_Request& handle = array_of_requests[backwards ? count - 1 - i : i];
    check::handle(HandleKind::Request, valueOf(handle), "an element of array_of_requests");
    Start(handle);
  }
}

void Cancel(MPI_Request& handle) {
  Request& request = enterRequest(handle);
  if (request.state == Request::State::Inactive) {
    rejectRequest(request, "the request is not active, so there is nothing to cancel",
                  "Cancel a persistent request between MPI_Start and its completion.");
  }
  if (request.state == Request::State::Active) request.cancel();
}

void Request_free(MPI_Request& handle) {
  Request& request = enterRequest(handle);
  const bool gone = request.state != Request::State::Active || request.abandon();
  handle = MPI_REQUEST_NULL;
  if (gone) {
    const std::unique_ptr<Request> freed(&request);
    if (request.state != Request::State::Done) return;
    port::release(request.id);
    request.conclude(request.result, false);
  } else {
    request.abandoned = true;
    request.watches.drop();
    ++rankState().abandonedRequests;
  }
}

void Grequest_start(MPI_Grequest_query_function* query_fn, MPI_Grequest_free_function* free_fn,
                    MPI_Grequest_cancel_function* cancel_fn, void* extra_state, MPI_Request& request) {
  const GeneralisedCallbacks callbacks{query_fn, free_fn, cancel_fn, extra_state};
  startRequest(std::make_unique<GeneralisedRequest>(callbacks), request);
}

void Grequest_complete(MPI_Request handle) {
  if (auto* request = dynamic_cast<GeneralisedRequest*>(findRequest(handle)))
    return request->declareComplete();
  check::handle(HandleKind::Request, valueOf(handle), "request");
  rejectRequest(*findRequest(handle), "the request is not from MPI_Grequest_start",
                "Complete it with MPI_Wait.");
}

void Get_count(const MPI_Status* status, const Datatype& datatype, MPI_Count& count) {
  const MPI_Count bytes = statusBytes(*status);
  if (datatype.size == 0) {
    count = bytes == 0 ? 0 : MPI_UNDEFINED;
  } else {
    count = bytes % datatype.size == 0 ? bytes / datatype.size : MPI_UNDEFINED;
  }
}

void Get_elements(const MPI_Status* status, const Datatype& datatype, MPI_Count& count) {
  MPI_Count leftOver = 0;
  const MPI_Count elements = datatype.sequenceOf(statusBytes(*status), &leftOver).elements;
  count = leftOver == 0 ? elements : MPI_UNDEFINED;
}

void Status_set_elements(MPI_Status* status, const Datatype& datatype, MPI_Count count) {
  check::count(count, "count");
  setStatusBytes(*status, bytesOfElements(datatype, count));
}

void Test_cancelled(const MPI_Status* status, int& flag) { flag = statusCancelled(*status); }
void Status_set_cancelled(MPI_Status* status, int flag) { setStatusCancelled(*status, flag != 0); }
void Status_get_source(const MPI_Status* status, int& source) { source = status->MPI_SOURCE; }
void Status_get_tag(const MPI_Status* status, int& tag) { tag = status->MPI_TAG; }
void Status_get_error(const MPI_Status* status, int& error) { error = status->MPI_ERROR; }
void Status_set_source(MPI_Status* status, int source) { status->MPI_SOURCE = source; }
void Status_set_tag(MPI_Status* status, int tag) { status->MPI_TAG = tag; }
void Status_set_error(MPI_Status* status, int error) { status->MPI_ERROR = error; }

}  // namespace api
}  // namespace mpisim::shim
