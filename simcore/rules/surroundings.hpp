#pragma once

#include <functional>
#include <memory>

#include "simcore/job/heartbeat.hpp"
#include "simcore/ranks/rank_host.hpp"
#include "simcore/rules/gathering.hpp"
#include "simcore/trace/trace_event.hpp"

namespace mpisim {

class EventQueue;
class Hardware;

// What the engine needs from the process that it runs in.
struct Surroundings {
  RankHost& host;  // made for exploring unless the mode is Run
  Heartbeat& heartbeat;
  // Called by Run only. It may add remarks, and throws Refusal.
  std::function<std::unique_ptr<Hardware>(EventQueue&, std::vector<std::string>& remarks)> makeHardware;
  // Takes the program's output, for stream 1 or 2, in whole lines wherever the program ends its lines.
  std::function<void(RankId rank, int stream, std::string_view text)> print;
  TraceSink* trace = nullptr;
  Combine combine = nullptr;
  // If set, Run calls it while several ranks are in long computations, with the messages sent so far.
  std::function<void(std::uint64_t messages)> onOverlappingWork;
};

}  // namespace mpisim
