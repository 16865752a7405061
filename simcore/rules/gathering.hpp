#pragma once

#include <vector>

#include "simcore/rules/operations.hpp"

namespace mpisim {

// One collective operation, as its members come in.
struct Gathering : Shared<Gathering> {
  explicit Gathering(const Collective& first)
      : opener(first), contributions(first.members.size()), requests(first.members.size()) {}

  bool full() const { return arrived == opener.members.size(); }
  void add(const Collective& operation, Ref<Blob> data);

  std::vector<RankId> absentRanks() const;  // ascending
  // A member that one with these needs still lacks, or -1.
  int missingFor(int member, Needs needs, std::span<const int> listed) const;
  // Of all that a member with these needs may read.
  Fingerprint fingerprintFor(int member, Needs needs, std::span<const int> listed) const;

  template <class Visit>
  void forEachNeeded(int member, Needs needs, std::span<const int> listed, Visit visit) const {
    if (needs == Needs::Root) visit(static_cast<int>(opener.agreement.root));
    for (const int other : listed) visit(other);
    const int end = needs == Needs::Everyone ? opener.members.size() : needs == Needs::Earlier ? member : 0;
    for (int other = 0; other < end; ++other) visit(other);
  }

  Collective opener;
  std::vector<Contribution> contributions;
  std::vector<RequestId> requests;
  std::vector<Ref<Blob>> knowledge;  // see causality.hpp
  int arrived = 0;
  int firstAbsent = 0;
  Ref<Blob> result;

 private:
  Fingerprint fingerprintOf(int member) const;

  mutable Fingerprint whole_;
  mutable int wholeAt_ = -1;
};

}  // namespace mpisim
