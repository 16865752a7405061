#include "simcore/diagnosis/deadlock.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "simcore/diagnosis/near_miss.hpp"
#include "simcore/diagnosis/wording.hpp"

namespace mpisim {
namespace {

constexpr std::size_t kMostPlaces = 10;
constexpr std::size_t kMostToldApart = 4;  // ranks on one line that wait for different things
constexpr std::size_t kMostWaits = 4096;
constexpr std::size_t kMostObstacles = 3;

class Diagnosis {
 public:
  explicit Diagnosis(const Scene& scene) : scene_(scene), world_(scene.world), ranks_(world_.size()) {
    for (RankId rank = 0; rank < world_.size(); ++rank) survey(rank);
  }

  Finding explain() {
    findCause();
    addPlaces();
    classify();
    if (!adviseOnWindows()) addNearMisses();
    return std::move(finding_);
  }

 private:
  struct Position {
    bool done = true;  // ended, or in MPI_Finalize
    Address site = 0;
    Obstacle obstacle;
  };

  void survey(RankId rank) {
    const RankStatus status = scene_.statusOf(rank);
    if (status.ended) return;
    const std::vector<Obstacle> obstacles = obstaclesOf(world_, rank, status);
    ranks_[rank] = {obstacles.front().finalizing, status.origin.site, obstacles.front()};
    if (ranks_[rank].done) return;
    stuck_.push_back(rank);
    for (const Obstacle& obstacle : obstacles) {
      if (obstacle.peer >= 0 && finding_.waits.size() < kMostWaits)
        finding_.waits.push_back({rank, obstacle.peer});
    }
  }

  // Follows the waits from the first stuck rank, into a cycle or to a rank that nobody can help.
  void findCause() {
    // All that are left wait in MPI_Finalize for a rank that ended without it.
    for (RankId rank = 0; rank < world_.size() && stuck_.empty(); ++rank) {
      if (ranks_[rank].obstacle.finalizing) stuck_.push_back(rank);
    }
    std::vector<bool> seen(world_.size());
    RankId rank = stuck_.front();
    while (!seen[rank]) {
      seen[rank] = true;
      const RankId next = ranks_[rank].obstacle.peer;
      if (next < 0 || ranks_[next].done) {
        cause_ = {rank};
        return;
      }
      rank = next;
    }
    cyclic_ = true;
    for (RankId member = rank; cause_.empty() || member != rank; member = ranks_[member].obstacle.peer) {
      cause_.push_back(member);
    }
    const auto bufferable =
        std::find_if(cause_.begin(), cause_.end(), [&](RankId r) { return inStandardSend(r); });
    const auto robbed =
        std::find_if(cause_.begin(), cause_.end(), [&](RankId r) { return lostItsMessage(r); });
    const auto blamed = bufferable != cause_.end() ? bufferable : robbed;
    if (blamed != cause_.end()) std::rotate(cause_.begin(), blamed, cause_.end());
  }

  bool inStandardSend(RankId rank) const {
    const Obstacle& obstacle = ranks_[rank].obstacle;
    return obstacle.kind == RequestKind::Send && world_.request(rank, obstacle.id).mode == SendMode::Standard;
  }

  bool lostItsMessage(RankId rank) const {
    const Obstacle& obstacle = ranks_[rank].obstacle;
    return obstacle.kind == RequestKind::Receive && scene_.takenFrom(rank, obstacle.envelope) != nullptr;
  }

  std::string labelOf(RankId rank) const { return describeStatus(world_, rank, scene_.statusOf(rank)); }

  void addPlace(std::vector<RankId> ranks, const std::string& label) {
    if (finding_.places.size() >= kMostPlaces) {
      unlisted_ += ranks.size();
      return;
    }
    const RankId first = ranks.front();
    Place place = scene_.placeOf(first, scene_.statusOf(first).origin, label);
    std::sort(ranks.begin(), ranks.end());
    place.ranks = std::move(ranks);
    finding_.places.push_back(std::move(place));
  }

  void addGroup(const std::vector<RankId>& group) {
    const RankId first = group.front();
    const bool alike = std::all_of(group.begin(), group.end(), [&](RankId rank) {
      const Obstacle& one = ranks_[rank].obstacle;
      const Obstacle& other = ranks_[first].obstacle;
      return one.kind == other.kind && one.peer == other.peer && one.envelope.tag == other.envelope.tag;
    });
    if (alike) {
      addPlace(group, labelOf(first));
    } else if (group.size() <= kMostToldApart) {
      for (const RankId rank : group) addPlace({rank}, labelOf(rank));
    } else {
      addPlace(group, fmt::format("all stuck here; rank {}, for one, {}", first, labelOf(first)));
    }
  }

