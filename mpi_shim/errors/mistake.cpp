#include "mpi_shim/errors/mistake.hpp"

#include "mpi_shim/core/rank_state.hpp"
#include "mpi_shim/errors/handlers.hpp"
#include "simcore/process/own_process.hpp"
#include "simcore/protocol/port.hpp"

namespace mpisim::shim {
namespace {

Finding findingOf(FindingKind kind, Mistake&& mistake) {
  if (mistake.places.empty()) mistake.places.push_back(here());
  Finding finding{.kind = kind,
                  .code = mistake.code,
                  .message = std::move(mistake.message),
                  .places = std::move(mistake.places),
                  .notes = std::move(mistake.notes),
                  .fix = std::move(mistake.fix)};
  return finding.isFault() ? withException(std::move(finding)) : finding;
}

}  // namespace

Finding withException(Finding finding) {
  if (this_rank::pendingException == nullptr) return finding;
  if (const std::optional<Thrown> thrown = this_rank::pendingException()) blameException(*thrown, finding);
  return finding;
}

Place here(std::string label) {
  Place place = placeOf(currentCall().record, std::move(label));
  const std::vector<Address> stack = this_rank::backtrace();
  // Frames inside the site belong to a binding or a profiling layer.
  const auto site = std::find(stack.begin(), stack.end(), place.stack.front());
  if (site != stack.end()) place.stack.assign(site, stack.end());
  return place;
}

Place placeOf(const CallRecord& call, std::string label) {
  return {.ranks = {port::rank()}, .stack = {call.site}, .call = call.describe(), .label = std::move(label)};
}

Place placeOf(RankId rank, const Origin& origin, std::string label) {
  return {.ranks = {rank}, .stack = {origin.site}, .call = origin.call(), .label = std::move(label)};
}

void reject(int errorCode, Mistake mistake) {
  if (errorsAreFatal()) stopWithError(std::move(mistake));
  if (script::isThisRank()) {
    script::noteRejection(findingOf(FindingKind::Error, std::move(mistake)));
  } else if (!errorSourceOf(currentCall()).handlerWasChosen) {
    mistake.notes.push_back("The call does nothing and returns " + errorClassName(errorCode) +
                            ": by default, errors of file calls do not end the program.");
    reportWarning(std::move(mistake));
  }
  throw CallFailed{errorCode};
}

void rejectArgument(int errorCode, std::string message, std::string fix) {
  reject(errorCode, {.code = "invalid-argument", .message = std::move(message), .fix = std::move(fix)});
}

void reportError(Mistake mistake) { port::report(findingOf(FindingKind::Error, std::move(mistake))); }
void reportWarning(Mistake mistake) { port::report(findingOf(FindingKind::Warning, std::move(mistake))); }
void stopWithError(Mistake mistake) { port::fail(findingOf(FindingKind::Error, std::move(mistake))); }

}  // namespace mpisim::shim
