// The other side of the port: whatever answers the running rank.
#pragma once

#include "simcore/rules/port.hpp"

// Exported for debuggers.
extern "C" [[gnu::visibility("default")]] int mpisim_current_rank;

namespace mpisim {

// The methods are those of the port, and are called as the rank, on its stack.
class Driver {
 public:
  static inline Driver* active = nullptr;

  const int worldSize;
  const bool exploring;

  virtual void send(const Send& operation, Bytes data, bool lend) = 0;
  // May do a send and its wait in one, if nothing could tell the difference.
  virtual bool sendAtOnce(const Send& /*operation*/, Bytes /*data*/) { return false; }
  virtual void receive(const Receive& operation) = 0;
  virtual void collective(const Collective& operation, Bytes head, Bytes body,
                          const CollectiveLists& lists) = 0;
  virtual void completed(RequestId request, const Origin& origin) = 0;
  virtual void cancel(RequestId request) = 0;
  virtual void release(RequestId request) = 0;
  virtual std::span<const Completion> wait(WaitFor mode, std::span<const RequestId> requests, bool poll,
                                           const Origin& origin) = 0;
  virtual const Completion* probe(const Receive& pattern, bool poll, bool take) = 0;

  virtual Seconds now() = 0;
  virtual void sleep(Seconds duration) = 0;
  virtual void compute(double instructions, Seconds duration) = 0;
  virtual int nodeOf(RankId rank) = 0;
  virtual std::string_view nodeName(int node) = 0;
  virtual void write(int stream, std::string_view text) = 0;
  virtual Bytes accessFiles(Bytes request) = 0;

  virtual void report(const Finding& finding) = 0;
  // The rank is never resumed after these.
  virtual void fail(const Finding& finding, int status) = 0;
  virtual void refuse(std::string_view message, const Origin& origin) = 0;

 protected:
  Driver(int ranks, bool isExploring) : worldSize(ranks), exploring(isExploring) { active = this; }
  ~Driver() { active = nullptr; }
};

}  // namespace mpisim
