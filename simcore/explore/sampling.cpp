#include "simcore/explore/sampling.hpp"

#include <unordered_set>

namespace mpisim {
namespace {

// Lists all options of the next choice, and returns how many are ready; or nothing at an end.
std::optional<std::size_t> nextOptions(Expedition& expedition, std::vector<Option>& options,
                                       std::uint64_t& ends) {
  const Executor::Halt halt = expedition.proceed();
  if (halt == Executor::Halt::Finished || halt == Executor::Halt::Stuck) {
    ++ends;
    expedition.heartbeat->schedules = expedition.heartbeat->schedules + 1;
  }
  if ((halt != Executor::Halt::Choice && halt != Executor::Halt::Stuck) || expedition.mustStop())
    return std::nullopt;
  Executor& executor = expedition.executor;
  const ChoicePoint point = executor.choice();
  options.clear();
  executor.addReadyOptions(point, options);
  const std::size_t ready = options.size();
  executor.addPromises(point, options);
  return options.empty() ? std::nullopt : std::optional(ready);
}

class FewDeviations {
 public:
  FewDeviations(Expedition& expedition, const std::function<bool()>& enough)
      : expedition_(expedition), enough_(enough) {}

  void walk(int deviations) {
    Executor& executor = expedition_.executor;
    std::vector<Option> options;
    for (std::uint32_t choices = 0; const auto ready = nextOptions(expedition_, options, ends); ++choices) {
      if (enough_()) return;
      const bool branches = deviations > 0 && options.size() > (*ready > 0 ? 1 : 0);
      // The natural rest of a schedule is looked up less and less often.
      if (branches || choices < 16 || choices % 16 == 0) {
        if (!seen_.insert(executor.fingerprint().add(deviations)).second) return;
      }
      const Option* natural = *ready > 0 ? options.data() : nullptr;
      if (branches) {
        const Situation here = executor.now;
        const std::size_t depth = expedition_.depth();
        for (const Option& option : options) {
          if (&option == natural) continue;
          expedition_.take(option, natural);
          walk(deviations - 1);
          if (expedition_.mustStop() || enough_()) return;
          expedition_.returnTo(here, depth);
        }
      }
      if (natural == nullptr) return;
      expedition_.take(*natural, natural);
    }
  }

  std::uint64_t ends = 0;

 private:
  Expedition& expedition_;
  const std::function<bool()>& enough_;
  std::unordered_set<Fingerprint, Fingerprint::Hash> seen_;
};

}  // namespace

std::uint64_t tryFewDeviations(Expedition& expedition, int deviations, const std::function<bool()>& enough) {
  FewDeviations search(expedition, enough);
  search.walk(deviations);
  return search.ends;
}

std::uint64_t tryAtRandom(Expedition& expedition, std::uint64_t seed, const std::function<bool()>& enough) {
  std::uint64_t ends = 0;
  std::vector<Option> options;
  const std::optional<std::size_t> readyAtStart = nextOptions(expedition, options, ends);
  if (!readyAtStart) return ends;
  expedition.executor.saveRanks();
  const Situation start = expedition.executor.now;
  const std::vector<Option> optionsAtStart = options;
  Fingerprint random = Fingerprint{}.add(seed);
  while (!expedition.mustStop() && !enough()) {
    expedition.returnTo(start, 0);
    options = optionsAtStart;
    // Schedules differ in habit: some always take the newest option, some stray rarely, some always.
    const std::uint64_t habit = random.add(0).low >> 8U;
    for (auto ready = readyAtStart; ready && !enough(); ready = nextOptions(expedition, options, ends)) {
      const std::uint64_t draw = random.add(0).low >> 8U;
      // Promises may prove impossible, so most draws are among the ready options.
      const std::size_t among = *ready == 0 || draw % 8 == 0 ? options.size() : *ready;
      std::size_t index = (draw >> 16U) % among;
      if (*ready > 0 && habit % 4 == 0 && (draw >> 4U) % 16 != 0) index = *ready - 1;
      if (*ready > 0 && habit % 4 == 1 && (draw >> 4U) % 4 != 0) index = 0;
      expedition.take(options[index], *ready > 0 ? options.data() : nullptr);
    }
  }
  return ends;
}

}  // namespace mpisim
