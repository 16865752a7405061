#pragma once

#include <gtest/gtest.h>

#include "report/json_report.hpp"
#include "support/text.hpp"
#include "tests/support/command.hpp"

namespace mpisim::test {

inline std::string launcherProgram(const std::string& name) {
  return shellWord(sourcePath("tests/launcher/programs/" + name));
}

// A folder that holds ./subject, from programs/subject.c.
class LauncherTest : public testing::Test, protected Workspace {
 protected:
  void SetUp() override {
    static const Workspace home;
    static const CommandResult built = home.run("mpisim cc -g -o subject " + launcherProgram("subject.c"));
    ASSERT_EQ(built.errors, "");
    ASSERT_EQ(run("cp " + shellWord(home.path("subject")) + " .").status, 0);
  }

  Report reportIn(const std::string& name) const { return parseReportJson(read(name), name); }

  // The lines that the ranks print, sorted and joined by spaces.
  std::string sortedOutput(const std::string& command) const {
    return run(command + " | sort -n | paste -s -d' '").output;
  }
};

}  // namespace mpisim::test
