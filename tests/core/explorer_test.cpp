#include <gtest/gtest.h>

#include <algorithm>

#include "simcore/engine/perform.hpp"
#include "simcore/explore/exhaustive.hpp"
#include "simcore/explore/single_execution.hpp"
#include "tests/core/naive_search.hpp"
#include "tests/core/random_program.hpp"
#include "tests/core/subject.hpp"

namespace mpisim::model {
namespace {

void noteFindings(const std::vector<Evidence>& findings, Behaviour& behaviour) {
  for (const Evidence& evidence : findings) {
    const auto site = [&](int place) { return evidence.finding.places.at(place).stack.at(0); };
    if (evidence.finding.code == "ready-send-too-early") behaviour.earlyReadySends.insert(site(0));
    if (evidence.finding.code == "rma-conflict") behaviour.races.emplace(site(0), site(1));
  }
}

// Deadlocked states that differ only in what their ranks have seen behave alike, and one stands for all.
std::set<Tuple> positionsOf(const std::set<Tuple>& states) {
  std::set<Tuple> positions;
  for (Tuple memories : states) {
    for (std::uint64_t& memory : memories) memory = Memory::positionIn(memory);
    positions.insert(memories);
  }
  return positions;
}

testing::AssertionResult accusesRightly(const Behaviour& found, const Allowed& allowed) {
  for (const Site send : found.earlyReadySends) {
    if (!allowed.earlyReadySends.contains(send) && !allowed.unexpectedReadySends.contains(send))
      return testing::AssertionFailure() << "accuses the ready send " << send;
  }
  for (const auto& [later, earlier] : found.races) {
    if (!allowed.races.contains({later, earlier}))
      return testing::AssertionFailure() << "accuses the accesses " << later << " and " << earlier;
  }
  return testing::AssertionSuccess();
}

// An access is reported once, with one of its rivals.
testing::AssertionResult missesNothing(const Behaviour& found, const Allowed& allowed) {
  for (const Site send : allowed.earlyReadySends) {
    if (!found.earlyReadySends.contains(send))
      return testing::AssertionFailure() << "misses the ready send " << send;
  }
  std::set<Site> reported;
  for (const auto& race : found.races) reported.insert(race.first);
  for (const auto& [later, earlier] : allowed.races) {
    if (!reported.contains(later) && !reported.contains(earlier))
      return testing::AssertionFailure() << "misses the accesses " << later << " and " << earlier;
  }
  return testing::AssertionSuccess();
}

// Adds what one shard of the search reaches, and returns its count of schedules.
std::uint64_t explore(const Program& program, const Exhaustive::Scope& scope, Behaviour& behaviour) {
  Subject subject(program);
  SearchPath path(subject.job, subject.surroundings);
  const auto noteDeadlock = [&] {
    const ExecutionState& now = path.execution().now;
    if (path.execution().choice().kind == ChoicePoint::Kind::Stuck && now.promises.empty() && !now.broken &&
        now.ended == 0) {
      Tuple memories{};
      for (RankId rank = 0; rank < subject.job.ranks; ++rank)
        memories[rank] = now.ranks[rank].at->after->fingerprint.low;
      behaviour.deadlocks.insert(memories);
    }
    return false;
  };
  play(path, {});
  const auto choices = [&] { return path.context.traits.choices(); };
  const std::size_t choicesAtParting = choices();
  while (true) {
    Exhaustive search(path, choices() == choicesAtParting ? scope : Exhaustive::Scope{});
    const bool complete = search.search(noteDeadlock);
    behaviour.outcomes.merge(subject.host.outcomes);
    if (!complete && path.outdated()) continue;
    noteFindings(path.log.take(), behaviour);
    return search.schedules();
  }
}

// MPISIM_SEEDS and MPISIM_FIRST_SEED choose other programs.
TEST(Explorer, ReachesExactlyTheOutcomesDeadlocksAndFindingsOfANaiveSearch) {
  const std::uint64_t first = setting("MPISIM_FIRST_SEED", 1);
  const std::uint64_t seeds = setting("MPISIM_SEEDS", 500);
  std::uint64_t deadlocking = 0;
  std::uint64_t racing = 0;
  std::uint64_t accused = 0;
  for (std::uint64_t seed = first; seed < first + seeds; ++seed) {
    const Program program = randomProgram(seed);
    const Allowed expected = searchNaively(program);
    Behaviour found;
    explore(program, {}, found);
    ASSERT_EQ(found.outcomes, expected.outcomes) << "seed " << seed << "\n" << listing(program);
    ASSERT_EQ(positionsOf(found.deadlocks), positionsOf(expected.deadlocks)) << "seed " << seed << "\n"
                                                                             << listing(program);
    ASSERT_TRUE(accusesRightly(found, expected)) << "seed " << seed << "\n" << listing(program);
    ASSERT_TRUE(missesNothing(found, expected)) << "seed " << seed << "\n" << listing(program);
    accused += found.earlyReadySends.empty() && found.races.empty() ? 0 : 1;
    deadlocking += expected.deadlocks.empty() ? 0 : 1;
    racing += expected.outcomes.size() > 1 ? 1 : 0;
  }
  RecordProperty("deadlocking", static_cast<int>(deadlocking));
  RecordProperty("racing", static_cast<int>(racing));
  EXPECT_GE(deadlocking, seeds / 10);
  EXPECT_GE(racing, seeds / 10);
  EXPECT_GE(accused, seeds / 10);
}

TEST(Explorer, ShardsTogetherCoverTheWholeSearch) {
  for (std::uint64_t seed = 1; seed <= setting("MPISIM_SEEDS", 500) / 5; ++seed) {
    const Program program = randomProgram(seed);
    Behaviour whole;
    Behaviour parts;
    explore(program, {}, whole);
    for (std::uint32_t part = 0; part < 5; ++part) explore(program, {.part = part, .parts = 5}, parts);
    ASSERT_EQ(parts.outcomes, whole.outcomes) << "seed " << seed << "\n" << listing(program);
    ASSERT_EQ(positionsOf(parts.deadlocks), positionsOf(whole.deadlocks)) << "seed " << seed << "\n"
                                                                          << listing(program);
  }
}

TEST(Check, FindsADeadlockIfThereIsOneAndItsScheduleReplays) {
  for (std::uint64_t seed = 1; seed <= setting("MPISIM_SEEDS", 500) / 2; ++seed) {
    const Program program = randomProgram(seed);
    Subject subject(program);
    const Outcome outcome = perform(subject.job, subject.surroundings);
    bool deadlocks = false;
    for (const Evidence& evidence : outcome.findings) {
      deadlocks = deadlocks || evidence.finding.kind == FindingKind::Deadlock;
      Subject again(program);
      again.job.mode = Mode::Follow;
      again.job.schedule = evidence.schedule;
      const Outcome replayed = perform(again.job, again.surroundings);
      std::string steps;
      for (const Decision& decision : evidence.schedule)
        steps += describe(decision, std::to_string(decision.key.operation)) + "\n";
      ASSERT_EQ(replayed.refusal, std::nullopt) << "seed " << seed << "\n" << steps << listing(program);
      ASSERT_TRUE(std::any_of(
          replayed.findings.begin(), replayed.findings.end(),
          [&](const Evidence& other) { return other.finding.message == evidence.finding.message; }))
          << "seed " << seed << ": " << evidence.finding.message << "\n"
          << listing(program);
    }
    ASSERT_EQ(deadlocks, !searchNaively(program).deadlocks.empty()) << "seed " << seed << "\n"
                                                                    << listing(program);
  }
}

// Under `run` files are real, and a buffered message frees its room when it leaves, whoever knows of that.
Program fitForRun(Program program) {
  for (std::vector<Instruction>& code : program)
    std::erase_if(code,
                  [](const Instruction& each) { return each.op == Op::Reclaim || each.op == Op::File; });
  return program;
}

TEST(Run, EndsInAnOutcomeOrDeadlockOfTheNaiveSearchWithEverySeed) {
  std::uint64_t varying = 0;
  const std::uint64_t programs = setting("MPISIM_SEEDS", 500) / 2;
  for (std::uint64_t number = 1; number <= programs; ++number) {
    const Program program = fitForRun(randomProgram(number));
    const Allowed allowed = searchNaively(program);
    std::set<Tuple> ends;
    for (std::uint64_t seed = 0; seed < 8; ++seed) {
      Subject subject(program);
      subject.job.mode = Mode::Run;
      subject.job.seed = seed;
      const Outcome outcome = perform(subject.job, subject.surroundings);
      ASSERT_EQ(outcome.refusal, std::nullopt);
      Behaviour found;
      noteFindings(outcome.findings, found);
      ASSERT_TRUE(accusesRightly(found, allowed)) << "program " << number << ", seed " << seed << "\n"
                                                  << listing(program);
      const Tuple end = subject.host.memories();
      const std::set<Tuple>& expected = subject.host.outcomes.empty() ? allowed.deadlocks : allowed.outcomes;
      ASSERT_TRUE(expected.contains(end)) << "program " << number << ", seed " << seed << "\n"
                                          << listing(program);
      ends.insert(end);
    }
    varying += ends.size() > 1 ? 1 : 0;
  }
  EXPECT_GE(varying, programs / 10);
}

TEST(Check, CountsOneSchedulePerMatching) {
  Program gather(4, {{Op::Send, 0, 0}, {Op::WaitAll, 1}, {Op::End}});
  gather[0].clear();
  for (int i = 0; i < 3; ++i) gather[0].insert(gather[0].end(), {{Op::Receive, 0, kAny}, {Op::WaitAll, 1}});
  gather[0].push_back({Op::End});
  Subject subject(gather);
  EXPECT_EQ(perform(subject.job, subject.surroundings).schedules, 6U);
}

}  // namespace
}  // namespace mpisim::model
