#include <fmt/core.h>
#include <unistd.h>

#include "cli/command.hpp"
#include "cli/lessons.hpp"
#include "cli/lost_output.hpp"
#include "report/text_report.hpp"
#include "support/refusal.hpp"
#include "support/text.hpp"

namespace mpisim {
namespace {

void listLessons() {
  for (const std::string& code : knownCodes()) {
    const std::string lesson = lessonMarkdown(code);
    printOut(fmt::format("{:<32}{}\n", code, lesson.substr(2, lesson.find('\n') - 2)));
  }
}

// An example's first line states what the tests expect of it. The reader gets the command that shows it.
std::string tryCommand(std::string_view expectation) {
  const std::string_view ranks = expectation.substr(expectation.find("ranks=") + 6);
  return fmt::format(fmt::runtime(expectation.starts_with('!')   ? "! mpisim {} -n {} example.f90"
                                  : expectation.starts_with('#') ? "# mpisim {} -n {} example.py"
                                                                 : "/* mpisim {} -n {} example.c */"),
                     expectation.find("only=run") == std::string_view::npos ? "check" : "run",
                     ranks.substr(0, ranks.find(' ')));
}

void printLesson(const std::string& markdown) {
  const bool colour = wantsColour(STDOUT_FILENO);
  bool inExample = false;
  for (const std::string_view line : linesOf(markdown)) {
    if (line.starts_with("```")) {
      inExample = !inExample;
    } else if (inExample) {
      printOut(
          fmt::format("{}{}\n", line.empty() ? "" : "    ",
                      isOneOf(line.substr(0, line.find(" expect: ")), {"/*", "!", "#"}) && line.size() > 2
                          ? tryCommand(line)
                          : line));
    } else if (line.starts_with('#')) {
      const std::string_view heading = line.substr(line.find(' ') + 1);
      printOut(fmt::format("{}{}{}\n", colour ? "\x1b[1m" : "", heading, colour ? "\x1b[0m" : ""));
      printOut(fmt::format("{}\n", std::string(heading.size(), line.starts_with("##") ? '-' : '=')));
    } else {
      printOut(fmt::format("{}\n", line));
    }
  }
}

class Explain : public Command {
  void declare(Options& options) override { options.rest(words_, "[CODE]"); }

  int execute() override {
    if (words_.size() > 1) throw Refusal("explain takes one code");
    if (words_.empty()) {
      listLessons();
      return kExitOk;
    }
    // People paste the whole of "deadlock[code]".
    std::string code = lowerCase(words_[0].substr(words_[0].find('[') + 1));
    printLesson(lessonMarkdown(code.substr(0, code.find(']'))));
    return kExitOk;
  }

  std::vector<std::string> words_;
};

const CommandEntry explainEntry({.name = "explain",
                                 .position = 80,
                                 .summary = "Give the lesson for a finding's code, or list the codes",
                                 .examples = "mpisim explain send-needs-buffering\nmpisim explain"},
                                make<Explain>);

}  // namespace
}  // namespace mpisim
