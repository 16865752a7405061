#include "report/text_report.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "debuginfo/call_text.hpp"
#include "report/summary.hpp"
#include "report/words.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace mpisim {
namespace {

constexpr std::size_t kMostExcerpts = 8;
constexpr std::size_t kMostLabels = 8;
constexpr std::size_t kLongestLabel = 90;
constexpr std::size_t kMostFrames = 8;
constexpr std::size_t kLongestSourceLine = 200;

constexpr const char* kBold = "1";
constexpr const char* kRed = "1;31";
constexpr const char* kGreen = "1;32";
constexpr const char* kYellow = "1;33";
constexpr const char* kBlue = "1;34";

// Places on one line share one excerpt.
using Excerpt = std::vector<const ReportedPlace*>;

std::vector<Excerpt> excerptsOf(const std::vector<ReportedPlace>& places) {
  std::vector<Excerpt> excerpts;
  for (const ReportedPlace& place : places) {
    const auto same = std::find_if(excerpts.begin(), excerpts.end(), [&](const Excerpt& known) {
      return fileAndLine(known[0]->where()) == fileAndLine(place.where()) &&
             known[0]->where().function == place.where().function;
    });
    (same != excerpts.end() ? *same : excerpts.emplace_back()).push_back(&place);
  }
  return excerpts;
}

std::vector<RankId> ranksOf(const Excerpt& places) {
  std::vector<RankId> ranks;
  for (const ReportedPlace* place : places)
    ranks.insert(ranks.end(), place->ranks.begin(), place->ranks.end());
  std::sort(ranks.begin(), ranks.end());
  ranks.erase(std::unique(ranks.begin(), ranks.end()), ranks.end());
  return ranks;
}

std::string shownSource(std::string_view line) {
  std::string shown;
  for (const char letter : harmless(line.substr(0, kLongestSourceLine))) {
    shown.append(letter == '\t' ? 4 : 1, letter == '\t' ? ' ' : letter);
  }
  return line.size() > kLongestSourceLine ? shown + " ..." : shown;
}

std::size_t widthOf(std::string_view text) {
  return std::count_if(text.begin(), text.end(), [](char byte) { return (byte & 0xC0) != 0x80; });
}

class Writer {
 public:
  explicit Writer(bool colour) : colour_(colour) {}

  void finding(const ReportedFinding& finding) {
    accent_ = finding.kind == FindingKind::Warning ? kYellow : kRed;
    line(paint(accent_, fmt::format("{}[{}]", kindName(finding.kind), finding.code)) +
         paint(kBold, ": " + finding.message));
    places(finding.places);
    for (const std::string& choice : finding.choices) aside("choice", choice);
    for (const std::string& note : finding.notes) aside("note", note);
    if (!finding.fix.empty()) aside("fix", finding.fix);
    aside("lesson", "mpisim explain " + finding.code);
  }

  void places(const std::vector<ReportedPlace>& places) {
    int lastLine = 0;
    for (const ReportedPlace& place : places) lastLine = std::max(lastLine, place.where().line);
    margin_.assign(std::max<std::size_t>(2, std::to_string(lastLine + kMostStatementLines).size()), ' ');

    const std::vector<Excerpt> excerpts = excerptsOf(places);
    Excerpt others;
    for (std::size_t i = 0; i < excerpts.size(); ++i) {
      if (i < kMostExcerpts) {
        excerpt(excerpts[i], i == 0);
      } else {
        others.insert(others.end(), excerpts[i].begin(), excerpts[i].end());
      }
    }
    if (others.empty()) return;
    aside("also", fmt::format("{} at {}; --json lists them", ranksInWords(ranksOf(others)),
                              counted(excerpts.size() - kMostExcerpts, "other place")));
  }

