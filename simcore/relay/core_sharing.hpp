// Spreads the ranks that work ahead over the cores. Left to itself, a busy kernel has one core idle for a
// quarter of the time while processes queue for another, as it does not move what has just run.
#pragma once

#include <vector>

namespace mpisim::relay {

class CoreSharing {
 public:
  // With cores to spare, it does nothing: the kernel knows better which of them are worth using.
  CoreSharing(int ranks, int jobs);

  bool placesProcesses() const { return !cores_.empty(); }
  // Before the rank is woken. It takes turns with the engine, so the two share the quietest core.
  void prepareTurnOf(int process);
  // It stays where it had its turn.
  void noteWorkBegun(int process);
  void noteWorkEnded(int process);
  // Before the engine waits for ranks that work. It ends up on the quietest core.
  void balance();

 private:
  struct RealCore {
    int number = 0;
    std::vector<int> working;  // processes
  };

  RealCore& quietest();

  std::vector<RealCore> cores_;
  RealCore* ofTurn_ = nullptr;
};

}  // namespace mpisim::relay
