// The process as the running rank sees it, whether it shares that with others or not. `this_rank` asks this.
#pragma once

#include "simcore/ranks/crash.hpp"
#include "simcore/ranks/heap/rank_heap.hpp"

namespace mpisim {

class Residence {
 public:
  RankHeap& heapAround(Address address) const {
    return addressMap().shimHeap.contains(address) ? *shimHeap : *programHeap;
  }

  virtual this_rank::Region regionAround(Address address) = 0;
  virtual Range wholeStack() = 0;
  // How far down the stack that is in use may be zeroed.
  virtual Address stackFloor() = 0;
  virtual std::vector<Address> ownBacktrace() = 0;
  virtual Address siteFor(Address address) { return address; }
  virtual Address addressOfSite(Address site) { return site; }
  virtual Address siteOfCall(Address returnAddress) { return returnAddress; }
  // Neither returns.
  virtual void exitRank(int status) = 0;
  virtual void crashRank(CrashCause cause, int signal, std::string_view detail,
                         const this_rank::Region& block) = 0;

  // The rank whose variables are in place for the shim, or -1.
  RankId current = -1;
  RankHeap* programHeap = nullptr;
  RankHeap* shimHeap = nullptr;

 protected:
  ~Residence() = default;
};

// Null in an engine that has no ranks in its process.
inline Residence* residence = nullptr;

}  // namespace mpisim
