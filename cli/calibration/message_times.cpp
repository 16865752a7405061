#include "cli/calibration/message_times.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <sstream>

#include "cli/process.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "toolchain/layout.hpp"
#include "toolchain/words.hpp"

namespace mpisim {
namespace {

constexpr const char* kSecondsOfProbing = "4";
constexpr Seconds kLongestTool = 120;

// Returns all that it printed.
std::string outputOfTool(std::vector<std::string> command) {
  const int output = memoryFile();
  Child child([&] {
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    execvp(command[0].c_str(), toolchain::argumentVector(command).data());
    perror(command[0].c_str());
  });
  const Seconds deadline = secondsOn(CLOCK_MONOTONIC) + kLongestTool;
  while (child.await(100) != Child::Event::Ended) {
    if (child.stopRequests() > 0) throw InterruptedProbe("interrupted while measuring");
    if (secondsOn(CLOCK_MONOTONIC) > deadline)
      throw Refusal(fmt::format("{} did not end within {} s", command[0], kLongestTool));
  }
  std::string said = takeContent(output);
  if (child.status() != 0) throw Refusal(fmt::format("{} failed:\n{}", command[0], trimmed(said)));
  return said;
}

// Ranks that take turns on a core are slower than any shared memory, or jump about from one size to the next.
// A change of protocol alone can make the next size 15 times slower.
bool wereDisturbed(const std::vector<MessageTimes>& sizes) {
  constexpr Seconds kSlowestShortMessage = 100e-6;
  const auto jumps = [](Seconds time, Seconds ofNext) { return ofNext < time / 3 || ofNext > time * 50; };
  return sizes.front().oneWay > kSlowestShortMessage ||
         std::ranges::adjacent_find(sizes, [&](const MessageTimes& one, const MessageTimes& next) {
           return jumps(one.oneWay, next.oneWay) || jumps(one.inStream, next.inStream);
         }) != sizes.end();
}

// Such as mpicc.mpich for mpiexec.mpich.
std::string compilerBeside(std::string mpiexec) {
  const std::size_t start = mpiexec.rfind('/') + 1;
  for (const std::string_view launcher : {"mpiexec", "mpirun"}) {
    if (std::string_view(mpiexec).substr(start).starts_with(launcher))
      return mpiexec.replace(start, launcher.size(), "mpicc");
  }
  throw Refusal(fmt::format("give --mpicc, to say which compiler belongs to {}", mpiexec));
}

}  // namespace

std::string findRealMpiexec() {
  const char* path = std::getenv("PATH");
  for (const std::string_view folder : split(path != nullptr ? path : "", ":")) {
    std::string file = joinPaths(std::string(folder), "mpiexec");
    std::error_code missing;
    const std::filesystem::path target = std::filesystem::canonical(file, missing);
    if (!missing && target.filename() != "mpisim") return file;
  }
  return "";
}

std::vector<MessageTimes> timeMessages(const RealMpi& mpi) {
  const TemporaryFolder folder;
  const std::string probe = joinPaths(folder.path(), "message_probe");
  outputOfTool({mpi.mpicc.empty() ? compilerBeside(mpi.mpiexec) : mpi.mpicc, "-O2",
                toolchain::Layout::ofRunningProgram().share() + "/message_probe.c", "-o", probe});
  const std::string output =
      outputOfTool({mpi.mpiexec, "--bind-to", "core", "-n", "2", probe, kSecondsOfProbing});
  std::vector<MessageTimes> sizes;
  for (const std::string_view line : linesOf(output)) {
    std::istringstream words{std::string(line)};
    std::string first;
    MessageTimes times;
    words >> first >> times.bytes >> times.oneWay >> times.inStream >> times.send >> times.receive;
    const bool rises = times.bytes > (sizes.empty() ? 0 : sizes.back().bytes);
    if (words && first == "measured" && rises && times.oneWay > 0 && times.inStream > 0)
      sizes.push_back(times);
  }
  if (sizes.empty()) throw Refusal(fmt::format("{} gave no measurements:\n{}", mpi.mpiexec, trimmed(output)));
  if (wereDisturbed(sizes))
    throw Refusal("the two ranks seldom had a core each; try again when the machine is quiet");
  return sizes;
}

}  // namespace mpisim
