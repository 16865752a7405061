// The one way into the core.
#pragma once

#include <functional>
#include <memory>

#include "simcore/job/heartbeat.hpp"
#include "simcore/job/job.hpp"
#include "simcore/job/outcome.hpp"
#include "simcore/ranks/rank_host.hpp"
#include "simcore/timing/hardware.hpp"
#include "simcore/trace/trace_event.hpp"

namespace mpisim {

struct Surroundings {
  RankHost& host;  // made for exploring unless the mode is Run
  Heartbeat& heartbeat;
  // Called by Run only. It may add remarks, and throws Refusal.
  std::function<std::unique_ptr<Hardware>(EventQueue&, std::vector<std::string>& remarks)> makeHardware;
  // Takes the program's output, for stream 1 or 2, in whole lines wherever the program ends its lines.
  std::function<void(RankId rank, int stream, std::string_view text)> print;
  TraceSink* trace = nullptr;
};

// Fills in all of the outcome but its modules. Check prints the output of its first faulty schedule.
Outcome perform(const Job& job, const Surroundings& surroundings);

}  // namespace mpisim
