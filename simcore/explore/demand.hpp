// Follows what a request cannot complete without. Each link is necessary in every execution in which it
// completes, so acting on the end of the chain loses none of them.
#pragma once

#include "simcore/explore/file_order.hpp"

namespace mpisim {

// A link in the chain of who waits for whom, or one of its ends.
struct Need {
  enum class Kind : std::uint8_t { Request, Rank, Service, Buffer, Choose, Impossible };
  Kind kind = Kind::Impossible;
  ChoicePoint about;

  static Need ofRequest(RankId rank, RequestId id) { return {Kind::Request, {.rank = rank, .id = id}}; }
  static Need ofRank(RankId rank) { return {Kind::Rank, {.rank = rank}}; }
  static Need of(const Promise& promise) {
    return promise.givesWay() ? ofRank(promise.rank) : ofRequest(promise.rank, promise.id);
  }
  bool operator==(const Need&) const = default;
};

class Demand {
 public:
  Demand(const ExecutionState& state, const SearchContext& context, const FileOrder& files)
      : now_(state), world_(state.world), context_(context), files_(files) {}

  // The end of the chain.
  Need trace(Need need) const;
  // Whether it leads anywhere but in a circle, or back to `point`.
  bool canBeMet(const Need& need, const ChoicePoint& point) const;
  // A cancel makes promises of its own, about which the record proves nothing.
  bool trustsSendRecord() const {
    return context_.settings.trustsSendRecord && context_.traits.cancelledSites.empty();
  }
  bool outstanding(const Promise& promise) const;

  Need needOfRequest(RankId rank, RequestId id) const;
  Need needOfMessage(MessageId id) const;
  Need needOfSource(RankId rank, const Envelope& pattern, ReceiveRole role) const;

  // Whether a deferred receive could take a message now.
  bool hasReadySource(RankId rank, RequestId id, const Envelope& pattern) const;
  bool cancelIsOpen(RankId rank) const {
    return world_.request(rank, now_.ranks[rank].block().requests.front()).promise == kUndecided;
  }

 private:
  Need needOfRank(RankId rank) const;
  Need needOfService(RankId rank) const;

  const ExecutionState& now_;
  const World& world_;
  const SearchContext& context_;
  const FileOrder& files_;
};

}  // namespace mpisim
