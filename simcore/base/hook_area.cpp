#include "simcore/base/hook_area.hpp"

namespace mpisim {

constinit HookArea hookArea;

// Only programs use this name, so the runtime's own accesses need no offset table.
extern "C" [[gnu::alias("_ZN6mpisim8hookAreaE"), gnu::visibility("default")]] HookArea mpisim_hook_area;

}  // namespace mpisim
