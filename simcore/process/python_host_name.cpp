#include "simcore/process/python_host_name.hpp"

#include "simcore/protocol/port.hpp"
#include "support/text.hpp"

namespace mpisim::own_process {
namespace {

bool hasSeenSource = false;
bool isNamed = false;
bool wasGiven = false;

}  // namespace

void noteUseOfHostName(const PythonSource& source) {
  hasSeenSource = true;
  if (isNamed) return;
  isNamed = containsAny(source.text, {"nodename", "gethostname", "getfqdn", "platform.node"}) ||
            (!source.isPackage && containsAny(source.text, {"uname", "platform", "socket", "ctypes"}));
  // Python keeps an earlier answer.
  if (isNamed && wasGiven) port::nodeOf(port::rank());
}

bool mayReadHostName() {
  if (!hasSeenSource || isNamed) return true;
  wasGiven = true;
  return false;
}

}  // namespace mpisim::own_process
