// A model program with all that the engine needs to run it.
#pragma once

#include <cstdlib>

#include "simcore/job/job.hpp"
#include "simcore/rules/surroundings.hpp"
#include "simcore/timing/event_queue.hpp"
#include "simcore/timing/hardware.hpp"
#include "tests/core/model_host.hpp"

namespace mpisim::model {

inline std::uint64_t setting(const char* name, std::uint64_t otherwise) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::strtoull(text, nullptr, 10) : otherwise;
}

// Every message takes a microsecond.
class PlainHardware final : public Hardware {
 public:
  explicit PlainHardware(EventQueue& events) : events_(events) {}
  Seconds transfer(RankId /*from*/, RankId /*to*/, std::uint64_t /*bytes*/, Seconds delay,
                   Callback arrived) override {
    events_.schedule(events_.now() + delay + 1e-6, arrived);
    return 1e-6;
  }
  Sending sending(RankId from, RankId /*to*/, std::uint64_t /*bytes*/) const override {
    return {1e-7, from % 2 == 0 ? kNever : 1e-6};
  }
  Seconds receiveOverhead(RankId /*from*/, RankId /*to*/, std::uint64_t /*bytes*/) const override {
    return 1e-7;
  }
  Seconds secondsPerInstruction(RankId /*rank*/) const override { return 1e-9; }
  int nodeOf(RankId /*rank*/) const override { return 0; }
  const Core& coreOf(RankId /*rank*/) const override { return core_; }
  const std::string& nodeName(int /*node*/) override { return name_; }

 private:
  EventQueue& events_;
  std::string name_;
  Core core_;
};

struct Subject {
  explicit Subject(const Program& program) : host(program) {
    job.mode = Mode::Check;
    job.ranks = static_cast<int>(program.size());
    job.search.keepGoing = true;
  }

  ModelHost host;
  Job job;
  std::unique_ptr<Heartbeat> heartbeat = std::make_unique<Heartbeat>();
  Surroundings surroundings{host, *heartbeat,
                            [](EventQueue& events, auto&) { return std::make_unique<PlainHardware>(events); },
                            [](RankId, int, std::string_view) {}};
};

}  // namespace mpisim::model
