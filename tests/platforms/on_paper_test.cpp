// Whole programs against the sums of docs/platforms.md.
#include <gtest/gtest.h>

#include "platforms/presets.hpp"
#include "tests/support/command.hpp"

namespace mpisim::test {
namespace {

class OnPaper : public testing::Test {
 protected:
  void compile(const std::string& source) {
    ASSERT_EQ(work.run("mpisim cc -O2 -o program " + sourcePath(source)).status, 0);
  }
  // On cores so fast that only messages take time.
  std::string run(const std::string& options, const std::string& arguments = "") {
    return work.run("mpisim run -q --speed 1Ef " + options + " ./program " + arguments).output;
  }

  Workspace work;
};

TEST_F(OnPaper, MessagesCostOverheadsLatencyAndBytes) {
  compile("tests/platforms/programs/burst.c");
  for (const std::string network : {"--network fast ", "--network flow "}) {
    EXPECT_EQ(run(network + "-n 2", "1 1000"), "sent 250\nreceived 1580\n");
    EXPECT_EQ(run(network + "-n 2", "100 1000"), "sent 25000\nreceived 26330\n");
    EXPECT_EQ(run(network + "-n 2", "1 100000"), "sent 9250\nreceived 9500\n");
    // A receiver that comes late still pays for each message.
    EXPECT_EQ(run(network + "-n 2", "100 1000 1000"), "sent 25000\nreceived 1025000\n");
    // The card lets one of the 16 senders' messages go every 50 ns.
    EXPECT_EQ(run(network + "-n 32 --cores 16", "100 0"), "sent 25000\nreceived 81450\n");
    EXPECT_EQ(run(network + "-n 2 --cores 2", "1 1000"), "sent 100\nreceived 350\n");
    EXPECT_EQ(run(network + "-n 2 --overhead 0 --gap 0", "100 0"), "sent 0\nreceived 1000\n");
  }
}

TEST_F(OnPaper, OneLongMessageBeatsManyShortOnesOnEveryPreset) {
  compile("bench/workloads/aggregation.c");
  for (const Preset& preset : presets()) {
    const std::string output =
        work.run("mpisim run -q -n 2 --platform " + std::string(preset.name) + " ./program").output;
    EXPECT_GE(std::stod(output.substr(output.find(' '))), 5) << preset.name;
  }
}

}  // namespace
}  // namespace mpisim::test
