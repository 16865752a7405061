// The conditions that a program states across ranks, as accesses that race when a condition is broken.
#pragma once

#include "simcore/base/fingerprint.hpp"
#include "simcore/protocol/operations.hpp"

namespace mpisim {

// Values of ResourceAccess::kind. The accesses' one byte is the number of the section or topic.
constexpr std::uint32_t kSectionAccess = 17;
constexpr std::uint32_t kAgreementAccess = 18;

// A resource for all sections, and one for all topics.
constexpr std::uint64_t resourceOfConditions(std::uint32_t kind) { return kFirstRankMemory - kind; }

inline ResourceAccess conditionAccess(std::uint32_t kind, RankId rank, int number, Address site) {
  const std::uint64_t byte = static_cast<std::uint32_t>(number);
  return {.resource = resourceOfConditions(kind),
          .begin = byte,
          .end = byte + 1,
          .batch = static_cast<std::uint64_t>(rank + 1) << 32U | byte,
          .origin = {site, 0},
          .writes = 1,
          .kind = kind};
}
inline int numberOfCondition(const ResourceAccess& access) { return static_cast<int>(access.begin); }

// It is never completed, and so meets every later one. Equal values are of one class, and do not conflict.
inline ResourceAccess agreementAccess(RankId rank, int topic, std::int64_t value, Address site) {
  ResourceAccess access = conditionAccess(kAgreementAccess, rank, topic, site);
  access.zero = value;
  access.atomicClass = Fingerprint().add(access.zero).low | 1U;
  return access;
}
inline std::int64_t agreedValueOf(const ResourceAccess& access) {
  return static_cast<std::int64_t>(access.zero);
}

}  // namespace mpisim
