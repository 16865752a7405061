#pragma once

#include <string>

#include "simcore/computing/processor.hpp"
#include "simcore/timing/event_queue.hpp"

namespace mpisim {

// Larger messages wait for their receive before they travel.
constexpr std::uint64_t kEagerLimit = 65536;

struct Sending {
  Seconds overhead = 0;  // the processor time that a message takes before its transfer
  // The time of that transfer, if no other message can affect it. Then it needs no Hardware::transfer.
  Seconds flight = kNever;
};

// A platform with ranks placed on it, and a network model working on an EventQueue.
class Hardware {
 public:
  virtual ~Hardware() = default;

  // Starts a transfer `delay` after the queue's present time; `arrived` fires from the queue when it is over.
  // Returns the part of its time that is not due to its size.
  virtual Seconds transfer(RankId from, RankId to, std::uint64_t bytes, Seconds delay, Callback arrived) = 0;
  virtual Sending sending(RankId from, RankId to, std::uint64_t bytes) const = 0;
  virtual Seconds receiveOverhead(RankId from, RankId to, std::uint64_t bytes) const = 0;
  // Allows for ranks that share a core.
  virtual Seconds secondsPerInstruction(RankId rank) const = 0;
  virtual const Core& coreOf(RankId rank) const = 0;
  // Its equal share of its node's cores, for its threads; at least 1.
  virtual double coresOfRank(RankId /*rank*/) const { return 1; }
  virtual void prefetch(RankId /*rank*/) const {}
  virtual int nodeOf(RankId rank) const = 0;
  virtual const std::string& nodeName(int node) = 0;
};

}  // namespace mpisim
