// Presets, hostfiles and platform files.
#include <fmt/core.h>
#include <gtest/gtest.h>
#include <sys/mman.h>
#include <unistd.h>

#include <random>

#include "platforms/placement.hpp"
#include "platforms/presets.hpp"
#include "platforms/xml/platform_file.hpp"
#include "support/refusal.hpp"
#include "tests/platforms/synthetic_traffic.hpp"

namespace mpisim {
namespace {

using Names = std::vector<std::string>;

// A file that leaves nothing behind.
class TextFile {
 public:
  explicit TextFile(std::string_view text) : descriptor_(memfd_create("text", MFD_CLOEXEC)) {
    EXPECT_EQ(write(descriptor_, text.data(), text.size()), std::ssize(text));
  }
  ~TextFile() { close(descriptor_); }
  std::string path() const { return fmt::format("/proc/self/fd/{}", descriptor_); }

 private:
  int descriptor_;
};

testing::AssertionResult isRefused(const std::function<void()>& action, std::string_view words) {
  try {
    action();
  } catch (const Refusal& refusal) {
    if (std::string_view(refusal.what()).find(words) != std::string_view::npos)
      return testing::AssertionSuccess();
    return testing::AssertionFailure() << refusal.what();
  }
  return testing::AssertionFailure() << "it was accepted";
}

Names hostsOf(HardwareOptions options, int ranks, std::string_view hostfile) {
  const TextFile file(hostfile);
  if (!hostfile.empty()) options.hostfile = file.path();
  const Testbed testbed(options, ranks);
  Names names(ranks);
  for (int rank = 0; rank < ranks; ++rank)
    names[rank] = testbed.hardware->nodeName(testbed.hardware->nodeOf(rank));
  return names;
}

Platform load(std::string_view xml, Routing routing = Routing::Quickest) {
  Names remarks;
  return loadPlatformFile(xml, "p.xml", {}, remarks, routing);
}

std::string cluster(int nodes, std::string_view attributes) {
  return fmt::format(R"(<platform version="4.1">
<cluster id="c" prefix="node-" suffix="" radical="0-{}" speed="10Gf" {}/>
</platform>)",
                     nodes - 1, attributes);
}

constexpr std::string_view kThreeHosts = R"(<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
  <config><prop id="network/model" value="ns-3"/></config>
  <zone id="world" routing="Floyd">
    <host id="zoe" speed="1Gf,2Gf" pstate="1" core="2"/>
    <host id="a &amp; b" speed="500Mf" speed_file="missing.txt"/>
    <host id="island" speed="1Gf"/>
    <link id="wire" bandwidth="8Mbps" latency="1ms"/>
    <route src="zoe" dst="a &amp; b"><link_ctn id="wire"/></route>
  </zone>
</platform>
)";

// Equal up to the links' names.
void expectSameRoutes(const Platform& ours, const Platform& simGrids, int step) {
  const int nodes = static_cast<int>(ours.nodes.size());
  ASSERT_EQ(simGrids.nodes.size(), nodes);
  std::map<LinkId, LinkId> theirsOf;
  std::map<LinkId, LinkId> oursOf;
  for (int from = 0; from < nodes; from += step) {
    ASSERT_EQ(ours.nodes[from].name, simGrids.nodes[from].name);
    ASSERT_EQ(ours.nodes[from].speed, simGrids.nodes[from].speed);
    ASSERT_EQ(ours.nodes[from].cores, simGrids.nodes[from].cores);
    for (int to = 0; to < nodes; ++to) {
      Route our;
      Route their;
      ours.topology->route(from, to, our);
      simGrids.topology->route(from, to, their);
      ASSERT_NEAR(our.latency(), their.latency(), 1e-15) << from << " to " << to;
      ASSERT_DOUBLE_EQ(our.secondsPerByte(), their.secondsPerByte()) << from << " to " << to;
      ASSERT_EQ(our.sharedHops().size(), their.sharedHops().size()) << from << " to " << to;
      for (std::size_t i = 0; i < our.sharedHops().size(); ++i) {
        const Route::Hop a = our.sharedHops()[i];
        const Route::Hop b = their.sharedHops()[i];
        ASSERT_DOUBLE_EQ(a.secondsPerByte, b.secondsPerByte);
        ASSERT_EQ(theirsOf.try_emplace(a.link, b.link).first->second, b.link) << from << " to " << to;
        ASSERT_EQ(oursOf.try_emplace(b.link, a.link).first->second, a.link) << from << " to " << to;
      }
    }
  }
}

