#include "simcore/diagnosis/deadlock.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "simcore/diagnosis/cycle_advice.hpp"
#include "simcore/diagnosis/near_miss.hpp"
#include "simcore/diagnosis/stuck_places.hpp"
#include "simcore/diagnosis/thread_knot.hpp"
#include "simcore/diagnosis/wording.hpp"

namespace mpisim {
namespace {

constexpr const char* kReceiveItOrDoNotSend = "Receive this message on the other rank, or do not send it.";

// Says what the ranks of `cause` wait for, and where all stand.
class Diagnosis {
 public:
  Diagnosis(const Scene& scene, const Knot& knot, std::span<const RankId> cause)
      : scene_(scene), world_(scene.world), knot_(knot), cause_(cause) {
    finding_.kind = FindingKind::Deadlock;
    finding_.waits = knot.waits;
    addStuckPlaces(scene, knot, cause, finding_);
  }

  // As one that no buffering would end.
  Finding explain() {
    knot_.cyclic ? classifyCycle() : classifyDeadEnd();
    classifyPolling();
    adviseOnWindows();
    return std::move(finding_);
  }

  Finding blameBuffering() {
    say("send-needs-buffering", describeCycle() + " unless MPI buffers a send",
        adviceOnCycle(scene_, knot_, cause_));
    finding_.notes.emplace_back(
        "A standard send may wait until its receive is posted. Libraries often buffer small messages, so "
        "the program can seem to work until the messages grow or the machine changes.");
    return std::move(finding_);
  }

 private:
  const Obstacle& obstacleOf(RankId rank) const { return knot_.positions[rank].obstacle; }

  bool lostItsMessage(RankId rank) const {
    const Obstacle& obstacle = obstacleOf(rank);
    return obstacle.kind == RequestKind::Receive && scene_.takenFrom(rank, obstacle.envelope) != nullptr;
  }

  std::string cycleText() const {
    constexpr std::size_t kMostShown = 8;
    std::string text;
    for (std::size_t i = 0; i < cause_.size(); ++i) {
      if (i < kMostShown - 1 || i + 1 == cause_.size()) text += fmt::format("rank {} -> ", cause_[i]);
      if (i == kMostShown - 1 && i + 1 < cause_.size()) text += "... -> ";
    }
    return fmt::format("The cycle, in which each waits for the next: {}rank {}.", text, cause_.front());
  }

  void say(const char* code, std::string message, std::string fix) {
    finding_.code = code;
    finding_.message = std::move(message);
    finding_.fix = std::move(fix);
  }

  // Returns the words for the headline.
  std::string describeCycle() {
    if (cause_.size() == 1) return fmt::format("rank {} waits for itself", cause_.front());
    finding_.notes.push_back(cycleText());
    std::vector<RankId> sorted(cause_.begin(), cause_.end());
    std::sort(sorted.begin(), sorted.end());
    return fmt::format("{} wait for each other", rankList(sorted));
  }

  void classifyCycle() {
    const std::string who = describeCycle();
    const auto collective = std::find_if(cause_.begin(), cause_.end(), [&](RankId rank) {
      return obstacleOf(rank).kind == RequestKind::Collective;
    });
    if (collective != cause_.end() && lostItsMessage(cause_.front())) {
      say("receive-never-matched",
          fmt::format("rank {} waits for {}, which never comes", cause_.front(),
                      describeObstacle(world_, cause_.front(), obstacleOf(cause_.front()))),
          "");
    } else if (collective != cause_.end()) {
      const Obstacle& obstacle = obstacleOf(*collective);
      const RequestRecord& request = world_.request(*collective, obstacle.id);
      say("collective-not-joined",
          fmt::format("{}: rank {} is in {}, which rank {} does not reach", who, *collective,
                      request.origin.call(), obstacle.peer),
          "Have every rank of the communicator make the collective call at the same point, outside any "
          "branch "
          "on the rank.");
      if (world_.missingFor(request) < 0) {
        finding_.notes.push_back(
            fmt::format("{} often returns early on this rank, but MPI allows it to wait for all the others.",
                        request.origin.call()));
      }
    } else {
      say("wait-cycle", who + " for ever", adviceOnCycle(scene_, knot_, cause_));
    }
  }

  void classifyDeadEnd() {
    const RankId rank = cause_.front();
    const Obstacle& obstacle = obstacleOf(rank);
    const std::string what = describeObstacle(world_, rank, obstacle);
    const std::string why =
        obstacle.peer < 0 ? "none will" : fmt::format("rank {} has finished", obstacle.peer);
    const std::string message = fmt::format("rank {} waits for {}, but {}", rank, what, why);
    if (obstacle.kind == RequestKind::Send) {
      say("send-never-matched", message, kReceiveItOrDoNotSend);
    } else if (obstacle.kind == RequestKind::Collective) {
      say("collective-not-joined", message,
          "Have every rank of the communicator make this call, equally often, outside any branch on the "
          "rank. A loop around it must end on a condition that is the same on every rank.");
    } else {
      say("receive-never-matched", message,
          "Check that as many messages are sent as received, with the same tag and communicator, to this "
          "rank.");
    }
  }

