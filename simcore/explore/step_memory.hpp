#pragma once

#include <array>

#include "simcore/explore/step.hpp"

namespace mpisim {

// Steps by what led to them. Most are never asked for again, so a step is on probation in a small table
// until it is, and is dropped from there while it is still in the processor's cache.
class StepMemory {
 public:
  Ref<Step> recall(const Fingerprint& key) {
    Entry& proven = proven_[key.low % proven_.size()];
    if (proven.key == key) return proven.step;
    Entry& tried = probation_[key.high % probation_.size()];
    if (tried.key != key) return nullptr;
    std::swap(proven, tried);
    return proven.step;
  }

  void remember(const Fingerprint& key, const Ref<Step>& step, bool wasCostly) {
    (wasCostly ? proven_[key.low % proven_.size()] : probation_[key.high % probation_.size()]) = {key, step};
  }

 private:
  struct Entry {
    Fingerprint key;
    Ref<Step> step;
  };

  std::array<Entry, 1U << 15U> proven_;
  std::array<Entry, 1U << 11U> probation_;
};

}  // namespace mpisim
