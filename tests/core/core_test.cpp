#include <gtest/gtest.h>

#include <cstdlib>
#include <list>
#include <random>

#include "simcore/diagnosis/wording.hpp"
#include "simcore/engine/perform.hpp"
#include "simcore/explore/exhaustive.hpp"
#include "simcore/explore/single_execution.hpp"
#include "tests/core/model_host.hpp"

namespace mpisim::model {
namespace {

std::uint64_t setting(const char* name, std::uint64_t otherwise) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::strtoull(text, nullptr, 10) : otherwise;
}

// Every message takes a microsecond.
class PlainHardware final : public Hardware {
 public:
  explicit PlainHardware(EventQueue& events) : events_(events) {}
  void transfer(RankId /*from*/, RankId /*to*/, std::uint64_t /*bytes*/, Callback arrived) override {
    events_.schedule(events_.now() + 1e-6, arrived);
  }
  Seconds secondsPerInstruction(RankId /*rank*/) const override { return 1e-9; }
  int nodeOf(RankId /*rank*/) const override { return 0; }
  const std::string& nodeName(int /*node*/) override { return name_; }

 private:
  EventQueue& events_;
  std::string name_;
};

struct Subject {
  explicit Subject(const Program& program) : host(program) {
    job.mode = Mode::Check;
    job.ranks = static_cast<int>(program.size());
    job.search.keepGoing = true;
  }

  ModelHost host;
  Job job;
  std::unique_ptr<Heartbeat> heartbeat = std::make_unique<Heartbeat>();
  Surroundings surroundings{host, *heartbeat,
                            [](EventQueue& events, auto&) { return std::make_unique<PlainHardware>(events); },
                            [](RankId, int, std::string_view) {}};
};

// Adds what one shard of the search reaches, and returns its count of schedules.
std::uint64_t explore(const Program& program, const Exhaustive::Plan& plan, Behaviour& behaviour) {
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
  path.partFromOtherShards();
  while (true) {
    Exhaustive search(path, 2);
    const bool complete = search.search(plan, noteDeadlock);
    behaviour.outcomes.merge(subject.host.outcomes);
    if (complete || !path.outdated()) return search.schedules();
  }
}

// MPISIM_SEEDS and MPISIM_FIRST_SEED choose other programs.
TEST(Explorer, ReachesExactlyTheOutcomesAndDeadlocksOfANaiveSearch) {
  const std::uint64_t first = setting("MPISIM_FIRST_SEED", 1);
  const std::uint64_t seeds = setting("MPISIM_SEEDS", 500);
  std::uint64_t deadlocking = 0;
  std::uint64_t racing = 0;
  for (std::uint64_t seed = first; seed < first + seeds; ++seed) {
    const Program program = randomProgram(seed);
    const Behaviour expected = searchNaively(program);
    Behaviour found;
    explore(program, {}, found);
    ASSERT_EQ(found.outcomes, expected.outcomes) << "seed " << seed << "\n" << listing(program);
    ASSERT_EQ(found.deadlocks, expected.deadlocks) << "seed " << seed << "\n" << listing(program);
    deadlocking += expected.deadlocks.empty() ? 0 : 1;
    racing += expected.outcomes.size() > 1 ? 1 : 0;
  }
  RecordProperty("deadlocking", static_cast<int>(deadlocking));
  RecordProperty("racing", static_cast<int>(racing));
  EXPECT_GE(deadlocking, seeds / 10);
  EXPECT_GE(racing, seeds / 10);
}

TEST(Explorer, ShardsTogetherCoverTheWholeSearch) {
  for (std::uint64_t seed = 1; seed <= setting("MPISIM_SEEDS", 500) / 5; ++seed) {
    const Program program = randomProgram(seed);
    Behaviour whole;
    Behaviour parts;
    explore(program, {}, whole);
    for (int shard = 1; shard <= 3; ++shard) explore(program, {0, shard, 3}, parts);
    ASSERT_EQ(parts.outcomes, whole.outcomes) << "seed " << seed << "\n" << listing(program);
    ASSERT_EQ(parts.deadlocks, whole.deadlocks) << "seed " << seed << "\n" << listing(program);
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

TEST(Run, EndsInAnOutcomeOrDeadlockOfTheNaiveSearchWithEverySeed) {
  std::uint64_t varying = 0;
  const std::uint64_t programs = setting("MPISIM_SEEDS", 500) / 2;
  for (std::uint64_t number = 1; number <= programs; ++number) {
    const Program program = randomProgram(number);
    const Behaviour allowed = searchNaively(program);
    std::set<Tuple> ends;
    for (std::uint64_t seed = 0; seed < 8; ++seed) {
      Subject subject(program);
      subject.job.mode = Mode::Run;
      subject.job.seed = seed;
      ASSERT_EQ(perform(subject.job, subject.surroundings).refusal, std::nullopt);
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

TEST(MatchQueue, FindsTheOldestMatchHoweverLongItGrows) {
  std::mt19937 random(1);
  const auto envelope = [&](bool wild) {
    const auto source = static_cast<int>(random() % 9);
    const auto tag = static_cast<int>(random() % 30);
    return Envelope{random() % 2, wild && random() % 9 == 0 ? kAnySource : source,
                    wild && random() % 9 == 0 ? kAnyTag : tag};
  };
  for (const bool wildEntries : {false, true}) {
    MatchQueue queue;
    std::list<MatchQueue::Entry> plain;
    for (std::uint32_t item = 0; item < 6000; ++item) {
      if (random() % 6000 > item) {
        plain.push_back({envelope(wildEntries), item});
        queue.push(plain.back().envelope, item);
      }
      const Envelope query = envelope(!wildEntries);
      const auto oldest = std::find_if(plain.begin(), plain.end(),
                                       [&](const auto& entry) { return entry.envelope.matches(query); });
      ASSERT_EQ(queue.first(query), oldest == plain.end() ? kNone : oldest->item);
      if (oldest == plain.end()) continue;
      queue.removeAt(queue.find(query));
      plain.erase(oldest);
    }
  }
}

TEST(Wording, ListsRanksAsRangesAndCountsInOrdinals) {
  EXPECT_EQ(rankList(std::array{3}), "rank 3");
  EXPECT_EQ(rankList(std::array{0, 1}), "ranks 0 and 1");
  EXPECT_EQ(rankList(std::array{0, 1, 2, 3, 5, 9}), "ranks 0-3, 5 and 9");
  EXPECT_EQ(ordinal(11) + ordinal(21) + ordinal(102), "11th21st102nd");
}

}  // namespace
}  // namespace mpisim::model