  void classifyPolling() {
    const RankId rank = cause_.front();
    const RankStatus status = scene_.statusOf(rank);
    if (!status.polling) return;
    finding_.code = "endless-poll";
    if (!status.file.empty()) {
      finding_.message = fmt::format("rank {} waits for ever for a change to \"{}\"", rank, status.file);
      finding_.fix =
          "Check that another rank writes the file without waiting for this one, or wait for a message "
          "instead.";
      return;
    }
    finding_.message =
        fmt::format("rank {} polls for ever for {}", rank, describeObstacle(world_, rank, obstacleOf(rank)));
    if (status.gaveUpAfter > 0) {
      finding_.notes.push_back(
          fmt::format("No other rank could move, and the loop was stopped after {} polls. If it does end by "
                      "itself later, "
                      "raise --spin-limit.",
                      status.gaveUpAfter));
    }
  }

  void adviseOnWindows() {
    for (const RankId rank : cause_) {
      const char* fix = windowWording(world_, rank, obstacleOf(rank)).fix;
      if (fix == nullptr || !scene_.statusOf(rank).file.empty()) continue;
      finding_.fix = fix;
      return;
    }
  }

  const Scene& scene_;
  const World& world_;
  const Knot& knot_;
  std::span<const RankId> cause_;  // the rank to blame first
  Finding finding_;
};

void blameUnreceived(const BufferingTrial& trial, Finding& finding) {
  finding.code = "send-never-matched";
  finding.message =
      fmt::format("rank {} waits for rank {} to receive its message with tag {}, which it never does",
                  trial.rank, trial.receiver, trial.tag);
  finding.notes = {fmt::format("Buffering would only hide this: rank {} then finishes without the message.",
                               trial.receiver)};
  finding.fix = kReceiveItOrDoNotSend;
  std::stable_partition(finding.places.begin(), finding.places.end(), [&](const Place& place) {
    return std::ranges::binary_search(place.ranks, trial.rank);
  });
}

// The scene is where the ranks stop once their sends are buffered, which tells what is really wrong.
void addLaterDeadlock(const Scene& scene, RankId suspect, Finding& finding) {
  const Knot knot(scene, suspect);
  Finding later = Diagnosis(scene, knot, knot.cause).explain();
  finding.notes.push_back(fmt::format("Buffering would not end this: then {}.", later.message));
  finding.fix = later.fix;
  Place& next = later.places.front();
  next.label = "with the sends buffered, " + next.label;
  addPlaceOnce(finding, std::move(next));
  explainNearMisses(scene, knot.cause, finding);
}

Finding explainKnot(const Scene& scene, const Knot& knot, Sequel& sequel) {
  Finding plain = Diagnosis(scene, knot, knot.cause).explain();
  Finding asItStands = plain;
  explainNearMisses(scene, knot.cause, asItStands);
  if (knot.cycleOfSend.empty()) return asItStands;

  Finding ofSend = Diagnosis(scene, knot, knot.cycleOfSend).blameBuffering();
  const BufferingTrial trial = tryBuffering(scene, knot.cycleOfSend, sequel);
  switch (trial.verdict) {
    case BufferingTrial::Verdict::EndsDeadlock:
      return ofSend;
    case BufferingTrial::Verdict::NeverReceived:
      blameUnreceived(trial, ofSend);
      return ofSend;
    case BufferingTrial::Verdict::StuckAgain:
      addLaterDeadlock(scene, trial.rank, plain);
      return plain;
    case BufferingTrial::Verdict::Unknown:
      break;
  }
  asItStands.notes.push_back(
      fmt::format("Rank {}'s send is not buffered here. Whether buffering would end this could not be tried.",
                  knot.cycleOfSend.front()));
  return asItStands;
}

}  // namespace

Finding explainDeadlock(const Scene& scene, const Knot& knot, Sequel& sequel) {
  std::vector<RankId> suspects = knot.cause;
  for (RankId rank = 0; rank < scene.world.size(); ++rank) {
    if (knot.positions[rank].site != 0) suspects.push_back(rank);
  }
  const std::optional<Thrown> thrown = exceptionAmong(scene, suspects);
  const ThreadKnot threads(scene, knot);
  const std::optional<Finding> ofThreads = threads.explain();
  Finding finding = ofThreads ? *ofThreads : explainKnot(scene, knot, sequel);
  if (!ofThreads) threads.advise(finding);
  if (thrown) blameException(*thrown, finding);
  return finding;
}

}  // namespace mpisim
