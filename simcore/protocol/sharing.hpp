#pragma once

#include "simcore/protocol/operations.hpp"
#include "simcore/ranks/rank_threads.hpp"

namespace mpisim::port {

// While several threads share a rank, this takes the port's calls that would hold all of them up.
class Sharing {
 public:
  virtual std::span<const Completion> wait(const Await& awaited) = 0;
  virtual void sendAndWait(const Send& operation, Bytes data, bool lend) = 0;
  virtual const Completion& receiveAndWait(const Receive& operation) = 0;
  virtual const Completion* probe(const Probe& probe) = 0;
  virtual void sleep(Seconds duration) = 0;
  virtual void beforeReadingClock() = 0;

 protected:
  ~Sharing() = default;
};

inline bool isShared() { return __builtin_expect(this_rank::threads.sharing != nullptr, false); }
inline Sharing& sharing() { return *this_rank::threads.sharing; }

}  // namespace mpisim::port
