// Times the messages of an installed MPI on this machine.
#pragma once

#include <string>
#include <vector>

#include "simcore/base/ids.hpp"
#include "support/refusal.hpp"

namespace mpisim {

struct RealMpi {
  std::string mpiexec;
  std::string mpicc;  // if empty, the one beside `mpiexec`
};

// As message_probe.c measures them.
struct MessageTimes {
  double bytes = 0;
  Seconds oneWay = 0;
  Seconds inStream = 0;
  Seconds send = 0;
  Seconds receive = 0;
};

struct InterruptedProbe : Refusal {
  using Refusal::Refusal;
};

// The first on the PATH that is not mpisim's, or empty.
std::string findRealMpiexec();
// By rising size. Takes a few seconds. Throws Refusal.
std::vector<MessageTimes> timeMessages(const RealMpi& mpi);

}  // namespace mpisim
