#include "mpi_shim/misuse/leaks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "mpi_shim/core/names.hpp"
#include "mpi_shim/core/request.hpp"
#include "mpi_shim/errors/mistake.hpp"
#include "simcore/process/own_process.hpp"

namespace mpisim::shim {
namespace {

Mistake overwritten(const Request& request) {
  Mistake mistake{
      .code = "request-overwritten",
      .message = fmt::format("the request of {} is overwritten by a later one, so it is never completed",
                             request.call.info->name),
      .fix =
          "Keep each request in its own variable or array element, and complete all of them, as with "
          "MPI_Waitall.",
      .places = {placeOf(request.call, "this request is lost")}};
  if (request.overwrittenBy.site != request.call.site) {
    mistake.places.push_back(placeOf(rankState().world.rank, request.overwrittenBy,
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

struct Leak {
  HandleKind kind;
  Origin created;
  std::size_t count = 0;
};

void warnOf(const Leak& leak) {
  const RankId rank = rankState().world.rank;
  const char* noun = nounFor(leak.kind);
  const char* call = leak.created.call();
  reportWarning({.code = "handle-not-freed",
                 .message = leak.count == 1 ? fmt::format("the {} from {} is never freed", noun, call)
                                            : fmt::format("{} {}s from {} are never freed on rank {}",
                                                          leak.count, noun, call, rank),
                 .fix = fmt::format("Call {} when {} is no longer needed.", freeingCall(leak.kind),
                                    leak.count == 1 ? "it" : "each"),
                 .places = {placeOf(rank, leak.created,
                                    leak.count == 1 ? "it is made here"
                                                    : fmt::format("all {} are made here", leak.count))}});
}

void reportLostMessage(const Origin& probe) {
  reportError({.code = "request-not-completed",
               .message = fmt::format("the message that {} matched is never received", probe.call()),
               .fix = "Receive it with MPI_Mrecv. No other receive can get it.",
               .places = {placeOf(rankState().world.rank, probe, "it is matched here")}});
}

}  // namespace

void reportPendingRequests() {
  std::vector<const Request*> pending;
  // A loop may leave thousands from one line, which are one mistake.
  std::map<Address, std::size_t> counts;
  for (const Request* request : rankState().requests.items()) {
    if (request == nullptr || request->abandoned || request->state != Request::State::Active) continue;
    pending.push_back(request);
    ++counts[request->call.site];
  }
  // A line with an overwritten request is blamed for that, rather than for its last one.
  std::stable_partition(pending.begin(), pending.end(),
                        [](const Request* request) { return request->isOverwritten(); });
  for (const Request* request : pending) {
    const std::size_t count = std::exchange(counts[request->call.site], 0);
    if (count == 0) continue;
    Mistake mistake = request->isOverwritten() ? overwritten(*request) : neverCompleted(*request);
    if (count > 1)
      mistake.notes.push_back(
          fmt::format("Rank {} leaves {} requests from this line pending.", rankState().world.rank, count));
    reportError(std::move(mistake));
  }
}

void reportLeakedHandles() {
  std::vector<Leak> leaks;
  std::map<Address, std::size_t> bySite;
  const auto add = [&](HandleKind kind, const Origin& created) {
    const auto [known, isNew] = bySite.try_emplace(created.site, leaks.size());
    if (isNew) leaks.push_back({kind, created});
    ++leaks[known->second].count;
  };
  for (const Object* object : rankState().objects.items()) {
    if (object != nullptr && object->mustBeFreed) add(object->kind, object->created);
  }
  for (const Request* request : rankState().requests.items()) {
    if (request != nullptr && !request->abandoned && request->state != Request::State::Active)
      add(HandleKind::Request, request->origin());
  }
  for (const Leak& leak : leaks) {
    if (leak.kind == HandleKind::Message) {
      reportLostMessage(leak.created);
    } else if (!script::isThisRank()) {
      // Python programs leave their handles to the garbage collector, and so does mpi4py.
      warnOf(leak);
    }
  }
}

}  // namespace mpisim::shim
