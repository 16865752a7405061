#pragma once

#include <vector>

#include "simcore/base/blob.hpp"
#include "simcore/protocol/operations.hpp"
#include "simcore/rules/past.hpp"

namespace mpisim {

using Combine = Ref<Blob> (*)(CombinerId combiner, std::span<const Bytes> contributions,
                              std::uint64_t argument);

// One collective operation, as its members come in.
struct Gathering : Shared<Gathering> {
  struct Member {
    Ref<Blob> data;
    Ref<Blob> listed;  // whom it needs, for Needs::Listed
    RequestId request = 0;
  };

  explicit Gathering(const Collective& first)
      : opener(first), contributions(first.members.size()), members(first.members.size()) {}

  bool full() const { return arrived == opener.members.size(); }
  void add(const Collective& operation, Ref<Blob> data, std::span<const int> listed, Combine combine);

  std::vector<RankId> absentRanks() const;  // ascending
  bool rootDeclines(const Collective& entering) const;
  // A member that one with these needs still lacks, or -1.
  int missingFor(int member, Needs needs) const;
  // Of all that a member with these needs may read.
  Fingerprint fingerprintFor(int member, Needs needs) const;

  template <class Visit>
  void forEachNeeded(int member, Needs needs, Visit visit) const {
    if (needs == Needs::Root) visit(static_cast<int>(opener.agreement.root));
    for (const int other : needs == Needs::Listed ? listedBy(member) : std::span<const int>()) visit(other);
    const int end = needs == Needs::Everyone ? opener.members.size() : needs == Needs::Earlier ? member : 0;
    for (int other = 0; other < end; ++other) visit(other);
  }

  Collective opener;
  std::vector<Contribution> contributions;
  std::vector<Member> members;
  std::vector<Past> pasts;  // by member, if there is anything to know
  Past wholePast;
  int arrived = 0;
  int firstAbsent = 0;
  bool holdsMembers = false;  // some wait for it to be full
  Ref<Blob> result;

 private:
  std::span<const int> listedBy(int member) const {
    const Bytes bytes = bytesOf(members[member].listed);
    return {reinterpret_cast<const int*>(bytes.data()), bytes.size() / sizeof(int)};
  }
  Fingerprint fingerprintOf(int member) const;

  mutable Fingerprint whole_;  // of the members present, once it has been asked for
  mutable bool keepsWhole_ = false;
};

}  // namespace mpisim
