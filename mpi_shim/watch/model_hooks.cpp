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

// The latest call of something that has the name of a routine of BLAS or LAPACK.
class AlgebraCall {
 public:
  void begin(const hooks::Arguments& arguments) {
    auto* onStack = std::ranges::copy(arguments.inRegisters, words_.begin()).out;
    std::copy_n(arguments.onStack, words_.end() - onStack, onStack);
    counter_ = mpisim_executed;
    threads::forgetHelpers();
  }

  void charge(LibraryCode term) {
    // The program may have a routine of its own by that name, with any arguments. That has counted itself.
    // A library that locks lets other threads run, which starts the count again.
    const bool isUncounted =
        mpisim_executed == counter_ || (counter_ != 0 && mpisim_executed == instruction_counter::zero);
    if (!isUncounted || metering.core() == nullptr) return;
    const auto size = [&](unsigned index) {
      return index == LibraryCode::kNoArgument ? 1 : read<int>(term, index);
    };
    if (term.shape == LibraryCode::Query) {
      if (size(term.a) == -1) counter_ = 0;
      return;
    }
    const int option = term.option == LibraryCode::kNoArgument ? 0 : read<unsigned char>(term, term.option);
    Work work = workOfTerm(term, {size(term.a), size(term.b), size(term.c), option}, *metering.core());
    for (Ticks* time : {&work.ticks, &work.stalled}) *time /= threads::coresWithHelpers();
    metering.add(work);
  }

 private:
  template <class T>
  T read(LibraryCode term, unsigned index) const {
    return term.byReference != 0 ? *reinterpret_cast<const T*>(words_[index]) : static_cast<T>(words_[index]);
  }

  std::array<std::uint64_t, LibraryCode::kNoArgument> words_{};
  std::uint64_t counter_ = 0;
};

thread_local AlgebraCall algebraCall;

void chargeLibraryCall(const hooks::Arguments& arguments, LibraryCode code) {
  if (code.event == LibraryCode::BeginsAlgebra) return algebraCall.begin(arguments);
  if (code.event == LibraryCode::Term) return algebraCall.charge(code);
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
