#include "mpi_shim/misuse/leaks.hpp"

#include <fmt/core.h>

#include <set>

#include "mpi_shim/core/names.hpp"
#include "mpi_shim/core/request.hpp"
#include "mpi_shim/errors/mistake.hpp"

namespace mpisim::shim {
namespace {

// A loop may leave thousands from one line, which are one mistake.
class Sites {
 public:
  bool isNew(Address site) { return seen_.insert(site).second; }

 private:
  std::set<Address> seen_;
};

Mistake overwritten(const Request& request) {
  Mistake mistake{
      .code = "request-overwritten",
      .message = fmt::format("the request of {} is overwritten by a later one, so it is never completed",
                             request.call.info->name),
      .fix =
          "Keep each request in its own variable or array element, and complete all of them, as with "
          "MPI_Waitall.",
      .places = {placeOf(request.call, "this request is lost")}};
  if (request.overwrittenAt != request.call.site) {
    mistake.places.push_back(placeOf(rankState().world.rank,
                                     {request.overwrittenAt, request.overwrittenBy->id},
                                     "this call stores its own in the same variable"));
  }
  return mistake;
}

Mistake neverCompleted(const Request& request) {
  return {
      .code = "request-not-completed",
      .message = fmt::format("the request of {} is still pending at MPI_Finalize", request.call.info->name),
      .fix =
          "Complete it with MPI_Wait, or with an MPI_Test that succeeds. If its message may never come, "
          "call MPI_Cancel and then MPI_Wait.",
      .places = {placeOf(request.call, "the request is made here"), here("and is not complete by here")}};
}

const char* freeingCall(HandleKind kind) {
  constexpr std::array kCalls = {"MPI_Comm_free",       "MPI_Type_free",   "MPI_Op_free",    "MPI_Group_free",
                                 "MPI_Info_free",       "MPI_Win_free",    "MPI_File_close", "MPI_Mrecv",
                                 "MPI_Errhandler_free", "MPI_Request_free"};
  return kCalls[static_cast<std::size_t>(kind)];
}

void warnOfLeak(HandleKind kind, const Origin& created) {
  reportWarning({.code = "handle-not-freed",
                 .message = fmt::format("the {} from {} is never freed", nounFor(kind), created.call()),
                 .fix = fmt::format("Call {} when it is no longer needed.", freeingCall(kind)),
                 .places = {placeOf(rankState().world.rank, created, "it is made here")}});
}

void reportLostMessage(const Origin& probe) {
  reportError({.code = "request-not-completed",
               .message = fmt::format("the message that {} matched is never received", probe.call()),
               .fix = "Receive it with MPI_Mrecv. No other receive can get it.",
               .places = {placeOf(rankState().world.rank, probe, "it is matched here")}});
}

}  // namespace

void reportPendingRequests() {
  Sites sites;
  // A line with an overwritten request is blamed for that, rather than for its last one.
  for (const bool wantsOverwritten : {true, false}) {
    for (const Request* request : rankState().requests.items()) {
      if (request == nullptr || request->abandoned || request->state != Request::State::Active) continue;
      if ((request->overwrittenBy != nullptr) != wantsOverwritten || !sites.isNew(request->call.site))
        continue;
      reportError(wantsOverwritten ? overwritten(*request) : neverCompleted(*request));
    }
  }
}

void reportLeakedHandles() {
  Sites sites;
  for (const Object* object : rankState().objects.items()) {
    if (object == nullptr || !object->mustBeFreed || !sites.isNew(object->created.site)) continue;
    object->kind == HandleKind::Message ? reportLostMessage(object->created)
                                        : warnOfLeak(object->kind, object->created);
  }
  for (const Request* request : rankState().requests.items()) {
    if (request == nullptr || request->abandoned || request->state == Request::State::Active) continue;
    if (sites.isNew(request->call.site)) warnOfLeak(HandleKind::Request, request->origin());
  }
}

}  // namespace mpisim::shim
