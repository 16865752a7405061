#include "simcore/rules/gathering.hpp"

#include <algorithm>

namespace mpisim {

void Gathering::add(const Collective& operation, Ref<Blob> data, std::span<const int> listed,
                    Combine combine) {
  contributions[operation.member] = {bytesOf(data), operation.origin, true};
  members[operation.member] = {
      std::move(data), listed.empty() ? nullptr : Blob::copyOf(std::as_bytes(listed)), operation.request};
  if (keepsWhole_) whole_.include(fingerprintOf(operation.member));
  ++arrived;
  while (firstAbsent < opener.members.size() && contributions[firstAbsent].present) ++firstAbsent;

  // Across an intercommunicator only some members may want the result.
  if (opener.combiner == 0) {
    opener.combiner = operation.combiner;
    opener.combinerArgument = operation.combinerArgument;
  }
  if (opener.agreement.root < 0) opener.agreement.root = operation.agreement.root;
  if (!full() || opener.combiner == 0) return;
  std::vector<Bytes> parts;
  parts.reserve(contributions.size());
  for (const Contribution& contribution : contributions) parts.push_back(contribution.data);
  result = combine(opener.combiner, parts, opener.combinerArgument);
}

// Only in an intercommunicator can a member name no root. The first to name one sets the opener's.
bool Gathering::rootDeclines(const Collective& entering) const {
  const std::int64_t named = entering.agreement.root;
  if (named < 0) return opener.agreement.root == entering.member;
  return opener.agreement.root < 0 && contributions[named].present;
}

std::vector<RankId> Gathering::absentRanks() const {
  std::vector<RankId> absent;
  for (int member = firstAbsent; member < opener.members.size(); ++member) {
    if (!contributions[member].present) absent.push_back(opener.members.worldRank(member));
  }
  std::sort(absent.begin(), absent.end());
  return absent;
}

int Gathering::missingFor(int member, Needs needs) const {
  if (full()) return -1;
  switch (needs) {
    case Needs::Nobody:
      return -1;
    case Needs::Root:
      return contributions[opener.agreement.root].present ? -1 : static_cast<int>(opener.agreement.root);
    case Needs::Earlier:
      return firstAbsent < member ? firstAbsent : -1;
    case Needs::Listed:
      for (const int other : listedBy(member)) {
        if (!contributions[other].present) return other;
      }
      return -1;
    case Needs::Everyone:
      break;
  }
  return firstAbsent;
}

Fingerprint Gathering::fingerprintOf(int member) const {
  if (!contributions[member].present) return {};
  const Ref<Blob>& data = members[member].data;
  Fingerprint print = data ? data->fingerprint() : Fingerprint{};
  if (members[member].listed) print.add(members[member].listed->fingerprint());
  return print.add({contributions[member].origin.site, static_cast<std::uint64_t>(member)});
}

Fingerprint Gathering::fingerprintFor(int member, Needs needs) const {
  if (needs == Needs::Listed && opener.shape != CollectiveShape::Neighbours) needs = Needs::Everyone;
  if (needs == Needs::Everyone && keepsWhole_) return whole_;
  Fingerprint print;
  forEachNeeded(member, needs, [&](int other) { print.include(fingerprintOf(other)); });
  if (needs != Needs::Everyone) return print;
  keepsWhole_ = true;
  return whole_ = print;
}

}  // namespace mpisim
