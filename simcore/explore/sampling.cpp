#include "simcore/explore/sampling.hpp"

#include <unordered_set>

namespace mpisim {
namespace {

// Lists all options of the next choice, and returns how many are ready; or nothing at an end.
std::optional<std::size_t> nextOptions(SearchPath& path, std::vector<Option>& options, std::uint64_t& ends) {
  const Execution::Halt halt = path.proceed();
  if (halt == Execution::Halt::Finished || halt == Execution::Halt::Stuck) {
    ++ends;
    path.heartbeat->schedules = path.heartbeat->schedules + 1;
  }
  if ((halt != Execution::Halt::Choice && halt != Execution::Halt::Stuck) || path.mustStop())
    return std::nullopt;
  Execution& execution = path.execution();
  const ChoicePoint point = execution.choice();
  options.clear();
  execution.addReadyOptions(point, options);
  const std::size_t ready = options.size();
  execution.addPromises(point, options);
  return options.empty() ? std::nullopt : std::optional(ready);
}

class FewDeviations {
 public:
  FewDeviations(SearchPath& path, const std::function<bool()>& enough) : path_(path), enough_(enough) {}

  void walk(int deviations) {
    Execution& execution = path_.execution();
    std::vector<Option> options;
    for (std::uint32_t choices = 0; const auto ready = nextOptions(path_, options, ends); ++choices) {
      if (enough_()) return;
      const bool branches = deviations > 0 && options.size() > (*ready > 0 ? 1 : 0);
      // The natural rest of a schedule is looked up less and less often.
      if (branches || choices < 16 || choices % 16 == 0) {
        if (!seen_.insert(execution.fingerprint().add(deviations)).second) return;
      }
      const Option* natural = *ready > 0 ? options.data() : nullptr;
      if (branches) {
        Execution::Mark here;
        execution.mark(here);
        const std::size_t depth = path_.depth();
        for (const Option& option : options) {
          if (&option == natural) continue;
          path_.take(option, natural);
          walk(deviations - 1);
          if (path_.mustStop() || enough_()) return;
          path_.returnTo(here, depth);
        }
      }
      if (natural == nullptr) return;
      path_.take(*natural, natural);
    }
  }

  std::uint64_t ends = 0;

 private:
  SearchPath& path_;
  const std::function<bool()>& enough_;
  std::unordered_set<Fingerprint, Fingerprint::Hash> seen_;
};

}  // namespace

std::uint64_t tryFewDeviations(SearchPath& path, int deviations, const std::function<bool()>& enough) {
  FewDeviations search(path, enough);
  search.walk(deviations);
  return search.ends;
}

std::uint64_t tryAtRandom(SearchPath& path, std::uint64_t seed, const std::function<bool()>& enough) {
  std::uint64_t ends = 0;
  std::vector<Option> options;
  const std::optional<std::size_t> readyAtStart = nextOptions(path, options, ends);
  if (!readyAtStart) return ends;
  path.execution().fingerprint();
  Execution::Mark start;
  path.execution().mark(start);
  const std::vector<Option> optionsAtStart = options;
  Fingerprint random = Fingerprint{}.add(seed);
  while (!path.mustStop() && !enough()) {
    path.returnTo(start, 0);
    options = optionsAtStart;
    // Schedules differ in habit: some always take the newest option, some stray rarely, some always.
    const std::uint64_t habit = random.add(0).low >> 8U;
    for (auto ready = readyAtStart; ready && !enough(); ready = nextOptions(path, options, ends)) {
      const std::uint64_t draw = random.add(0).low >> 8U;
      // Promises may prove impossible, so most draws are among the ready options.
      const std::size_t among = *ready == 0 || draw % 8 == 0 ? options.size() : *ready;
      std::size_t index = (draw >> 16U) % among;
      if (*ready > 0 && habit % 4 == 0 && (draw >> 4U) % 16 != 0) index = *ready - 1;
      if (*ready > 0 && habit % 4 == 1 && (draw >> 4U) % 4 != 0) index = 0;
      path.take(options[index], *ready > 0 ? options.data() : nullptr);
    }
  }
  return ends;
}

}  // namespace mpisim
