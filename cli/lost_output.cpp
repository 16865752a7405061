#include "cli/lost_output.hpp"

#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <map>

#include "cli/command.hpp"
#include "cli/process.hpp"
#include "report/report.hpp"
#include "report/text_report.hpp"
#include "support/limits.hpp"

namespace mpisim {
namespace {

std::map<int, int> firstErrorOfStream;

// stdio remembers that a write failed, but not why.
int likelyError(int stream) {
  pollfd state{.fd = stream, .events = POLLOUT};
  if (poll(&state, 1, 0) > 0 && (state.revents & (POLLERR | POLLHUP)) != 0) return EPIPE;
  return write(stream, "\n", 1) < 0 ? errno : EIO;
}

}  // namespace

void noteLostOutput(int stream, int error) { firstErrorOfStream.try_emplace(stream, error); }

void printOut(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stdout); }

void flushOutput() {
  if (std::fflush(stdout) != 0) noteLostOutput(STDOUT_FILENO, errno);
}

int statusAfterOutput(int status) {
  flushOutput();
  for (std::FILE* file : {stdout, stderr}) {
    const int stream = fileno(file);
    if (std::ferror(file) != 0 && !firstErrorOfStream.contains(stream)) {
      noteLostOutput(stream, likelyError(stream));
    }
  }
  for (const auto& [stream, error] : firstErrorOfStream) {
    if (error == EPIPE) continue;
    Report lost;
    lost.refusal = std::string("output was lost: cannot write to standard ") +
                   (stream == STDOUT_FILENO ? "output: " : "error: ") + errorText(error);
    tell(findingsText(lost, wantsColour(STDERR_FILENO)));
    return kExitRefused;
  }
  if (status == kExitOk && !firstErrorOfStream.empty()) endBySignal(SIGPIPE);
  return status;
}

}  // namespace mpisim
