// The fibers' own host, with a channel between it and the engine.
#pragma once

#include <deque>

#include "simcore/relay/remote_host.hpp"

namespace mpisim::relay {

class WalledHost : public RemoteHost {
 public:
  // With several `processes`, each runs the one rank of its number.
  WalledHost(const Job& job, const RemoteHostOptions& options, int processes);

  Stop resume(RankId rank) final;
  void reset(RankId rank) final;
  Ref<Snapshot> save(RankId rank, const Snapshot* previous) final;
  void restore(RankId rank, const Snapshot& saved) final;
  Fingerprint printWithoutTallies(RankId rank) final { return order<&OrderTaker::printWithoutTallies>(rank); }
  std::size_t stateSize(RankId rank) const final;
  std::string describeCall(RankId rank, std::optional<RequestId> request) final {
    return order<&OrderTaker::describeCall>(rank, request);
  }
  std::vector<Address> backtrace(RankId rank) final { return order<&OrderTaker::backtrace>(rank); }
  Address siteOf(RankId rank) final { return order<&OrderTaker::siteOf>(rank); }
  std::vector<ThreadStatus> threadsOf(RankId rank) final { return order<&OrderTaker::threadsOf>(rank); }
  std::optional<Thrown> exceptionOf(RankId rank) final { return order<&OrderTaker::exceptionOf>(rank); }

 protected:
  RankLink& linkOf(RankId rank) const { return links_[links_.size() > 1 ? rank : 0]; }
  // Gives the rank its answer, and returns its next batch of calls.
  virtual Said exchange(RankId rank, const Writer& answer);
  virtual bool takesOrders(RankId /*rank*/) const { return true; }
  // The rank's process has ended. So does this one, and the command explains that as it would without a wall.
  [[noreturn]] void endLike(RankId rank) const;

 private:
  // What a rank has said, and the engine has not yet answered.
  struct Batch : Shared<Batch> {
    explicit Batch(std::string made) : calls(std::move(made)) {}
    std::string calls;
  };
  struct Standing {
    Ref<Batch> batch;  // null before the start
    Cursor cursor;
    std::optional<std::size_t> size;
  };
  struct WalledSnapshot;

  template <auto kMethod, class... Arguments>
  ResultOf<kMethod> order(RankId rank, const Arguments&... arguments) const {
    if (!takesOrders(rank)) return {};
    std::optional<ResultOf<kMethod>> result = linkOf(rank).order<kMethod>(rank, arguments...);
    if (!result) endLike(rank);
    return std::move(*result);
  }

  mutable std::deque<RankLink> links_;
  mutable std::vector<Standing> standings_;
};

}  // namespace mpisim::relay
