#include "mpi_shim/core/entry.hpp"

#include <fmt/core.h>

#include <utility>

#include "mpi_shim/core/lifecycle.hpp"
#include "mpi_shim/core/request.hpp"
#include "mpi_shim/errors/handlers.hpp"
#include "mpi_shim/threads/levels.hpp"
#include "mpi_shim/watch/watch.hpp"
#include "simcore/base/seldom.hpp"

namespace mpisim::shim {
namespace {

// Set by a binding and taken by the call that follows at once, so it is no part of any rank's state.
const void* bindingFrame = nullptr;
const ForeignCall* nextForeignCall = nullptr;

[[noreturn, gnu::noinline]] void rejectOutsideMpi() {
  const RankState& state = rankState();
  const char* name = currentCallName();
  if (state.phase == Phase::BeforeInit) {
    stopWithError(
        {.code = "mpi-not-running",
         .message = fmt::format("{} is called before MPI_Init", name),
         .fix = "Call MPI_Init first, at the start of main. Constructors of global objects run before it."});
  }
  stopWithError(
      {.code = "mpi-not-running",
       .message = fmt::format("{} is called after MPI_Finalize", name),
       .fix = "Move this call before MPI_Finalize. If a destructor makes it, put the object in a "
              "block that ends before MPI_Finalize.",
       .places = {here("too late"), placeOf(state.world.rank, state.phaseBegan, "MPI ended here")}});
}

template <class Result>
[[gnu::always_inline]] inline Result scrubbed(Result result) {
  this_rank::scrubDeadStack();
  return result;
}

void takeFromBinding(Call& call) {
  const auto* frame = static_cast<const Frame*>(std::exchange(bindingFrame, nullptr));
  call.throughBinding = true;
  call.foreign = std::exchange(nextForeignCall, nullptr);
  call.frame = call.foreign != nullptr ? call.foreign->frame : frame;
  call.record.site = call.foreign != nullptr ? call.foreign->site : frame->returnAddress;
}

[[gnu::always_inline]] inline void makeCurrent(Call& call, const void* frame) {
  if (this_rank::scrubbing) {
    deliverOpenRuns();
    this_rank::scrubDeadStack();
  }
  call.frame = static_cast<const Frame*>(frame);
  call.record.site = call.frame->returnAddress;
  if (bindingFrame != nullptr) takeFromBinding(call);
  if (this_rank::mpiState == nullptr) createRankState();
  if (this_rank::hasOwnProcess) [[unlikely]]
    call.record.site = this_rank::siteOfCall(call.record.site);
  call.outer = std::exchange(rankState().call, &call);
}

}  // namespace

void callFrom(const ForeignCall& foreign) {
  bindingFrame = foreign.frame;
  nextForeignCall = &foreign;
}

void Entry::beginAnyTime(const void* frame) { makeCurrent(call, frame); }

void Entry::begin(const void* frame) {
  makeCurrent(call, frame);
  const RankState& state = rankState();
  if (seldom(this_rank::threads.scheduler != nullptr)) threads::beginMpiCall(call);
  if (state.phase != Phase::Running) rejectOutsideMpi();
  if (state.beforeCommunicating != nullptr && call.outer == nullptr) state.beforeCommunicating();
}

Entry::~Entry() {
  RankState& state = rankState();
  // Only by hearing from others can the program learn that a freed receive has its message.
  if (state.abandonedRequests > 0 && call.heardFromOthers) finishAbandonedRequests();
  state.call = call.outer;
  if (seldom(this_rank::threads.scheduler != nullptr)) threads::endMpiCall(call);
  if (state.thorough && call.heardFromOthers) releaseFreedSends();
}

void Entry::enter(HandleKind kind, std::uintptr_t handle, const char* name) {
  check::handle(kind, handle, name);
  call.errorSource = static_cast<ErrorSource*>(findObject(kind, handle));
}

void Entry::enterFileCall() { call.errorSource = &defaultFileErrorSource(); }

void Entry::fail(int errorCode) { callUserErrorHandler(errorSourceOf(call), errorCode); }

int entry::scrubAndReturn(int result) { return scrubbed(result); }
MPI_Aint entry::scrubAndReturn(MPI_Aint result) { return scrubbed(result); }
double entry::scrubAndReturn(double result) { return scrubbed(result); }

}  // namespace mpisim::shim

void mpisim_call_from(const void* frame) { mpisim::shim::bindingFrame = frame; }
