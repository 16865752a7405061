#include "simcore/ranks/fiber_host.hpp"

#include <pthread.h>

#include <algorithm>
#include <boost/context/detail/fcontext.hpp>
#include <cerrno>

#include "simcore/base/engine_scope.hpp"
#include "simcore/ranks/engine_heap.hpp"
#include "simcore/ranks/host_signals.hpp"
#include "simcore/ranks/instruction_counter.hpp"
#include "simcore/ranks/private_data.hpp"
#include "simcore/ranks/rank_heap.hpp"
#include "simcore/ranks/rank_process.hpp"
#include "simcore/ranks/read_watch.hpp"
#include "simcore/ranks/spin_watch.hpp"
#include "simcore/ranks/stacks.hpp"
#include "simcore/ranks/unwinding.hpp"

// The executable may have its own copy of this, among the ranks' variables, so it is left at its zero
// whenever no rank runs.
std::uint64_t mpisim_executed = mpisim::instruction_counter::zero;

// Lets a debugger find the user's frames: pairs of begin and end, then zero.
extern "C" {
[[gnu::visibility("default")]] mpisim::Address mpisim_user_code[129];
}

namespace mpisim {
namespace {

namespace fibers = boost::context::detail;
using machine::Interrupted;

enum class Life : std::uint8_t { Unborn, Alive, Over };

struct FiberSnapshot final : Snapshot {
  Life life = Life::Unborn;
  Ref<Image> stack;
  PrivateDataImage data;
  HeapImage heap;
};

void reportHeapDamage() { this_rank::crash(CrashCause::HeapOverrun, SIGABRT); }

std::unique_ptr<RankHeap> makeHeap(const FiberHostOptions& options) {
  using Tracking = ChunkedMemory::Tracking;
  if (!options.exploring) return makeSharedHeap(options.ranks);
  return makeCanonicalHeap(options.ranks, options.underDebugger ? Tracking::None : Tracking::Guarded,
                           reportHeapDamage);
}

void listUserCode(const ProgramLayout& layout) {
  std::size_t count = 0;
  for (const LoadedFile& file : layout.files()) {
    if (file.system || count + 2 >= std::size(mpisim_user_code)) continue;
    mpisim_user_code[count++] = file.code.begin;
    mpisim_user_code[count++] = file.code.end;
  }
}

class FiberHost;
FiberHost* host = nullptr;

class FiberHost final : public RankHost {
 public:
  FiberHost(const ProgramLayout& layout, const FiberHostOptions& options)
      : options_(options),
        layout_(layout),
        lives_(options.ranks),
        successors_(options.ranks),
        stacks_(options.ranks, options.exploring && !options.underDebugger),
        heap_(makeHeap(options)),
        data_(layout, {options.ranks, options.exploring, !options.underDebugger, options.bootHeap}),
        spinWatch_(layout, [this](Address pointer, std::size_t most) { return printMemory(pointer, most); }) {
  }

  Stop resume(RankId rank) override {
    if (lives_[rank] != Life::Alive) prepareStart(rank);
    prefetchSuccessor(rank);
    bringIn(rank);
    if (options_.exploring) stacks_.zeroBelow(rank, stacks_.pointer(rank));
    running_ = rank;
    ++turn_;
    untaken_ = executedThisTurn_ = 0;
    stop_ = Stop::Suspended;
    const fibers::transfer_t back = fibers::jump_fcontext(contextOf(rank), nullptr);
    read_watch::stop();
    running_ = -1;
    collectInstructions();
    stacks_.setPointer(rank, reinterpret_cast<Address>(back.fctx));
    if (stop_ != Stop::Suspended) bury(rank);
    return stop_;
  }

  void suspend() override {
    // Only these two may be in the frame, which is part of the rank's state.
    const int error = *errno_;
    const bool asRank = std::exchange(runningAsRank, false);
    fibers::fcontext_t engine = fibers::jump_fcontext(engine_, nullptr).fctx;
    host->engine_ = engine;
    runningAsRank = asRank;
    *host->errno_ = error;
  }

  int exitStatus() const override { return status_; }
  Finding crash() const override { return findingFor(crash_); }

  void reset(RankId rank) override {
    if (lives_[rank] == Life::Unborn) return;
    lives_[rank] = Life::Unborn;
    stacks_.discard(rank);
    data_.discard(rank);
    heap_->restore(rank, {});
  }

