#pragma once

#include <optional>

#include "simcore/explore/merging/renaming.hpp"
#include "simcore/explore/step.hpp"

namespace mpisim {

// What counts as part of a step's behaviour, besides what reaches other ranks.
struct Observed {
  bool output = true;
  bool time = true;
};

// Of all that can be seen of a step from outside its rank, with ranks under their names before the renaming.
// Nothing if the step depends on the ranks' numbers in a way that cannot be renamed.
std::optional<Fingerprint> behaviourOf(const Step& step, Observed observed, const Renaming& renaming);
const Fingerprint& fingerprintOf(const Block& block);

// Whether a collective treats all peers alike.
bool isBlindToPeers(const Collective& operation, const Peers& peers);

}  // namespace mpisim
