#include "mpi_shim/communicators/hints.hpp"

#include <fmt/core.h>

#include "mpi_shim/communicators/creation.hpp"
#include "mpi_shim/core/rank_state.hpp"
#include "mpi_shim/errors/mistake.hpp"
#include "simcore/protocol/port.hpp"

namespace mpisim::shim {
namespace {

constexpr const char* kOvertakingHint = "mpi_assert_allow_overtaking";

}  // namespace

Hints hintsOf(const Communicator& comm) {
  Hints hints{{kNoAnyTagHint, "false"},
              {kNoAnySourceHint, "false"},
              {kExactLengthHint, "false"},
              {kOvertakingHint, "false"},
              {"mpi_assert_strict_persistent_collective_ordering", "false"},
              {"mpi_memory_alloc_kinds", "mpi,system"}};
  if (const CommunicatorExtras* extras = findExtras(comm)) hints.updateFrom(extras->hints);
  return hints;
}

void takeHints(Communicator& comm, MPI_Info info) {
  if (info == MPI_INFO_NULL) return;
  Hints hints = hintsOf(comm);
  hints.updateFrom(hintsOf(info));
  const auto isSet = [&](const char* hint) { return *hints.find(hint) == "true"; };
  comm.bansAnySource = isSet(kNoAnySourceHint);
  comm.bansAnyTag = isSet(kNoAnyTagHint);
  comm.bansShortMessages = isSet(kExactLengthHint);
  comm.messagesOvertake = isSet(kOvertakingHint) && port::machineHas(Variation::MessagesOvertake);
  extrasOf(comm).hints = std::move(hints);
  extrasOf(comm).hintsGiven = currentOrigin();
}

void reportBrokenHint(const Communicator& comm, const char* hint, const CallRecord& call,
                      const std::string& deed) {
  reportError({.code = "broken-hint",
               .message = fmt::format("{} {}, although its communicator has the hint {}", call.info->name,
                                      deed, hint),
               .fix = "Leave the hint out, or make this call on a communicator that does not have it.",
               .places = {placeOf(call, "breaks the promise"),
                          placeOf(port::rank(), findExtras(comm)->hintsGiven, "hints are given here")}});
}

}  // namespace mpisim::shim
