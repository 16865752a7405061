#pragma once

#include <tsl/robin_map.h>

#include "simcore/explore/step.hpp"

namespace mpisim {

// Steps by what led to them. Most are never asked for again, so a step is on probation until it is, and is
// dropped while it is still in the processor's cache. What is dropped depends on no address.
class StepMemory {
 public:
  Ref<Step> recall(const Fingerprint& key) {
    const auto found = entries_.find(key);
    if (found == entries_.end()) return nullptr;
    Ref<Step> step = found->second.step;
    if (!std::exchange(found.value().proven, true)) admit(key, true);
    return step;
  }

  void remember(const Fingerprint& key, const Ref<Step>& step, bool proven) {
    entries_.emplace(key, Entry{step, proven});
    admit(key, proven);
  }

 private:
  struct Entry {
    Ref<Step> step;
    bool proven = false;
  };
  struct Queue {
    std::size_t room;
    std::vector<Fingerprint> keys;
    std::size_t oldest = 0;
  };

  void admit(const Fingerprint& key, bool proven) {
    Queue& queue = proven ? proven_ : probation_;
    if (queue.keys.size() < queue.room) return queue.keys.push_back(key);
    const auto dropped = entries_.find(std::exchange(queue.keys[queue.oldest], key));
    queue.oldest = (queue.oldest + 1) % queue.room;
    if (dropped != entries_.end() && dropped->second.proven == proven) entries_.erase(dropped);
  }

  tsl::robin_map<Fingerprint, Entry, Fingerprint::Hash> entries_;
  Queue probation_{1U << 10U};
  Queue proven_{1U << 16U};
};

}  // namespace mpisim
