#include "cli/program.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <cstdio>
#include <cstdlib>

#include "cli/command.hpp"
#include "cli/log.hpp"
#include "cli/process.hpp"
#include "cli/python.hpp"
#include "debuginfo/debug_info.hpp"
#include "simcore/base/fingerprint.hpp"
#include "support/files.hpp"
#include "support/limits.hpp"
#include "support/processor.hpp"
#include "support/refusal.hpp"
#include "support/text.hpp"
#include "toolchain/compiler.hpp"

namespace mpisim {
namespace {

// As launchers do, it looks in the folder and then along PATH.
std::string locate(const std::string& name, const std::string& folder) {
  std::string here = joinPaths(folder, name);
  if (isRegularFile(here)) return here;
  if (pathExists(here)) throw Refusal(name + " is not a file; PROGRAM is a source file or an executable");
  if (const std::vector<std::string> found = programsAlongPath(name); !found.empty()) return found.front();
  throw Refusal("cannot find the program " + here + ": no such file");
}

void requireRunnable(const std::string& name, const std::string& path, const DebugInfo& file) {
  if (access(path.c_str(), R_OK) != 0) throw Refusal("cannot read " + name + ": permission denied");
  const std::string start = file.isElf() ? "" : readStart(path, PATH_MAX);
  if (!file.isElf() && !withoutByteOrderMark(start).starts_with("#!")) {
    throw Refusal(name +
                  " is neither an executable, a script that starts with #!, nor a C, C++, Fortran or Python "
                  "source file");
  }
  if (start.starts_with(kByteOrderMark) || start.substr(0, start.find('\n')).ends_with('\r')) {
    throw Refusal(
        name +
        " was saved with Windows line ends or a byte-order mark, with which Linux cannot start a script; "
        "convert it, as with dos2unix");
  }
  if (file.isElf() && !file.isForThisProcessor()) {
    throw Refusal(name + " was built for another processor than this " + kProcessorName +
                  " one; build it again here, or give mpisim its source");
  }
  if (file.isElf() && file.neededLibraries().empty())
    throw Refusal(
        name + " is linked statically, so mpisim cannot take the place of its MPI; link it without -static");
  if (access(path.c_str(), X_OK) != 0) throw Refusal("cannot run " + name + ": it is not marked executable");
}

bool hasAnyOf(const std::vector<std::string>& names, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(names, [&](const std::string& name) { return startsWithAny(name, prefixes); });
}

std::string withoutFolder(std::string text, const std::string& folder) {
  for (std::size_t at = 0; (at = text.find(folder + "/", at)) != std::string::npos;) {
    text.erase(at, folder.size() + 1);
  }
  return text;
}

}  // namespace

Compilation runCompiler(std::vector<std::string> command, const std::string& folder,
                        const std::string& scratch) {
  const int messages = memoryFile();
  int status = 0;
  bool interrupted = false;
  {
    Child compiler([&] {
      dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
      dup2(messages, STDOUT_FILENO);
      dup2(messages, STDERR_FILENO);
      setenv("TMPDIR", scratch.c_str(), 1);
      if (chdir(folder.c_str()) == 0) execvp(command[0].c_str(), toolchain::argumentVector(command).data());
      std::perror(("cannot run the compiler " + command[0]).c_str());
    });
    while (compiler.stopRequests() == 0 && compiler.await(1000) != Child::Event::Ended) {
    }
    interrupted = compiler.stopRequests() != 0;
    status = compiler.status();
  }
  if (interrupted) throw Refusal("interrupted while compiling");
  return {status == 0, withoutFolder(takeContent(messages), scratch)};
}

void requireReadableSource(const std::string& path, const std::string& name) {
  if (isRegularFile(path)) plainText(readFile(path), name);
}

std::string fingerprintOfProgram(const std::string& path) {
  if (access(path.c_str(), R_OK) != 0) return "unreadable";
  std::string content = readFile(path, SIZE_MAX);
  if (content.find('\0') == std::string::npos) {
    std::string text;
    for (const std::string_view line : linesOf(content)) text.append(line).push_back('\n');
    content = std::move(text);
  }
  // Schedule files keep this, so it must stay XXH3's own value.
  const Fingerprint print = Fingerprint::of(std::as_bytes(std::span(content)));
  return fmt::format("{:016x}{:016x}", print.high, print.low);
}

struct Program::Build {
  TemporaryFolder folder;
  RemovedOnSignal folderGuard{folder.path()};
  std::string executable = joinPaths(folder.path(), "program");
  RemovedOnSignal executableGuard{executable};
};

void Program::find(const std::vector<std::string>& words, std::string folder) {
  folder_ = std::move(folder);
  if (words.empty() || words[0].empty()) throw Refusal("name the program: a source file or an executable");
  name_ = words[0];
  arguments_.assign(words.begin() + 1, words.end());
  file_ = absolutePath(locate(name_, folder_));
  fingerprint_ = fingerprintOfProgram(file_);
}

Program::Program(std::vector<std::string> words, std::string folder) : interpreter_(takeInterpreter(words)) {
  find(words, std::move(folder));
  if (isScript(name_)) {
    requireReadableSource(file_, name_);
    adopt(interpreter_.empty() ? interpreterFor(file_) : absolutePath(locate(interpreter_[0], folder_)));
  } else if (!toolchain::languageOf(name_) || DebugInfo(file_).isElf()) {
    adopt(file_);
  } else {
    compile();
  }
}

void Program::adopt(std::string executable) {
  executable_ = std::move(executable);
  const std::string& name = executable_ == file_ ? name_ : executable_;
  const DebugInfo file(executable_);
  requireRunnable(name, executable_, file);
  linkage_ = inspectMpiLinkage(executable_, name);
  const std::vector<std::string> libraries = file.neededLibraries();
  const std::vector<std::string> names = file.dynamicNames();
  if (hasAnyOf(libraries, {"libtsan"}) || hasAnyOf(names, {"__tsan_init", "__msan_init"})) {
    throw Refusal(
        name +
        " uses a sanitizer that cannot run inside mpisim; build it without -fsanitize=thread or memory");
  }
  needsProcesses_ = !linkage_.linksMpi || isScript(name_) || hasAnyOf(libraries, {"libasan", "liblsan"}) ||
                    hasAnyOf(names, {"__asan_init", "__lsan_init"});
  noteCalls(names);
}

void Program::noteCalls(const std::vector<std::string>& dynamicNames) {
  mayNeedProcesses_ = std::ranges::any_of(dynamicNames, [](const std::string& name) {
    return isOneOf(name, {"dlopen", "fork", "vfork", "posix_spawn", "posix_spawnp", "pipe", "socket"});
  });
  mayShareMemory_ =
      linkage_.librariesUseMpi || std::ranges::any_of(dynamicNames, [](const std::string& name) {
        return containsAny(lowerCase(name), {"mpi_win_", "folded_malloc"});
      });
}

std::vector<std::string> Program::command() const {
  std::vector<std::string> words = interpreter_;
  // Python finds its installation from this word.
  if (isScript(name_)) (words.empty() ? words.emplace_back() : words[0]) = executable_;
  words.push_back(isScript(name_) ? name_ : ownName());
  words.insert(words.end(), arguments_.begin(), arguments_.end());
  return words;
}

Program Program::builtFrom(const std::vector<std::string>& words, std::string folder,
                           std::string executable) {
  Program program;
  program.find(words, std::move(folder));
  program.executable_ = std::move(executable);
  program.noteCalls(DebugInfo(program.executable_).dynamicNames());
  return program;
}

std::string Program::ownName() const { return executable_ != file_ ? "./" + stemOf(name_) : name_; }

std::vector<std::string> Program::possibleInputs(const HardwareOptions& hardware) const {
  std::vector<std::string> paths = arguments_;
  paths.insert(paths.end(), {file_, hardware.platform, hardware.hostfile, "/dev/stdin"});
  for (std::string& path : paths) path = joinPaths(folder_, path);
  return paths;
}

void Program::compile() {
  build_ = std::make_shared<Build>();
  executable_ = build_->executable;
  const std::string& scratch = build_->folder.path();
  const toolchain::Words command =
      toolchain::buildCommand(*toolchain::languageOf(name_), name_, readFile(file_, SIZE_MAX), executable_);
  logStep("compiling " + name_);
  const Compilation compilation = runCompiler(command, folder_, scratch);
  if (!compilation.succeeded) requireReadableSource(file_, name_);
  for (const std::string_view line : linesOf(compilation.messages)) tell(harmless(line) + "\n");
  if (!compilation.succeeded) {
    const bool severalSources = !arguments_.empty() && toolchain::languageOf(arguments_[0]);
    constexpr std::uint64_t kAmpleForACompiler = 512 << 20;
    throw Refusal(name_ + " did not compile" + lowLimitsInWords(kAmpleForACompiler) +
                  (severalSources ? "; PROGRAM is one file, so build several with `mpisim cc` first" : ""));
  }
  for (const std::string& name : listFolder(scratch)) {
    if (const std::string path = joinPaths(scratch, name); path != executable_) unlink(path.c_str());
  }
  noteCalls(DebugInfo(executable_).dynamicNames());
}

}  // namespace mpisim