TEST(Routes, OfAFlatClusterEqualSimGrids) {
  for (const char* attributes : {
           R"(bw="1.25GBps" lat="2us" core="4")",
           R"(bw="1Gbps" lat="50us" sharing_policy="SHARED" bb_bw="2GiBps" bb_lat="500us")",
           R"(bw="1MBps" lat="0" bb_bw="3MBps" bb_sharing_policy="FATPIPE")",
           R"(bw="1MBps" lat="1ms" limiter_link="1.5MBps" loopback_bw="1GBps" loopback_lat="1ns")",
       }) {
    SCOPED_TRACE(attributes);
    expectSameRoutes(load(cluster(20, attributes)), load(cluster(20, attributes), Routing::AlwaysSimGrid), 1);
  }
}

TEST(Routes, OfPresetsEqualSimGrids) {
  const auto compare = [](const char* name, int nodes, std::string_view attributes) {
    SCOPED_TRACE(name);
    const Preset& preset = *findPreset(name);
    const std::string xml = cluster(
        nodes, fmt::format(R"(bw="{}" lat="{}" loopback_bw="{}" loopback_lat="100ns" {})", preset.bandwidth,
                           preset.latency, preset.bandwidth == "25GBps" ? "25GBps" : "20GBps", attributes));
    expectSameRoutes(buildPreset(preset, nodes, {}, {}), load(xml, Routing::AlwaysSimGrid),
                     nodes > 128 ? 37 : 1);
  };
  compare("cluster", 12, "");
  compare("ethernet", 12, R"(bb_bw="2GBps")");
  compare("fat-tree", 48, R"(topology="FAT_TREE" topo_parameters="2;16,3;1,16;1,1")");
  compare("fat-tree", 512, R"(topology="FAT_TREE" topo_parameters="3;16,16,2;1,16,16;1,1,1")");
  compare("torus", 16, R"(topology="TORUS" topo_parameters="4,2,2")");
  compare("torus", 128, R"(topology="TORUS" topo_parameters="8,4,4")");
  compare("dragonfly", 64, R"(topology="DRAGONFLY" topo_parameters="4,4;1,1;4,1;4")");
}

TEST(Routes, KeepTheFilesOrderOfHosts) {
  const Platform platform = load(R"(<platform version="4.1"><zone id="world" routing="Full">
    <zone id="first" routing="Full"><host id="zoe" speed="1Gf"/><host id="abe" speed="1Gf"/></zone>
    <cluster id="c" prefix="n" suffix="" radical="9-11,2,50" speed="1Gf" bw="1Bps" lat="1s" topology="TORUS"
             topo_parameters="2,2"/>
    <zone id="last" routing="Vivaldi">
      <peer id="bea" speed="1Gf" bw_in="1Bps" bw_out="1Bps" coordinates="0 0 0"/>
    </zone>
  </zone></platform>)");
  Names names;
  for (const Node& node : platform.nodes) names.push_back(node.name);
  EXPECT_EQ(names, (Names{"zoe", "abe", "n9", "n10", "n11", "n2", "bea"}));
}

TEST(Presets, GrowToAMillionRanks) {
  const Testbed testbed({}, 1 << 20);
  EXPECT_EQ(testbed.hardware->nodeOf((1 << 20) - 1), 16383);
  EXPECT_EQ(testbed.hardware->secondsPerInstruction(0), 1e-10);
}

TEST(Presets, ShareCoresOnlyWhenOversubscribed) {
  EXPECT_EQ(Testbed({.platform = "laptop"}, 8).hardware->secondsPerInstruction(7), 1e-10);
  EXPECT_EQ(Testbed({.platform = "Laptop"}, 16).hardware->secondsPerInstruction(7), 2e-10);
  EXPECT_EQ(Testbed({.platform = "slow_nodes"}, 8).hardware->secondsPerInstruction(5), 2e-10);
}

std::string clusterWith(std::string_view properties) {
  return fmt::format(R"(<platform version="4.1"><zone id="z" routing="Full">
{}
<cluster id="c" prefix="n" suffix="" radical="0-1" speed="1Gf" core="2" bw="1GBps" lat="1us"/></zone></platform>)",
                     properties);
}

