#include "simcore/explore/presentation.hpp"

#include <algorithm>

#include "simcore/diagnosis/misuse.hpp"

namespace mpisim {
namespace {

constexpr std::uint64_t kShrinkEffort = 2'000'000;

// What has been found deserves its report, whatever the clock says.
std::function<bool()> withGrace(const SearchPath& path) {
  constexpr double kGraceSeconds = 2;
  constexpr double kSecondsAfterInterrupt = 1;
  return [&path, end = std::max(path.job.search.timeLimit, path.secondsSpent()) + kGraceSeconds]() mutable {
    if (path.heartbeat->interrupted) end = std::min(end, path.secondsSpent() + kSecondsAfterInterrupt);
    return path.secondsSpent() > end;
  };
}

class Presenter {
 public:
  Presenter(SearchPath& path, const NaturalSchedule& natural, const Surroundings& surroundings,
            Outcome& outcome)
      : path_(path),
        context_(path.context),
        log_(path.log),
        natural_(natural),
        surroundings_(surroundings),
        outcome_(outcome) {}

  void present() {
    context_.shouldStop = withGrace(path_);
    context_.settings = {};
    std::vector<Evidence>& findings = outcome_.findings = log_.take();
    const auto enough = [this, end = context_.runner.effort() + kShrinkEffort] {
      return context_.runner.effort() > end;
    };
    for (std::size_t i = natural_.findingCount(); i < findings.size(); ++i) shrink(findings[i], enough);
    // A schedule that fails is bound to print something else.
    std::erase_if(findings, [&](const Evidence& evidence) {
      if (evidence.finding.code != kOutputDiffers || !log_.hasFault()) return false;
      const ExecutionResult played = play(path_, evidence.schedule);
      return std::any_of(played.findings.begin(), played.findings.end(), std::mem_fn(&Finding::isFault));
    });
    const auto fault = std::find_if(findings.begin(), findings.end(),
                                    [&](const Evidence& evidence) { return log_.counts(evidence.finding); });
    if (fault == findings.end()) return;
    if (natural_.keptAllOutput() &&
        static_cast<std::size_t>(fault - findings.begin()) < natural_.findingCount()) {
      natural_.print(surroundings_);
    } else {
      context_.shouldStop = withGrace(path_);
      const ExecutionResult played = playAloud(path_, fault->schedule, surroundings_, false);
      outcome_.programStatus = path_.execution().now.status;
      // A fault that does not stop its schedule must not hide those behind it.
      for (const Evidence& evidence : findings) log_.add(evidence.finding);
      for (const Finding& finding : played.findings) {
        if (log_.add(finding) != nullptr) findings.push_back({finding, played.schedule});
      }
    }
    if (outcome_.programStatus == 0) outcome_.programStatus = 1;
  }

 private:
  // True if the schedule shows the evidence's finding, and then the evidence is replaced by it.
  bool confirm(Evidence& evidence, const Schedule& schedule, std::size_t mostDeviations) {
    ExecutionResult played = play(path_, schedule);
    context_.refusal = nullptr;
    const auto same =
        std::find_if(played.findings.begin(), played.findings.end(),
                     [&](const Finding& finding) { return causeOf(finding) == causeOf(evidence.finding); });
    const bool fits = !played.misfit || played.onlyLeftSteps;
    if (!fits || same == played.findings.end() || deviationsOf(played.schedule).size() > mostDeviations)
      return false;
    evidence.finding = std::move(*same);
    evidence.schedule = std::move(played.schedule);
    return true;
  }

  void shrink(Evidence& evidence, const std::function<bool()>& enough) {
    const bool aboutOutput = evidence.finding.code == kOutputDiffers;
    context_.settings.reference = aboutOutput ? &path_.reference : nullptr;
    if (aboutOutput) evidence.contrast = natural_.result().schedule;
    confirm(evidence, Schedule(evidence.schedule), ~std::size_t{0});
    Schedule deviations = deviationsOf(evidence.schedule);
    for (std::size_t chunk = (deviations.size() + 1) / 2; chunk > 0 && !enough();) {
      bool shrunk = false;
      for (std::size_t first = 0; first < deviations.size() && !enough();) {
        Schedule fewer = deviations;
        fewer.erase(fewer.begin() + first, fewer.begin() + std::min(first + chunk, fewer.size()));
        if (!fewer.empty() && confirm(evidence, fewer, deviations.size() - 1)) {
          deviations = deviationsOf(evidence.schedule);
          shrunk = true;
        } else {
          first += chunk;
        }
      }
      if (!shrunk || chunk > 1) chunk /= 2;
    }
    context_.settings.reference = nullptr;
  }

  SearchPath& path_;
  SearchContext& context_;
  FindingLog& log_;
  const NaturalSchedule& natural_;
  const Surroundings& surroundings_;
  Outcome& outcome_;
};

}  // namespace

void tryOut(SearchPath& path, const Schedule& schedule) {
  const StepRunner& runner = path.context.runner;
  auto usual = std::exchange(path.context.shouldStop,
                             [&runner, late = withGrace(path), end = 2 * runner.effort() + kShrinkEffort] {
                               return late() || runner.effort() > end;
                             });
  const ExecutionResult played = play(path, schedule);
  path.context.shouldStop = std::move(usual);
  if (!played.misfit) adopt(played, path.log);
}

void present(SearchPath& path, const NaturalSchedule& natural, const Surroundings& surroundings,
             Outcome& outcome) {
  if (!path.log.hasFault()) noteRefusal(path.context, outcome);
  path.context.refusal = nullptr;
  if (!outcome.refusal) Presenter(path, natural, surroundings, outcome).present();
}

}  // namespace mpisim