  Ref<Snapshot> save(RankId rank, const Snapshot* previous) override {
    Ref<FiberSnapshot> snapshot = new FiberSnapshot;
    snapshot->life = lives_[rank];
    snapshot->fingerprint.add(rank).add(static_cast<unsigned>(snapshot->life));
    if (snapshot->life == Life::Alive) {
      stacks_.bringIn(rank);
      static_cast<machine::SavedRegisters*>(contextOf(rank))->unwritten = 0;
      saveMemory(rank, stacks_.live(rank), static_cast<const FiberSnapshot*>(previous), *snapshot);
    }
    return snapshot;
  }

  void restore(RankId rank, const Snapshot& saved) override {
    const auto& snapshot = static_cast<const FiberSnapshot&>(saved);
    if (snapshot.life == Life::Alive) {
      stacks_.renew(rank, stacks_.top(rank) - snapshot.stack->size());
      snapshot.stack->restore(stacks_.live(rank).data());
      data_.restore(rank, snapshot.data);
      heap_->restore(rank, snapshot.heap);
    } else {
      reset(rank);
    }
    lives_[rank] = snapshot.life;
  }

  std::size_t stateSize(RankId rank) const override {
    if (lives_[rank] != Life::Alive) return 0;
    return stacks_.live(rank).size() + data_.bytesToSave(rank) + heap_->bytesToSave(rank);
  }

  std::string describeCall(RankId rank, std::optional<RequestId> request) override {
    const EngineScope scope;
    read_watch::stop();
    const RankId outer = std::exchange(inspected_, rank);
    if (running_ >= 0) collectInstructions();
    if (lives_[rank] == Life::Unborn) prepareStart(rank);
    // A running rank cannot give up the stack that it stands on.
    if (running_ < 0) stacks_.bringIn(rank);
    data_.bringIn(rank);
    std::string call = this_rank::describeCall(request);
    inspected_ = outer;
    if (running_ >= 0) data_.bringIn(running_);
    return call;
  }

  std::vector<Address> backtrace(RankId rank) override {
    if (rank == running_) return unwindStack();
    if (lives_[rank] == Life::Over && rank == crash_.rank && stop_ == Stop::Crashed) return crash_.stack;
    if (stacks_.pointer(rank) == 0) return {};
    stacks_.bringIn(rank);
    // Unwinding on top of the suspended stack overwrites only the saved registers and dead memory.
    auto* registers = static_cast<machine::SavedRegisters*>(contextOf(rank));
    const machine::SavedRegisters saved = *registers;
    std::vector<Address> frames;
    fibers::ontop_fcontext(registers, &frames, [](fibers::transfer_t caller) {
      *static_cast<std::vector<Address>*>(caller.data) = unwindStack();
      return fibers::jump_fcontext(caller.fctx, nullptr);
    });
    *registers = saved;
    return frames;
  }

  bool staysInPlace(Bytes memory) const override {
    if (kRankHeapSpace.contains(memory.data())) return true;
    if (kStackSpace.contains(memory.data())) return !stacks_.shared();
    return layout_.segmentAround(reinterpret_cast<Address>(memory.data())).storage ==
           this_rank::Storage::ReadOnly;
  }

  std::uint64_t takeInstructions() override {
    collectInstructions();
    return std::exchange(untaken_, 0);
  }

  std::size_t engineMemory() const override { return engineHeap.bytesInUse(); }

  RankId current() const { return inspected_ >= 0 ? inspected_ : running_; }
  RankHeap& heap() { return *heap_; }
  PrivateData& data() { return data_; }
  Address stackFloor() const { return running_ < 0 ? ~Address{} : stacks_.floor(running_); }

  this_rank::Region regionAround(Address address) {
    if (kRankHeapSpace.contains(address)) return heap_->regionAround(address);
    if (!kStackSpace.contains(address)) return layout_.segmentAround(address);
    const Range stack = stacks_.whole(current());
    if (!stack.contains(address)) return {};
    return {this_rank::Storage::Stack, stack.begin, stack.end};
  }

  void noteQuietFault() const {
    if (options_.underDebugger && options_.onQuietFault) options_.onQuietFault();
  }

  [[noreturn]] void endRunningRank(Stop stop, int status) {
    runningAsRank = false;
    stop_ = stop;
    status_ = status;
    fibers::jump_fcontext(engine_, nullptr);
    __builtin_unreachable();
  }

  [[noreturn]] void crashRunningRank(CrashCause cause, int signal, std::string_view detail) {
    runningAsRank = false;
    read_watch::stop();
    // A fault on the way back to the engine means that the rank has damaged it.
    if (running_ < 0 || stop_ != Stop::Suspended) dieOf(signal);
    crash_ = {cause, running_, std::string(detail), unwindStack()};
    endRunningRank(Stop::Crashed, 128 + signal);
  }

