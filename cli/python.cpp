#include "cli/python.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <climits>

#include "cli/process.hpp"
#include "support/files.hpp"
#include "support/refusal.hpp"
#include "support/text.hpp"

namespace mpisim {
namespace {

// The interpreter's own path, which is quicker to start than a version manager's script. Empty without
// mpi4py.
std::string executableWithMpi4py(const std::string& interpreter) {
  const int answer = memoryFile();
  {
    Child child([&] {
      dup2(answer, STDOUT_FILENO);
      dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDERR_FILENO);
      execl(interpreter.c_str(), interpreter.c_str(), "-c",
            "import importlib.util, sys; print(sys.executable if importlib.util.find_spec('mpi4py') else '')",
            nullptr);
    });
    while (child.stopRequests() == 0 && child.await(1000) != Child::Event::Ended) {
    }
    if (child.stopRequests() != 0) throw Refusal("interrupted");
  }
  return std::string(trimmed(takeContent(answer)));
}

}  // namespace

bool isPythonName(const std::string& path) {
  const std::string name = fileNameOf(path);
  constexpr std::string_view kStem = "python";
  return name.starts_with(kStem) && name.find_first_not_of("0123456789.", kStem.size()) == std::string::npos;
}

std::vector<std::string> takeInterpreter(std::vector<std::string>& words) {
  if (words.empty() || !isPythonName(words[0])) return {};
  auto script = words.begin() + 1;
  // mpi4py's own launcher only adds that an exception ends all ranks.
  while (script != words.end() && script->starts_with('-') && *script != "-c" && *script != "-") {
    const bool takesValue = isOneOf(*script, {"-m", "-W", "-X"}) && script + 1 != words.end();
    if (*script == "-m" && (!takesValue || !script[1].starts_with("mpi4py"))) return {};
    script += takesValue ? 2 : 1;
  }
  if (script == words.end() || !isScript(*script)) return {};
  std::vector<std::string> interpreter(words.begin(), script);
  words.erase(words.begin(), script);
  return interpreter;
}

std::string interpreterFor(const std::string& script) {
  const std::string start = readStart(script, PATH_MAX);
  const std::string_view line = withoutByteOrderMark(std::string_view(start).substr(0, start.find('\n')));
  std::string named(line.starts_with("#!") ? trimmed(line.substr(2)) : "");
  if (isPythonName(named) && isRegularFile(named)) return named;

  std::vector<std::string> candidates = programsAlongPath("python3");
  if (candidates.empty())
    throw Refusal("there is no python3 to run " + displayPath(script) +
                  "; on Debian, apt install python3-mpi4py");
  const auto isFirst = [&](const std::string& other) { return isSameFile(other, candidates.front()); };
  if (std::ranges::all_of(candidates, isFirst)) return candidates.front();
  for (const std::string& candidate : candidates) {
    if (std::string executable = executableWithMpi4py(candidate); !executable.empty()) return executable;
  }
  return candidates.front();
}

}  // namespace mpisim
