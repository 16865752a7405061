#pragma once

#include "simcore/explore/search_context.hpp"

namespace mpisim {

// A rank's unreceived messages. The order of those from different senders decides nothing.
void listBySender(const World& world, RankId rank, std::vector<MessageId>& messages);

// Of who knows what: for each rank, message and request, which of the facts that can still decide a verdict
// lie in its past. Their numbers are history, and are left out.
Fingerprint knowledgeFingerprint(const ExecutionState& state, const ProgramTraits& traits);

}  // namespace mpisim
