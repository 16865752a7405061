#include "course/call_rules.hpp"

#include <fmt/core.h>

#include "course/calls.hpp"
#include "support/text.hpp"

namespace mpisim {
namespace {

class CallJudge {
 public:
  CallJudge(const Scenario& scenario, const Case& tested, const Built& built)
      : scenario_(scenario), case_(tested), built_(built) {}

  std::optional<BrokenCallRule> judge() const {
    for (const std::string& pattern : case_.forbidden) {
      if (const Import* use = useOf(pattern))
        return forbid(*use, callNamedBy(use->symbol) + ", which is forbidden here");
    }
    for (const Import& import : built_.imports) {
      if (!case_.forbidden.empty() && isJudged(import.file) && looksUpSymbols(import.symbol))
        return forbid(import, import.symbol + ", which could reach a forbidden call");
    }
    for (const std::string& pattern : case_.required) {
      if (useOf(pattern) == nullptr)
        return BrokenCallRule{"required-call", "the program must use " + pattern};
    }
    return std::nullopt;
  }

 private:
  // The code that comes with an exercise may use what its students may not.
  bool isJudged(const std::string& file) const {
    const auto isSubmitted = [this](const std::string& name) { return isIn(scenario_.submit, name); };
    const bool hasSubmittedCode =
        !case_.recipe.makefile.empty() || std::ranges::any_of(case_.recipe.sources, isSubmitted);
    return !hasSubmittedCode || isSubmitted(file) || !isIn(case_.programFiles(), file);
  }

  const Import* useOf(const std::string& pattern) const {
    for (const Import& import : built_.imports) {
      const std::string call = callNamedBy(import.symbol);
      if (!call.empty() && callMatches(pattern, call) && isJudged(import.file)) return &import;
    }
    return nullptr;
  }

  BrokenCallRule forbid(const Import& use, const std::string& what) const {
    constexpr std::size_t kMostShown = 5;
    BrokenCallRule broken{"forbidden-call", use.file + " uses " + what};
    for (const CallSite& site : built_.callSites) {
      if (site.symbol != use.symbol || !isJudged(site.file) || broken.spots.size() == kMostShown) continue;
      broken.spots.push_back({scenario_.locate(site.file), site.line, "uses " + what});
      broken.details += fmt::format("  --> {}:{}\n{:>5} | {}\n", harmless(site.file), site.line, site.line,
                                    harmless(site.text));
    }
    return broken;
  }

  const Scenario& scenario_;
  const Case& case_;
  const Built& built_;
};

}  // namespace

std::optional<BrokenCallRule> findBrokenCallRule(const Scenario& scenario, const Case& tested,
                                                 const Built& built) {
  return CallJudge(scenario, tested, built).judge();
}

}  // namespace mpisim
