#pragma once

#include <vector>

#include "simcore/protocol/operations.hpp"

namespace mpisim::threads {

// The completions that one thread's wait has had so far. The engine's data lasts only until the rank next
// waits, which another thread may do before this one has all that it waits for.
class Mailbox {
 public:
  std::span<const Completion> completions() const { return completions_; }

  // With `copyData` false, the thread must run before the rank waits again.
  void add(const Completion& completion, std::uint32_t position, bool copyData) {
    Completion& kept = completions_.emplace_back(completion);
    kept.position = position;
    // The engine leaves there whatever it had for an earlier answer.
    if (kept.holds == Completion::Holds::Nothing || kept.holds == Completion::Holds::Message)
      kept.contributions = {};
    if (kept.holds != Completion::Holds::Message)
      kept = {.request = kept.request,
              .position = position,
              .cancelled = kept.cancelled,
              .holds = kept.holds,
              .data = kept.data,
              .contributions = kept.contributions};
    if (!copyData) return;
    kept.data = copyOf(kept.data);
    if (kept.contributions.empty()) return;
    auto& contributions = contributions_.emplace_back(kept.contributions.begin(), kept.contributions.end());
    for (Contribution& each : contributions)
      each.data = kept.holds == Completion::Holds::Contributions ? copyOf(each.data) : Bytes{};
    kept.contributions = contributions;
  }

 private:
  Bytes copyOf(Bytes data) { return data.empty() ? Bytes{} : data_.emplace_back(data.begin(), data.end()); }

  std::vector<Completion> completions_;
  std::vector<std::vector<Contribution>> contributions_;
  std::vector<std::vector<std::byte>> data_;
};

}  // namespace mpisim::threads
