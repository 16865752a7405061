#include "tests/core/random_farm.hpp"

#include <random>
#include <utility>

namespace mpisim::farm {
namespace {

constexpr std::int32_t kStop = -1;

struct Position {
  std::vector<Memory> memories;
  std::vector<std::optional<std::int32_t>> results;  // by worker
};

void deliver(const Farm& farm, const Reaction& ofMaster, Position& position, Reach& reach) {
  reach.flags.insert(ofMaster.flags.begin(), ofMaster.flags.end());
  for (const auto [worker, task] : ofMaster.letters) {
    const Reaction reaction = farm.react(worker, position.memories[worker], 0, task);
    reach.flags.insert(reaction.flags.begin(), reaction.flags.end());
    if (!reaction.ends) position.results[worker] = reaction.letters.front().value;
  }
  if (ofMaster.ends) ++reach.schedules;
  for (int worker = 1; worker < farm.ranks(); ++worker) {
    const std::optional<std::int32_t> result = position.results[worker];
    if (!result) continue;
    Position next = position;
    next.results[worker].reset();
    deliver(farm, farm.react(0, next.memories[0], worker, *result), next, reach);
  }
}

}  // namespace

Farm::Farm(std::uint64_t seed) {
  std::mt19937_64 random(seed);
  const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
  workers_ = 2 + below(3);
  tasks_ = workers_ + below(workers_ == 4 ? 2 : 4);
  distinctResults_ = below(2) == 0 ? tasks_ : 1 + below(2);
  masterKeeps_ = static_cast<Keeps>(below(4));
  workerKeeps_ = static_cast<Keeps>(below(3));
  masterReads_ = below(3) == 0;
  workerReads_ = below(3) == 0;
  quirk_ = below(2) == 0 ? Quirk::None : static_cast<Quirk>(1 + below(4));
  oddWorker_ = 1 + below(workers_);
  oddMoment_ = below(tasks_);
}

Reaction Farm::start(int rank) const {
  Reaction reaction;
  for (int worker = 1; rank == 0 && worker <= workers_; ++worker)
    reaction.letters.push_back({worker, worker - 1});
  return reaction;
}

void Farm::remember(Keeps keeps, Memory& memory, int source, std::int32_t value) const {
  if (keeps == Keeps::Sum) memory.history += value;
  if (keeps == Keeps::Order) memory.history = memory.history * (tasks_ + 1) + value;
  if (keeps == Keeps::Sources)
    memory.history = memory.history * ranks() + std::exchange(memory.lastSource, source);
}

Reaction Farm::react(int rank, Memory& memory, int source, std::int32_t value) const {
  return rank == 0 ? reactAsMaster(memory, source, value) : reactAsWorker(rank, memory, value);
}

Reaction Farm::reactAsMaster(Memory& memory, int source, std::int32_t value) const {
  Reaction reaction;
  const bool isOdd = source == oddWorker_ && memory.received == oddMoment_;
  if (isOdd && quirk_ == Quirk::MasterFlags) reaction.flags.push_back(100 + value);
  remember(masterKeeps_, memory, source, value);
  const int task = workers_ + memory.received++;
  reaction.letters.push_back({source, task >= tasks_                            ? kStop
                                      : isOdd && quirk_ == Quirk::MasterFavours ? 9
                                                                                : task});
  reaction.ends = memory.received == tasks_;
  if (reaction.ends && masterReads_) reaction.flags.push_back(200 + memory.history % 97);
  return reaction;
}

Reaction Farm::reactAsWorker(int rank, Memory& memory, std::int32_t task) const {
  Reaction reaction;
  reaction.ends = task == kStop;
  if (reaction.ends) {
    if (workerReads_) reaction.flags.push_back(300 + memory.history % 53);
    if (rank == oddWorker_ && quirk_ == Quirk::WorkerFlags)
      reaction.flags.push_back(400 + memory.history % 53);
    return reaction;
  }
  remember(workerKeeps_, memory, 0, task);
  const bool miscounts = rank == oddWorker_ && quirk_ == Quirk::WorkerMiscounts && task == oddMoment_;
  reaction.letters.push_back({0, task % distinctResults_ + (miscounts ? 1 : 0)});
  return reaction;
}

Reach searchNaively(const Farm& farm) {
  Position start{std::vector<Memory>(farm.ranks()), std::vector<std::optional<std::int32_t>>(farm.ranks())};
  Reach reach;
  deliver(farm, farm.start(0), start, reach);
  return reach;
}

}  // namespace mpisim::farm
