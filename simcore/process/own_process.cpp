#include "simcore/process/own_process.hpp"

#include <pthread.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <cstring>

#include "simcore/process/process_start.hpp"
#include "simcore/process/python_ending.hpp"
#include "simcore/process/python_host_name.hpp"
#include "simcore/process/shared_start.hpp"
#include "simcore/process/sole_rank.hpp"
#include "simcore/ranks/host_signals.hpp"
#include "simcore/ranks/interruptions.hpp"
#include "simcore/ranks/rank_process.hpp"
#include "simcore/ranks/spin_watch.hpp"
#include "simcore/ranks/unwinding.hpp"
#include "simcore/ranks/user_code_list.hpp"

extern "C" {
[[gnu::weak, gnu::visibility("default")]] void __asan_set_error_report_callback(void (*)(const char*));
[[gnu::weak, gnu::visibility("default")]] const char* __asan_get_report_description();
}

namespace mpisim::own_process {
namespace {

using machine::Interrupted;
using machine::systemCall;

SpinWatch* spinWatch = nullptr;
std::vector<const char*>* bindings = nullptr;

[[noreturn]] void stopSpinning(CrashCause cause) {
  (RankScope(), soleRank->noteWhereabouts());
  this_rank::crash(cause, SIGKILL, std::to_string(soleRank->setup().spinLimit));
}

void onFault(int /*signal*/, siginfo_t* info, void* registers) {
  const EngineScope scope;
  Interrupted context(registers);
  if (context.endStep(*info)) {
    if (const auto cause = spinWatch->step(context, soleRank->turn())) stopSpinning(*cause);
    return;
  }
  abandonUnwinding();
  const siginfo_t fault = context.blame(*info);
  // An interpreter that has crashed may crash again when it is asked for its line.
  static bool isFirstFault = true;
  if (std::exchange(isFirstFault, false)) (RankScope(), soleRank->noteWhereabouts());
  this_rank::crash(causeOfFault(fault, context), fault.si_signo);
}

void onTick(int, siginfo_t*, void* registers) {
  const Interrupted context(registers);
  if (!runningAsRank || host_signals::onHandlerStack(context.stackPointer()) || !soleRank->speaksForRank())
    return;
  const EngineScope scope;
  const bool overBudget =
      soleRank->executedThisTurn() + context.instructionsCounted() > soleRank->setup().spinLimit;
  spinWatch->tick(context, soleRank->turn(), overBudget);
}

std::string programPath() { return command_link::loadedModules().front().path; }

void reportPythonException(CrashCause cause, std::string_view detail, Address site) {
  // That of a helper script is for its caller to deal with.
  if (!soleRank->speaksForRank()) return;
  if (detail == "an uncaught ModuleNotFoundError: No module named 'mpi4py'") {
    abandonJob(
        ("the interpreter " + programPath() +
         " has no mpi4py; install it (on Debian, apt install python3-mpi4py), or put an interpreter that "
         "has it before the script")
            .c_str());
  }
  const std::vector<Address> stack{site};
  Finding finding = findingFor({cause, soleRank->current, std::string(detail), stack});
  if (cause == CrashCause::Exception) finding.places.front().label = "raised here";
  soleRank->endWith({Stop::Crashed, 1, std::move(finding), stack});
}

void keepBindings() {
  bindings = new std::vector<const char*>;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view name(*entry, std::strcspn(*entry, "="));
    if (name == relay::kRankVariable || name == "LD_PRELOAD" || name == "LD_AUDIT")
      bindings->push_back(strdup(*entry));
  }
}

}  // namespace

unsigned serialNumber() { return soleRank->serialNumber(); }
std::int64_t randomStream() {
  const PythonFrames* python = soleRank->python();
  const bool isForHashSeed = python != nullptr && !python->isInterpreterAlive();
  return (isForHashSeed ? soleRank->current % relay::kKindsOfStart : soleRank->current) +
         (std::int64_t{serialNumber()} << 32U);
}

bool speaksForRank() { return soleRank->speaksForRank(); }
std::string_view jobDirectory() { return soleRank->setup().directory.data(); }
int reservedDescriptor() { return relay::kChannelDescriptor; }
std::span<const char* const> bindingVariables() { return *bindings; }

bool hasChildren() {
  siginfo_t change{};
  return systemCall(SYS_waitid, P_ALL, 0, &change, WEXITED | WNOHANG | WNOWAIT, nullptr) == 0;
}

void noteListening() { (EngineScope(), soleRank->link.lookUp<&relay::LookupService::noteListening>()); }

bool hasAnyRankListened() {
  const EngineScope scope;
  return soleRank->link.lookUp<&relay::LookupService::hasListened>();
}

void prepareExec() {
  soleRank->link.channel().hasOutsideWriters = true;
  if (soleRank->speaksForRank()) soleRank->ask<&relay::HostCalls::handOver>();
}

void start(relay::Channel& channel, const ProgramLayout& layout) {
  constexpr int kMostRanksWithHugePages = 16;
  const relay::Setup& setup = channel.setup;
  if (!setup.underDebugger) prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (setup.exploring || setup.ranks > kMostRanksWithHugePages) prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
  this_rank::hasOwnProcess = true;
  residence = soleRank = new SoleRank(channel, layout);
  keepBindings();
  listUserCode(layout);
  unwindStack();
  instruction_counter::take();
  pthread_atfork([] { soleRank->prepareFork(); }, nullptr,
                 [] {
                   systemCall(SYS_prctl, PR_SET_PDEATHSIG, SIGKILL);
                   soleRank->becomeChild();
                 });
  if (__asan_set_error_report_callback != nullptr) {
    __asan_set_error_report_callback([](const char*) {
      if (speaksForRank()) this_rank::crash(CrashCause::Sanitizer, SIGABRT, __asan_get_report_description());
    });
  }
  spinWatch =
      new SpinWatch(layout, [](Address pointer, std::size_t) { return soleRank->printInterrupted(pointer); });
  const bool watchesLoops = !soleRank->isUnderChecker() && !setup.underDebugger;
  host_signals::install({.fault = onFault, .tick = watchesLoops ? onTick : nullptr});
}

relay::EngineLink& linkToEngine() { return soleRank->link; }

relay::PlaceOnNode introduce() {
  const relay::PlaceOnNode place = soleRank->ask<&relay::HostCalls::placeOnNode>();
  // To run an interpreter or a shell again with other unset bytes would only test those.
  const bool isSystems = (EngineScope(), programPath().starts_with("/usr/bin/"));
  if (soleRank->python() != nullptr) soleRank->python()->followInterpreter(reportPythonException);
  if (soleRank->python() != nullptr && !soleRank->setup().exploring) watchPythonArenas();
  if (soleRank->setup().exploring) hookArea.watching = HookArea::Accesses;
  if (soleRank->setup().exploring && soleRank->python() != nullptr) {
    shortenPythonEnding();
    readPythonSources([](const PythonSource& source) {
      noteFinalisers(source);
      noteUseOfHostName(source);
    });
  }
  if (soleRank->setup().exploring && soleRank->python() == nullptr && !isSystems) soleRank->fetchFills();
  hookArea.setFill(this_rank::unsetFill);
  if (!soleRank->isUnderChecker()) soleRank->fetchCore();
  this_rank::scrubbing = soleRank->setup().exploring;
  return place;
}

}  // namespace mpisim::own_process
