#include "simcore/diagnosis/misuse.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "simcore/diagnosis/place_group.hpp"
#include "simcore/diagnosis/wording.hpp"

namespace mpisim {
namespace {

Place sendOf(const Message& message) {
  return placeAt(message.source, message.head.origin,
                 fmt::format("sent {} bytes with tag {} to rank {}", message.payload.size(), message.head.tag,
                             message.head.destination));
}

Finding neverReceived(const Message& message) {
  const RankId receiver = message.head.destination;
  return {
      FindingKind::Error,
      "message-never-received",
      fmt::format("rank {} ended without receiving a message that rank {} sent it", receiver, message.source),
      {},
      {"Every message must be received before MPI_Finalize. If MPI does not buffer this one, its send "
       "never completes."},
      "Receive the message, or do not send it. Check that the sender's and the receiver's loops run "
      "equally often."};
}

Finding neverJoined(const Gathering& gathering) {
  const Collective& first = gathering.opener;

  return {
      FindingKind::Error,
      "collective-not-joined",
      fmt::format("{} ended without joining this {}", rankList(gathering.absentRanks()), first.origin.call()),
      {placeAt(first.members.worldRank(first.member), first.origin, "called it here")},
      {"A collective call must be made by every rank of its communicator."},
      "Move the call out of any branch that only some ranks take."};
}

}  // namespace

Place placeAt(RankId rank, const Origin& origin, std::string label) {
  return {{rank}, {origin.site}, origin.call(), std::move(label)};
}

Finding collectiveMismatch(const Collective& first, const Collective& second) {
  const Agreement& one = first.agreement;
  const Agreement& other = second.agreement;
  const RankId firstRank = first.members.worldRank(first.member);
  const RankId secondRank = second.members.worldRank(second.member);
  Finding finding{FindingKind::Error, "collective-mismatch"};
  finding.places = {placeAt(secondRank, second.origin, ""), placeAt(firstRank, first.origin, "")};
  if (!first.namesSameCall(second)) {
    finding.message = fmt::format("rank {} calls {} where rank {} calls {}", secondRank, second.origin.call(),
                                  firstRank, first.origin.call());
    for (Place& place : finding.places) {
      place.label = fmt::format("its {} collective call on this communicator", ordinal(first.sequence + 1));
    }
    finding.notes = {
        "Collective calls have no tags: they are matched by their order on the communicator. A "
        "blocking call never matches a non-blocking one."};
    finding.fix = "Make every rank call the same collectives in the same order.";
  } else if (!first.namesSameRoot(second)) {
    finding.message = fmt::format("ranks {} and {} name different roots in the same {}", secondRank,
                                  firstRank, first.origin.call());
    finding.places[0].label = fmt::format("says that the root is {}", other.root);
    finding.places[1].label = fmt::format("says that the root is {}", one.root);
    finding.fix = "Pass the same root on every rank. It is not each rank's own number.";
  } else if (first.agreesWith(second)) {
    const RankId root = first.members.worldRank(static_cast<int>(std::max(one.root, other.root)));
    finding.message =
        fmt::format("the other group takes rank {} for the root of this {}, but it passes MPI_PROC_NULL",
                    root, first.origin.call());
    finding.fix =
        "In an intercommunicator, the root passes MPI_ROOT and the rest of its group MPI_PROC_NULL.";
  } else if (one.operation == other.operation) {
    finding.code = "misplaced-in-place";
    finding.message = fmt::format("only some ranks pass MPI_IN_PLACE to this {}", first.origin.call());
    finding.places[other.inPlace ? 0 : 1].label = "passes MPI_IN_PLACE";
    finding.places[other.inPlace ? 1 : 0].label = "passes a send buffer";
    finding.fix = "This call has no root: pass MPI_IN_PLACE on all ranks, or on none.";
  } else {
    finding.message = fmt::format("ranks {} and {} pass different operations to the same {}", secondRank,
                                  firstRank, first.origin.call());
    finding.places[0].label = "reduces with one operation";
    finding.places[1].label = "reduces with another";
    finding.fix = "Pass the same MPI_Op on every rank.";
  }
  return finding;
}

std::vector<Finding> leftovers(const World& world) {
  std::vector<Finding> findings;
  std::vector<PlaceGroup> senders;
  std::map<Address, std::size_t> bySite;
  for (RankId rank = 0; rank < world.size(); ++rank) {
    world.unreceived(rank).forEach([&](const MatchQueue::Entry& entry) {
      const Message& message = world.message(entry.item);
      // The shim answers for its own protocols.
      if (message.head.mode == SendMode::Immediate) return;
      const auto [known, isNew] = bySite.try_emplace(message.head.origin.site, findings.size());
      if (!isNew) return senders[known->second].add(sendOf(message));
      findings.push_back(neverReceived(message));
      senders.emplace_back(sendOf(message));
    });
  }
  for (std::size_t i = 0; i < findings.size(); ++i) findings[i].places = {senders[i].joined()};
  if (!world.openGatherings().empty())
    findings.push_back(neverJoined(*world.openGatherings().begin()->second));
  return findings;
}

Finding readySendTooEarly(const Message& message) {
  const RankId receiver = message.head.destination;
  return {FindingKind::Error,
          "ready-send-too-early",
          fmt::format("rank {} can make a ready send before rank {} has posted the receive for it",
                      message.source, receiver),
          {placeAt(message.source, message.head.origin,
                   fmt::format("sends with tag {} to rank {}", message.head.tag, receiver))},
          {"A ready send is allowed only when its receive is certain to be posted already."},
          "Use MPI_Send; or post the receive with MPI_Irecv, and then tell the sender with a message or a "
          "barrier."};
}

Finding outputDiffers(RankId rank, std::string_view usual, std::size_t agreed, std::string_view text) {
  const auto lines = partingLines(usual, std::string(usual.substr(0, agreed)) + std::string(text));
  return {
      FindingKind::Warning,
      std::string(kOutputDiffers),
      fmt::format("what rank {} prints depends on the schedule", rank),
      {},
      {fmt::format("In the natural schedule it prints {}, where in this one it prints {}.", lines[0],
                   lines[1])},
      "If the output should always be the same, store results by their sender, and print or add them up in "
      "the order of the ranks."};
}

std::optional<Finding> failureOf(RankHost& host, RankId rank, Stop stop) {
  if (stop == Stop::Crashed) return host.crash();
  const int status = host.exitStatus();
  if (status == 0) return std::nullopt;
  return Finding{FindingKind::Crash,
                 "nonzero-exit",
                 fmt::format("rank {} exited with status {}", rank, status),
                 {{{rank}, host.backtrace(rank), "", "exited here"}},
                 {"A status other than 0 tells the launcher that the program failed."},
                 "Look at the program's output for the reason. If nothing went wrong, return 0 from main."};
}

}  // namespace mpisim
