#pragma once

#include <map>
#include <optional>

#include "simcore/choice/choice.hpp"

namespace mpisim {

// A schedule that an execution follows, and how well it has fitted so far.
class Script {
 public:
  explicit Script(const Schedule& schedule);

  bool empty() const { return steps_.empty(); }
  // The decision about an operation that has the topic of `kind`.
  const Decision* find(RankId rank, std::uint32_t operation, ChoiceKind kind = ChoiceKind::Source) const;
  // A decision that names no call fits any.
  static bool fits(const Decision& decision, const char* call) {
    return decision.call.empty() || decision.call == call;
  }
  void markDone(const Decision& decision, bool done = true) { done_[&decision - steps_.data()] = done; }

  // Sentences that name the step which does not fit.
  std::string misfit(const Decision& decision, const std::string& why) const;
  std::optional<std::string> firstNotDone() const;

 private:
  Schedule steps_;
  std::vector<bool> done_;
  std::map<std::tuple<RankId, std::uint32_t, ChoiceKind>, std::size_t> positions_;
};

}  // namespace mpisim
