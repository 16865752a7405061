#include "report/python/findings.hpp"

#include <fmt/core.h>

#include <cctype>

#include "report/python/advice.hpp"
#include "report/python/names.hpp"
#include "report/words.hpp"
#include "support/text.hpp"

namespace mpisim::python {
namespace {

constexpr std::size_t kAbsent = std::string::npos;

void replaceAll(std::string& text, std::string_view from, std::string_view to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != kAbsent; at += to.size())
    text.replace(at, from.size(), to);
}

// Removes each `opening` with the number behind it.
void eraseNumbered(std::string& text, std::string_view opening) {
  for (std::size_t at = 0; (at = text.find(opening, at)) != kAbsent;)
    text.erase(at, text.find_first_not_of("0123456789", at + opening.size()) - at);
}

// The messages inside a collective are mpi4py's business.
void speakOfJoining(std::string& text, const Call& collective) {
  const std::string joining = " to join its " + collective.name();
  eraseNumbered(text, " with tag ");
  replaceAll(text, " to receive its message", joining);
  constexpr std::string_view kAwaited = "a message from rank ";
  for (std::size_t at = 0; (at = text.find(kAwaited, at)) != kAbsent;) {
    text.insert(std::min(text.find_first_not_of("0123456789", at + kAwaited.size()), text.size()), joining);
    text.replace(at, kAwaited.size(), "rank ");
  }
}

void translateLabel(Place& place, const Call& call) {
  std::string& label = place.label;
  if (call.isMadeOfMessages()) speakOfJoining(label, call);
  // One call of mpi4py's may be several of MPI's.
  if (label.starts_with("its ") && label.ends_with(" collective call on this communicator"))
    label = "its next collective call on this communicator";
  if (call.pickles() && label.starts_with("sent ") && label.find(" bytes") != kAbsent)
    label.replace(0, label.find(" bytes") + std::string_view(" bytes").size(), "sent an object");
  if (call.endsScript()) {
    label = label.starts_with("has ") ? "has reached the end of its script"
            : label.ends_with(" here") && label.starts_with("and ")
                ? "reaches the end of its script without that"
            : label.empty() || label == "exited here" ? "ends its script"
                                                      : label;
    place.stack.clear();
  }
}

class Translator {
 public:
  Translator(Finding& finding, Symbolizer& symbolizer) : finding_(finding) {
    for (const Place& place : finding.places)
      calls_.emplace_back(place.call, symbolizer.scriptCallAt(place.stack.empty() ? 0 : place.stack.front()));
  }

  void translate() {
    if (std::ranges::none_of(calls_, &Call::isInScript)) return;
    const Call& blamed = calls_.front();
    if (blamed.isMadeOfMessages()) blameCollective(blamed);
    const std::string cMessage = finding_.message;
    finding_.message = inPython(finding_.message);
    for (std::string& note : finding_.notes) note = inPython(note);
    for (std::size_t index = 0; index < calls_.size(); ++index) translatePlace(index);
    if (const std::optional<Advice> advice = adviceOn(finding_.code, cMessage + " " + finding_.fix, blamed)) {
      if (*advice->note != '\0') finding_.notes = {advice->note};
      finding_.fix = advice->fix;
    }
    explainData();
    finding_.fix =
        withNames(withEnds(finding_.fix), [this](std::string_view word) { return nameFor(word, style()); });
  }

  void translatePlace(std::size_t index) {
    Place& place = finding_.places[index];
    if (!calls_[index].isInScript()) return;
    translateLabel(place, calls_[index]);
    place.label = inPython(place.label, &calls_[index]);
    place.call = calls_[index].describe();
  }

 private:
  Style style() const {
    Style style = calls_.front().style();
    for (const Call& call : calls_) {
      if (style.communicator == Style().communicator) style.communicator = call.style().communicator;
    }
    return style;
  }

  std::string withEnds(std::string text) const {
    for (std::size_t index = 0; index < calls_.size(); ++index) {
      if (calls_[index].endsScript())
        replaceAll(text, fmt::format("{{@{}}}", index), "the end of the script");
    }
    return text;
  }

  // A call that stands in the finding gets the name that it has there.
  std::string inPython(std::string text, const Call* own = nullptr) const {
    if (std::ranges::any_of(calls_, &Call::pickles)) replaceAll(text, " MPI_BYTE", " bytes");
    return withNames(withEnds(text), [&](std::string_view word) {
      const auto isNamed = [word](const Call& call) { return call.cName() == word; };
      const auto found = std::ranges::find_if(calls_, isNamed);
      const Call* call = own != nullptr && isNamed(*own) ? own : found != calls_.end() ? &*found : nullptr;
      if (call == nullptr) return nameFor(word, style());
      const bool endsScript = word == "MPI_Finalize" && call->method() != "Finalize";
      return endsScript ? "the end of the script" : call->name();
    });
  }

