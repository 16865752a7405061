#include "tests/support/command.hpp"

#include <sys/wait.h>

#include <cstdlib>

#include "support/text.hpp"

namespace mpisim::test {

std::string sourcePath(const std::string& relative) { return joinPaths(MPISIM_SOURCE_DIR, relative); }

std::string buildPath(const std::string& relative) { return joinPaths(MPISIM_BUILD_DIR, relative); }

CommandResult Workspace::run(const std::string& command, const std::string& input) const {
  const TemporaryFolder streams;
  const auto stream = [&streams](const char* name) { return joinPaths(streams.path(), name); };
  writeFile(stream("in"), input);
  const std::string line = "cd " + shellWord(path()) + " && PATH=" + shellWord(buildPath("bin")) +
                           ":\"$PATH\" timeout --kill-after=5 " MPISIM_PATIENCE " bash -c " +
                           shellWord(command) + " <" + shellWord(stream("in")) + " >" +
                           shellWord(stream("out")) + " 2>" + shellWord(stream("err"));
  const int status = std::system(line.c_str());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), readFile(stream("out")),
          readFile(stream("err"))};
}

std::string Workspace::path(const std::string& name) const {
  return name == "." ? folder_.path() : joinPaths(folder_.path(), name);
}

void Workspace::write(const std::string& name, const std::string& content) const {
  makeFolders(folderOf(path(name)));
  writeFile(path(name), content);
}

std::string Workspace::read(const std::string& name) const { return readFile(path(name)); }

bool Workspace::has(const std::string& name) const { return pathExists(path(name)); }

}  // namespace mpisim::test
