#pragma once

#include <vector>

#include "simcore/base/ids.hpp"
#include "simcore/base/shared.hpp"

namespace mpisim {

// Something that a rank did, and that it may matter to know of. Each rank numbers its own from 1.
struct Fact {
  RankId rank = 0;
  std::uint32_t number = 0;

  bool operator==(const Fact&) const = default;
};

// All that is sure to have happened before some point of an execution: a sparse vector clock.
class Past {
 public:
  Seconds time = 0;  // that is sure to have gone by

  bool knows(const Fact& fact) const { return latestOf(fact.rank) >= fact.number; }
  std::uint32_t latestOf(RankId rank) const;
  Fact addFact(RankId rank) { return own_ = {rank, own_.number + 1}; }
  Fact ownFact() const { return own_; }

  void learn(const Past& other);
  // Quicker, for an `other` that holds all that `earlier` does, an earlier value of this one.
  void learnAfter(const Past& earlier, const Past& other);
  static Past unionOf(std::span<const Past> all);

  template <class Visit>
  void forEachLatest(Visit visit) const {
    if (own_.number > 0) visit(own_);
    for (const Fact& fact : others()) {
      if (own_.number == 0 || fact.rank != own_.rank) visit(fact);
    }
  }

 private:
  struct Facts : Shared<Facts> {
    std::vector<Fact> latest;  // by rank
  };

  std::span<const Fact> others() const { return others_ ? others_->latest : std::span<const Fact>(); }
  void merge(std::span<const Fact> more, const Ref<Facts>& owner);

  Fact own_;  // apart, so that a new fact copies nothing
  Ref<Facts> others_;
};

}  // namespace mpisim
