// What a timed run chooses where time does not decide: as its schedule says, else by its seed, else the
// first.
#pragma once

#include "simcore/base/random_bits.hpp"
#include "simcore/base/seldom.hpp"
#include "simcore/choice/script.hpp"
#include "simcore/rules/world.hpp"

namespace mpisim {

class RunChoices {
 public:
  RunChoices(std::uint64_t seed, const Schedule& schedule) : seed_(seed), script_(schedule) {}

  bool seeded() const { return seldom(seed_ != 0); }
  const Script& script() const { return script_; }
  const Decision* scripted(RankId rank, std::uint32_t operation) const {
    return seldom(!script_.empty()) ? script_.find(rank, operation) : nullptr;
  }

  // Mostly microseconds, now and then a millisecond.
  Seconds delay(RankId rank, std::uint32_t operation) const {
    const double scale = 1U << luck(rank, operation, kDelayScale) % 11;
    return 1e-9 * static_cast<double>(luck(rank, operation, kDelay) % 1000) * scale;
  }
  // Seconds, up to a year: `srand(time(NULL))` should draw otherwise with another seed.
  std::uint32_t lateStart() const { return seeded() ? 1 + luck(0, 0, kStart) % (365UL * 24 * 3600) : 0; }
  // Whether a standard send waits for its receive, or a collective for everyone.
  bool synchronises(RankId rank, std::uint32_t operation) const {
    return seeded() && luck(rank, operation, kUnbuffered) % 2 == 0;
  }
  // The first polls may miss what is there.
  bool overlooks(RankId rank, std::uint32_t operation, std::uint64_t missesSoFar) const {
    return seeded() && missesSoFar < luck(rank, operation, kMisses) % 3;
  }
  // The position of a complete request of the rank's wait, or kMiss.
  int pickComplete(const World& world, RankId rank, std::uint32_t operation) const {
    const std::span<const RequestId> requests = world.waiting(rank).requests;
    const std::size_t start =
        !seeded() || requests.empty() ? 0 : luck(rank, operation, kFirstLook) % requests.size();
    for (std::size_t i = start; i < start + requests.size(); ++i) {
      const std::size_t position = i < requests.size() ? i : i - requests.size();
      if (world.isComplete(rank, requests[position])) return static_cast<int>(position);
    }
    return kMiss;
  }

  void record(RankId rank, std::uint32_t operation, ChoiceKind kind, const Origin& origin, int pick) {
    if (made_.size() < kMostRecorded || !script_.empty()) keep({rank, operation, 0, kind}, origin, pick);
  }
  const Schedule& made() const { return made_; }

 private:
  static constexpr std::size_t kMostRecorded = 1000;
  enum Purpose { kDelay, kDelayScale, kUnbuffered, kFirstLook = 100, kMisses, kStart };

  // Depends on nothing but its arguments, so that a replay draws the same whatever its script forces.
  std::uint64_t luck(RankId rank, std::uint32_t operation, Purpose purpose) const {
    return randomBits({static_cast<std::int64_t>(seed_), rank, operation, purpose}) >> 8U;
  }

  [[gnu::noinline]] void keep(const ChoiceKey& key, const Origin& origin, int pick) {
    if (const Decision* decision = scripted(key.rank, key.operation)) script_.markDone(*decision);
    if (made_.size() < kMostRecorded) made_.push_back({key, origin.call(), pick, pick, origin.site});
  }

  std::uint64_t seed_;
  Script script_;
  Schedule made_;
};

}  // namespace mpisim
