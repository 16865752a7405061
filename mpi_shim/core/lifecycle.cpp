// From MPI_Init to the rank's exit.
#include "mpi_shim/core/lifecycle.hpp"

#include <fmt/core.h>

#include "mpi_shim/api/environment.hpp"
#include "mpi_shim/core/families.hpp"
#include "mpi_shim/core/request.hpp"
#include "mpi_shim/errors/mistake.hpp"
#include "mpi_shim/misuse/large_tags.hpp"
#include "mpi_shim/misuse/leaks.hpp"
#include "mpi_shim/p2p/attached_buffer.hpp"
#include "simcore/process/own_process.hpp"
#include "simcore/protocol/port.hpp"

extern "C" int PMPI_Finalize();

namespace mpisim::shim {
namespace {

void checkExit(int status) {
  own_process::chargeMeasuredWork();
  // A failing status is a finding already.
  if (this_rank::mpiState == nullptr || status != 0) return;
  const RankState& state = rankState();
  // Not earlier, since freeing a handle after MPI_Finalize is a different mistake.
  if (state.phase == Phase::Finalized) reportLeakedHandles();
  if (state.phase != Phase::Running) return;
  stopWithError(
      {.code = "missing-finalize",
       .message = "the program ends without calling MPI_Finalize",
       .fix = "Call MPI_Finalize on every rank before it returns from main or calls exit. "
              "To end all ranks after an error, call MPI_Abort.",
       .places = {placeOf(state.world.rank, state.phaseBegan, "MPI starts here and is never ended")}});
}

std::string describeCall(std::optional<RequestId> request) {
  if (this_rank::mpiState == nullptr) return "";
  if (request) return describeRequest(*request);
  return rankState().call != nullptr ? currentCall().record.describe() : "";
}

constexpr const char* kCallNames[] = {
#include "mpi_shim/api/call_names.inc"
};

[[gnu::constructor]] void installHooks() {
  this_rank::atExit = checkExit;
  this_rank::describeCall = describeCall;
  callNames = kCallNames;
  callCount = std::size(kCallNames);
}

// mpi4py ends MPI before the exit status is known, so a script that fails would wait for the other ranks.
struct PostponedFinalize {
  bool isDue = false;
};

void finalizeIfSuccessful(int status, void* /*argument*/) {
  rankLocal<PostponedFinalize>().isDue = true;
  if ((status & 0xff) == 0) PMPI_Finalize();
}

void meetAtFinalize() {
  const Communicator& world = worldCommunicator();
  port::collective(
      {.request = blockingRequest(),
       .member = world.rank,
       .context = deriveContext(world.context, static_cast<std::uint64_t>(CollectiveShape::Finalize)),
       .members = world.group,
       .shape = CollectiveShape::Finalize,
       .origin = currentOrigin()},
      wordOnTagBound());
  warnOfLargeTag(awaitCompletion().contributions);
}

}  // namespace

void createRankState() {
  auto* state = new RankState();
  this_rank::mpiState = state;
  state->thorough = port::exploring();
  state->world.context = deriveContext(0, valueOf(MPI_COMM_WORLD));
  state->world.group = state->world.peers = Group::range(0, port::worldSize());
  state->world.rank = port::rank();
  state->blockingRequests = {reserveRequestId(), reserveRequestId()};
}

void api::Init(int* /*argc*/, char*** /*argv*/) {
  RankState& state = rankState();
  if (state.phase != Phase::BeforeInit) {
    const bool running = state.phase == Phase::Running;
    reject(MPI_ERR_OTHER,
           {.code = "mpi-not-running",
            .message =
                running ? "MPI is initialised a second time" : "MPI cannot start again after MPI_Finalize",
            .fix = "Call MPI_Init once and MPI_Finalize once. MPI_Initialized tells whether MPI has started.",
            .places = {here(), placeOf(state.world.rank, state.phaseBegan,
                                       running ? "MPI started here" : "MPI ended here")}});
  }
  state.phase = Phase::Running;
  state.mainThread = this_rank::threads.running;
  state.phaseBegan = currentOrigin();
}

void api::Init_thread(int* argc, char*** argv, int required, int& provided) {
  Init(argc, argv);
  constexpr std::array kLevels{MPI_THREAD_SINGLE, MPI_THREAD_FUNNELED, MPI_THREAD_SERIALIZED};
  const auto* enough = std::ranges::lower_bound(kLevels, required);
  rankState().threadLevel = enough != kLevels.end() ? *enough : MPI_THREAD_MULTIPLE;
  Query_thread(provided);
}

void api::Query_thread(int& provided) { provided = rankState().threadLevel; }

void api::Initialized(int& flag) { flag = rankState().phase != Phase::BeforeInit; }
void api::Finalized(int& flag) { flag = rankState().phase == Phase::Finalized; }

void api::Finalize() {
  if (script::isOver() && !rankLocal<PostponedFinalize>().isDue &&
      on_exit(finalizeIfSuccessful, nullptr) == 0)
    return;
  RankState& state = rankState();
  deleteAttributes(HandleKind::Comm, valueOf(MPI_COMM_SELF));
  deleteAttributes(HandleKind::Comm, valueOf(MPI_COMM_WORLD));
  reportPendingRequests();
  releaseAttachedBuffers();
  meetAtFinalize();
  if (state.afterFinalize != nullptr) state.afterFinalize();
  state.phase = Phase::Finalized;
  state.phaseBegan = currentOrigin();
}

void api::Abort(MPI_Comm /*comm*/, int errorcode) {
  port::fail(withException({.kind = FindingKind::Crash,
                            .code = "mpi-abort",
                            .message = fmt::format("the program calls MPI_Abort with code {}", errorcode),
                            .places = {here()},
                            .fix = "See what the program printed, and which condition leads to this call."}),
             errorcode);
}

}  // namespace mpisim::shim
