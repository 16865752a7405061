#include "simcore/ranks/read_watch.hpp"

#include <algorithm>
#include <atomic>

#include "simcore/ranks/program_layout.hpp"
#include "simcore/ranks/unwinding.hpp"

namespace mpisim::read_watch {
namespace {

using machine::kPageSize;

struct Page {
  Address begin = 0;
  bool closed = false;

  bool contains(Address address) const { return address - begin < kPageSize; }
  void setClosed(bool close) {
    if (closed == close) return;
    pages::protect({begin, begin + kPageSize}, close ? pages::Access::None : pages::Access::ReadWrite);
    closed = close;
  }
};

std::array<Page, 8> room;
std::span<Page> watched;

Page* pageAround(Address address) {
  const auto found =
      std::find_if(watched.begin(), watched.end(), [=](const Page& p) { return p.contains(address); });
  return found != watched.end() ? &*found : nullptr;
}

void setAllClosed(bool closed) {
  for (Page& page : watched) page.setClosed(closed);
}

// Compilers keep a frame pointer in every function only when they do not optimise.
bool keepsFramePointer(const machine::Interrupted& rank, const std::vector<Address>& stack) {
  const auto* frame = reinterpret_cast<const Address*>(rank.framePointer());
  const bool onStack = rank.framePointer() >= rank.stackPointer() &&
                       this_rank::regionAround(frame + 2).storage == this_rank::Storage::Stack;
  // mpisim calls main, and is left out of the stack.
  return onStack && (mpisimCode().contains(frame[1]) || (stack.size() > 1 && frame[1] == stack[1]));
}

bool reportIfForbidden(Address address, const machine::Interrupted& rank, const ProgramLayout& layout) {
  const bool ownCode = layout.isUserCode(rank.instruction());
  if (mpisimCode().contains(rank.instruction())) return false;
  if (!ownCode && !rank.holdsAsArgument(address)) return false;
  if (!hooks.isForbidden(address, !ownCode)) return false;
  stopNow();
  const std::vector<Address> stack = unwindStack();
  hooks.report(address, stack, ownCode && !keepsFramePointer(rank, stack));
  return true;
}

void start() {
  for (const Address place : hooks.places()) {
    if (pageAround(place) != nullptr || watched.size() == room.size()) continue;
    // Whoever else protects this page must first learn that it is in use.
    auto* byte = reinterpret_cast<volatile std::byte*>(place);
    *byte = *byte;
    room[watched.size()] = {roundDown(place, kPageSize)};
    watched = std::span(room).first(watched.size() + 1);
  }
  active = !watched.empty();
  setAllClosed(true);
}

}  // namespace

void stopNow() {
  // This may itself fault, as it runs on the rank's stack.
  active = false;
  std::atomic_signal_fence(std::memory_order_seq_cst);
  setAllClosed(false);
  watched = {};
}

bool takeSignal(int signal, int code, Address address, machine::Interrupted& rank,
                const ProgramLayout& layout) {
  if (active && signal == SIGTRAP && code == TRAP_TRACE) setAllClosed(true);
  if (available && signal == SIGTRAP && code != TRAP_TRACE && mpisimCode().contains(rank.instruction())) {
    start();
    return true;
  }
  Page* page = signal == SIGSEGV ? pageAround(address) : nullptr;
  if (page == nullptr || !page->closed) return false;
  page->setClosed(false);
  if (!active) return true;
  if (!rank.faultWasWrite() && reportIfForbidden(address, rank, layout)) return true;
  // Memory that is written has been put to another use, and reading it afterwards is not the mistake.
  const bool reused = rank.faultWasWrite() && hooks.isForbidden(address, false);
  --faultsLeft > 0 && !reused ? rank.setStepping(true) : stopNow();
  return true;
}

}  // namespace mpisim::read_watch
