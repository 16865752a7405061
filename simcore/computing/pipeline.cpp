#include "simcore/computing/pipeline.hpp"

#include <algorithm>
#include <memory>

namespace mpisim {
namespace {

constexpr Ticks kCycle = kTicksPerCycle;
constexpr int kConflictsUnderWay = 4;
constexpr Ticks kVectorReload = 8 * kCycle;
constexpr int kWordBits = 2;

}  // namespace

void Pipeline::begin(const Core& core) {
  using enum MicroOperation::Unit;
  // A temporary would take several pages of each rank's stack.
  std::construct_at(this);
  core_ = &core;
  perInstruction_ = both(core.perInstruction);
  const auto unit = [](Ticks latency, Ticks interval) { return Unit{both(latency), both(interval)}; };
  loads_ = unit(core.levels[0].latency, 5 * core.perInstruction / 2);
  floatLoads_ = unit(0, core.perFloatLoad);
  stores_ = unit(0, 4 * core.perInstruction);
  jumps_ = unit(0, kCycle);
  units_[Integer] = unit(kCycle, 4 * core.perInstruction / 3);
  units_[IntegerMultiply] = unit(3 * kCycle, 4 * core.perInstruction);
  units_[IntegerDivide] = unit(core.divide, core.divide / 2);
  units_[Vector] = unit(3 * kCycle / 2, kCycle / 3);
  units_[Add] = unit(core.add, kCycle / 2);
  units_[Multiply] = unit(core.multiply, kCycle / 2);
  units_[Convert] = unit(6 * kCycle, kCycle);
  units_[Divide] = unit(core.divide, core.divide / 3);
  units_[SingleDivide] = unit(3 * core.divide / 4, core.divide / 4);
  units_[Root] = unit(3 * core.divide / 2, 2 * core.divide / 3);
  units_[Serial] = unit(20 * kCycle, 12 * kCycle);
  units_[Branch] = unit(0, kCycle / 2);
}

// Returns when the line arrives.
double Pipeline::move(Transfer transfer, double askedAt) {
  const auto occupy = [&](int level, Ticks duration) {
    // A prefetcher has asked earlier, but only so far ahead.
    const double earliest = entry_[0] - static_cast<double>(core_->levels[level].latency);
    return levelFreeAt_[level] = std::max(levelFreeAt_[level], earliest) + static_cast<double>(duration);
  };
  // Two sets take lines one and a half times as fast as one, and eight 4.5 times.
  const auto ifCrowded = [&](Ticks inOneSet) {
    return transfer.crowdedAmong != 0 ? 2 * inOneSet / (transfer.crowdedAmong + 1) : 0;
  };
  if (const int to = transfer.writtenBackTo; to != 0)
    occupy(to, std::max(core_->levels[to].perLine, ifCrowded(core_->conflictStore)));
  if (transfer.from == 0) return 0;
  const Core::Level& level = core_->levels[transfer.from];
  if (transfer.prefetched) return occupy(transfer.from, level.perLine);
  const Ticks crowded = ifCrowded(
      std::max(core_->conflictLoad, std::min(level.latency, core_->levels[2].latency) / kConflictsUnderWay));
  return std::max(occupy(transfer.from, std::max(level.perMiss, crowded)),
                  askedAt + static_cast<double>(level.latency));
}

inline Pipeline::Times Pipeline::addressReady(const MicroOperation& operation) const {
  return later(readyAt_[operation.address[0]], readyAt_[operation.address[1]]);
}

double Pipeline::whenAsked(const MicroOperation& operation, double inOrder) const {
  double early = inOrder;
  for (const WrongPath& path : wrongPaths_) early -= operations_ < path.end ? path.duration : 0;
  const double known = std::max(linesArriveAt_[operation.address[0]], linesArriveAt_[operation.address[1]]);
  return std::min(inOrder, std::max(early, known));
}

inline Pipeline::Times Pipeline::load(const MicroOperation& operation, std::uint64_t address,
                                      Transfer transfer) {
  Times start = loads_.take(entry_);
  if (operation.results[0] >= MicroOperation::kFirstVector) start = later(start, floatLoads_.take(entry_));
  if (!operation.isTraced()) return later(start + loads_.latency, readyAt_[operation.address[0]]);
  const Times askedAt = later(start, addressReady(operation));
  Times loaded = askedAt + loads_.latency;
  if (address == 0) return loaded;
  const Pending<Times>& word = storedWords_[(address >> kWordBits) % kRecent];
  if (word.place == address) loaded = later(loaded, word.readyAt);
  const Line line = address >> Core::kLineBits;
  Pending<double>& arriving = arrivingLines_[line % kRecent];
  transfer.writtenBackTo = 0;
  if (transfer.from != 0) arriving = {line, move(transfer, whenAsked(operation, askedAt[0]))};
  if (arriving.place != line) return loaded;
  latestArrival_ = arriving.readyAt;
  return later(loaded, Times{arriving.readyAt, 0});
}

// Returns when the operation may leave.
inline Pipeline::Times Pipeline::store(const MicroOperation& operation, std::uint64_t address,
                                       Transfer transfer, Times value) {
  const bool ofVector = operation.sources[0] >= MicroOperation::kFirstVector;
  const Times reloadable = value + both(ofVector ? kVectorReload : core_->reload);
  const Times done = later(value, stores_.take(entry_));
  if (!operation.isTraced()) {
    readyAt_[operation.address[0]] = reloadable;
    linesArriveAt_[operation.address[0]] = linesArriveAt_[operation.results[0]];
    return done;
  }
  storedWords_[(address >> kWordBits) % kRecent] = {address, reloadable};
  if (operation.loads()) transfer.from = 0;
  if (transfer.from == 0 && transfer.writtenBackTo == 0) return done;
  // Nothing waits for the line of a store, until too many do.
  return later(done, Times{move(transfer, 0), 0});
}

void Pipeline::execute(const MicroOperation& operation, std::uint64_t address, Transfer transfer) {
  entry_ = later(entry_, exits_[(operations_ - core_->window) % Core::kLargestWindow]);
  // A conditional branch enters as one with its comparison.
  if (operation.unit != MicroOperation::Branch) entry_ += perInstruction_;
  ++instructions_;

  Unit& unit = units_[operation.unit];
  Times start = later(later(readyAt_[operation.sources[0]], readyAt_[operation.sources[1]]),
                      later(readyAt_[operation.sources[2]], unit.take(entry_)));
  double linesArrive = std::max({linesArriveAt_[operation.sources[0]], linesArriveAt_[operation.sources[1]],
                                 linesArriveAt_[operation.sources[2]]});
  if (operation.loads()) {
    latestArrival_ = 0;
    start = later(start, load(operation, address, transfer));
    linesArrive = std::max({linesArrive, latestArrival_, linesArriveAt_[operation.address[0]],
                            linesArriveAt_[operation.address[1]]});
  }
  linesArriveAt_[operation.results[0]] = linesArriveAt_[operation.results[1]] = linesArrive;
  Times done = start + unit.latency;
  if (operation.unit == MicroOperation::Library) [[unlikely]] {
    const int length = operation.instructions();
    instructions_ += length;
    entry_ += both(length * 2 * core_->perInstruction);
    done = later(entry_, start + both(length * kCycle / 2));
  }
  readyAt_[operation.results[0]] = readyAt_[operation.results[1]] = lastResult_ = done;
  if (operation.stores()) done = store(operation, address, transfer, done);
  exits_[operations_++ % Core::kLargestWindow] = exit_ = later(exit_, done);
}

void Pipeline::mispredict() {
  const Times resumed = later(entry_, lastResult_ + both(core_->branchMiss));
  std::shift_right(wrongPaths_.begin(), wrongPaths_.end(), 1);
  wrongPaths_.front() = {resumed[0] - entry_[0], operations_ + core_->window / 2};
  entry_ = resumed;
}

void Pipeline::jump() { entry_ = jumps_.take(entry_); }

}  // namespace mpisim
