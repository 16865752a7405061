#include "simcore/link/command_link.hpp"

#include <fcntl.h>
#include <link.h>
#include <unistd.h>

#include <climits>
#include <cstdlib>
#include <utility>

#include "simcore/link/channels.hpp"
#include "simcore/link/wire.hpp"
#include "support/refusal.hpp"

namespace mpisim::command_link {
namespace {

using namespace channels;

Descriptors inherited{};
SharedWithWorker* attached = nullptr;

void appendRecord(char kind, const Outcome& outcome) {
  const std::string bytes = kind + wire::encode(outcome);
  const std::size_t size = bytes.size();
  append(inherited[kAnswers], std::string(reinterpret_cast<const char*>(&size), sizeof size) + bytes);
}

// Only those that are new, or that have more lines than the command knows.
void announceModules() {
  static auto& linesTold = *new std::vector<std::size_t>;
  Outcome news;
  for (std::size_t index = 0; index < modules().size(); ++index) {
    if (index == linesTold.size()) linesTold.push_back(SIZE_MAX);
    const Module& module = modules()[index];
    if (std::exchange(linesTold[index], module.lines.size()) != module.lines.size())
      news.modules.push_back(module);
  }
  if (!news.modules.empty()) appendRecord(kModulesRecord, news);
}

// Keeps the other forked workers out. The kernel lets go if the holder is killed.
class Turn {
 public:
  explicit Turn(Channel file) : descriptor_(inherited[file]) { set(F_WRLCK); }
  ~Turn() { set(F_UNLCK); }
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;

 private:
  void set(short type) const {
    struct flock lock {};
    lock.l_type = type;
    TEMP_FAILURE_RETRY(fcntl(descriptor_, F_SETLKW, &lock));
  }

  int descriptor_;
};

}  // namespace

std::vector<Module> loadedModules() {
  std::vector<Module> modules;
  dl_iterate_phdr(
      [](dl_phdr_info* loaded, std::size_t, void* list) {
        char path[PATH_MAX];
        if (realpath(*loaded->dlpi_name != '\0' ? loaded->dlpi_name : "/proc/self/exe", path) != nullptr) {
          static_cast<std::vector<Module>*>(list)->push_back({path, loaded->dlpi_addr});
        }
        return 0;
      },
      &modules);
  return modules;
}

std::vector<Module>& modules() {
  static auto& known = *new std::vector<Module>(loadedModules());
  return known;
}

std::optional<Assignment> attach() {
  char* rest = std::getenv(kVariable);
  if (rest == nullptr) return std::nullopt;
  if (std::strtol(rest, &rest, 10) != kVersion) {
    throw Refusal("this program was built with another version of mpisim; build it again");
  }
  for (int& descriptor : inherited) {
    descriptor = static_cast<int>(std::strtol(rest, &rest, 10));
    if (descriptor >= 0) checked(fcntl(descriptor, F_SETFD, FD_CLOEXEC));
  }
  // Programs that a rank starts are not workers.
  unsetenv(kVariable);
  // A debugger may start the program again.
  checked(ftruncate(inherited[kAnswers], 0));
  attached = mapShared(inherited[kAssignment]);
  announceModules();
  return Assignment{wire::decode<Job>(readFrom(inherited[kAssignment], sizeof(SharedWithWorker))),
                    &attached->heartbeat, inherited[kEvents]};
}

void answer(Outcome outcome) {
  outcome.modules = modules();
  appendRecord(kOutcomeRecord, outcome);
}

std::size_t readStandardInput(std::uint64_t offset, std::span<std::byte> into) {
  if (deputy != nullptr) return deputy->readInput(offset, into);
  const int kept = inherited[kInput];
  const Turn turn(kInput);
  while (!into.empty() && sizeOf(kept) <= offset) {
    attached->awaitingInput = true;
    const ssize_t got = TEMP_FAILURE_RETRY(read(STDIN_FILENO, into.data(), into.size()));
    attached->awaitingInput = false;
    if (got <= 0) return 0;
    append(kept, {reinterpret_cast<const char*>(into.data()), static_cast<std::size_t>(got)});
  }
  return checked(pread(kept, into.data(), into.size(), offset));
}

void aboutToPrint(std::string_view text) {
  if (attached == nullptr || text.empty()) return;
  attached->outputMidLine = text.back() != '\n';
  if (!attached->progressShown) return;
  attached->progressShown = false;
  constexpr std::string_view kEraseLine = "\r\x1b[K";
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, kEraseLine.data(), kEraseLine.size());
}

void reportLostOutput(int stream, int error, std::size_t bytes) {
  if (attached == nullptr) return;
  attached->writeErrors.at(stream) = error;
  attached->lostBytes = attached->lostBytes + bytes;
}

void reportOutOfMemory() {
  if (attached != nullptr) attached->outOfMemory = true;
}

void askToStartAgain(Hosting hosting, std::uint64_t bytesShown) {
  attached->bytesShown = bytesShown;
  attached->nextHosting = hosting;
  attached->startsAgain = true;
}

std::string ask(std::string_view question) {
  if (deputy != nullptr) return deputy->askCommand(question);
  if (attached == nullptr) return {};
  announceModules();
  const pid_t self = getpid();
  const std::string asker(reinterpret_cast<const char*>(&self), sizeof self);
  const Turn turn(kAssignment);
  if (!sendDatagram(inherited[kQuestions], asker + std::string(question))) return {};
  // A worker that was killed while it waited leaves its reply behind.
  for (std::string reply; !(reply = receiveDatagram(inherited[kQuestions])).empty();) {
    if (reply.starts_with(asker)) return reply.substr(asker.size());
  }
  return {};
}

}  // namespace mpisim::command_link
