#include "simcore/rules/gathering.hpp"

#include <algorithm>

namespace mpisim {

void Gathering::add(const Collective& operation, Ref<Blob> data) {
  contributions[operation.member] = {std::move(data), operation.origin, true};
  requests[operation.member] = operation.request;
  ++arrived;
  while (firstAbsent < opener.members.size() && contributions[firstAbsent].present) ++firstAbsent;

  // Across an intercommunicator only some members may want the result.
  if (opener.combiner == nullptr) {
    opener.combiner = operation.combiner;
    opener.combinerArgument = operation.combinerArgument;
  }
  if (opener.agreement.root < 0) opener.agreement.root = operation.agreement.root;
  if (!full() || opener.combiner == nullptr) return;
  std::vector<Bytes> parts;
  parts.reserve(contributions.size());
  for (const Contribution& contribution : contributions) parts.push_back(bytesOf(contribution.data));
  result = opener.combiner(parts, opener.combinerArgument);
}

std::vector<RankId> Gathering::absentRanks() const {
  std::vector<RankId> absent;
  for (int member = firstAbsent; member < opener.members.size(); ++member) {
    if (!contributions[member].present) absent.push_back(opener.members.worldRank(member));
  }
  std::sort(absent.begin(), absent.end());
  return absent;
}

int Gathering::missingFor(int member, Needs needs, std::span<const int> listed) const {
  if (full()) return -1;
  switch (needs) {
    case Needs::Nobody:
      return -1;
    case Needs::Root:
      return contributions[opener.agreement.root].present ? -1 : static_cast<int>(opener.agreement.root);
    case Needs::Earlier:
      return firstAbsent < member ? firstAbsent : -1;
    case Needs::Listed:
      for (const int other : listed) {
        if (!contributions[other].present) return other;
      }
      return -1;
    case Needs::Everyone:
      break;
  }
  return firstAbsent;
}

Fingerprint Gathering::fingerprintOf(int member) const {
  const Contribution& contribution = contributions[member];
  Fingerprint print = contribution.data ? contribution.data->fingerprint() : Fingerprint{};
  return print.add(contribution.origin.site).add(contribution.present);
}

Fingerprint Gathering::fingerprintFor(int member, Needs needs, std::span<const int> listed) const {
  if (needs == Needs::Everyone && wholeAt_ == arrived) return whole_;
  Fingerprint print;
  forEachNeeded(member, needs, listed, [&](int other) { print.add(fingerprintOf(other)); });
  if (needs != Needs::Everyone) return print;
  wholeAt_ = arrived;
  return whole_ = print;
}

}  // namespace mpisim
