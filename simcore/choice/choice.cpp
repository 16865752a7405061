#include "simcore/choice/choice.hpp"

#include <fmt/core.h>

#include "simcore/base/thread_name.hpp"

namespace mpisim {
namespace {

std::string outcomeOf(const Decision& decision) {
  const int pick = decision.pick;
  const int natural = decision.naturalPick;
  const bool contrasts = natural >= 0 && natural != pick;
  switch (pick) {
    case kMiss:
      return "found nothing yet";
    case kKeepMissing:
      return "kept finding nothing";
    case kNoMore:
      return "reported no further request";
    case kCancelWins:
      return "was cancelled before it was matched";
    case kMatchWins:
      return "was matched before it could be cancelled";
    case kBuffer:
      return "returned without waiting for the other side";
    case kGoAhead:
      return "went ahead";
    default:
      break;
  }
  if (decision.key.kind == ChoiceKind::Thread) {
    return fmt::format("in {} came {}", threadInWords(pick),
                       contrasts ? "before " + threadInWords(natural) + " went on" : "next");
  }
  if (decision.key.kind == ChoiceKind::File)
    return fmt::format("came only after rank {} had used the same file or folder", pick);
  if (decision.call.starts_with("MPI_Win_") || decision.call == "MPI_File_open") {
    if (decision.key.kind == ChoiceKind::Request)
      return contrasts ? "carried out the ranks' atomic accesses in another order" : "went on";
    return fmt::format("made a {} that served rank {}", decision.call[4] == 'W' ? "window" : "file pointer",
                       pick) +
           (contrasts ? fmt::format(" before rank {}", natural) : "");
  }
  if (decision.key.kind == ChoiceKind::Request) {
    if (decision.call == "MPI_Test" || decision.call == "MPI_Testall") return "succeeded";
    return fmt::format("completed request {}", pick) +
           (contrasts ? fmt::format(", not request {}", natural) : "");
  }
  const char* verb = decision.call.find("robe") == std::string::npos ? "took" : "found";
  return fmt::format("{} rank {}'s message", verb, pick) +
         (contrasts ? fmt::format(", not rank {}'s", natural) : "");
}

}  // namespace

Schedule deviationsOf(Schedule schedule) {
  std::erase_if(schedule, [](const Decision& decision) { return !decision.deviates(); });
  return schedule;
}

std::string describe(const Decision& decision, const std::string& where) {
  std::string text =
      fmt::format("rank {}'s {}", decision.key.rank, decision.call.empty() ? "call" : decision.call);
  if (!where.empty()) text += " at " + where;
  const std::uint32_t misses = decision.key.turn;
  if (misses > 0 && decision.key.kind != ChoiceKind::Cancel)
    text += fmt::format(", after {} poll{} that found nothing,", misses, misses == 1 ? "" : "s");
  return text + " " + outcomeOf(decision);
}

}  // namespace mpisim
