// What the summary says about programs that are slow for a known reason.
#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "tests/support/command.hpp"

namespace mpisim::test {
namespace {

using Json = nlohmann::json;

class Profile : public testing::Test {
 protected:
  static const Workspace& work() {
    static const Workspace folder;
    static const CommandResult built = folder.run("cp " + sourcePath("tests/platforms/programs/slow.c") +
                                                  " . && mpisim cc -g -O2 -o slow slow.c");
    EXPECT_EQ(built.status, 0) << built.errors;
    return folder;
  }

  void run(const std::string& options, const std::string& reason) {
    said = work().run("mpisim run --json r.json " + options + " ./slow " + reason).errors;
    report = Json::parse(work().read("r.json"));
    double sum = 0;
    for (const char* cause : {"computing", "memory", "imbalance", "latency", "bandwidth", "sleeping"})
      sum += seconds(cause);
    EXPECT_NEAR(sum / report.at("simulated_seconds").get<double>(), 1, 1e-6) << reason;
  }
  double seconds(const std::string& cause) const { return report.at("profile").at(cause + "_seconds"); }
  const Json& longestOnPath() const { return report.at("profile").at("critical_path").at(0); }

  // Of rank 1, in the trace.
  static double tracedSeconds(const std::string& category) {
    const Json trace = Json::parse(work().read("t.json"));
    double sum = 0;
    for (const Json& event : trace.at("traceEvents")) {
      if (event.value("tid", 0) == 2 && event.value("cat", "") == category)
        sum += event.at("dur").get<double>() / 1e6;
    }
    return sum;
  }

  std::string said;
  Json report;
};

TEST_F(Profile, NamesTheRankThatOthersWaitFor) {
  for (const char* options : {"-n 8", "-n 8 --cores 3", "-n 8 --seed 5"}) {
    run(options, "imbalance");
    EXPECT_EQ(report.at("profile").at("main_cause"), "imbalance");
    EXPECT_NEAR(seconds("computing"), 4.5, 0.01);
    EXPECT_NEAR(seconds("imbalance"), 10.5, 0.01);
    EXPECT_CONTAINS(said, "the time went to imbalance (70%) and computing (30%)\n");
    EXPECT_CONTAINS(said, "100%  computing on rank 2 before MPI_Barrier at slow.c:12\n");
  }
}

TEST_F(Profile, CallsARingBoundByLatency) {
  run("-n 4 --speed 1Ef", "latency");
  EXPECT_NEAR(seconds("latency"), 39999 * 1.5e-6, 1e-7);
  EXPECT_EQ(longestOnPath().at("line"), 18);
  EXPECT_CONTAINS(said, "83%  latency in MPI_Recv at slow.c:18\n");
  EXPECT_CONTAINS(said, "17%  latency in MPI_Send at slow.c:19\n");
}

TEST_F(Profile, CountsOnlyBandwidthThatIsNotHidden) {
  run("-n 2", "bandwidth");
  EXPECT_NEAR(seconds("bandwidth"), 1e-3, 1e-8);
  EXPECT_CONTAINS(said, "bandwidth in MPI_Wait at slow.c:31\n");
  run("-n 2", "late-receiver");
  EXPECT_NEAR(seconds("bandwidth"), 1e-3, 1e-8);
  EXPECT_EQ(longestOnPath().at("call"), "MPI_Irecv");
  EXPECT_NEAR(longestOnPath().at("computing_seconds"), 3e-3, 1e-5);
  run("-n 2", "hidden");
  EXPECT_EQ(seconds("bandwidth"), 0);
}

TEST_F(Profile, CountsPollingAsWaiting) {
  for (const char* how : {"test", "iprobe"}) {
    run("-n 2 --trace t.json", how);
    EXPECT_NEAR(report.at("summary").at("computing_seconds"), 10e-3, 1e-5);
    EXPECT_NEAR(tracedSeconds("waiting"), 10e-3, 1e-5);
    EXPECT_LT(tracedSeconds("computing"), 1e-5);
    EXPECT_CONTAINS(said, "computing on rank 0 before MPI_Send at slow.c:40\n");
  }
}

TEST_F(Profile, CountsWorkBetweenPollsAsComputing) {
  run("-n 2 --trace t.json", "busy-test");
  EXPECT_NEAR(report.at("summary").at("computing_seconds"), 20e-3, 2e-4);
  EXPECT_NEAR(tracedSeconds("computing"), 10e-3, 2e-4);
  EXPECT_FALSE(contains(said, "the time went to"));
}

}  // namespace
}  // namespace mpisim::test
