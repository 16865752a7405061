#include "simcore/ranks/fibers.hpp"

#include "simcore/base/engine_scope.hpp"
#include "simcore/ranks/heap/engine_heap.hpp"
#include "simcore/ranks/host_signals.hpp"
#include "simcore/ranks/thread_stacks.hpp"
#include "simcore/ranks/unset_memory.hpp"
#include "simcore/ranks/unwinding.hpp"

// The executable may have its own copy of this, among the ranks' variables, so it is left at its zero
// whenever no rank runs.
std::uint64_t mpisim_executed = mpisim::instruction_counter::zero;

namespace mpisim {
namespace {

struct FiberSnapshot final : Snapshot {
  Fibers::Life life = Fibers::Life::Unborn;
  MemoryImage memory;
};

}  // namespace

Fibers::Fibers(const ProgramLayout& layout, const FiberHostOptions& options)
    : exploring_(options.exploring), fibers_(options.ranks), memory_(layout, options), options_(options) {
  programHeap = &memory_.programHeap();
  shimHeap = &memory_.shimHeap();
}

inline void Fibers::collectInstructions() {
  const std::uint64_t count = instruction_counter::take();
  executedThisTurn_ += count;
  metering.restart(count);
}

// Most of a switch is waiting for memory. Ranks tend to run in the same order each time round, or in two
// orders by turns.
[[gnu::always_inline]] inline void Fibers::prefetchSuccessor(RankId rank) {
  std::array<RankId, 2>& successors = fibers_[std::exchange(lastResumed_, rank)].successors;
  successors[0] = std::exchange(successors[1], rank);
  memory_.prefetch(fibers_[rank].successors[0]);
}

// Very many ranks have few turns each to learn from. But their nodes do the same at the same time, so the
// ranks that follow each other tend to be equally far apart.
[[gnu::noinline]] void Fibers::prefetchAmongMany(RankId rank) {
  const RankId stride = rank - std::exchange(lastResumed_, rank);
  const auto exists = [this](RankId other) { return static_cast<std::size_t>(other) < fibers_.size(); };
  if (std::exchange(lastStride_, stride) != stride) {
    memory_.prefetchTables(rank);
    return memory_.prefetch(rank);
  }
  if (exists(rank + stride)) memory_.prefetch(rank + stride);
  if (!exists(rank + 2 * stride)) return;
  prefetchObject(fibers_[rank + 2 * stride]);
  memory_.prefetchTables(rank + 2 * stride);
}

[[gnu::always_inline]] inline Stop Fibers::takeTurn(RankId rank) {
  Stacks& stacks = memory_.stacks();
  if (fibers_[rank].life != Life::Alive) [[unlikely]]
    prepareStart(rank);
  stacks.shared() ? prefetchAmongMany(rank) : prefetchSuccessor(rank);

  stacks.bringIn(rank);
  memory_.bringIn(rank);
  if (exploring_) prepareExploredTurn(rank);
  running_ = current = rank;
  ++turn_;
  takenThisTurn_ = executedThisTurn_ = 0;
  metering.switchTo(fibers_[rank].meter);
  stop_ = Stop::Suspended;
  machine::switchStacks(engineStack_, stacks.pointer(rank));
  running_ = current = -1;
  collectInstructions();
  metering.pause();
  stacks.setPointer(rank, rankStack_);
  if (stop_ != Stop::Suspended) [[unlikely]]
    bury(rank);
  return stop_;
}

Stop Fibers::resume(RankId rank) { return takeTurn(rank); }

// No call of the engine's spans a switch here. So the processor predicts a rank's returns from the calls in
// which the one before was suspended, and those are mostly the same.
void Fibers::resumeInTurn(RankId first, TurnOrder& order) {
  for (RankId rank = first; rank >= 0;) rank = order.after(rank, takeTurn(rank));
}

void Fibers::prepareExploredTurn(RankId rank) {
  using enum HookArea::Watching;
  memory_.stacks().zeroBelow(rank, memory_.stacks().pointer(rank));
  hookArea.watching = this_rank::fillExperiment != nullptr ? AccessesAndFills : Accesses;
  hookArea.setFill(this_rank::unsetFill);
  if (this_rank::onTurn) this_rank::onTurn();
}

void Fibers::suspend() {
  if (this_rank::threads.running != 0) [[unlikely]]
    return this_rank::callOnOwnStack([] { fibers->leaveForEngine(); });
  leaveForEngine();
}

[[gnu::always_inline]] inline void Fibers::leaveForEngine() {
  // Nothing of the engine's may be in this frame, which is part of the rank's state.
  const int error = *errno_;
  const bool asRank = std::exchange(runningAsRank, false);
  const auto floatingPoint = machine::FloatingPointState::takeOut();
  machine::switchStacks(rankStack_, engineStack_);
  floatingPoint.putBack();
  runningAsRank = asRank;
  *fibers->errno_ = error;
}

void Fibers::prepareStart(RankId rank) {
  reset(rank);
  memory_.data().initialise(rank);
  hookArea.setFill(this_rank::unsetFill);
  Stacks& stacks = memory_.stacks();
  stacks.renew(rank, 0);
  if (exploring_) stacks.zeroBelow(rank, stacks.top(rank));
  stacks.setPointer(rank, machine::prepareStack(stacks.top(rank), [] {
                      machine::FloatingPointState::reset();
                      runningAsRank = true;
                      this_rank::scrub();
                      fibers->options_.rankMain();
                    }));
  fibers_[rank].life = Life::Alive;
}

void Fibers::endRunningRank(Stop stop, int status) {
  runningAsRank = false;
  this_rank::leaveThread();
  stop_ = stop;
  status_ = status;
  machine::FloatingPointState::takeOut();
  machine::switchStacks(rankStack_, engineStack_);
  __builtin_trap();
}

// The memory of the rank that ended last stays, for explaining its end.
void Fibers::bury(RankId rank) {
  fibers_[rank].life = Life::Over;
  if (stop_ == Stop::Crashed) memory_.stacks().discard(rank);
  const RankId earlier = std::exchange(lastBuried_, rank);
  if (earlier < 0 || earlier == rank || fibers_[earlier].life != Life::Over || exploring_) return;
  memory_.stacks().discard(earlier);
  memory_.data().discard(earlier);
}

void Fibers::crashRunningRank(CrashCause cause, int signal, std::string_view detail,
                              const this_rank::Region& block) {
  runningAsRank = false;
  // A fault on the way back to the engine means that the rank has damaged it.
  if (running_ < 0 || stop_ != Stop::Suspended) dieOf(signal);
  crash_ = {cause, running_, std::string(detail), unwindStack(), block};
  endRunningRank(Stop::Crashed, 128 + signal);
}

void Fibers::exitRank(int status) {
  if (status != 0) noteQuietFault();
  endRunningRank(Stop::Exited, status);
}

void Fibers::crashRank(CrashCause cause, int signal, std::string_view detail,
                       const this_rank::Region& block) {
  noteQuietFault();
  crashRunningRank(cause, signal, detail, block);
}

std::vector<Address> Fibers::ownBacktrace() { return unwindStack(); }

void Fibers::noteQuietFault() const {
  if (options_.underDebugger && options_.onQuietFault) options_.onQuietFault();
}

void Fibers::dieOf(int signal) const {
  options_.onEngineFault();
  host_signals::dieOf(signal);
}

void Fibers::reset(RankId rank) {
  if (std::exchange(fibers_[rank].life, Life::Unborn) != Life::Unborn) memory_.clear(rank);
}

Ref<Snapshot> Fibers::save(RankId rank, const Snapshot* previous) {
  Ref<FiberSnapshot> snapshot = new FiberSnapshot;
  snapshot->life = fibers_[rank].life;
  snapshot->fingerprint.add(rank).add(static_cast<unsigned>(snapshot->life));
  if (snapshot->life == Life::Alive) {
    memory_.stacks().bringIn(rank);
    memory_.save(rank, memory_.stacks().pointer(rank),
                 previous ? &static_cast<const FiberSnapshot*>(previous)->memory : nullptr, snapshot->memory,
                 snapshot->fingerprint);
  }
  return snapshot;
}

void Fibers::restore(RankId rank, const Snapshot& saved) {
  const auto& snapshot = static_cast<const FiberSnapshot&>(saved);
  snapshot.life == Life::Alive ? memory_.restore(rank, snapshot.memory) : reset(rank);
  fibers_[rank].life = snapshot.life;
}

std::size_t Fibers::stateSize(RankId rank) const {
  return fibers_[rank].life == Life::Alive ? memory_.bytesToSave(rank) : 0;
}

std::optional<Fingerprint> Fibers::printMemory(Address stackPointer, std::size_t mostBytes) {
  if (stateSize(running_) > mostBytes) return std::nullopt;
  const int error = *errno_;
  const std::uint64_t executed = std::exchange(mpisim_executed, instruction_counter::zero);
  MemoryImage image;
  Fingerprint fingerprint;
  memory_.save(running_, stackPointer - machine::kRedZone, nullptr, image, fingerprint);
  memory_.bringIn(running_);
  mpisim_executed = executed;
  *errno_ = error;
  return fingerprint;
}

template <class Read>
auto Fibers::lookInto(RankId rank, Read read) {
  const EngineScope scope;
  const RankId outer = std::exchange(current, rank);
  if (running_ >= 0) collectInstructions();
  if (fibers_[rank].life == Life::Unborn) prepareStart(rank);
  // A running rank cannot give up the stack that it stands on.
  if (running_ < 0) memory_.stacks().bringIn(rank);
  memory_.bringIn(rank);
  auto answer = read();
  current = outer;
  if (running_ >= 0) memory_.bringIn(running_);
  return answer;
}

std::string Fibers::describeCall(RankId rank, std::optional<RequestId> request) {
  return lookInto(rank, [&] { return this_rank::describeCall(request); });
}

std::vector<ThreadStatus> Fibers::threadsOf(RankId rank) {
  if (!this_rank::anyRankHadThreads || fibers_[rank].life != Life::Alive) return {};
  return lookInto(rank, [stack = backtrace(rank)] { return this_rank::describeThreads(stack); });
}

std::optional<Thrown> Fibers::exceptionOf(RankId rank) {
  if (this_rank::pendingException == nullptr || fibers_[rank].life != Life::Alive) return std::nullopt;
  return lookInto(rank, this_rank::pendingException);
}

bool Fibers::seal() {
  this_rank::sealed = true;
  return !this_rank::mapsRealFile;
}

std::vector<Address> Fibers::backtrace(RankId rank) {
  if (rank == running_) return unwindStack();
  if (fibers_[rank].life == Life::Over && rank == crash_.rank && stop_ == Stop::Crashed) return crash_.stack;
  Stacks& stacks = memory_.stacks();
  if (stacks.pointer(rank) == 0) return {};
  stacks.bringIn(rank);
  std::vector<Address> frames;
  machine::mpisimCallOnStack(
      &frames, [](void* result) { *static_cast<std::vector<Address>*>(result) = unwindStack(); },
      stacks.pointer(rank));
  return frames;
}

bool Fibers::staysInPlace(Bytes memory) const {
  return memory_.staysInPlace(reinterpret_cast<Address>(memory.data()));
}

std::uint64_t Fibers::takeInstructions() {
  collectInstructions();
  return executedThisTurn_ - std::exchange(takenThisTurn_, executedThisTurn_);
}

void Fibers::setCore(RankId rank, const Core& core) {
  if (exploring_) return;
  metering.start([] { return fibers->memory().bytesInUse(fibers->running(), machine::stackPointer()); });
  fibers_[rank].meter.setCore(core);
  if (rank == running_) metering.switchTo(fibers_[rank].meter);
}

Work Fibers::takeWork() {
  const std::uint64_t count = instruction_counter::take();
  executedThisTurn_ += count;
  return metering.restartAndTake(count, executedThisTurn_ - std::exchange(takenThisTurn_, executedThisTurn_));
}

std::size_t Fibers::engineMemory() const { return engineHeap.bytesInUse(); }

}  // namespace mpisim
