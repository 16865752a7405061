#include <gtest/gtest.h>

#include <map>
#include <nlohmann/json.hpp>

#include "tests/support/command.hpp"
#include "tests/thread_orders/naive_threads.hpp"

namespace mpisim::thread_model {
namespace {

constexpr std::size_t kMostResults = 200;

unsigned seedCount() {
  const char* asked = std::getenv("MPISIM_SEEDS");
  return asked != nullptr ? std::stoul(asked) : 60;
}

// How many findings `check` has of each code, and of deadlocks.
std::map<std::string, std::size_t> findingsOf(const test::Workspace& folder, const Plan& plan,
                                              const Possible& possible) {
  std::string results;
  for (const std::uint32_t result : possible.results) results += " " + std::to_string(result);
  const test::CommandResult checked =
      folder.run("mpisim check -n 2 --keep-going --jobs 1 --json report.json ./interpreter '" + plan.text() +
                 "' '" + results + "'");
  const nlohmann::json report = nlohmann::json::parse(folder.read("report.json"));
  EXPECT_EQ(report.at("coverage"), "complete") << checked.errors;
  EXPECT_EQ(report.at("bounded"), false) << checked.errors;
  std::map<std::string, std::size_t> counts;
  for (const nlohmann::json& finding : report.at("findings")) {
    if (finding.at("kind") != "warning")
      ++counts[finding.at(finding.at("kind") == "deadlock" ? "kind" : "code")];
  }
  return counts;
}

TEST(RandomThreads, CheckFindsWhatTheNaiveSearchDoes) {
  const test::Workspace folder;
  std::string assertions;
  for (std::size_t number = 0; number < kMostResults; ++number)
    assertions += "assert(number != " + std::to_string(number) + ");\n";
  folder.write("assertions.h", assertions);
  ASSERT_EQ(folder
                .run("mpicc -I. -pthread -o interpreter '" +
                     test::sourcePath("tests/thread_orders/interpreter.c") + "'")
                .status,
            0);
  std::array<unsigned, 3> seen{};
  for (unsigned seed = 1; seed <= seedCount(); ++seed) {
    const Plan plan = Plan::atRandom(seed);
    const Possible possible = searchNaively(plan);
    if (possible.results.size() > kMostResults) continue;
    SCOPED_TRACE("seed " + std::to_string(seed) + "\n" + plan.text());
    std::map<std::string, std::size_t> found = findingsOf(folder, plan, possible);
    EXPECT_EQ(found["data-race"] > 0, possible.races);
    EXPECT_EQ(found["deadlock"] > 0, possible.deadlocks);
    EXPECT_EQ(found["program-aborted"], 0U) << "a result that is not possible";
    // The order of accesses that race is no choice.
    if (!possible.races) {
      EXPECT_EQ(found["assertion-failed"], possible.results.size());
    }
    seen[0] += possible.races ? 1 : 0;
    seen[1] += possible.deadlocks ? 1 : 0;
    seen[2] += possible.results.size() > 1 && !possible.races ? 1 : 0;
  }
  for (const unsigned count : seen) EXPECT_GT(count, 0U);
}

}  // namespace
}  // namespace mpisim::thread_model