  void addPlaces() {
    std::vector<std::vector<RankId>> groups;
    std::map<Address, std::size_t> bySite;
    std::vector<bool> placed(world_.size());
    for (const std::vector<RankId>* list : {&cause_, &stuck_}) {
      for (const RankId rank : *list) {
        if (placed[rank]) continue;
        placed[rank] = true;
        const auto [entry, isNew] = bySite.try_emplace(ranks_[rank].site, groups.size());
        if (isNew) groups.emplace_back();
        groups[entry->second].push_back(rank);
      }
    }
    for (const std::vector<RankId>& group : groups) addGroup(group);
    if (unlisted_ > 0) finding_.notes.push_back(fmt::format("{} more ranks are stuck elsewhere.", unlisted_));

    const RankId blamed = cause_.front();
    const RankStatus status = scene_.statusOf(blamed);
    std::vector<Obstacle> obstacles = obstaclesOf(world_, blamed, status);
    obstacles.resize(std::min(obstacles.size(), kMostObstacles));
    for (const Obstacle& obstacle : obstacles) {
      if (obstacle.id == kNone || world_.request(blamed, obstacle.id).origin.site == status.origin.site)
        continue;
      finding_.places.push_back(
          scene_.placeOfRequest(blamed, obstacle.id, "started a request that never completes"));
    }
    const RankId peer = ranks_[blamed].obstacle.peer;
    if (peer >= 0 && ranks_[peer].obstacle.finalizing) addPlace({peer}, "has already finished its work");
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

  void classifyCycle() {
    std::vector<RankId> sorted = cause_;
    std::sort(sorted.begin(), sorted.end());
    const std::string who = cause_.size() == 1 ? fmt::format("rank {} waits for itself", cause_.front())
                                               : fmt::format("{} wait for each other", rankList(sorted));
    if (cause_.size() > 1) finding_.notes.push_back(cycleText());
    const auto collective = std::find_if(cause_.begin(), cause_.end(), [&](RankId rank) {
      return ranks_[rank].obstacle.kind == RequestKind::Collective;
    });
    if (inStandardSend(cause_.front())) {
      say("send-needs-buffering", who + " unless MPI buffers a send",
          "Receive before sending on one side, or use MPI_Sendrecv, or post MPI_Irecv before the send.");
      finding_.notes.emplace_back(
          "A standard send may wait until its receive is posted. Libraries often buffer small messages, so "
          "the program can seem to work until the messages grow or the machine changes.");
    } else if (collective != cause_.end() && lostItsMessage(cause_.front())) {
      say("receive-never-matched",
          fmt::format("rank {} waits for {}, which never comes", cause_.front(),
                      describeObstacle(world_, cause_.front(), ranks_[cause_.front()].obstacle)),
          "");
    } else if (collective != cause_.end()) {
      const Obstacle& obstacle = ranks_[*collective].obstacle;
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
      say("wait-cycle", who + " for ever",
          "Break the cycle: have one of these ranks send before it receives, or use MPI_Sendrecv or "
          "MPI_Irecv.");
    }
  }

  void classifyDeadEnd() {
    const RankId rank = cause_.front();
    const Obstacle& obstacle = ranks_[rank].obstacle;
    const std::string what = describeObstacle(world_, rank, obstacle);
    const std::string why =
        obstacle.peer < 0 ? "none will" : fmt::format("rank {} has finished", obstacle.peer);
    const std::string message = fmt::format("rank {} waits for {}, but {}", rank, what, why);
    if (obstacle.kind == RequestKind::Send) {
      say("send-never-matched", message, "Receive this message on the other rank, or do not send it.");
    } else if (obstacle.kind == RequestKind::Collective) {
      say("collective-not-joined", message,
          "Have every rank of the communicator make this call, equally often, outside any branch on the "
          "rank.");
    } else {
      say("receive-never-matched", message,
          "Check that as many messages are sent as received, with the same tag and communicator, to this "
          "rank.");
    }
  }

  void classify() {
    finding_.kind = FindingKind::Deadlock;
    cyclic_ ? classifyCycle() : classifyDeadEnd();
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
    finding_.message = fmt::format("rank {} polls for ever for {}", rank,
                                   describeObstacle(world_, rank, ranks_[rank].obstacle));
    if (status.gaveUpAfter > 0) {
      finding_.notes.push_back(
          fmt::format("No other rank could move, and the loop was stopped after {} polls. If it does end by "
                      "itself later, "
                      "raise --spin-limit.",
                      status.gaveUpAfter));
    }
  }

  bool adviseOnWindows() {
    for (const RankId rank : cause_) {
      const char* fix = windowWording(world_, rank, ranks_[rank].obstacle).fix;
      if (fix == nullptr || !scene_.statusOf(rank).file.empty()) continue;
      finding_.fix = fix;
      return true;
    }
    return false;
  }

  void addNearMisses() {
    constexpr std::size_t kMostRanks = 64;
    for (std::size_t i = 0; i < std::min(cause_.size(), kMostRanks); ++i) {
      const std::size_t notesBefore = finding_.notes.size();
      const std::vector<Obstacle> obstacles = obstaclesOf(world_, cause_[i], scene_.statusOf(cause_[i]));
      for (std::size_t k = 0; k < std::min(obstacles.size(), kMostObstacles); ++k) {
        explainNearMiss(scene_, cause_[i], obstacles[k], finding_);
      }
      if (finding_.notes.size() > notesBefore) return;
    }
  }

  const Scene& scene_;
  const World& world_;
  std::vector<Position> ranks_;
  std::vector<RankId> stuck_;
  std::vector<RankId> cause_;  // the rank to blame first
  bool cyclic_ = false;
  std::size_t unlisted_ = 0;
  Finding finding_;
};

}  // namespace

Finding explainDeadlock(const Scene& scene) { return Diagnosis(scene).explain(); }

}  // namespace mpisim
