// What a search that ends with its budget is worth in a scenario and in an exercise.
#include <gtest/gtest.h>

#include "course/examination.hpp"
#include "tests/support/command.hpp"

namespace mpisim::test {
namespace {

class SpentBudget : public Workbench {
 public:
  Built build(const Case& /*tested*/) override { return {.executable = "p"}; }
  Observation observe(const Case& /*tested*/, const Built& /*built*/, const Trial& trial) override {
    budget = trial.job.search.budget;
    return {.verdict = trial.job.search.acceptsBounded ? "ok" : "incomplete",
            .bound = "the natural schedule",
            .outcome = {.coverage = Coverage::OutOfBudget}};
  }

  TestResult resultOf(const std::string& keys) {
    work_.write("p.c", "");
    const Scenario scenario = parseScenario("version = 1\nranks = 8\n" + keys, work_.path("s.toml"), {});
    return examine(testsOf(scenario).at(0), build(scenario.cases[0]), *this);
  }

  std::uint64_t budget = 0;

 private:
  Workspace work_;
};

TEST(BoundedAnswers, PassInExercisesAndOnRequestAndSaySo) {
  SpentBudget bench;
  EXPECT_EQ(bench.resultOf("sources = 'p.c'\nbudget = 0.5").status, Status::Incomplete);
  EXPECT_EQ(bench.budget, kDefaultBudget / 2);
  EXPECT_EQ(bench.resultOf("submit = 'p.c'\naccept_bounded = false").status, Status::Incomplete);
  for (const char* keys : {"submit = 'p.c'", "sources = 'p.c'\naccept_bounded = true"}) {
    const TestResult result = bench.resultOf(keys);
    EXPECT_EQ(result.status, Status::Passed);
    EXPECT_CONTAINS(result.summary, "a bounded answer, accepted: it covers the natural schedule");
  }
  EXPECT_EQ(bench.resultOf("submit = 'p.c'\nverdict = 'deadlock'").status, Status::Incomplete);
}

}  // namespace
}  // namespace mpisim::test