  void onFault(int signal, const siginfo_t& info, Interrupted context) {
    const EngineScope scope;
    const auto address = reinterpret_cast<Address>(info.si_addr);
    if (read_watch::takeSignal(signal, info.si_code, address, context, layout_)) return;
    if (signal == SIGTRAP && info.si_code == TRAP_TRACE) return onStep(context);
    if (signal == SIGSEGV && (stacks_.repair(address) || heap_->repair(address) || data_.repair(address)))
      return;
    abandonUnwinding();
    if (running_ < 0) dieOf(signal);
    if (signal == SIGSEGV && address == context.instruction()) context.undoCall();
    crashRunningRank(causeOf(signal, info, context), signal, {});
  }

  void onTick(Interrupted context) {
    if (host_signals::onHandlerStack(context.stackPointer())) return;
    const EngineScope scope;
    options_.onTick();
    if (running_ < 0) return;
    const bool overBudget = executedThisTurn_ + context.instructionsCounted() > options_.spinLimit;
    if (!options_.underDebugger) {
      spinWatch_.tick(context, turn_, overBudget);
    } else if (overBudget && layout_.isUserCode(context.instruction())) {
      stopSpinning(CrashCause::OverBudget);
    }
  }

  void onSystemCall(Interrupted context) const {
    // The loader's state belongs to the whole process, and so do its system calls.
    const auto passOn = [](long number, const long* a) {
      return machine::enterKernel(number, a[0], a[1], a[2], a[3], a[4], a[5]);
    };
    context.divertSystemCall(loaderCode().contains(context.instruction()) ? +passOn : options_.systemCall);
  }

 private:
  fibers::fcontext_t contextOf(RankId rank) const { return reinterpret_cast<void*>(stacks_.pointer(rank)); }

  void bringIn(RankId rank) {
    stacks_.bringIn(rank);
    data_.bringIn(rank);
  }

  // Most of a switch is waiting for memory. Ranks tend to run in the same order each time round.
  void prefetchSuccessor(RankId rank) {
    successors_[std::exchange(lastResumed_, rank)] = rank;
    stacks_.prefetch(successors_[rank]);
    data_.prefetch(successors_[rank]);
  }

  void prepareStart(RankId rank) {
    reset(rank);
    data_.initialise(rank);
    stacks_.renew(rank, 0);
    const Address top = stacks_.top(rank);
    if (options_.exploring) stacks_.zeroBelow(rank, top);
    fibers::fcontext_t context = fibers::make_fcontext(reinterpret_cast<void*>(top), Stacks::kUsableSize,
                                                       [](fibers::transfer_t engine) {
                                                         host->engine_ = engine.fctx;
                                                         machine::resetFloatingPoint();
                                                         runningAsRank = true;
                                                         this_rank::scrub();
                                                         host->options_.rankMain();
                                                       });
    stacks_.setPointer(rank, reinterpret_cast<Address>(context));
    lives_[rank] = Life::Alive;
  }

  // The memory of the rank that ended last stays, for explaining its end.
  void bury(RankId rank) {
    lives_[rank] = Life::Over;
    if (stop_ == Stop::Crashed) stacks_.discard(rank);
    const RankId earlier = std::exchange(lastBuried_, rank);
    if (earlier < 0 || earlier == rank || lives_[earlier] != Life::Over || options_.exploring) return;
    stacks_.discard(earlier);
    data_.discard(earlier);
  }

  void collectInstructions() {
    const std::uint64_t executed = instruction_counter::take();
    untaken_ += executed;
    executedThisTurn_ += executed;
  }

  void saveMemory(RankId rank, Range stack, const FiberSnapshot* previous, FiberSnapshot& snapshot) {
    snapshot.stack =
        Image::capture(stack.bytes(), previous ? previous->stack.get() : nullptr, Image::Anchor::End);
    snapshot.fingerprint.add(snapshot.stack->fingerprint());
    data_.save(rank, previous ? &previous->data : nullptr, snapshot.data, snapshot.fingerprint);
    heap_->save(rank, previous ? &previous->heap : nullptr, snapshot.heap, snapshot.fingerprint);
  }

  std::optional<Fingerprint> printMemory(Address stackPointer, std::size_t mostBytes) {
    read_watch::stop();
    if (stateSize(running_) > mostBytes) return std::nullopt;
    const int error = *errno_;
    const std::uint64_t executed = std::exchange(mpisim_executed, instruction_counter::zero);
    FiberSnapshot snapshot;
    saveMemory(running_, {stackPointer - machine::kRedZone, stacks_.top(running_)}, nullptr, snapshot);
    data_.bringIn(running_);
    mpisim_executed = executed;
    *errno_ = error;
    return snapshot.fingerprint;
  }

