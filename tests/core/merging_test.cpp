#include <gtest/gtest.h>

#include <cstring>

#include "simcore/explore/exhaustive.hpp"
#include "simcore/explore/single_execution.hpp"
#include "tests/core/random_farm.hpp"
#include "tests/core/subject.hpp"

namespace mpisim::farm {
namespace {

class FarmHost final : public model::StacklessHost {
 public:
  explicit FarmHost(const Farm& farm) : farm_(farm), ranks_(farm.ranks()) {}

  Stop resume(RankId rank) override {
    Engine& engine = *Engine::active;
    State& state = ranks_[rank];
    Reaction reaction = farm_.start(rank);
    if (std::exchange(state.started, 1) != 0) {
      const Completion& message = engine.reply.completions.front();
      std::int32_t value = 0;
      std::memcpy(&value, message.data.data(), sizeof value);
      reaction = farm_.react(rank, state.memory, message.rankInCommunicator, value);
    }
    const Origin origin{rank == 0 ? 1U : 2U, 0};
    for (const int flag : reaction.flags) engine.report({FindingKind::Warning, std::to_string(flag)});
    for (const Letter& letter : reaction.letters) {
      engine.send({.destination = letter.destination,
                   .rankInCommunicator = rank,
                   .mode = SendMode::Immediate,
                   .origin = origin},
                  std::as_bytes(std::span(&letter.value, 1)), false);
    }
    if (reaction.ends) return Stop::Exited;
    engine.receiveAndWait(
        {.source = rank == 0 ? kAnySource : 0, .senders = Group::range(0, farm_.ranks()), .origin = origin});
    return Stop::Suspended;
  }

  void reset(RankId rank) override { ranks_[rank] = {}; }
  Ref<Snapshot> save(RankId rank, const Snapshot* /*previous*/) override {
    const Ref<Saved> saved = new Saved;
    saved->state = ranks_[rank];
    saved->fingerprint = Fingerprint::of(std::as_bytes(std::span(&saved->state, 1)));
    return saved;
  }
  void restore(RankId rank, const Snapshot& snapshot) override {
    ranks_[rank] = static_cast<const Saved&>(snapshot).state;
  }

 private:
  struct State {
    Memory memory;
    std::int32_t started = 0;
  };
  struct Saved : Snapshot {
    State state;
  };

  const Farm& farm_;
  std::vector<State> ranks_;
};

struct Explored : Reach {
  std::uint64_t choicesTaken = 0;
};

Explored explore(const Farm& farm, int deviations = Exhaustive::kAnyNumber) {
  FarmHost host(farm);
  Job job{.mode = Mode::Check, .ranks = farm.ranks()};
  const auto heartbeat = std::make_unique<Heartbeat>();
  const Surroundings surroundings{host, *heartbeat};
  SearchPath path(job, surroundings);
  play(path, {});
  Exhaustive search(path, {.deviations = deviations});
  Explored explored;
  EXPECT_TRUE(search.search([&] { return ++explored.choicesTaken == 0; }));
  for (const Evidence& evidence : path.log.take()) explored.flags.insert(std::stoi(evidence.finding.code));
  explored.schedules = search.schedules();
  return explored;
}

TEST(Merging, LosesNothingWithDeadLateAndNearlySymmetricState) {
  const std::uint64_t farms = model::setting("MPISIM_SEEDS", 500);
  std::uint64_t shortened = 0;
  std::uint64_t flagged = 0;
  for (std::uint64_t seed = 1; seed <= farms; ++seed) {
    const Farm farm(seed);
    const Reach expected = searchNaively(farm);
    const Explored found = explore(farm);
    ASSERT_EQ(found.flags, expected.flags) << "seed " << seed;
    ASSERT_EQ(found.schedules, expected.schedules) << "seed " << seed;
    shortened += found.choicesTaken < expected.schedules ? 1 : 0;
    flagged += expected.flags.size() > 1 ? 1 : 0;
  }
  EXPECT_GE(shortened, farms / 10);
  EXPECT_GE(flagged, farms / 10);
}

TEST(Bounds, GrowFromTheNaturalScheduleToAll) {
  for (std::uint64_t seed = 1; seed <= 30; ++seed) {
    const Farm farm(seed);
    EXPECT_EQ(explore(farm, 0).schedules, 1U);
    std::uint64_t before = 1;
    for (int deviations = 1; deviations <= 8; ++deviations) {
      const std::uint64_t schedules = explore(farm, deviations).schedules;
      ASSERT_GE(schedules, before) << "seed " << seed;
      before = schedules;
    }
    EXPECT_EQ(before, searchNaively(farm).schedules) << "seed " << seed;
  }
}

}  // namespace
}  // namespace mpisim::farm