TEST(MessageCosts, OfAFileSuitItsLinks) {
  EXPECT_DOUBLE_EQ(load(cluster(2, R"(bw="1GBps" lat="2us")")).betweenNodes.sendOverhead.at(8), 250e-9);
  EXPECT_DOUBLE_EQ(load(cluster(2, R"(bw="1GBps" lat="50us")")).betweenNodes.sendOverhead.at(8), 5e-6);
  EXPECT_DOUBLE_EQ(load(kThreeHosts).betweenNodes.gap.at(8), 1e-6);
}

TEST(MessageCosts, CanBeStatedBySize) {
  const TextFile file(clusterWith(R"(<prop id="mpisim/network/send-overhead" value="100:1us
      300:3us"/> <prop id="MPISIM/node/receive-overhead" value="7 ns"/>
      <prop id="mpisim/network/efficiency" value="0.5"/> <prop id="mpisim/node/gap" value="1ms"/>)"));
  Testbed testbed({.platform = file.path()}, 4);
  EXPECT_EQ(testbed.remarks, Names{});
  EXPECT_DOUBLE_EQ(testbed.hardware->sending(0, 2, 0).overhead, 1e-6);
  EXPECT_DOUBLE_EQ(testbed.hardware->sending(0, 2, 250).overhead, 2.5e-6);
  EXPECT_DOUBLE_EQ(testbed.hardware->sending(0, 2, 5000).overhead, 3e-6);
  EXPECT_DOUBLE_EQ(testbed.hardware->receiveOverhead(0, 2, 0), 250e-9);
  EXPECT_DOUBLE_EQ(testbed.hardware->receiveOverhead(0, 1, 0), 7e-9);
  testbed.send(0, 2, 1000);
  EXPECT_DOUBLE_EQ(testbed.run(), 4e-6);
  for (int i = 0; i < 3; ++i) testbed.send(0, 1, 0);
  EXPECT_DOUBLE_EQ(testbed.run(), 4e-6 + 2e-3);
}

TEST(MessageCosts, MistakesAreNamed) {
  const std::vector<std::pair<const char*, const char*>> cases = {
      {R"(<prop id="mpisim/network/gaps" value="1us"/>)", "did you mean mpisim/network/gap?"},
      {R"(<prop id="mpisim/network/gap" value="fast"/>)",
       "p.xml:2: mpisim/network/gap: 'fast' is not a time"},
      {R"(<prop id="mpisim/network/gap" value="8:1us 8:2us"/>)", "must rise"},
      {R"(<prop id="mpisim/network/gap" value="8:1 us"/>)", "'us' is not BYTES:VALUE"},
      {R"(<prop id="mpisim/node/efficiency" value="80"/>)", "up to 1"},
      {R"(<prop id="mpisim/node/gap" value="1"/><prop id="mpisim/node/gap" value="2"/>)", "already '1'"},
  };
  for (const auto& one : cases) EXPECT_TRUE(isRefused([&] { load(clusterWith(one.first)); }, one.second));
}

TEST(Options, AdjustPresetsAndFiles) {
  const TextFile flat(cluster(2, R"(bw="1Bps" lat="1s")"));
  const TextFile served(cluster(2, R"(bw="1Bps" lat="1s" topology="FAT_TREE" topo_parameters="1;2;1;1")"));
  for (const std::string& platform : {std::string(), flat.path(), served.path()}) {
    Testbed testbed(
        {.platform = platform, .latency = "1 ms", .bandwidth = "8Mbit/s", .speed = "4Gf", .cores = 2}, 4);
    testbed.send(1, 2, 1000);
    EXPECT_DOUBLE_EQ(testbed.run(), 3e-3);
    EXPECT_EQ(testbed.hardware->nodeOf(1), 0);
    EXPECT_EQ(testbed.hardware->secondsPerInstruction(3), 0.25e-9);
  }
}

TEST(Options, BadOnesAreRefusedByName) {
  const std::vector<std::pair<HardwareOptions, const char*>> cases = {
      {{.platform = "tours"}, "torus"},      {{.platform = "no/such.xml"}, "no/such.xml: No such file"},
      {{.platform = "/"}, "Is a directory"}, {{.hostfile = "no/such"}, "hostfile no/such"},
      {{.network = "slow"}, "--network"},    {{.placement = "random"}, "--placement"},
      {{.latency = "-1us"}, "--latency"},    {{.latency = "nan"}, "--latency"},
      {{.bandwidth = "0"}, "--bandwidth"},   {{.bandwidth = "10G"}, "--bandwidth"},
      {{.speed = "inf"}, "--speed"},         {{.cores = -1}, "--cores"},
  };
  for (const auto& bad : cases) EXPECT_TRUE(isRefused([&] { Testbed(bad.first, 2); }, bad.second));
}

TEST(Placement, FillsNodesOrTakesTurns) {
  EXPECT_EQ(hostsOf({.cores = 2}, 3, ""), (Names{"node-0", "node-0", "node-1"}));
  EXPECT_EQ(hostsOf({.placement = "round-robin", .cores = 2}, 3, ""), (Names{"node-0", "node-1", "node-0"}));
  EXPECT_EQ(hostsOf({.placement = "round-robin"}, 5, "a:3\nb"), (Names{"a", "b", "a", "a", "a"}));
  EXPECT_EQ(hostsOf({}, 5, "a\nb\na"), (Names{"a", "b", "a", "a", "b"}));
  EXPECT_EQ(hostsOf({}, 5, "a slots=1 max_slots=1\nb:2"), (Names{"a", "b", "b", "b", "b"}));
}

TEST(Hostfile, SpellingsMeanTheSame) {
  for (const char* text :
       {"a:2\nb\n", "a slots=2\nb slots=1", "a\nA\nb", "a : 2\rb\r", "me@a\tSlots = 2 max-slots=9\nb",
        "\xEF\xBB\xBF# lab\r\n\r\n  a:2 binding=core # first\r\nb\r\n"}) {
    EXPECT_EQ(hostsOf({}, 4, text), (Names{"a", "a", "b", "a"})) << text;
  }
}

TEST(Hostfile, PicksAPresetsOwnNodesAndSetsTheirCores) {
  const TextFile file("node-1:2\nnode-2");
  const Testbed testbed({.platform = "slow-nodes", .hostfile = file.path()}, 4);
  EXPECT_EQ(testbed.hardware->secondsPerInstruction(0), 1.5 / 5e9);
  EXPECT_EQ(testbed.hardware->secondsPerInstruction(2), 1e-10);
}

TEST(Hostfile, MistakesAreRefusedAtTheirLine) {
  EXPECT_TRUE(isRefused([] { hostsOf({}, 1, "a\r\nb:0"); }, ":2: '0' is not a whole number"));
  EXPECT_TRUE(isRefused([] { hostsOf({}, 1, "a 4"); }, ":1: cannot make sense of '4'"));
  EXPECT_TRUE(isRefused([] { hostsOf({}, 1, "a,b"); }, ":1: 'a,b' is not a host name"));
  EXPECT_TRUE(isRefused([] { hostsOf({}, 1, "# nothing"); }, "names no host"));
  EXPECT_TRUE(isRefused([] { hostsOf({}, 3, "a max_slots=2"); }, "allows 2 ranks"));
  EXPECT_TRUE(isRefused([] { hostsOf({.platform = "laptop"}, 2, "a\nb"); }, "at most 1"));
  const TextFile platform(cluster(2, R"(bw="1GBps" lat="0")"));
  EXPECT_TRUE(isRefused([&] { hostsOf({.platform = platform.path()}, 1, "node-1\nnode-2"); },
                        ":2: the platform has no host 'node-2'"));
}

TEST(PlatformFile, GivesHostsInItsOwnOrderAndNamesWhatIsIgnored) {
  const TextFile file(kThreeHosts);
  EXPECT_EQ(hostsOf({.platform = file.path()}, 5, ""), (Names{"zoe", "zoe", "a & b", "island", "zoe"}));
  Testbed testbed({.platform = file.path()}, 4);
  EXPECT_EQ(testbed.hardware->secondsPerInstruction(1), 0.5e-9);
  EXPECT_EQ(testbed.hardware->secondsPerInstruction(2), 2e-9);
  testbed.send(2, 0, 1000);
  EXPECT_DOUBLE_EQ(testbed.run(), 2e-3);
  EXPECT_TRUE(isRefused([&] { testbed.send(0, 3, 1); }, "no route from 'zoe' to 'island'"));
  ASSERT_EQ(testbed.remarks.size(), 3);
  EXPECT_EQ(testbed.remarks[0], file.path() + ":4: ignoring SimGrid settings (<config>)");
  EXPECT_NE(testbed.remarks[1].find(":6: ignoring power states"), std::string::npos);
  EXPECT_NE(testbed.remarks[2].find(":7: ignoring profiles"), std::string::npos);
}

TEST(PlatformFile, LoadsWithAByteOrderMarkAndNoDoctype) {
  const TextFile file("\xEF\xBB\xBF\r\n" + std::string(kThreeHosts.substr(kThreeHosts.find("<platform"))));
  EXPECT_EQ(hostsOf({.platform = file.path()}, 1, ""), Names{"zoe"});
}

TEST(PlatformFile, MistakesAreRefusedAtTheirLine) {
  const auto refusesEdit = [](std::string_view before, std::string_view after, std::string_view words) {
    std::string xml(kThreeHosts);
    xml.replace(xml.find(before), before.size(), after);
    return isRefused([&] { load(xml); }, words);
  };
  EXPECT_TRUE(refusesEdit("</zone>", "</zoen>", "p.xml:11: malformed XML: start-end tags mismatch"));
  EXPECT_TRUE(refusesEdit("\"1ms\"", "1ms", "p.xml:9: malformed XML"));
  EXPECT_TRUE(refusesEdit("8Mbps", "8 potatoes", "p.xml:9: bandwidth: '8 potatoes' is not a bandwidth"));
  EXPECT_TRUE(refusesEdit("core=", "speed=", "p.xml:6: malformed XML: 'speed' is given twice"));
  EXPECT_TRUE(refusesEdit("core=", "cores=", "p.xml:6: "));
  EXPECT_TRUE(refusesEdit("src=\"zoe\"", "src=\"zed\"", "p.xml:10: "));
  EXPECT_TRUE(isRefused([] { load(cluster(2000000000, R"(bw="1" lat="0")")); },
                        "p.xml:2: a platform may have at most"));
  EXPECT_TRUE(isRefused([] { load("<html/>"); }, "p.xml:1: a SimGrid platform begins with <platform>"));
  EXPECT_TRUE(isRefused([] { load("<platform/>"); }, "p.xml"));
}

std::string mutated(std::string text, std::mt19937& random) {
  const std::vector<std::string_view> pieces = {"0", "-", "2147483647", "e99", "\"", "<", ">", "/",
                                                "=", ":", ",",          " ",   "\n", "&", "#", "\xFF"};
  for (auto edits = 1 + random() % 2; edits > 0 && !text.empty(); --edits) {
    const std::size_t at = random() % text.size();
    const std::string copied = text.substr(random() % text.size(), random() % 30);
    const auto kind = random() % 4;
    text.replace(at, kind == 0 ? 1 + random() % 8 : random() % 2,
                 kind == 0   ? ""
                 : kind == 1 ? copied
                             : pieces[random() % pieces.size()]);
  }
  return text;
}

// Returns how many mutants gave a result; a crash or any exception but Refusal fails the test.
int survivors(std::string_view original, int mutants, std::string HardwareOptions::*option) {
  std::mt19937 random(4);
  int count = 0;
  for (int mutant = 0; mutant < mutants; ++mutant) {
    const TextFile file(mutated(std::string(original), random));
    HardwareOptions options;
    options.*option = file.path();
    try {
      const Seconds time = Testbed(options, 3).ring(1);
      EXPECT_TRUE(time >= 0 && time < 1e40) << time;
      ++count;
    } catch (const Refusal& refusal) {
      EXPECT_NE(std::string_view(refusal.what()).find(file.path()), std::string_view::npos) << refusal.what();
    }
  }
  return count;
}

TEST(Mutation, EndsInAResultOrAnErrorThatNamesTheFile) {
  EXPECT_GT(survivors("a:2 # c\nnode-3 slots=2 max_slots=4\nme@b\n", 3000, &HardwareOptions::hostfile), 100);
  EXPECT_GT(survivors(cluster(9, R"(bw="1GBps" lat="2us" core="2" bb_bw="2GBps")"), 300,
                      &HardwareOptions::platform),
            5);
  EXPECT_GT(survivors(kThreeHosts, 150, &HardwareOptions::platform), 5);
}

}  // namespace
}  // namespace mpisim
