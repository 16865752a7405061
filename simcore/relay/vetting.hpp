// What the engine takes for granted of the shim, checked for a rank that may have been damaged or tampered
// with.
#pragma once

#include "simcore/relay/protocol.hpp"

namespace mpisim::relay {

class Vetting {
 public:
  explicit Vetting(int ranks) : ranks_(ranks), requestsMade_(ranks) {}

  // Throws Refusal.
  template <class Called>
  void vet(RankId rank, const typename Called::Arguments& arguments) {
    rank_ = rank;
    std::apply([&](const auto&... each) { (check(each), ...); }, arguments);
    if constexpr (kIsOneOf<Called, &Engine::completed>) noteRequest(std::get<0>(arguments));
    if constexpr (kIsOneOf<Called, &Engine::release, &Engine::cancel>) checkRequest(std::get<0>(arguments));
    if constexpr (kIsOneOf<Called, &Engine::nodeOf, &Engine::nodeUnasked, &Engine::nodeName>)
      require(std::get<0>(arguments) >= 0 &&
              (kIsOneOf<Called, &Engine::nodeName> || isRank(std::get<0>(arguments))));
    if constexpr (kIsOneOf<Called, &Engine::defineGroup>) checkMembers(std::get<1>(arguments));
    if constexpr (kIsOneOf<Called, &Engine::accessFiles>) checkFileRequest(std::get<0>(arguments));
    if constexpr (kIsOneOf<Called, &Engine::collective>)
      checkLists(std::get<3>(arguments), std::get<0>(arguments).members.size());
  }

 private:
  static void require(bool holds) {
    if (!holds) rejectMessage();
  }
  bool isRank(std::int64_t rank) const { return rank >= 0 && rank < ranks_; }

  template <class T>
  void check(const T& /*harmless*/) {}
  void check(const Send& operation);
  void check(const Receive& operation);
  void check(const Collective& operation);
  void check(const Await& awaited);
  void check(const Probe& probe) { check(probe.pattern); }
  void check(const Ordering& ordering) const { require(ordering.rank == -1 || isRank(ordering.rank)); }
  void check(const std::span<const ResourceAccess>& accesses) const;
  void check(const std::span<const ThreadOption>& options) const;
  void check(const Finding& finding) const;
  void check(const Ending& ending) const;
  void check(const Group& group) const;
  static void check(const Origin& origin) { require(origin.callId < callCount); }
  static void check(const Stream& stream) { require(stream == Stream::Out || stream == Stream::Error); }
  static void check(const Variation& variation) { require(static_cast<unsigned>(variation) < 32); }
  static void check(const double& amount) { require(amount >= 0); }

  static void check(const LapReport& report) { check(report.computed); }
  static void check(const TimeLimit& limit) { check(limit.duration); }

  void noteRequest(RequestId request);
  void checkRequest(RequestId request) const { require(request < requestsMade_[rank_]); }
  void checkMembers(std::span<const RankId> members) const;
  static void checkLists(const CollectiveLists& lists, int members);
  static void checkFileRequest(Bytes request);

  int ranks_;
  RankId rank_ = 0;
  std::vector<RequestId> requestsMade_;  // one more than each rank's highest
};

}  // namespace mpisim::relay
