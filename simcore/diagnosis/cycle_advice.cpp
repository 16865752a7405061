#include "simcore/diagnosis/cycle_advice.hpp"

namespace mpisim {

const char* adviceOnCycle(const Scene& scene, const Knot& knot, std::span<const RankId> cycle) {
  const auto any = [&](const auto& holds) { return std::ranges::any_of(cycle, holds); };
  const auto sends = [&](RankId rank) { return knot.positions[rank].obstacle.kind == RequestKind::Send; };
  const auto receives = [&](RankId rank) { return !sends(rank); };
  const auto inCollective = [&](RankId rank) {
    return knot.positions[rank].obstacle.kind == RequestKind::Collective;
  };
  const auto inSendrecv = [&](RankId rank) {
    const Obstacle& obstacle = knot.positions[rank].obstacle;
    const std::string_view call =
        obstacle.id == kNone ? "" : scene.world.request(rank, obstacle.id).origin.call();
    return call.starts_with("MPI_Sendrecv") || call.starts_with("MPI_Isendrecv");
  };
  const auto awaitsEarlierCall = [&](RankId rank) {
    const Knot::Position& position = knot.positions[rank];
    return position.obstacle.id != kNone &&
           scene.world.request(rank, position.obstacle.id).origin.site != position.site;
  };

  if (any(inCollective)) {
    return "Receive the message before the collective call, or send it with MPI_Isend and wait for that "
           "after the collective call.";
  }
  if (any(inSendrecv)) {
    return "Make the partners agree: at each exchange, a rank's dest must be receiving from it, and its "
           "source "
           "sending to it. In a shift, send to one neighbour and receive from the other.";
  }
  if (!any(sends)) {
    if (any(awaitsEarlierCall)) return "Start the sends before waiting for the receives.";
    return "Break the cycle: have one of these ranks send before it receives, or use MPI_Sendrecv or "
           "MPI_Irecv.";
  }
  if (any([&](RankId rank) { return sends(rank) && awaitsEarlierCall(rank); }))
    return "Wait for the send later: start all sends and receives first, and complete them with one "
           "MPI_Waitall.";
  if (any(receives)) {
    return "Receive the messages in the order in which they are sent, or post all the receives with "
           "MPI_Irecv "
           "before waiting for any.";
  }
  if (cycle.size() == 1) return "Post MPI_Irecv before the send, or use MPI_Sendrecv.";
  return "Receive before sending on one side, or use MPI_Sendrecv, or post MPI_Irecv before the send.";
}

}  // namespace mpisim
