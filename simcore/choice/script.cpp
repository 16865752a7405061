#include "simcore/choice/script.hpp"

#include <fmt/core.h>

namespace mpisim {

Script::Script(const Schedule& schedule) : steps_(schedule), done_(schedule.size()) {
  for (std::size_t position = 0; position < steps_.size(); ++position) {
    const ChoiceKey& key = steps_[position].key;
    positions_.try_emplace({key.rank, key.operation, topicOf(key.kind)}, position);
  }
}

const Decision* Script::find(RankId rank, std::uint32_t operation, ChoiceKind kind) const {
  const auto found = positions_.find({rank, operation, topicOf(kind)});
  return found == positions_.end() ? nullptr : &steps_[found->second];
}

std::string Script::misfit(const Decision& decision, const std::string& why) const {
  return fmt::format("the program no longer fits this schedule: at step {}, {}, but {}",
                     &decision - steps_.data() + 1, describe(decision, ""), why);
}

std::optional<std::string> Script::firstNotDone() const {
  for (std::size_t position = 0; position < steps_.size(); ++position) {
    if (!done_[position]) return misfit(steps_[position], "now that does not happen");
  }
  return std::nullopt;
}

}  // namespace mpisim
