#include "simcore/engine/transcript.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "simcore/diagnosis/wording.hpp"
#include "simcore/engine/on_machine.hpp"
#include "simcore/explore/single_execution.hpp"
#include "simcore/files/file_request.hpp"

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

  // A structure is often written with its padding, so the bytes of all fills count as one.
  void recordFileRequest(RankId rank, Bytes encoded) {
    std::size_t replySize = 0;
    const FileRequest request = decodeFileRequest(encoded, replySize);
    if (request.action != FileAction::Write) return;
    std::string data(request.data);
    for (const Machine machine : {Machine{}, Machine{Variation::OtherUnsetMemory, kFillOfOnes}})
      std::ranges::replace(data, static_cast<char>(unsetFillOf(machine)), '\0');
    transcript_.ranks[rank].written.push_back(
        Fingerprint::of(std::as_bytes(std::span(data))).add(request.offset));
  }

 private:
  Transcript& transcript_;
};

std::string inWords(const Transcript::Call& call) {
  if (call.kind == TraceKind::Collective)
    return call.origin.call + (call.bytes == 0 ? "" : fmt::format(" of {} bytes", call.bytes));
  if (call.kind == TraceKind::Send)
    return fmt::format("{} of {} bytes to rank {} with tag {}", call.origin.call, call.bytes, call.peer,
                       call.tag);
  return fmt::format("{} from rank {} with tag {}", call.origin.call, call.peer, call.tag);
}

std::optional<Difference> differenceInCalls(RankId rank, std::span<const Transcript::Call> one,
                                            std::span<const Transcript::Call> other, bool whole) {
  const auto [here, there] = std::ranges::mismatch(one, other, [](const auto& a, const auto& b) {
    return a.kind == b.kind && a.origin.site == b.origin.site && a.peer == b.peer && a.tag == b.tag &&
           a.bytes == b.bytes;
  });
  const bool oneGoesOn = here != one.end();
  const bool otherGoesOn = there != other.end();
  if (whole ? !oneGoesOn && !otherGoesOn : !oneGoesOn || !otherGoesOn) return std::nullopt;
  return Difference{rank, "communicates", oneGoesOn ? inWords(*here) : "nothing more",
                    otherGoesOn ? inWords(*there) : "nothing more", (oneGoesOn ? *here : *there).origin.site};
}

template <class Sequence>
bool part(const Sequence& one, const Sequence& other, bool whole) {
  const auto [here, there] = std::ranges::mismatch(one, other);
  return whole ? one != other : here != one.end() && there != other.end();
}

}  // namespace

bool Transcript::shows(const Finding& finding) const {
  return std::ranges::any_of(findings, [&](const Finding& own) { return causeOf(own) == causeOf(finding); });
}

std::optional<Difference> differenceBetween(const Transcript& one, const Transcript& other) {
  const bool whole = one.whole && other.whole;
  for (RankId rank = 0; rank < std::ssize(one.ranks); ++rank) {
    const Transcript::OfRank& here = one.ranks[rank];
    const Transcript::OfRank& there = other.ranks[rank];
    for (std::size_t stream = 0; stream < here.printed.size(); ++stream) {
      if (!part(here.printed.at(stream), there.printed.at(stream), whole)) continue;
      const auto lines = partingLines(here.printed.at(stream), there.printed.at(stream));
      return Difference{rank, "prints", lines[0], lines[1]};
    }
    if (auto difference = differenceInCalls(rank, here.calls, there.calls, whole)) return difference;
    if (part(here.written, there.written, whole)) return Difference{rank, "writes to a file"};
  }
  return std::nullopt;
}

Transcript transcribe(const Job& job, const Surroundings& surroundings, std::uint64_t mostLoad) {
  switchTo(job, surroundings);
  Transcript transcript;
  transcript.ranks.resize(job.ranks);
  Transcriber transcriber(transcript);
  SearchPath path(job, surroundings);
  path.context.settings.trace = &transcriber;
  path.context.settings.onFileRequest = std::bind_front(&Transcriber::recordFileRequest, &transcriber);
  const auto load = [&, before = surroundings.heartbeat.computed] {
    return loadOf(path.context.runner.effort(), surroundings.heartbeat.computed - before);
  };
  path.context.shouldStop = [&, atLimit = path.context.shouldStop] { return atLimit() || load() > mostLoad; };
  ExecutionResult played = play(path, job.schedule);
  transcript.findings = std::move(played.findings);
  transcript.whole = !played.stopped;
  transcript.work = path.context.runner.effort();
  transcript.load = load();
  return transcript;
}

}  // namespace mpisim