  void findings(const Report& report) {
    bool lacksLines = false;
    for (const ReportedFinding& one : report.findings) {
      finding(one);
      if (&one != report.firstFailure() && !one.replay.empty()) aside("replay", replayCommand(one.replay));
      if (!one.contrastReplay.empty()) aside("compare with", replayCommand(one.contrastReplay));
      line("");
      for (const ReportedPlace& place : one.places)
        lacksLines |= !place.stack.empty() && place.where().line == 0;
    }
    if (report.standstill) standstill(*report.standstill);
    if (lacksLines) remark("note", kBold, "compile with -g to see source lines here");
    for (const std::string& sentence : report.remarks) remark("note", kBold, sentence);
    if (report.refusal) remark("error", kRed, *report.refusal);
  }

  void verdict(const Report& report) {
    const int status = report.exitStatus();
    if (status == kExitRefused) return;
    if (const std::string causes = report.profile ? profileInWords(*report.profile) : "";
        status == kExitOk && !causes.empty())
      remark("note", kBold, causes);
    const char* style = status == kExitOk ? kGreen : status == kExitFault ? kRed : kYellow;
    remark(status == kExitFault ? "failed" : report.verdict(), style, summaryOf(report));
    for (const std::string& advice : adviceOn(report)) line(advice);
  }

  void standstill(const ReportedStandstill& stopped) {
    if (stopped.ranks.empty()) return;
    accent_ = kBlue;
    remark("note", kBold, "the program was stopped here");
    places(stopped.ranks);
    const std::vector<Standstill::LastLine>& lines = stopped.lastLines;
    for (std::size_t i = 0; i < std::min(lines.size(), kMostLabels); ++i)
      aside(fmt::format("rank {} printed last", lines[i].rank), lines[i].text);
    if (lines.size() > kMostLabels)
      aside("also", "--json has the last lines of " + counted(lines.size() - kMostLabels, "more rank"));
    line("");
  }

  void replay(const Report& report) {
    const ReportedFinding* failure = report.firstFailure();
    if (failure == nullptr || failure->replay.empty()) return;
    line("To see it happen again:");
    line("  " + paint(kBold, replayCommand(failure->replay)));
  }

  std::string text;

 private:
  // All of the user's text passes through here.
  std::string paint(const char* style, std::string_view words) const {
    if (!colour_ || style == nullptr) return harmless(words);
    return fmt::format("\x1b[{}m{}\x1b[0m", style, harmless(words));
  }

  void line(const std::string& painted) { text += painted + "\n"; }

  void paragraph(const std::string& opening, std::size_t indent, const std::string& words) {
    std::string start = opening;
    for (const std::string_view part : linesOf(words)) {
      line(start + paint(nullptr, part));
      start.assign(indent, ' ');
    }
  }

  void remark(const std::string& word, const char* style, const std::string& words) {
    paragraph("mpisim: " + paint(style, word) + ": ", 2, words);
  }

  void aside(const std::string& word, const std::string& words) {
    paragraph(margin_ + paint(kBlue, " = ") + paint(kBold, word) + ": ", margin_.size() + word.size() + 5,
              words);
  }

  void gutter(const std::string& painted, int number = 0) {
    const std::string left = number == 0 ? margin_ : fmt::format("{:>{}}", number, margin_.size());
    line(paint(kBlue, left + " |") + (painted.empty() ? "" : " " + painted));
  }

  // Returns the statement's indentation.
  std::string statement(const SourceLine& where, const char* style, char underline) {
    const std::vector<std::string>& lines = sources_.lines(where.file);
    if (where.line < 1 || where.line > static_cast<int>(lines.size())) return "";
    const bool isPython = isScript(where.file);
    const auto [first, last] = statementAround(lines, where.line, isPython);
    std::size_t begin = std::string::npos;
    std::size_t end = 0;
    for (int number = first; number <= last; ++number) {
      const std::string shown = shownSource(lines[number - 1]);
      gutter(shown, number);
      begin = std::min(begin, shown.find_first_not_of(' '));
      end = std::max(end, widthOf(withoutComment(shown, isPython)));
    }
    if (begin >= end) return "";
    std::string indent(begin, ' ');
    gutter(indent + paint(style, std::string(end - begin, underline)));
    return indent;
  }

