#include "simcore/process/python_host_name.hpp"

#include <algorithm>
#include <array>

#include "simcore/protocol/port.hpp"

namespace mpisim::own_process {
namespace {

bool hasSeenSource = false;
bool isNamed = false;
bool wasGiven = false;

}  // namespace

void noteUseOfHostName(std::string_view source, bool isPackage) {
  const auto has = [&](const char* word) { return source.find(word) != std::string_view::npos; };
  hasSeenSource = true;
  if (isNamed) return;
  isNamed = std::ranges::any_of(std::array{"nodename", "gethostname", "getfqdn", "platform.node"}, has) ||
            (!isPackage && std::ranges::any_of(std::array{"uname", "platform", "socket", "ctypes"}, has));
  // Python keeps an earlier answer.
  if (isNamed && wasGiven) port::nodeOf(port::rank());
}

bool mayReadHostName() {
  if (!hasSeenSource || isNamed) return true;
  wasGiven = true;
  return false;
}

}  // namespace mpisim::own_process
