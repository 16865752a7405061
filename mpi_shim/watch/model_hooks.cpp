// Takes the hooks that serve the processor model to it.
#include <algorithm>

#include "mpi_shim/threads/helpers.hpp"
#include "mpi_shim/watch/hooks.hpp"
#include "simcore/base/engine_scope.hpp"
#include "simcore/computing/library_work.hpp"
#include "simcore/protocol/port.hpp"
#include "simcore/ranks/metering.hpp"

namespace mpisim::shim {
namespace {

void beginAlgebra(const hooks::Arguments& arguments) {
  if (metering.core() == nullptr) return;
  AlgebraCall& call = metering.algebraCall();
  auto* onStack = std::ranges::copy(arguments.inRegisters, call.arguments.begin()).out;
  std::copy_n(arguments.onStack, call.arguments.end() - onStack, onStack);
  call.counter = mpisim_executed;
  threads::forgetHelpers();
}

template <class T>
T argumentOf(const AlgebraCall& call, LibraryCode term, unsigned index) {
  const std::uint64_t word = call.arguments[index];
  return term.byReference != 0 ? *reinterpret_cast<const T*>(word) : static_cast<T>(word);
}

void chargeAlgebra(LibraryCode term) {
  if (metering.core() == nullptr) return;
  AlgebraCall& call = metering.algebraCall();
  // The program may have a routine of its own by that name, with any arguments. That has counted itself.
  // A library that locks lets other threads run, which starts the count again.
  const bool isUncounted =
      mpisim_executed == call.counter || (call.counter != 0 && mpisim_executed == instruction_counter::zero);
  if (!isUncounted) return;
  const auto size = [&](unsigned index) {
    return index == LibraryCode::kNoArgument ? 1 : argumentOf<int>(call, term, index);
  };
  if (term.shape == LibraryCode::Query) {
    if (size(term.a) == -1) call.counter = 0;
    return;
  }
  const int option =
      term.option == LibraryCode::kNoArgument ? 0 : argumentOf<unsigned char>(call, term, term.option);
  Work work = workOfTerm(term, {size(term.a), size(term.b), size(term.c), option}, *metering.core());
  for (Ticks* time : {&work.ticks, &work.stalled}) *time /= threads::coresWithHelpers();
  metering.add(work);
}

void chargeLibraryCall(const hooks::Arguments& arguments, LibraryCode code) {
  if (code.event == LibraryCode::BeginsAlgebra) return beginAlgebra(arguments);
  if (code.event == LibraryCode::Term) return chargeAlgebra(code);
  const auto& words = arguments.inRegisters;
  metering.copy(words[0], code.event == LibraryCode::Copies ? words[1] : 0, words[2]);
}

void passGate(Address site, bool mustLeave) {
  if (!mustLeave && runningAsRank && !port::isShared() && metering.takePause())
    hooks::keepingAllRegisters(port::pauseInWork);
  metering.passGate(site, mustLeave);
}

[[gnu::constructor]] void installModelHandlers() {
  hooks::onGateReached = passGate;
  hooks::onLibraryCalled = chargeLibraryCall;
}

}  // namespace
}  // namespace mpisim::shim
