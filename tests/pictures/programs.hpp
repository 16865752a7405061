#pragma once

#include "support/text.hpp"
#include "tests/support/command.hpp"

namespace mpisim::test {

// One of programs/, compiled on first use, as a word for a shell.
inline std::string program(const std::string& name) {
  static const Workspace built;
  if (!built.has(name)) {
    built.run("mpicc -g -o " + name + " " + shellWord(sourcePath("tests/pictures/programs/" + name + ".c")));
  }
  return shellWord(built.path(name));
}

}  // namespace mpisim::test
