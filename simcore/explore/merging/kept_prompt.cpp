#include "simcore/explore/merging/kept_prompt.hpp"

#include <algorithm>

#include "simcore/explore/merging/behaviour.hpp"

namespace mpisim {
namespace {

// Whether the member would be told the same if the peers had each other's contributions.
bool isTheSameForAnyOrder(const AnswerPart& part, const Peers& peers) {
  const Gathering& gathering = *part.gathering;
  if (!isBlindToPeers(gathering.opener, peers)) return false;
  if (part.needs != Needs::Everyone) return part.needs == Needs::Nobody || part.needs == Needs::Root;
  const Contribution& first = gathering.contributions[peers.members().front()];
  return std::ranges::all_of(peers.members(), [&](RankId peer) {
    const Contribution& each = gathering.contributions[peer];
    return each.origin.site == first.origin.site && std::ranges::equal(each.data, first.data);
  });
}

}  // namespace

KeptPrompt::KeptPrompt(const Prompt& prompt)
    : prompt_(prompt),
      completions_(prompt.reply.completions.begin(), prompt.reply.completions.end()),
      parts_(prompt.parts.begin(), prompt.parts.end()),
      keys_(prompt.patience.keys.begin(), prompt.patience.keys.end()) {
  for (std::size_t i = 0; i < completions_.size(); ++i) {
    bytes_ += sizeof(Completion) + sizeof(AnswerPart);
    if (!parts_[i].gathering) {
      completions_[i].data = keep(completions_[i].data);
      continue;
    }
    for (const Contribution& each : parts_[i].gathering->contributions)
      bytes_ += sizeof each + each.data.size();
  }
  prompt_.reply.completions = completions_;
  prompt_.reply.data = keep(prompt.reply.data);
  prompt_.parts = parts_;
  prompt_.patience.keys = keys_;
}

Bytes KeptPrompt::keep(Bytes data) {
  bytes_ += data.size();
  return data.empty() ? Bytes() : data_.emplace_back(Blob::copyOf(data))->bytes();
}

std::optional<Prompt> KeptPrompt::renamed(const Renaming& renaming, Scratch& scratch) const {
  if (renaming.kind == Renaming::Kind::None) return prompt_;
  scratch.completions = completions_;
  scratch.parts = parts_;
  for (std::size_t i = 0; i < parts_.size(); ++i) {
    AnswerPart& part = scratch.parts[i];
    if (part.gathering && !isTheSameForAnyOrder(part, *renaming.peers)) return std::nullopt;
    if (!renaming.peers->has(part.source)) continue;
    Completion& completion = scratch.completions[i];
    part.source = renaming.forward(part.source);
    if (part.source == Renaming::kUnnameable || completion.rankInCommunicator != completion.source)
      return std::nullopt;
    completion.source = completion.rankInCommunicator = part.source;
  }
  Prompt prompt = prompt_;
  prompt.reply.completions = scratch.completions;
  prompt.parts = scratch.parts;
  prompt.seal();
  return prompt;
}

}  // namespace mpisim
