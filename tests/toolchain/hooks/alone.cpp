// Lets a program from the plugin run without mpisim. With WATCHING set it runs its watched copy, and every
// access takes the slow way. With WATCHING=hop it changes copies at every gate.
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "mpi_shim/watch/hooks.hpp"

namespace mpisim {
namespace {

long accessesSeen = 0;

[[gnu::constructor]] void watchIfAsked() {
  hookArea.setFill(0x7e);
  hookArea.renewFillAllowance();
  if (std::getenv("WATCHING") == nullptr) return;
  hooks::onAccessMissed = [](Address address, AccessCode /*code*/, Address /*site*/) {
    // A wrong address is likely to fault.
    static_cast<void>(*reinterpret_cast<const volatile char*>(address));
    ++accessesSeen;
  };
  hooks::onArgumentUsed = [](const hooks::Arguments& /*arguments*/, ArgumentCode /*code*/, Address /*site*/) {
  };
  hookArea.watching = HookArea::Watching::Accesses;
  if (std::getenv("WATCHING") == std::string_view("hop")) {
    hookArea.plainLimit = hookArea.watchedLimit = HookArea::kAtOnce;
    hooks::onGateReached = [](Address /*site*/, bool /*mustLeave*/) {
      hookArea.watching ^= HookArea::Accesses;
    };
  }
  std::atexit([] {
    if (accessesSeen == 0) std::puts("nothing was watched");
  });
}

}  // namespace
}  // namespace mpisim
