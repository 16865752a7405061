#include "simcore/process/sole_rank.hpp"

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstring>

#include "simcore/process/own_process.hpp"
#include "simcore/process/python_ending.hpp"
#include "simcore/process/shared_start.hpp"
#include "simcore/ranks/heap/sanitizer_heap.hpp"
#include "simcore/ranks/host_signals.hpp"
#include "simcore/ranks/rank_process.hpp"
#include "simcore/ranks/thread_stacks.hpp"
#include "simcore/ranks/unwinding.hpp"

extern "C" void* __libc_stack_end;

namespace mpisim::own_process {
namespace {

using machine::systemCall;

Range mainStack() {
  rlimit limit{};
  getrlimit(RLIMIT_STACK, &limit);
  const Address top = roundUp(reinterpret_cast<Address>(__libc_stack_end), machine::pageSize());
  return {top - std::min<std::size_t>(limit.rlim_cur, kGiB), top};
}

bool isUnderValgrind() {
  const char* preloaded = std::getenv("LD_PRELOAD");
  return preloaded != nullptr && std::strstr(preloaded, "vgpreload_") != nullptr;
}

// Each heap is laid out as if all ranks were here, so that a block has the address that it has among fibers.
std::unique_ptr<RankHeap> makeOwnHeap(HeapUser user, const relay::Setup& setup, bool isInterpreter) {
  if (hasSanitizer()) return nullptr;
  const HeapOptions options{.user = user,
                            .ranks = setup.ranks,
                            .useFaults = false,
                            .layouts = isInterpreter ? relay::kKindsOfStart : 0};
  if (setup.exploring) return makeCanonicalHeap(options);
  return user == HeapUser::Program ? makePrivateHeap(options) : makeSharedHeap(options);
}

}  // namespace

SoleRank::SoleRank(relay::Channel& channel, const ProgramLayout& layout)
    : RelayedEngine(*this, channel),
      setup_(channel.setup),
      layout_(layout),
      python_(PythonFrames::find(link)),
      ownProgramHeap_(makeOwnHeap(HeapUser::Program, setup_, python_ != nullptr)),
      ownShimHeap_(makeOwnHeap(HeapUser::Shim, setup_, python_ != nullptr)),
      stack_(mainStack()),
      isUnderChecker_(hasSanitizer() || isUnderValgrind()),
      isFirst_(getppid() == setup_.engine || (setup_.underDebugger && channel.debugged == getpid())) {
  mpisim_current_rank = current = setup_.rank;
  this_rank::runsScript = python_ != nullptr;
  programHeap = ownProgramHeap_.get();
  shimHeap = ownShimHeap_.get();
  if (isFirst_) speaker_ = getpid();
  if (!isFirst_) serialNumber_ = ++channel.processesStarted;
  if (isUnderChecker_) channel.hasOutsideWriters = true;
}

// Pages that a child shares would look unchanged.
void SoleRank::prepareFork() {
  if (past_ != nullptr) past_->dropBase();
}

void SoleRank::becomeChild() {
  link.becomeChild();
  isFirst_ = false;
  isForkedFromRank_ = this_rank::mpiState != nullptr;
  speaker_ = isForkedFromRank_ ? -1 : 0;
  serialNumber_ = ++link.channel().processesStarted;
}

bool SoleRank::speaksForRank() const { return speaker_ == systemCall(SYS_getpid); }

void SoleRank::suspend() {
  // A state that is taken up again has no record of whose thread-locals were in place.
  if (this_rank::threads.running != 0) return this_rank::callOnOwnStack([] { soleRank->awaitNextTurn(); });
  awaitNextTurn();
}

void SoleRank::awaitNextTurn() {
  // The registers are part of the state.
  __builtin_unwind_init();
  suspendedAt_ = machine::stackPointer();
  const int error = errno;
  {
    const EngineScope scope;
    ++turn_;
    awaitTurn();
    suspendedAt_ = executedThisTurn_ = 0;
    hasJustKept_ = false;
  }
  errno = error;
}

std::uint64_t SoleRank::takeInstructions() {
  const std::uint64_t count = instruction_counter::take();
  executedThisTurn_ += count;
  metering.restart(count);
  return count;
}

void SoleRank::setCore(RankId /*rank*/, const Core& core) {
  metering.start([] {
    RankHeap* heap = soleRank->programHeap;
    return soleRank->layout_.bytesOfVariables() +
           (heap != nullptr ? heap->bytesToSave(soleRank->current) : 0);
  });
  meter_.setCore(core);
  metering.switchTo(meter_);
}

Work SoleRank::takeWork() { return metering.take(takeInstructions()); }

std::string SoleRank::describeCall(RankId /*rank*/, std::optional<RequestId> request) {
  return this_rank::describeCall(request);
}

std::vector<Address> SoleRank::ownBacktrace() {
  std::vector<Address> stack = scriptSite_ != 0 ? std::vector{scriptSite_} : unwindStack();
  for (Address& address : stack) address = siteFor(address);
  return stack;
}

std::vector<Address> SoleRank::backtrace(RankId /*rank*/) { return ownBacktrace(); }

Address SoleRank::siteOf(RankId /*rank*/) {
  return scriptSite_ != 0 ? scriptSite_ : siteFor(layout_.firstInUserCode(unwindStack()));
}

std::vector<ThreadStatus> SoleRank::threadsOf(RankId /*rank*/) {
  std::vector<ThreadStatus> threads = this_rank::describeThreads(ownBacktrace());
  for (ThreadStatus& thread : threads) {
    if (const auto site = sitesOfThreads_.find(thread.thread);
        site != sitesOfThreads_.end() && site->second != 0)
      thread.stack = {site->second};
    for (Address& address : thread.stack) address = siteFor(address);
    if (thread.lockedAt != 0) thread.lockedAt = siteFor(thread.lockedAt);
  }
  return threads;
}

std::optional<Thrown> SoleRank::exceptionOf(RankId /*rank*/) {
  std::optional<Thrown> thrown =
      this_rank::pendingException != nullptr ? this_rank::pendingException() : std::nullopt;
  for (Address& address : thrown ? std::span(thrown->stack) : std::span<Address>())
    address = siteFor(address);
  return thrown;
}

void SoleRank::noteScriptSite(Address site) {
  scriptSite_ = site;
  const EngineScope scope;
  sitesOfThreads_[this_rank::threads.running] = site;
}

void SoleRank::noteWhereabouts() {
  if (python_ == nullptr || !runningAsRank) return;
  if (const Address site = python_->currentSite()) noteScriptSite(site);
}

Address SoleRank::siteOfCall(Address returnAddress) {
  if (speaker_ == 0) speaker_ = static_cast<int>(systemCall(SYS_getpid));
  if (python_ == nullptr) return siteFor(returnAddress);
  noteCallerOfMpi(returnAddress);
  // mpi4py ends MPI once the script is over.
  noteScriptSite(python_->currentSite());
  return scriptSite_ != 0 ? scriptSite_ : siteFor(returnAddress);
}

this_rank::Region SoleRank::regionAround(Address address) {
  if (stack_.contains(address)) return {this_rank::Storage::Stack, stack_.begin, stack_.end};
  const bool inHeap = programHeap != nullptr &&
                      (addressMap().rankHeap.contains(address) || addressMap().shimHeap.contains(address));
  return inHeap ? heapAround(address).regionAround(address) : layout_.segmentAround(address);
}

Address SoleRank::stackFloor() {
  return isUnderChecker_ || !stack_.contains(machine::stackPointer()) ? ~Address{} : stack_.begin + 64 * kKiB;
}

void SoleRank::endWith(const relay::Ending& ending) {
  runningAsRank = false;
  if (setup_.underDebugger && ending.status != 0) mpisim_fault();
  noteEnd(ending);
  this_rank::leaveThread();
  // It may yet take up an earlier state.
  if (past_ != nullptr && setup_.exploring && isFirst_) awaitTurn();
  link.deliver();
  systemCall(SYS_exit_group, ending.status);
  __builtin_trap();
}

void SoleRank::exitRank(int status) {
  const bool decides = isFirst_ && speaksForRank() && !isUnderChecker_;
  if (decides) {
    runningAsRank = false;
    endWith({.status = status, .stack = status != 0 ? ownBacktrace() : std::vector<Address>()});
  }
  // The rank's status is that of its first process, which the engine waits for.
  if (speaksForRank()) ask<&relay::HostCalls::handOver>();
  systemCall(SYS_exit_group, status);
}

void SoleRank::crashRank(CrashCause cause, int signal, std::string_view detail,
                         const this_rank::Region& block) {
  runningAsRank = false;
  if (!speaksForRank()) host_signals::dieOf(signal);
  const std::vector<Address> stack = ownBacktrace();
  endWith(
      {Stop::Crashed, 128 + signal, findingFor({cause, current, std::string(detail), stack, block}), stack});
}

std::optional<OpenFiles> SoleRank::filesIfSelfContained() {
  if (!isFirst_ || isUnderChecker_ || hasChildren()) return std::nullopt;
  constexpr std::size_t kLargestRing = 64 * kMiB;
  const auto channel = reinterpret_cast<Address>(&link.channel());
  const std::size_t ring =
      setup_.exploring ? std::min(kLargestRing, setup_.memoryLimit / 8 / setup_.ranks) : 0;
  if (past_ == nullptr) past_ = Past::make({channel, channel + sizeof(relay::Channel)}, ring);
  return past_ != nullptr ? OpenFiles::ofThisProcess() : std::nullopt;
}

std::optional<Fingerprint> SoleRank::printFrom(Address stackPointer, bool hasJustKept) {
  const int error = errno;
  const std::optional<OpenFiles> files = hasJustKept ? filesKept_ : filesIfSelfContained();
  std::optional<Fingerprint> print = files ? past_->print(*files, stackPointer, hasJustKept) : std::nullopt;
  errno = error;
  if (print)
    print->add({reinterpret_cast<Address>(this_rank::mpiState),
                reinterpret_cast<Address>(this_rank::libcState.process)});
  return print;
}

std::optional<Fingerprint> SoleRank::printInterrupted(Address stackPointer) {
  return printFrom(stackPointer - machine::kRedZone, false);
}

std::optional<Fingerprint> SoleRank::printMemory(bool withoutTallies) {
  std::optional<this_rank::HiddenTallies> hidden;
  if (withoutTallies) hidden.emplace(current);
  return suspendedAt_ != 0 ? printFrom(suspendedAt_, std::exchange(hasJustKept_, false) && !withoutTallies)
                           : std::nullopt;
}

relay::Copy SoleRank::leaveCopy() {
  const std::optional<OpenFiles> files = filesIfSelfContained();
  if (!files) return {};
  const unsigned processesStarted = link.channel().processesStarted;
  if (const std::optional<relay::Copy> copy = past_->keep(*files)) {
    filesKept_ = files;
    hasJustKept_ = copy->image != 0 && suspendedAt_ != 0;
    return *copy;
  }
  files->rewind();
  hasJustKept_ = false;
  link.channel().processesStarted = processesStarted;
  speaker_ = getpid();
  if (link.becomeSuccessor()) host_signals::rearmAfterFork();
  return {speaker_};
}

int SoleRank::shareStart(const std::vector<int>& lenders) {
  return !isUnderChecker_ && borrowOrLend(lenders, programHeap->lastingMemory(current)) ? getpid() : 0;
}

relay::Copy SoleRank::takeUp(std::uint64_t image) {
  hasJustKept_ = false;
  if (const std::optional<OpenFiles> files = filesIfSelfContained()) past_->takeUp(*files, image);
  return {};
}

}  // namespace mpisim::own_process
