// A rank's state is a Moment. Its process is moved only when something new must be learned from it.
#include <deque>

#include "simcore/relay/process_driver.hpp"
#include "simcore/relay/remote_host.hpp"
#include "support/refusal.hpp"

namespace mpisim::relay {
namespace {

// What saving or restoring a process costs, as the bytes that a fiber would need for that.
constexpr std::size_t kCostOfCopying = std::size_t{1} << 20;
// Less than it is, or a run would make millions of slow calls before it looked for an endless loop.
constexpr std::size_t kCostOfLooking = std::size_t{128} << 10;
constexpr std::size_t kCostOfRunningAgain = std::size_t{256} << 20;

struct Position {
  Ref<Moment> moment;  // null before the start
  Cursor cursor;
  bool hasWaited = false;  // for another rank
  bool hasAskedForMachine = false;
  bool hasShared = false;  // its start
  bool hasEnded = false;
};

struct MomentSnapshot final : Snapshot {
  Position position;
};

class ProcessHost final : public RemoteHost {
 public:
  ProcessHost(const Job& job, const RemoteHostOptions& options)
      : RemoteHost(job, options),
        mode_(job.mode),
        history_(job.memoryLimit / 4),
        positions_(job.ranks),
        firstEnds_(job.ranks) {
    for (RankId rank = 0; rank < job.ranks; ++rank)
      processes_.emplace_back(linkOptions_, rank, mode_ != Mode::Run ? &history_ : nullptr,
                              mode_ == Mode::Check);
    if (job.underDebugger) processes_.at(job.debuggedRank).startInThisProcess();
  }

  Stop resume(RankId rank) override {
    Position& position = positions_[rank];
    if (!position.moment) position = {processes_[rank].follow(nullptr, {})};
    for (;;) {
      Writer answer;
      const CallPlayer::Played played = player_.play(rank, position.moment->calls, position.cursor, answer);
      if (played == CallPlayer::Played::Suspended) {
        shareStartOf(rank);
        return Stop::Suspended;
      }
      if (played == CallPlayer::Played::Ended) break;
      // An interpreter takes long to start.
      const bool waits = !position.cursor.keepsReply && !position.cursor.awaitsFiles;
      if (waits && !std::exchange(position.hasWaited, true)) position.moment->isLandmark = true;
      if (position.cursor.askedForMachine && !position.hasWaited &&
          !std::exchange(position.hasAskedForMachine, true))
        position.moment->isLandmark = true;
      position.moment = processes_[rank].follow(position.moment, std::move(answer.bytes));
      position.cursor = {};
    }
    position.hasEnded = true;
    lastEnded_ = rank;
    if (!firstEnds_[rank] && mode_ == Mode::Check) firstEnds_[rank] = position.moment;
    return player_.ending().stop;
  }

  void reset(RankId rank) override { positions_[rank] = {}; }

  Ref<Snapshot> save(RankId rank, const Snapshot* /*previous*/) override {
    Ref<MomentSnapshot> snapshot = new MomentSnapshot;
    snapshot->position = positions_[rank];
    if (isAlive(rank)) positions_[rank].moment->isLandmark = true;
    snapshot->fingerprint = printOf(rank, false);
    return snapshot;
  }

  void restore(RankId rank, const Snapshot& snapshot) override {
    positions_[rank] = static_cast<const MomentSnapshot&>(snapshot).position;
  }

  Fingerprint printWithoutTallies(RankId rank) override { return printOf(rank, true); }

  std::size_t stateSize(RankId rank) const override {
    if (mode_ == Mode::Run) return kCostOfLooking;
    const Ref<Moment>& moment = positions_[rank].moment;
    return !moment || moment->memoryIsState ? kCostOfCopying : kCostOfRunningAgain;
  }

  std::string describeCall(RankId rank, std::optional<RequestId> request) override {
    return isAlive(rank) ? look<&OrderTaker::describeCall>(rank, rank, request) : "";
  }

  std::vector<Address> backtrace(RankId rank) override {
    if (isAlive(rank)) return look<&OrderTaker::backtrace>(rank, rank);
    return rank == lastEnded_ ? player_.ending().stack : std::vector<Address>();
  }

  Address siteOf(RankId rank) override { return isAlive(rank) ? look<&OrderTaker::siteOf>(rank, rank) : 0; }

  std::vector<ThreadStatus> threadsOf(RankId rank) override {
    return isAlive(rank) ? look<&OrderTaker::threadsOf>(rank, rank) : std::vector<ThreadStatus>();
  }

  std::optional<Thrown> exceptionOf(RankId rank) override {
    return isAlive(rank) ? look<&OrderTaker::exceptionOf>(rank, rank) : std::nullopt;
  }

  void conclude(Outcome& outcome) override {
    const bool passes = !outcome.refusal && std::ranges::none_of(outcome.findings, [](const Evidence& each) {
      return each.finding.isFault();
    });
    if (mode_ != Mode::Check || !passes || outcome.coverage == Coverage::Interrupted) return;
    if (!player_.sawMpi() && outcome.coverage == Coverage::Complete) {
      throw Refusal(
          "there is nothing to check: the program has made no MPI call that reached mpisim. If it does use "
          "MPI, that library is linked statically, or is neither MPICH, Open MPI nor the standard one");
    }
    // The search may have run each step only once, and all that it covers rests on their being repeatable.
    for (std::size_t rank = 0; rank < processes_.size(); ++rank) {
      if (firstEnds_[rank]) processes_[rank].repeat(firstEnds_[rank]);
    }
  }

 private:
  bool isAlive(RankId rank) const { return positions_[rank].moment && !positions_[rank].hasEnded; }

  void shareStartOf(RankId rank) {
    if (mode_ != Mode::Run || positions_.size() <= kKindsOfStart ||
        std::exchange(positions_[rank].hasShared, true))
      return;
    constexpr std::size_t kMostLenders = 4;
    std::vector<int>& lenders = lenders_.at(rank % kKindsOfStart);
    if (const int lender = processes_[rank].shareStart(lenders)) lenders.insert(lenders.begin(), lender);
    lenders.resize(std::min(lenders.size(), kMostLenders));
  }

  template <auto kMethod, class... Arguments>
  ResultOf<kMethod> look(RankId rank, const Arguments&... arguments) {
    return processes_[rank].look<kMethod>(positions_[rank].moment, arguments...);
  }

  Fingerprint printOf(RankId rank, bool withoutTallies) {
    const Position& position = positions_[rank];
    Fingerprint print = Fingerprint{}.add(rank).add(position.hasEnded ? 1 : 0);
    if (!isAlive(rank)) return print;
    // In the middle of a batch, its memory is ahead of it.
    const bool atEnd = position.cursor.position == position.moment->calls.size();
    const std::optional<Fingerprint> memory =
        atEnd ? look<&OrderTaker::printMemory>(rank, withoutTallies) : std::nullopt;
    position.moment->memoryIsState = memory.has_value();
    return print.add(memory.value_or(Fingerprint(position.moment->name).add(position.cursor.position)));
  }

  Mode mode_;
  History history_;
  std::deque<ProcessDriver> processes_;
  std::vector<Position> positions_;
  std::vector<Ref<Moment>> firstEnds_;
  std::array<std::vector<int>, kKindsOfStart> lenders_;
  RankId lastEnded_ = -1;
};

}  // namespace

std::unique_ptr<RemoteHost> makeProcessHost(const Job& job, const RemoteHostOptions& options) {
  return std::make_unique<ProcessHost>(job, options);
}

}  // namespace mpisim::relay
