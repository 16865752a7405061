#include "simcore/diagnosis/buffering_trial.hpp"

#include "simcore/diagnosis/knot.hpp"

namespace mpisim {
namespace {

constexpr std::uint64_t kMostLooksAtRanks = 20'000'000;

// What has yet to happen for the deadlock to be over.
class Hopes {
 public:
  Hopes(const Scene& scene, std::span<const RankId> cycle) : scene_(scene), world_(scene.world) {
    for (auto rank = cycle.rbegin(); rank != cycle.rend(); ++rank) {
      waiters_.push_back({*rank, world_.operations(*rank)});
      for (const RequestRef& send : standardSendsOf(scene, *rank)) {
        const MessageId id = world_.request(send.rank, send.id).message;
        messages_.push_back({id, world_.message(id).link()});
      }
    }
  }

  std::optional<RankId> unmovedRank() {
    for (; !waiters_.empty(); waiters_.pop_back()) {
      const auto [rank, operations] = waiters_.back();
      if (world_.operations(rank) == operations && !scene_.statusOf(rank).ended) return rank;
    }
    return std::nullopt;
  }

  const Message* unreceivedMessage() {
    for (; !messages_.empty(); messages_.pop_back()) {
      const Message& message = world_.message(messages_.back().id);
      if (message.link() == messages_.back().link && message.stage == Message::Stage::Unreceived)
        return &message;
    }
    return nullptr;
  }

  bool areMet() { return !unmovedRank() && unreceivedMessage() == nullptr; }

 private:
  struct Waiter {
    RankId rank;
    std::uint32_t operations;
  };
  struct Sent {
    MessageId id;
    std::uint64_t link;
  };

  const Scene& scene_;
  const World& world_;
  std::vector<Waiter> waiters_;  // both with the first of the cycle last
  std::vector<Sent> messages_;
};

// True if it has come to a point where no rank can move, even with its sends buffered.
bool bufferToTheEnd(const Scene& scene, Hopes& hopes, Sequel& sequel) {
  const auto enough = [&] { return hopes.areMet(); };
  for (std::uint64_t looks = 0; looks < kMostLooksAtRanks && !enough(); looks += scene.world.size()) {
    std::vector<RequestRef> sends;
    for (RankId rank = 0; rank < scene.world.size(); ++rank)
      std::ranges::copy(standardSendsOf(scene, rank), std::back_inserter(sends));
    if (sends.empty()) return true;
    if (!sequel.goOn(sends, enough)) return false;
  }
  return false;
}

bool hasFinished(const Scene& scene, RankId rank) {
  const RankStatus status = scene.statusOf(rank);
  return status.ended || obstaclesOf(scene.world, rank, status).front().finalizing;
}

}  // namespace

BufferingTrial tryBuffering(const Scene& scene, std::span<const RankId> cycle, Sequel& sequel) {
  using Verdict = BufferingTrial::Verdict;
  Hopes hopes(scene, cycle);
  if (!bufferToTheEnd(scene, hopes, sequel))
    return {hopes.unmovedRank() ? Verdict::Unknown : Verdict::EndsDeadlock};
  const Message* message = hopes.unreceivedMessage();
  if (message == nullptr) return {Verdict::StuckAgain, *hopes.unmovedRank()};
  const RankId receiver = message->head.destination;
  if (!hasFinished(scene, receiver)) return {Verdict::StuckAgain, receiver};
  return {Verdict::NeverReceived, message->source, receiver, message->head.tag};
}

}  // namespace mpisim
