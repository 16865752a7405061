#include "simcore/diagnosis/finding_log.hpp"

#include <algorithm>

#include "simcore/diagnosis/silence.hpp"

namespace mpisim {
std::uint64_t causeOf(const Finding& finding) {
  Fingerprint print = Fingerprint::of(std::as_bytes(std::span(finding.code)));
  if (finding.places.empty()) return print.low;
  // Deeper frames of a recursion tell nothing new.
  const std::vector<Address>& stack = finding.places.front().stack;
  const std::size_t frames = finding.kind == FindingKind::Crash ? 12 : 1;
  for (std::size_t i = 0; i < std::min(frames, stack.size()); ++i) print.add(stack[i]);
  return print.low;
}

void putCausesFirst(std::vector<Evidence>& findings) {
  const auto siteOf = [](const Place& place) { return place.stack.empty() ? 0 : place.stack.front(); };
  const auto overlap = std::find_if(findings.begin(), findings.end(), [&](const Evidence& evidence) {
    const std::vector<Place>& places = evidence.finding.places;
    return evidence.finding.code == "buffer-in-use" && places.size() == 2 &&
           siteOf(places[0]) == siteOf(places[1]);
  });
  const auto deadlock = std::find_if(overlap, findings.end(), [&](const Evidence& evidence) {
    const std::vector<Place>& places = evidence.finding.places;
    return evidence.finding.kind == FindingKind::Deadlock &&
           evidence.schedule.size() == overlap->schedule.size() &&
           std::any_of(places.begin(), places.end(), [&](const Place& place) {
             return siteOf(place) == siteOf(overlap->finding.places[0]);
           });
  });
  if (deadlock != findings.end()) std::rotate(overlap, deadlock, deadlock + 1);
}

bool FindingLog::isNew(const Finding& finding) const {
  return !positions_.contains(causeOf(finding)) &&
         (job_.silenced.empty() || !isSilenced(job_.silenced, finding));
}

Evidence* FindingLog::add(const Finding& finding) {
  if (const auto known = positions_.find(causeOf(finding)); known != positions_.end()) {
    if (finding.places.empty()) return nullptr;
    const Place& first = entries_[known->second].finding.places.front();
    repeats_.try_emplace(known->second, first).first->second.add(finding.places.front());
    return nullptr;
  }
  if (!isNew(finding)) return nullptr;
  positions_.emplace(causeOf(finding), entries_.size());
  hasFault_ = hasFault_ || counts(finding);
  return &entries_.emplace_back(Evidence{finding});
}

std::vector<Evidence> FindingLog::take() {
  for (const auto& [position, group] : repeats_) entries_[position].finding.places.front() = group.joined();
  repeats_.clear();
  positions_.clear();
  return std::exchange(entries_, {});
}

}  // namespace mpisim
