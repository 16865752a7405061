// Logs what a rank itself does with the memory of a window: its loads and stores, and the buffers of its MPI
// calls. Only `check` has one.
#pragma once

#include "mpi_shim/rma/window_log.hpp"
#include "mpi_shim/watch/watch.hpp"

namespace mpisim::shim {

// How a rank has been seen to write.
enum class SeenWrites : std::uint8_t { None, Plain, Atomic };

class OwnAccesses {
 public:
  explicit OwnAccesses(const WindowLog& log) : log_(log) {}

  void watch(const void* memory, std::size_t bytes);
  void unwatch(const void* memory) { parts_.erase(reinterpret_cast<Address>(memory)); }

  // Logs the loads and stores since the last MPI call, as the next one begins.
  void logLoadsAndStores();
  // A call's use of the first `bytes` bytes of its buffer, or nothing if that lies outside the window.
  std::vector<ResourceAccess> describeBuffer(const Buffer& buffer, MPI_Count bytes, Access access,
                                             const Origin& call);

  // The first write since this was last asked, if there was one.
  Origin takeFirstWrite() { return std::exchange(firstWrite_, {}); }
  SeenWrites seenWrites() const { return seenWrites_; }

 private:
  // Those that may learn from another rank come first.
  enum class Use : std::uint8_t { Poll, Atomic, Load, Store };
  class Part final : public Watch {
   public:
    explicit Part(OwnAccesses& owner) : owner_(owner) {}
    void accessed(const Accesses& accesses) override;

   private:
    OwnAccesses& owner_;
  };

  ResourceAccess describe(const Stripe& bytes, Use use, const Origin& origin);

  const WindowLog& log_;
  std::map<std::pair<Use, Address>, StripeSet> bySite_;
  Origin firstWrite_;
  SeenWrites seenWrites_ = SeenWrites::None;
  std::map<Address, Part> parts_;  // by their start
};

}  // namespace mpisim::shim
