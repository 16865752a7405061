#include "mpi_shim/threads/levels.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "mpi_shim/core/names.hpp"
#include "mpi_shim/errors/mistake.hpp"
#include "mpi_shim/thread_races/race_watch.hpp"
#include "mpi_shim/threads/mpi_waits.hpp"
#include "mpi_shim/threads/turns.hpp"
#include "simcore/protocol/port.hpp"

namespace mpisim::threads {
namespace {

using shim::Call;

// MPI 4.1, 11.6: these are safe in any thread at any level, as are those that need no MPI_Init.
bool isAlwaysAllowed(std::string_view call) {
  return call == "MPI_Query_thread" || call == "MPI_Is_thread_main" || call == "MPI_Pcontrol";
}

// Another thread's call that has begun and fits.
const Context* otherThreadIn(auto fits) {
  for (const Context* thread : scheduler().all()) {
    if (thread != nullptr && thread->call != nullptr && thread->call->hasBegun && fits(*thread))
      return thread;
  }
  return nullptr;
}

Place placeOfThread(const Context& thread, const char* doing) {
  return {{port::rank()},
          scheduler().stackOf(thread.id),
          thread.call->record.describe(),
          fmt::format("thread {} {}", thread.id, doing)};
}

// The call of another thread that is still going on, or under `check` could be.
std::optional<Place> rivalCall(const void* object, auto fits) {
  if (const Context* other = otherThreadIn(fits)) return placeOfThread(*other, "is still here");
  const std::optional<ThreadAccess> rival = rivalUseOf(object);
  if (!rival) return std::nullopt;
  return Place{
      {port::rank()}, {rival->site}, "", fmt::format("thread {} may still be here", rival->epoch.thread)};
}

Place ownPlace() { return shim::here(fmt::format("thread {} calls it", currentId())); }

Place placeOfInit(const char* level) {
  return shim::placeOf(port::rank(), shim::rankState().phaseBegan, fmt::format("this gives {}", level));
}

void rejectOtherThread(const char* level) {
  shim::reportError(
      {.code = "thread-level",
       .message = fmt::format("{} is called by thread {}, but with {} only the main thread may call MPI",
                              shim::currentCallName(), currentId(), level),
       .fix =
           "Make the call outside the parallel part or under `omp master`. Or start with MPI_Init_thread, "
           "and ask for MPI_THREAD_SERIALIZED if threads call MPI one at a time, else MPI_THREAD_MULTIPLE.",
       .places = {ownPlace(), placeOfInit(level)}});
}

void rejectOverlap(const Place& other) {
  shim::reportError(
      {.code = "thread-level",
       .message =
           fmt::format("{} is called while another thread is in MPI, which MPI_THREAD_SERIALIZED forbids",
                       shim::currentCallName()),
       .fix = "Ask MPI_Init_thread for MPI_THREAD_MULTIPLE, or hold one lock around every MPI call.",
       .places = {ownPlace(), other, placeOfInit("MPI_THREAD_SERIALIZED")}});
}

void checkFinalize() {
  if (currentId() != shim::rankState().mainThread) {
    shim::stopWithError(
        {.code = "thread-level",
         .message = fmt::format("MPI_Finalize is called by thread {}, which did not start MPI", currentId()),
         .fix = "Call MPI_Finalize in the thread that called MPI_Init_thread, once the others have ended.",
         .places = {ownPlace(),
                    shim::placeOf(port::rank(), shim::rankState().phaseBegan, "MPI starts here")}});
  }
  if (const Context* other = otherThreadIn([](const Context&) { return true; })) {
    shim::stopWithError({.code = "thread-level",
                         .message = fmt::format("MPI_Finalize is called while thread {} is still in {}",
                                                other->id, other->call->record.info->name),
                         .fix = "Tell that thread to end, for example with a message, and join it first.",
                         .places = {ownPlace(), placeOfThread(*other, "is still here")}});
  }
}

void checkLevel(std::string_view call) {
  const shim::RankState& state = shim::rankState();
  if (state.threadLevel <= MPI_THREAD_FUNNELED && currentId() != state.mainThread)
    rejectOtherThread(state.threadLevel == MPI_THREAD_SINGLE ? "MPI_THREAD_SINGLE" : "MPI_THREAD_FUNNELED");
  if (call == "MPI_Finalize") checkFinalize();
  if (state.threadLevel != MPI_THREAD_SERIALIZED) return;
  if (const auto other = rivalCall(&state.threadLevel, [](const Context&) { return true; }))
    rejectOverlap(*other);
}

}  // namespace

void beginMpiCall(Call& call) {
  const shim::CallRecord& record = call.record;
  if (!hasCompany() && currentId() == shim::rankState().mainThread) {
    call.hasBegun = true;
    return;
  }
  if (call.outer == nullptr) step({Step::Kind::Mpi, nullptr, {record.info->name, record.site}});
  if (port::exploring() && !isLocalCall(record.info->name)) noteMpiCallBegun();
  if (shim::rankState().phase != shim::Phase::Running || isAlwaysAllowed(record.info->name)) return;
  checkLevel(record.info->name);
  call.hasBegun = true;
}

void endMpiCall(const Call& call) {
  if (call.heardFromOthers) noteMpiCallAnswered();
  Mailbox& mail = scheduler().current().mail;
  if (shim::rankState().call == nullptr && !mail.completions().empty()) mail = {};
}

const Call* callBlockedOn(RequestId request) {
  const shim::RankState& state = shim::rankState();
  if (std::ranges::count(state.blockingRequests, request) > 0) return state.call;
  if (this_rank::threads.scheduler == nullptr) return nullptr;
  for (const Context* thread : scheduler().all()) {
    if (thread != nullptr && thread->call != nullptr &&
        std::ranges::count(thread->blockingRequests, request) > 0)
      return thread->call;
  }
  return nullptr;
}

void enterCollective(const shim::Communicator& comm) {
  if (!hasCompany()) return;
  shim::currentCall().collectiveOn = &comm;
  const auto other = rivalCall(&comm, [&](const Context& each) { return each.call->collectiveOn == &comm; });
  if (!other) return;
  shim::stopWithError(
      {.code = "concurrent-collectives",
       .message = fmt::format("two threads are in collectives on {} at once",
                              shim::describeHandle(shim::HandleKind::Comm, comm.handle)),
       .fix = "Give each thread a communicator of its own, from MPI_Comm_dup, or let one thread make both "
              "calls.",
       .places = {ownPlace(), *other},
       .notes = {
           "Collectives have no tags. They match in the order of the calls, which threads do not have."}});
}

void rejectSharedRequests(std::span<const RequestId> requests) {
  const Context* other = otherThreadIn([&](const Context& each) {
    if (each.mpiWait == nullptr) return false;
    const std::span<const RequestId> theirs = each.mpiWait->awaited.requests;
    return std::ranges::find_first_of(requests, theirs) != requests.end();
  });
  if (other == nullptr) return;
  shim::stopWithError(
      {.code = "thread-level",
       .message = "two threads complete the same request, which no thread level allows",
       .fix = "Let one thread wait for each request, and tell the others when it is complete.",
       .places = {ownPlace(), placeOfThread(*other, "already waits for it")}});
}

}  // namespace mpisim::threads