  void excerpt(const Excerpt& places, bool blamed) {
    const std::vector<SourceLine>& stack = places[0]->stack;
    const char* style = blamed ? accent_ : kBlue;
    std::string indent;
    if (!stack.empty()) {
      const std::string function = stack[0].function.empty() ? "" : ", in " + stack[0].function;
      line(margin_ + paint(kBlue, "--> ") + paint(nullptr, fileAndLine(stack[0]) + function));
      gutter("");
      indent = statement(stack[0], style, blamed ? '^' : '-');
    }
    const std::size_t shown = places.size() > kMostLabels ? kMostLabels / 2 : places.size();
    for (std::size_t i = 0; i < shown; ++i) {
      label(*places[i], indent, style);
      if (i + 1 == shown || places[i + 1]->stack != places[i]->stack) callers(places[i]->stack, indent);
    }
    if (shown < places.size()) {
      gutter(indent +
             paint(style, "and likewise " + ranksInWords(ranksOf({places.begin() + shown, places.end()}))));
    }
    gutter("");
  }

  void label(const ReportedPlace& place, const std::string& indent, const char* style) {
    std::string who = ranksInWords(place.ranks);
    if (!place.call.empty()) who += (who.empty() ? "" : " in ") + place.call;
    const std::string opening = place.label.substr(0, place.label.find(' '));
    const bool singularVerb = opening.ends_with('s') && opening != "this" && opening != "its";
    const std::string what = (place.ranks.size() > 1 && singularVerb ? "each " : "") + place.label;
    if (who.empty() || what.empty()) {
      if (who != what) gutter(indent + paint(style, who + what));
    } else if (indent.size() + who.size() + what.size() <= kLongestLabel) {
      gutter(indent + paint(style, who + ": " + what));
    } else {
      gutter(indent + paint(style, who + ":"));
      gutter(indent + "  " + paint(style, what));
    }
  }

  void callers(const std::vector<SourceLine>& stack, const std::string& indent) {
    std::size_t shown = 0;
    for (auto frame = stack.begin() + (stack.empty() ? 0 : 1); frame != stack.end();) {
      if (++shown > kMostFrames) return gutter(indent + "and " + counted(stack.end() - frame, "more caller"));
      const auto next = std::find_if(frame, stack.end(), [&](const auto& other) { return other != *frame; });
      const char* repeats = next - frame > 1 ? ", again and again" : "";
      gutter(indent +
             paint(nullptr, fmt::format("called from {}{}{}{}", fileAndLine(*frame),
                                        frame->function.empty() ? "" : ", in ", frame->function, repeats)));
      frame = next;
    }
  }

  bool colour_;
  const char* accent_ = kBlue;
  std::string margin_;
  SourceFiles sources_;
};

}  // namespace

bool wantsColour(int descriptor) {
  const char* off = std::getenv("NO_COLOR");
  const char* terminal = std::getenv("TERM");
  return isatty(descriptor) != 0 && (off == nullptr || *off == '\0') &&
         (terminal == nullptr || std::string_view(terminal) != "dumb");
}

std::string reportText(const Report& report, bool colour) {
  Writer writer(colour);
  writer.findings(report);
  writer.verdict(report);
  writer.replay(report);
  return std::move(writer.text);
}

std::string findingsText(const Report& report, bool colour) {
  Writer writer(colour);
  writer.findings(report);
  writer.replay(report);
  return std::move(writer.text);
}

std::string replayCommand(const std::string& schedulePath) {
  return "mpisim replay " + shellWord(schedulePath.starts_with('-') ? "./" + schedulePath : schedulePath);
}

std::string findingText(const ReportedFinding& finding, bool colour) {
  Writer writer(colour);
  writer.finding(finding);
  return std::move(writer.text);
}

std::string standstillText(const ReportedStandstill& standstill, bool colour) {
  Writer writer(colour);
  writer.standstill(standstill);
  return std::move(writer.text);
}

std::string placesText(const std::vector<ReportedPlace>& places, bool colour) {
  Writer writer(colour);
  writer.places(places);
  return std::move(writer.text);
}

}  // namespace mpisim
