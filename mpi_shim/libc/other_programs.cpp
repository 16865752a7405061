// Child processes and libraries loaded late: code that would run outside the ranks' control.
#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <cstdio>

#include "mpi_shim/libc/descriptors.hpp"
#include "mpi_shim/libc/rank_variables.hpp"
#include "simcore/protocol/port.hpp"

namespace mpisim::libc {
namespace {

bool isFiber() { return runningAsRank && !this_rank::hasOwnProcess; }

struct CommandResult {
  int status = -1;
  std::array<int, 2> outputs{};  // real descriptors, of what it wrote to stdout and stderr
};

// Runs a shell command to its end, in no simulated time.
CommandResult runCommand(const char* function, const std::string& command) {
  reachOutside();
  if (port::exploring()) needOwnProcess(std::string(function) + "() under `check`");
  aboutToChangeFiles();
  const std::string& directory = process().directory;
  rank_variables::putIntoEnvironment();
  this_rank::exposeMemoryToKernel();
  const EngineScope scope;
  CommandResult result{.outputs = {memfd_create("stdout", MFD_CLOEXEC), memfd_create("stderr", MFD_CLOEXEC)}};
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, result.outputs[0], STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, result.outputs[1], STDERR_FILENO);
  if (!directory.empty()) posix_spawn_file_actions_addchdir_np(&actions, directory.c_str());
  const std::array<const char*, 4> words{"sh", "-c", command.c_str()};
  pid_t child = 0;
  if (posix_spawn(&child, "/bin/sh", &actions, nullptr, const_cast<char**>(words.data()), environ) == 0) {
    waitpid(child, &result.status, 0);
  }
  posix_spawn_file_actions_destroy(&actions);
  return result;
}

void relay(int output, int descriptor) {
  OpenFile source{.flags = O_RDONLY, .file = output};
  std::array<std::byte, 4096> buffer{};
  for (long size = 0; (size = readAt(source, buffer, source.position)) > 0; source.position += size) {
    writeTo(descriptor, std::span(buffer).first(size));
  }
  askFiles({.action = FileAction::Close, .file = output});
}

}  // namespace

MPISIM_INTERPOSE int system(const char* command) {
  if (!isFiber()) return original<int(const char*)>("system")(command);
  if (!command) return 1;
  const CommandResult result = runCommand("system", command);
  relay(result.outputs[0], STDOUT_FILENO);
  relay(result.outputs[1], STDERR_FILENO);
  return result.status;
}

MPISIM_INTERPOSE FILE* popen(const char* command, const char* mode) {
  if (!isFiber()) return original<FILE*(const char*, const char*)>("popen")(command, mode);
  if (mode[0] != 'r') needOwnProcess("popen() for writing");
  const CommandResult result = runCommand("popen", command);
  relay(result.outputs[1], STDERR_FILENO);
  const long descriptor =
      addDescriptor(std::make_shared<OpenFile>(OpenFile{.flags = O_RDONLY, .file = result.outputs[0]}));
  FILE* stream = fdopen(static_cast<int>(descriptor), "r");
  process().commandStatuses.emplace_back(stream, result.status);
  return stream;
}

MPISIM_INTERPOSE int pclose(FILE* stream) {
  if (!isFiber()) return original<int(FILE*)>("pclose")(stream);
  auto& statuses = process().commandStatuses;
  const auto found =
      std::find_if(statuses.begin(), statuses.end(), [&](const auto& each) { return each.first == stream; });
  if (found == statuses.end()) return -1;
  const int status = found->second;
  statuses.erase(found);
  std::fclose(stream);
  return status;
}

MPISIM_INTERPOSE pid_t fork() noexcept {
  if (isFiber()) needOwnProcess("fork()");
  return original<pid_t()>("fork")();
}

MPISIM_INTERPOSE void* dlopen(const char* path, int flags) noexcept {
  static auto* const load = original<void*(const char*, int) noexcept>("dlopen");
  // The loader looks for the library from where its caller is, so this is a jump and no call.
  if (!isFiber()) return load(path, flags);
  const bool isNew = !load(path, flags | RTLD_NOLOAD);
  void* library = load(path, flags);
  // All ranks would share its variables.
  if (library && isNew) needOwnProcess(std::string("dlopen of ") + path);
  return library;
}

}  // namespace mpisim::libc
