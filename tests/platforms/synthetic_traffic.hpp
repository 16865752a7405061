// The workloads' traffic without MPI: small scripts of sends, receives and collectives on a Hardware.
#pragma once

#include <functional>
#include <map>
#include <utility>

#include "platforms/hardware_factory.hpp"
#include "simcore/timing/collective_timer.hpp"

namespace mpisim {

// A platform whose events are plain functions.
class Testbed : private EventTarget {
 public:
  Testbed(const HardwareOptions& options, int ranks)
      : hardware(makeHardware(options, ranks, events, remarks)), timer(events, *hardware), ranks_(ranks) {}

  Callback callback(std::function<void()> action) {
    actions_.push_back(std::move(action));
    return {this, actions_.size() - 1};
  }
  void send(
      int from, int to, std::uint64_t bytes, std::function<void()> arrived = [] {}) {
    hardware->transfer(from, to, bytes, 0, callback(std::move(arrived)));
  }
  void collective(int member, std::uint64_t sequence, CollectiveShape shape, std::uint64_t bytes,
                  std::function<void()> left) {
    timer.enter({.member = member,
                 .sequence = sequence,
                 .members = Group::range(0, ranks_),
                 .shape = shape,
                 .bytes = bytes},
                {}, events.now(), 0, callback(std::move(left)));
  }
  Seconds run() {
    while (!events.empty()) events.fireNext();
    return events.now();
  }

  Seconds ring(int laps) {
    std::function<void(int)> pass = [&](int hop) {
      if (hop < laps * ranks_) send(hop % ranks_, (hop + 1) % ranks_, 8, [&pass, hop] { pass(hop + 1); });
    };
    pass(0);
    return run();
  }

  Seconds farm(int tasks) {
    std::function<void(int)> assign = [&](int worker) {
      if (tasks-- <= 0) return send(0, worker, 8);
      send(0, worker, 8, [&, worker] { send(worker, 0, 8, [&assign, worker] { assign(worker); }); });
    };
    for (int worker = 1; worker < ranks_; ++worker) assign(worker);
    return run();
  }

  // Long messages wait for their receiver and hold up their sender; short ones do neither.
  Seconds halo(int steps, std::uint64_t bytes) {
    int columns = 1;
    for (int c = 1; c * c <= ranks_; ++c) columns = ranks_ % c == 0 ? c : columns;
    const bool rendezvous = bytes > kEagerLimit;
    std::vector<int> stepOf(ranks_, -1);
    std::map<std::pair<int, int>, int> finished;
    std::function<void(int, int)> begin;
    const auto settle = [&](int rank, int step) {
      if (++finished[{rank, step}] < (rendezvous ? 9 : 5)) return;
      collective(rank, step, CollectiveShape::Allreduce, 8, [&begin, rank, step] { begin(rank, step + 1); });
    };
    const auto post = [&](int from, int to, int step) {
      send(from, to, bytes, [&, from, to, step] {
        settle(to, step);
        if (rendezvous) settle(from, step);
      });
    };
    begin = [&](int rank, int step) {
      if (step == steps) return;
      stepOf[rank] = step;
      const int row = rank - rank % columns;
      for (const int peer : {(rank + ranks_ - columns) % ranks_, (rank + columns) % ranks_,
                             row + (rank + columns - 1) % columns, row + (rank + 1) % columns}) {
        if (!rendezvous || stepOf[peer] == step) post(rank, peer, step);
        if (rendezvous && stepOf[peer] == step && peer != rank) post(peer, rank, step);
      }
      settle(rank, step);
    };
    for (int rank = 0; rank < ranks_; ++rank) begin(rank, 0);
    return run();
  }

  Seconds repeat(int rounds, CollectiveShape shape, std::uint64_t bytes) {
    std::function<void(int, int)> begin = [&](int rank, int round) {
      if (round < rounds)
        collective(rank, round, shape, bytes, [&begin, rank, round] { begin(rank, round + 1); });
    };
    for (int rank = 0; rank < ranks_; ++rank) begin(rank, 0);
    return run();
  }

  EventQueue events;
  std::vector<std::string> remarks;
  std::unique_ptr<Hardware> hardware;
  CollectiveTimer timer;

 private:
  void fire(std::uint64_t token) override { std::exchange(actions_[token], {})(); }

  int ranks_;
  std::vector<std::function<void()>> actions_;
};

}  // namespace mpisim
