#include "simcore/relay/payoff.hpp"

#include <algorithm>

#include "simcore/relay/cores.hpp"

namespace mpisim::relay {

Payoff::Reading Payoff::read() const {
  Reading reading{Clock::now(), processorTimeOf(kThisProcess), {}};
  for (const int process : processes_) reading.computing += processorTimeOf(process);
  return reading;
}

// A program may compute at first, and then mostly communicate. This process does little but relay, and the
// ranks' side of that costs about as much, which tells how long one process would have taken.
bool Payoff::isWorthStartingAgain() {
  using namespace std::chrono_literals;
  if (Clock::now() < nextLook_) return false;
  const Reading now = read();
  nextLook_ = now.time + 50ms + 100us * processes_.size();
  if (!start_) start_ = now;
  const Clock::duration taken = now.time - start_->time;
  const Clock::duration overhead = now.relaying - start_->relaying;
  const Clock::duration alone = now.computing - start_->computing - overhead;
  // Starting again wastes all that has been done, so it takes more reason later on. Without much overhead,
  // other programs are to blame.
  const double loss = std::clamp(std::chrono::duration<double>(taken).count(), 0.5, 1.0);
  return taken > 100ms && taken > alone * (1 + loss) && overhead > alone * loss / (1 + loss);
}

}  // namespace mpisim::relay
