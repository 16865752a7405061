#include "cli/progress_line.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <utility>

#include "cli/command.hpp"
#include "report/words.hpp"

namespace mpisim {

ProgressLine::ProgressLine(SharedWithWorker& shared, const Job& job, bool wanted)
    : shared_(shared), job_(job), wanted_(wanted && isatty(STDERR_FILENO) != 0) {}

void ProgressLine::show(double elapsed) {
  constexpr double kQuietStart = 1;
  // It would wipe out a prompt, or disturb the shell from the background.
  if (!wanted_ || elapsed < kQuietStart || shared_.outputMidLine || tcgetpgrp(STDERR_FILENO) != getpgrp())
    return;
  if (shared_.awaitingInput) return makeRoomForTyping();
  const Heartbeat& beat = shared_.heartbeat;
  std::string text =
      job_.mode == Mode::Check
          ? fmt::format("mpisim: {} so far, {:.0f} of {:g} s; Ctrl-C stops and reports",
                        counted(beat.schedules, "schedule"), elapsed, job_.search.timeLimit)
          : fmt::format("mpisim: {} simulated, {}, in {:.0f} s", durationInWords(beat.simulatedSeconds),
                        counted(beat.messages, "message"), elapsed);
  winsize window{};
  if (ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 0) {
    text = text.substr(0, window.ws_col - 1);
  }
  shared_.progressShown = true;
  tell("\r" + text + "\x1b[K");
}

void ProgressLine::erase() {
  if (shared_.progressShown) tell("\r\x1b[K");
  shared_.progressShown = false;
}

// A search hides the program's own prompt.
void ProgressLine::makeRoomForTyping() {
  erase();
  if (job_.mode != Mode::Check || std::exchange(prompted_, true)) return;
  tell("mpisim: the program waits for standard input; every schedule gets what you give it\n");
}

}  // namespace mpisim
