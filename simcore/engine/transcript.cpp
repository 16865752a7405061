#include "simcore/engine/transcript.hpp"

#include <algorithm>

#include "simcore/engine/on_machine.hpp"
#include "simcore/explore/single_execution.hpp"

namespace mpisim {
namespace {

class Transcriber final : public TraceSink {
 public:
  explicit Transcriber(Transcript& transcript) : transcript_(transcript) {}

  void record(const TraceEvent& event) override {
    Transcript::OfRank& rank = transcript_.ranks[event.rank];
    if (event.kind == TraceKind::Output) rank.printed.at(event.tag - 1) += event.text;
    if (event.kind <= TraceKind::Collective)
      rank.calls.push_back({event.kind, event.origin, event.peer, event.tag, event.bytes});
  }

 private:
  Transcript& transcript_;
};

}  // namespace

bool Transcript::shows(const Finding& finding) const {
  return std::ranges::any_of(findings, [&](const Finding& own) { return causeOf(own) == causeOf(finding); });
}

Transcript transcribe(const Job& job, const Surroundings& surroundings) {
  switchTo(job, surroundings);
  Transcript transcript;
  transcript.ranks.resize(job.ranks);
  Transcriber transcriber(transcript);
  SearchPath path(job, surroundings);
  path.context.settings.trace = &transcriber;
  ExecutionResult played = play(path, job.schedule);
  transcript.findings = std::move(played.findings);
  transcript.whole = !played.stopped;
  transcript.work = path.context.runner.effort();
  return transcript;
}

}  // namespace mpisim
