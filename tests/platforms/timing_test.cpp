// The event queue, the network models and the cost of collectives.
#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <set>

#include "platforms/presets.hpp"
#include "tests/platforms/synthetic_traffic.hpp"

namespace mpisim {
namespace {

using enum CollectiveShape;

// Of the default platform.
constexpr Seconds kLatency = 1e-6;
constexpr Seconds kOverhead = 250e-9;
constexpr Seconds kStartUp = kLatency + 2 * kOverhead;
constexpr double kBandwidth = 12.5e9;
constexpr Seconds lone(double bytes) { return kLatency + bytes / kBandwidth; }
constexpr Seconds message(double bytes) { return kStartUp + bytes / kBandwidth; }

#define EXPECT_CLOSE(actual, expected) EXPECT_NEAR((actual) / (expected), 1, 1e-9)

TEST(EventQueue, FiresByTimeThenByAge) {
  struct Recorder : EventTarget {
    std::uint64_t last = 0;
    void fire(std::uint64_t token) override { last = token; }
  } recorder;
  std::mt19937 random(1);
  for (const unsigned spread : {1U, 3U, 50U, 100000U}) {
    EventQueue events;
    std::set<std::pair<Seconds, std::uint64_t>> expected;
    for (std::uint64_t token = 0; token < 20000 || !expected.empty(); ++token) {
      if (token < 20000 && (expected.empty() || random() % 100 < (token / 2000 % 2 == 0 ? 70 : 35))) {
        const Seconds time = events.now() + static_cast<double>(random() % spread);
        events.schedule(time, {&recorder, token});
        expected.emplace(time, token);
        continue;
      }
      ASSERT_EQ(events.nextTime(), expected.begin()->first);
      events.fireNext();
      ASSERT_EQ(std::pair(events.now(), recorder.last), *expected.begin());
      expected.erase(expected.begin());
    }
    EXPECT_TRUE(events.empty());
  }
}

class BothModels : public testing::TestWithParam<const char*> {};
INSTANTIATE_TEST_SUITE_P(Network, BothModels, testing::Values("fast", "flow"));

TEST_P(BothModels, LoneMessageTakesLatencyPlusBytesOverNarrowestBandwidth) {
  const auto timeOf = [](const char* platform, int to, std::uint64_t bytes) {
    Testbed testbed({.platform = platform, .network = GetParam()}, 64);
    testbed.send(0, to, bytes);
    return testbed.run();
  };
  EXPECT_CLOSE(timeOf("", 1, 0), kLatency);
  EXPECT_CLOSE(timeOf("", 63, 1000000), lone(1e6));
  EXPECT_CLOSE(timeOf("", 0, 1000000), 100e-9 + 1e6 / 20e9);
  EXPECT_CLOSE(timeOf("laptop", 5, 1000000), 200e-9 + 1e6 / 10e9);
  EXPECT_CLOSE(timeOf("ethernet", 5, 1000000), 50e-6 + 1e6 / 125e6);
  EXPECT_CLOSE(timeOf("fat-tree", 16, 1000000), 4 * 400e-9 + 1e6 / 25e9);
  EXPECT_CLOSE(timeOf("torus", 2 + 4 * 3 + 16, 1000000), 4 * 200e-9 + 1e6 / 6.8e9);
  EXPECT_CLOSE(timeOf("two-sites", 32, 1000000), kLatency + 2.5e-3 + 1e6 / 1.25e9);
  EXPECT_CLOSE(Testbed({.network = GetParam()}, 16).ring(10), 160 * lone(8));
}

TEST_P(BothModels, MessagesShareALink) {
  Testbed testbed({.network = GetParam(), .gap = "0"}, 4);
  std::vector<Seconds> ends(4);
  const auto send = [&](int index, int from, int to, std::uint64_t bytes) {
    testbed.send(from, to, bytes, [&, index] { ends[index] = testbed.events.now(); });
  };
  send(0, 0, 1, 1000000);
  send(1, 0, 2, 3000000);
  send(2, 0, 3, 10);
  send(3, 1, 0, 1000000);
  testbed.run();
  EXPECT_CLOSE(ends[0], lone(2000010));
  EXPECT_CLOSE(ends[1], lone(4000010));
  EXPECT_CLOSE(ends[2], lone(30));
  EXPECT_CLOSE(ends[3], lone(1000000));
}

TEST_P(BothModels, LatecomerSlowsAMessageUnderWay) {
  Testbed testbed({.network = GetParam()}, 3);
  Seconds firstEnd = 0;
  testbed.send(1, 0, 1000000, [&] { firstEnd = testbed.events.now(); });
  testbed.events.schedule(500000 / kBandwidth, testbed.callback([&] { testbed.send(2, 0, 1000000); }));
  EXPECT_CLOSE(testbed.run(), lone(2000000));
  EXPECT_CLOSE(firstEnd, lone(1500000));
}

TEST_P(BothModels, RanksOfANodeShareItsCardAndItsMemory) {
  const auto timeOf = [](int senders, int firstReceiver, std::uint64_t bytes) {
    Testbed testbed({.network = GetParam(), .cores = 16}, 32);
    for (int from = 0; from < senders; ++from) testbed.send(from, firstReceiver + from, bytes);
    return testbed.run();
  };
  EXPECT_CLOSE(timeOf(8, 16, 0), 7 * 50e-9 + kLatency);
  EXPECT_CLOSE(timeOf(8, 16, 1000000), lone(8e6));
  EXPECT_CLOSE(timeOf(4, 8, 1000000), 100e-9 + 1e6 / 20e9);
  EXPECT_CLOSE(timeOf(8, 8, 1000000), 100e-9 + 8e6 / 80e9);
}

TEST_P(BothModels, EveryRandomMessageArrivesOnceAndNoSoonerThanAlone) {
  std::mt19937 random(2);
  for (const Preset& preset : presets()) {
    Testbed testbed({.platform = std::string(preset.name), .network = GetParam(), .cores = 2}, 40);
    std::vector<int> arrivals(300);
    for (int& count : arrivals) {
      const Seconds start = static_cast<double>(random() % 50) * 1e-6;
      const int from = static_cast<int>(random() % 40);
      const int to = static_cast<int>(random() % 40);
      const std::uint64_t bytes = random() % (std::uint64_t{2} << random() % 20);
      const auto arrived = [&, start, bytes] {
        ++count;
        EXPECT_GT(testbed.events.now(), start + static_cast<double>(bytes) / 25e9);
      };
      testbed.events.schedule(start,
                              testbed.callback([=, &testbed] { testbed.send(from, to, bytes, arrived); }));
    }
    testbed.run();
    EXPECT_EQ(arrivals, std::vector<int>(300, 1)) << preset.name;
  }
}

TEST(FlowModel, GivesBandwidthThatOneFlowCannotUseToAnother) {
  Testbed testbed({.network = "flow", .gap = "0"}, 5);
  for (const int from : {0, 1, 2}) testbed.send(from, 3, 9000000);
  Seconds end = 0;
  testbed.send(0, 4, 2000000, [&] { end = testbed.events.now(); });
  EXPECT_CLOSE(testbed.run(), lone(27e6));
  EXPECT_CLOSE(end, lone(3e6));
}

TEST(FastModel, IsWithinATenthOfFlowOnEveryWorkloadAndPreset) {
  const std::vector<std::function<Seconds(Testbed&)>> workloads = {
      [](Testbed& testbed) { return testbed.ring(2); },
      [](Testbed& testbed) { return testbed.farm(500); },
      [](Testbed& testbed) { return testbed.halo(2, 1024); },
      [](Testbed& testbed) { return testbed.halo(2, 262144); },
      [](Testbed& testbed) { return testbed.repeat(2, Alltoall, 1024); },
      [](Testbed& testbed) { return testbed.repeat(1, Reduce, 16); },
  };
  for (const Preset& preset : presets()) {
    for (const int ranks : {8, 27, 64}) {
      for (std::size_t index = 0; index < workloads.size(); ++index) {
        Testbed fast({.platform = std::string(preset.name), .network = "fast"}, ranks);
        Testbed flow({.platform = std::string(preset.name), .network = "flow"}, ranks);
        EXPECT_NEAR(workloads[index](fast) / workloads[index](flow), 1, 0.1)
            << preset.name << ", " << ranks << " ranks, workload " << index;
      }
    }
  }
}

TEST(CollectiveTimer, CostsWhatTheTextbookSays) {
  const auto timeOf = [](CollectiveShape shape, int ranks, std::uint64_t bytes) {
    return Testbed({.speed = "1Yf"}, ranks).repeat(1, shape, bytes);
  };
  EXPECT_CLOSE(timeOf(Barrier, 13, 0), 4 * kStartUp);
  EXPECT_CLOSE(timeOf(Broadcast, 16, 1000), 4 * message(1000));
  EXPECT_CLOSE(timeOf(Broadcast, 16, 160000), 8 * kStartUp + 2 * 150000 / kBandwidth);
  EXPECT_CLOSE(timeOf(Broadcast, 16, 1600000), 19 * kStartUp + 2 * 1500000 / kBandwidth);
  EXPECT_CLOSE(timeOf(Reduce, 16, 1000), 4 * message(1000));
  EXPECT_CLOSE(timeOf(Reduce, 16, 160000), 8 * kStartUp + 2 * 150000 / kBandwidth);
  EXPECT_CLOSE(timeOf(Allreduce, 16, 1000), 4 * message(1000));
  EXPECT_CLOSE(timeOf(Allreduce, 16, 160000), 8 * kStartUp + 2 * 150000 / kBandwidth);
  EXPECT_CLOSE(timeOf(Allreduce, 10, 1000000), 18 * message(100000));
  EXPECT_CLOSE(timeOf(Gather, 16, 1000), 4 * kStartUp + 15000 / kBandwidth);
  EXPECT_CLOSE(timeOf(Scatter, 16, 1000), 4 * kStartUp + 15000 / kBandwidth);
  EXPECT_CLOSE(timeOf(Allgather, 13, 1000), 4 * kStartUp + 12000 / kBandwidth);
  EXPECT_CLOSE(timeOf(Allgather, 100, 10000), 99 * message(10000));
  EXPECT_CLOSE(timeOf(Alltoall, 16, 100), 4 * message(800));
  EXPECT_CLOSE(timeOf(Alltoall, 100, 1000), 99 * message(1000));
  EXPECT_CLOSE(timeOf(ReduceScatter, 16, 1000), 4 * kStartUp + 15000 / kBandwidth);
  EXPECT_CLOSE(timeOf(Scan, 16, 1000), 4 * message(1000));
  EXPECT_EQ(timeOf(Finalize, 16, 0), 0);
  EXPECT_EQ(timeOf(Allreduce, 1, 1000000), 0);
}

TEST(CollectiveTimer, ReductionsPayForTheirArithmetic) {
  const auto arithmeticOf = [](CollectiveShape shape, int ranks, std::uint64_t bytes) {
    return Testbed({.speed = "1Gf"}, ranks).repeat(1, shape, bytes) -
           Testbed({.speed = "1Yf"}, ranks).repeat(1, shape, bytes);
  };
  constexpr Seconds kPerByte = 0.5e-9;
  EXPECT_CLOSE(arithmeticOf(Reduce, 16, 1000), 4 * 1000 * kPerByte);
  EXPECT_CLOSE(arithmeticOf(Allreduce, 16, 1000), 4 * 1000 * kPerByte);
  EXPECT_CLOSE(arithmeticOf(Allreduce, 16, 160000), 150000 * kPerByte);
  EXPECT_CLOSE(arithmeticOf(Allreduce, 10, 1000000), 900000 * kPerByte);
  EXPECT_CLOSE(arithmeticOf(ReduceScatter, 16, 1000), 15000 * kPerByte);
  EXPECT_CLOSE(arithmeticOf(Scan, 16, 1000), 4 * 1000 * kPerByte);
  EXPECT_EQ(arithmeticOf(Broadcast, 16, 160000), 0);
  EXPECT_EQ(arithmeticOf(Alltoall, 16, 160000), 0);
}

TEST(CollectiveTimer, OnlyOneMemberOfEachNodeUsesTheNetwork) {
  const auto local = [](double bytes) { return 300e-9 + bytes / 20e9; };
  for (const char* placement : {"block", "round-robin"}) {
    const auto timeOf = [placement](CollectiveShape shape, std::uint64_t bytes) {
      return Testbed({.placement = placement, .speed = "1Yf", .cores = 8}, 128).repeat(1, shape, bytes);
    };
    EXPECT_CLOSE(timeOf(Barrier, 0), 6 * local(0) + 4 * message(0));
    EXPECT_CLOSE(timeOf(Broadcast, 1000), 3 * local(1000) + 4 * message(1000));
    EXPECT_CLOSE(timeOf(Reduce, 1000), 3 * local(1000) + 4 * message(1000));
    EXPECT_CLOSE(timeOf(Allreduce, 1000), 6 * local(1000) + 4 * message(1000));
    EXPECT_CLOSE(timeOf(Allgather, 8),
                 6 * local(0) + (56 + 3 * 1024) / 20e9 + 4 * kStartUp + 960 / kBandwidth);
  }
}

TEST(CollectiveTimer, LargeAllgatherSendsFewMessages) {
  Testbed testbed({}, 2048);
  testbed.repeat(1, Allgather, 1024);
  EXPECT_EQ(testbed.timer.traffic().messages, 2048 * 11);
  EXPECT_EQ(testbed.timer.traffic().bytes, std::uint64_t{2048} * 2047 * 1024);
}

TEST(CollectiveTimer, UnevenBlocksTravelAtTheirOwnSize) {
  for (const CollectiveShape shape : {Scatter, Alltoall, Neighbours}) {
    Testbed testbed({}, 4);
    const std::vector<PeerBytes> sends{{1, 1000000}};
    const std::vector<int> needed{0};
    std::vector<Seconds> left(4, -1);
    for (const int member : {3, 1, 2, 0}) {
      CollectiveLists lists;
      if (member == 0) lists.sends = sends;
      if (member == 1) lists.needed = needed;
      testbed.timer.enter({.member = member, .members = Group::range(0, 4), .shape = shape}, lists, 0, 0,
                          testbed.callback([&, member] { left[member] = testbed.events.now(); }));
    }
    testbed.run();
    EXPECT_CLOSE(left[1], message(1000000) + (shape == Scatter ? kOverhead + kLatency : 0));
    EXPECT_GE(left[3], 0);
    EXPECT_LT(left[3], message(100000));
    EXPECT_EQ(testbed.timer.traffic().bytes, 1000000);
  }
}

bool dependsOn(CollectiveShape shape, int member, int other, int root) {
  if (member == other) return true;
  if (shape == Broadcast || shape == Scatter) return other == root;
  if (shape == Reduce || shape == Gather) return member == root;
  if (shape == Neighbours) return other == member / 2;
  return shape != Scan || other < member;
}

TEST(CollectiveTimer, EveryMemberLeavesOnceAndAfterThoseItNeeds) {
  std::mt19937 random(3);
  for (int trial = 0; trial < 600; ++trial) {
    const int size = 1 + static_cast<int>(random() % (trial % 10 == 0 ? 90 : 20));
    const auto shape = static_cast<CollectiveShape>(random() % (static_cast<int>(Finalize) + 1));
    const int root = static_cast<int>(random() % size);
    const std::uint64_t bytes = random() % (std::uint64_t{1} << random() % 25);
    const bool uneven = random() % 3 == 0;
    Testbed testbed({.placement = trial % 3 == 0 ? "cyclic" : "block", .cores = 1 + trial % 11}, size);
    std::vector<Seconds> entered(size);
    std::vector<std::vector<Seconds>> left(size);
    for (int member = 0; member < size; ++member) {
      entered[member] = static_cast<double>(random() % 1000) * 1e-6;
      const Collective operation{.member = member,
                                 .members = Group::range(0, size),
                                 .shape = shape,
                                 .agreement = {.root = root},
                                 .bytes = uneven ? random() % (bytes + 1) : bytes};
      // Members tell the timer ahead of the time at which they enter, and not in that order.
      const Seconds told = entered[member] * static_cast<double>(random() % 3) / 2;
      testbed.events.schedule(told, testbed.callback([&, member, operation] {
        const std::vector<int> needed{member / 2};
        const std::vector<PeerBytes> sends{{2 * member % size, bytes}, {(2 * member + 1) % size, 0}};
        testbed.timer.enter(operation,
                            shape == Neighbours ? CollectiveLists{needed, sends} : CollectiveLists{},
                            entered[member], 0,
                            testbed.callback([&, member] { left[member].push_back(testbed.events.now()); }));
      }));
    }
    testbed.run();
    for (int member = 0; member < size; ++member) {
      ASSERT_EQ(left[member].size(), 1) << "trial " << trial;
      for (int other = 0; other < size; ++other) {
        ASSERT_TRUE(!dependsOn(shape, member, other, root) || left[member][0] >= entered[other])
            << "trial " << trial;
      }
    }
  }
}

}  // namespace
}  // namespace mpisim
