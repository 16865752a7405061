#include "mpi_shim/watch/hooks.hpp"

#include <bit>

#include "mpi_shim/watch/routines.hpp"

namespace mpisim::hooks {
namespace {

Arguments argumentsIn(const SavedFrame& frame) {
  return {frame.arguments, frame.result(), frame.onStack(), frame.temporaries()};
}

}  // namespace

extern "C" {

[[gnu::used]] std::array<std::uint8_t, 8> mpisimAccessSizes = AccessCode::kSizes;

[[gnu::used]] void mpisimHandleAccess(const SavedFrame& frame) {
  const auto code = std::bit_cast<AccessCode>(frame.code());
  onAccessMissed(hookArea.slots[code.slot()].begin + frame.distanceFromSlot(), code, frame.returnAddress);
}

[[gnu::used]] void mpisimHandleArgument(const SavedFrame& frame) {
  if (!hookArea.metering)
    onArgumentUsed(argumentsIn(frame), std::bit_cast<ArgumentCode>(frame.code()), frame.returnAddress);
}

[[gnu::used]] void mpisimHandleGate(const SavedFrame& frame) {
  const bool mustLeave = frame.code() != 0;
  if (onGateReached != nullptr) onGateReached(frame.returnAddress, mustLeave);
  if (onLoopInterrupted != nullptr && !mustLeave) onLoopInterrupted(argumentsIn(frame), frame.returnAddress);
}

[[gnu::used]] void mpisimHandleLibrary(const SavedFrame& frame) {
  if (hookArea.metering) onLibraryCalled(argumentsIn(frame), std::bit_cast<LibraryCode>(frame.code()));
}

// The loader calls this resolver as it relocates, and so before the constructors of any library.
[[gnu::used]] static HookArea::Routine mpisimInstallHooks() {
  hookArea.fillStack = mpisimFillStack;
  hookArea.fillRegisters = mpisimFillRegisters;
  hookArea.accessMissed = {mpisimAccessMissed, mpisimWideAccessMissed};
  hookArea.argumentUsed = {mpisimArgumentUsed, mpisimWideArgumentUsed};
  hookArea.gateReached = {mpisimGateReached, mpisimWideGateReached};
  hookArea.libraryCalled = {mpisimLibraryCalled, mpisimWideLibraryCalled};
  hookArea.accessTraced = mpisimAccessTraced;
  hookArea.plainLimit = hookArea.watchedLimit = HookArea::kNoLimit;
  prepareProcessor();
  return [] {};
}
[[gnu::ifunc("mpisimInstallHooks")]] static void mpisimHooksInstalled();

}  // extern "C"

namespace {

// Only a function that is called gets resolved.
[[gnu::constructor]] void referToResolver() { mpisimHooksInstalled(); }

}  // namespace
}  // namespace mpisim::hooks