  void onStep(Interrupted context) {
    if (const auto cause = spinWatch_.step(context, running_ < 0 ? 0 : turn_)) stopSpinning(*cause);
  }

  [[noreturn]] void stopSpinning(CrashCause cause) {
    noteQuietFault();
    crashRunningRank(cause, SIGKILL, std::to_string(options_.spinLimit));
  }

  CrashCause causeOf(int signal, const siginfo_t& info, Interrupted context) const {
    if (signal == SIGFPE) {
      return info.si_code == FPE_INTDIV ? CrashCause::IntegerDivision : CrashCause::FloatingPointTrap;
    }
    if (signal == SIGILL || signal == SIGTRAP) return CrashCause::IllegalInstruction;
    const auto address = reinterpret_cast<Address>(info.si_addr);
    const Address bottom = stacks_.whole(running_).begin;
    if (address < bottom && address + machine::kPageSize >= context.stackPointer() &&
        context.stackPointer() < bottom + machine::kPageSize) {
      return CrashCause::StackOverflow;
    }
    if (info.si_code == SI_KERNEL) return CrashCause::BadAddress;  // not even a possible address
    if (address < 16 * machine::kPageSize) return CrashCause::NullPointer;
    const bool constant = layout_.segmentAround(address).storage == this_rank::Storage::ReadOnly;
    return constant ? CrashCause::WriteToConstant : CrashCause::BadAddress;
  }

  [[noreturn]] void dieOf(int signal) const {
    options_.onEngineFault();
    host_signals::dieOf(signal);
  }

  RankId running_ = -1;
  RankId inspected_ = -1;
  Stop stop_ = Stop::Suspended;
  fibers::fcontext_t engine_ = nullptr;
  int* errno_ = &errno;
  std::uint64_t turn_ = 0;
  std::uint64_t untaken_ = 0;
  std::uint64_t executedThisTurn_ = 0;
  const FiberHostOptions options_;
  const ProgramLayout& layout_;
  std::vector<Life> lives_;
  std::vector<RankId> successors_;
  RankId lastResumed_ = 0;
  Stacks stacks_;
  std::unique_ptr<RankHeap> heap_;
  PrivateData data_;
  SpinWatch spinWatch_;
  RankId lastBuried_ = -1;
  int status_ = 0;
  Crash crash_;
};

}  // namespace

RankHost& startFiberHost(const ProgramLayout& layout, const FiberHostOptions& options) {
  // All that writes to libc's variables must come first, as they are about to become the ranks' own.
  pthread_atfork([] { host->data().prepareFork(); }, nullptr, host_signals::rearmAfterFork);
  unwindStack();
  instruction_counter::take();
  listUserCode(layout);
  this_rank::scrubbing = options.exploring;
  read_watch::available = options.exploring && !options.underDebugger;
  host = new FiberHost(layout, options);

  const auto onSystemCall = [](int, siginfo_t*, void* context) { host->onSystemCall(Interrupted(context)); };
  host_signals::install({
      .fault = [](int signal, siginfo_t* info,
                  void* context) { host->onFault(signal, *info, Interrupted(context)); },
      .tick = [](int, siginfo_t*, void* context) { host->onTick(Interrupted(context)); },
      .systemCall = options.underDebugger ? nullptr : +onSystemCall,
  });
  return *host;
}

namespace this_rank {

void scrubDeadStack() {
  // Deeper than this, the engine leaves nothing behind.
  constexpr std::size_t kDepth = 32 * kKiB;
  machine::mpisimZeroDeadStack(std::max(host->stackFloor(), machine::stackPointer() - kDepth));
}

std::vector<Address> backtrace() { return unwindStack(); }
Region regionAround(const void* address) { return host->regionAround(reinterpret_cast<Address>(address)); }

RankId id() { return host->current(); }
void* allocate(std::size_t size, std::size_t alignment) {
  return host->heap().allocate(id(), size, alignment);
}
bool release(void* block) { return host->heap().release(block); }
bool resize(void* block, std::size_t size) { return host->heap().resize(block, size); }

void exposeMemoryToKernel() {
  const EngineScope scope;
  read_watch::stop();
  host->data().exposeToKernel();
}

void end(int status) {
  if (status != 0) host->noteQuietFault();
  host->endRunningRank(Stop::Exited, status);
}
void crash(CrashCause cause, int signal, std::string_view detail) {
  host->noteQuietFault();
  host->crashRunningRank(cause, signal, detail);
}

}  // namespace this_rank
}  // namespace mpisim
