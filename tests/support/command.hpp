// Runs the built commands from tests, as a user would. Link the target `test_support`.
#pragma once

#include <string>

#include "support/files.hpp"

namespace mpisim::test {

struct CommandResult {
  int status = 0;  // 128 plus the signal, if one ended it
  std::string output;
  std::string errors;
};

// A path in the source tree, such as sourcePath("tests/cli/programs/race.c").
std::string sourcePath(const std::string& relative);
// A path in the build tree, such as buildPath("bin/mpisim").
std::string buildPath(const std::string& relative);

// An empty folder to work in, removed afterwards.
class Workspace {
 public:
  // Runs a shell command here with build/bin first on the PATH, as in run("mpisim check -n 2 ring.c").
  // It is ended after two minutes.
  CommandResult run(const std::string& command, const std::string& input = "") const;

  std::string path(const std::string& name = ".") const;
  // Makes the folders on the way.
  void write(const std::string& name, const std::string& content) const;
  std::string read(const std::string& name) const;
  bool has(const std::string& name) const;

 private:
  TemporaryFolder folder_;
};

inline bool contains(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

}  // namespace mpisim::test

// Shows the whole text when it fails.
#define EXPECT_CONTAINS(text, part) EXPECT_PRED2(::mpisim::test::contains, text, part)
