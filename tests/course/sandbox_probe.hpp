#pragma once

#include <unistd.h>

#include "tests/support/command.hpp"

namespace mpisim::test {

// Empty if bubblewrap works here.
inline std::string whySandboxFails() {
  const std::string user = geteuid() == 0 ? "setpriv --reuid 65534 --regid 65534 --clear-groups " : "";
  const CommandResult probe = Workspace().run(
      user + "bwrap --unshare-all --unshare-user --disable-userns --ro-bind / / --proc /proc true");
  return probe.status == 0 ? "" : "bubblewrap does not work here: " + probe.errors;
}

}  // namespace mpisim::test
