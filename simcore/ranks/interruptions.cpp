#include "simcore/ranks/interruptions.hpp"

#include "simcore/base/engine_scope.hpp"
#include "simcore/ranks/fibers.hpp"
#include "simcore/ranks/host_signals.hpp"
#include "simcore/ranks/metering.hpp"
#include "simcore/ranks/spin_watch.hpp"
#include "simcore/ranks/thread_stacks.hpp"
#include "simcore/ranks/unwinding.hpp"

namespace mpisim {
namespace {

using machine::Interrupted;

class Interruptions {
 public:
  Interruptions(const ProgramLayout& layout, FiberHostOptions options)
      : layout_(layout),
        options_(std::move(options)),
        spinWatch_(layout,
                   [](Address pointer, std::size_t most) { return fibers->printMemory(pointer, most); }) {}

  void onFault(int signal, const siginfo_t& info, Interrupted context) {
    const EngineScope scope;
    const auto address = reinterpret_cast<Address>(info.si_addr);
    if (context.endStep(info)) return onStep(context);
    if (signal == SIGSEGV && fibers->memory().repair(address)) return;
    abandonUnwinding();
    if (fibers->running() < 0) fibers->dieOf(signal);
    const siginfo_t fault = context.blame(info);
    fibers->crashRunningRank(causeOfFault(fault, context), fault.si_signo);
  }

  void onTick(Interrupted context) {
    if (host_signals::onHandlerStack(context.stackPointer())) return;
    const bool inEngine = !runningAsRank;
    const EngineScope scope;
    options_.onTick();
    if (fibers->running() < 0 || (inEngine && metering.core() != nullptr)) return;
    const bool overBudget = fibers->executedThisTurn() + context.instructionsCounted() > options_.spinLimit;
    if (!options_.underDebugger) {
      spinWatch_.tick(context, fibers->turn(), overBudget);
    } else if (overBudget && layout_.isUserCode(context.instruction())) {
      stopSpinning(CrashCause::OverBudget);
    }
  }

  void onSystemCall([[maybe_unused]] Interrupted context) const {
    // The loader's state belongs to the whole process, and so do its system calls.
    const auto passOn = [](long number, const long* a) {
      return machine::enterKernel(number, a[0], a[1], a[2], a[3], a[4], a[5]);
    };
    if constexpr (machine::kDivertsSystemCalls)
      context.divertSystemCall(loaderCode().contains(context.instruction()) ? +passOn : options_.systemCall);
  }

 private:
  void onStep(Interrupted context) {
    if (const auto cause = spinWatch_.step(context, fibers->running() < 0 ? 0 : fibers->turn()))
      stopSpinning(*cause);
  }

  [[noreturn]] void stopSpinning(CrashCause cause) const {
    fibers->noteQuietFault();
    fibers->crashRunningRank(cause, SIGKILL, std::to_string(options_.spinLimit));
  }

  const ProgramLayout& layout_;
  const FiberHostOptions options_;
  SpinWatch spinWatch_;
};

Interruptions* interruptions = nullptr;

}  // namespace

CrashCause causeOfFault(const siginfo_t& info, machine::Interrupted context) {
  const int signal = info.si_signo;
  if (signal == SIGFPE) {
    return info.si_code == FPE_INTDIV ? CrashCause::IntegerDivision : CrashCause::FloatingPointTrap;
  }
  if (signal == SIGILL || signal == SIGTRAP) return CrashCause::IllegalInstruction;
  const auto address = reinterpret_cast<Address>(info.si_addr);
  const Address bottom = this_rank::runningStack().begin;
  if (address < bottom && address + machine::pageSize() >= context.stackPointer() &&
      context.stackPointer() < bottom + machine::pageSize()) {
    return CrashCause::StackOverflow;
  }
  if (info.si_code == SI_KERNEL) return CrashCause::BadAddress;  // not even a possible address
  if (address < 64 * kKiB) return CrashCause::NullPointer;
  const bool constant = residence->regionAround(address).storage == this_rank::Storage::ReadOnly;
  return constant ? CrashCause::WriteToConstant : CrashCause::BadAddress;
}

void handleInterruptions(const ProgramLayout& layout, const FiberHostOptions& options) {
  interruptions = new Interruptions(layout, options);
  const auto onSystemCall = [](int, siginfo_t*, void* context) {
    interruptions->onSystemCall(Interrupted(context));
  };
  host_signals::install({
      .fault = [](int signal, siginfo_t* info,
                  void* context) { interruptions->onFault(signal, *info, Interrupted(context)); },
      .tick = [](int, siginfo_t*, void* context) { interruptions->onTick(Interrupted(context)); },
      .systemCall = options.underDebugger ? nullptr : +onSystemCall,
  });
}

}  // namespace mpisim