  void blameCollective(const Call& collective) {
    if (!isOneOf(finding_.code, {"receive-never-matched", "send-never-matched", "send-needs-buffering",
                                 "wait-cycle", "message-never-received", "collective-not-joined"}))
      return;
    speakOfJoining(finding_.message, collective);
    replaceAll(finding_.message, " unless MPI buffers a send", " in " + collective.name());
    if (finding_.code == "message-never-received")
      finding_.message = fmt::format("not every rank joins this {}", collective.name());
    finding_.code = "collective-not-joined";
    std::erase_if(finding_.notes, [](const std::string& note) { return !note.starts_with("The cycle"); });
    finding_.fix =
        "Have every rank of the communicator make this call, with the same root, at the same point and "
        "outside "
        "any branch on the rank.";
  }

  void explainData() {
    if (calls_.size() < 2) return;
    const bool isAboutData =
        isOneOf(finding_.code, {"type-mismatch", "message-truncated", "collective-data-mismatch"});
    const bool areTwins = finding_.code == "collective-mismatch" &&
                          lowerCase(calls_[0].method()) == lowerCase(calls_[1].method());
    if (!isAboutData && !areTwins) return;
    const auto pickling = std::ranges::find_if(calls_, &Call::pickles);
    const auto plain = std::ranges::find_if(calls_, &Call::takesBuffers);
    if (pickling != calls_.end() && plain != calls_.end()) return explainMixture(*pickling, *plain);
    if (finding_.code != "message-truncated" || pickling == calls_.end()) return;
    finding_.notes = {
        "irecv cannot ask for the size first, so it makes room for 32 KiB of pickled data unless it is given "
        "a buffer."};
    finding_.fix =
        "Use MPI_Recv, which takes an object of any size, or give it more room, as in "
        "MPI_Irecv(bytearray(1 << 20), source).";
  }

  Place& placeOf(const Call& call) { return finding_.places[&call - calls_.data()]; }

  void explainMixture(const Call& pickling, const Call& plain) {
    finding_.message = fmt::format("{} on {} is matched with {} on {}, but only one of them pickles its data",
                                   pickling.name(), ranksInWords(placeOf(pickling).ranks), plain.name(),
                                   ranksInWords(placeOf(plain).ranks));
    placeOf(pickling).label = "works on a pickled object";
    placeOf(plain).label = "works on the plain bytes of a buffer";
    finding_.notes = {
        "Methods in lower case carry any Python object, as a pickle. Those with a capital carry the memory "
        "of an "
        "array. Neither can read the other's data."};
    finding_.fix = "Use the same kind on both sides: both in lower case, or both with a capital.";
  }

  Finding& finding_;
  std::vector<Call> calls_;  // of the places
};

// Whether `crash` is only the exception that `earlier` has led to, in the same call.
bool followsFrom(const Finding& crash, const Finding& earlier) {
  if (crash.code != "uncaught-exception" || earlier.code != "type-mismatch" || crash.places.empty())
    return false;
  const Place& raised = crash.places.front();
  const Place& received = earlier.places.front();
  return raised.stack.size() == 1 && raised.stack == received.stack && raised.ranks == received.ranks;
}

void translatePlaces(std::vector<Place>& places, Symbolizer& symbolizer) {
  for (Place& place : places) {
    Finding alone{.places = {std::move(place)}};
    Translator(alone, symbolizer).translatePlace(0);
    place = std::move(alone.places.front());
  }
}

}  // namespace

void translate(Outcome& outcome, Symbolizer& symbolizer) {
  if (std::ranges::all_of(outcome.modules, [](const Module& module) { return module.lines.empty(); })) return;
  std::vector<Evidence> kept;
  for (Evidence& evidence : outcome.findings) {
    const auto isItsCause = [&](const Evidence& earlier) {
      return followsFrom(evidence.finding, earlier.finding);
    };
    if (std::ranges::none_of(kept, isItsCause)) kept.push_back(std::move(evidence));
  }
  outcome.findings = std::move(kept);
  for (Evidence& evidence : outcome.findings) Translator(evidence.finding, symbolizer).translate();
  if (outcome.standstill) translatePlaces(outcome.standstill->ranks, symbolizer);
  if (outcome.pause) translatePlaces(outcome.pause->ranks, symbolizer);
}

void translateChoices(Report& report, Symbolizer& symbolizer) {
  for (ReportedFinding& finding : report.findings) {
    auto choice = finding.choices.begin();
    for (const Decision& decision : finding.schedule) {
      if (!decision.deviates() || decision.call.empty()) continue;
      const std::string subject = fmt::format("rank {}'s ", decision.key.rank);
      choice = std::find_if(choice, finding.choices.end(), [&](const std::string& words) {
        return words.starts_with(subject + decision.call);
      });
      if (choice == finding.choices.end()) break;
      (choice++)->replace(subject.size(), decision.call.size(),
                          callAsWritten(decision.call, decision.site, symbolizer));
    }
  }
}

}  // namespace mpisim::python
