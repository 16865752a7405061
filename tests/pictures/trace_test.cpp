#include <fcntl.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <random>

#include "report/html/recorder.hpp"
#include "simcore/trace/trace_reader.hpp"
#include "simcore/trace/trace_writer.hpp"
#include "tests/pictures/programs.hpp"

namespace mpisim::test {
namespace {

using nlohmann::json;

auto valuesOf(const TraceEvent& e) {
  return std::tuple(static_cast<int>(e.kind), e.rank, e.time, e.operation, e.request, e.peer, e.tag, e.bytes,
                    e.link, e.origin.site, std::string(e.origin.call), std::string(e.text));
}

struct Collector final : TraceSink {
  void record(const TraceEvent& event) override { events.push_back(valuesOf(event)); }
  std::vector<decltype(valuesOf({}))> events;
};

constexpr int kRanks = 300;

// Enough events, sites and text to fill the writer's buffer and its table of origins several times.
Collector writeRandomEvents(const std::string& path, int count) {
  std::mt19937_64 random(1);
  const auto ofAnySize = [&] { return random() >> random() % 64; };
  const std::string text(300'000, 'x');
  const auto writer = openTraceWriter(creat(path.c_str(), 0600));
  Collector written;
  TraceEvent event;
  for (int index = 0; index < count; ++index) {
    event.kind = static_cast<TraceKind>(random() % 9);
    if (random() % 2) event.rank = static_cast<RankId>(random() % kRanks);
    if (random() % 2) event.time += 1e-7;
    event.operation = ofAnySize();
    event.request = ofAnySize();
    event.peer = static_cast<RankId>(ofAnySize()) ^ -(index % 2);
    event.tag = static_cast<int>(random() % 5) - 2;
    event.bytes = ofAnySize();
    event.link = ofAnySize();
    event.origin = {random() % 3000, index % 3 ? "MPI_Send" : ""};
    const std::size_t length = index % 500 == 499 ? text.size() : random() % 50;
    event.text = std::string_view(text).substr(0, event.kind == TraceKind::Output ? length : 0);
    writer->record(event);
    written.record(event);
  }
  return written;
}

TEST(TraceFile, GivesBackEveryEvent) {
  const Workspace folder;
  const Collector written = writeRandomEvents(folder.path("events"), 20'000);
  const std::string whole = folder.read("events");
  Collector read;
  TraceReader reader(kRanks, read);
  for (std::size_t at = 0, size = 1; at < whole.size(); at += size, size = size * 7 % 1009) {
    reader.read(std::string_view(whole).substr(at, size));
  }
  EXPECT_TRUE(reader.complete());
  EXPECT_TRUE(read.events == written.events);
}

TEST(TraceFile, CutAnywhereGivesItsWholeEventsAndSaysSo) {
  const Workspace folder;
  const Collector written = writeRandomEvents(folder.path("events"), 8);
  const std::string whole = folder.read("events");
  for (std::size_t size = 0; size < whole.size(); ++size) {
    Collector read;
    TraceReader reader(kRanks, read);
    reader.read(whole.substr(0, size));
    EXPECT_FALSE(reader.complete());
    EXPECT_TRUE(std::equal(read.events.begin(), read.events.end(), written.events.begin()));
  }
}

TEST(Recording, OfALongRunKeepsTheEndAndWhatIsStillOpenAndSummarisesTheRest) {
  Recorder recorder(2, 1000);
  recorder.record({.kind = TraceKind::Output, .rank = 1, .tag = 1, .text = "early\n"});
  recorder.record({.kind = TraceKind::Receive, .rank = 1, .request = 3, .tag = 99});
  recorder.record({.kind = TraceKind::Block, .rank = 1});
  for (std::uint64_t round = 1; round <= 10'000; ++round) {
    const auto time = static_cast<Seconds>(round);
    recorder.record({.kind = TraceKind::Send, .time = time, .peer = 1, .bytes = 8, .link = round});
    recorder.record({.kind = TraceKind::Block, .time = time});
    recorder.record({.kind = TraceKind::Complete, .time = time + 0.25});
    recorder.record({.kind = TraceKind::Resume, .time = time + 0.25});
  }
  const Recording recording = recorder.finish();
  EXPECT_EQ(recording.eventCount, 40'003U);
  EXPECT_NEAR(recording.events.kind.size(), 1000, 20);
  EXPECT_EQ(recording.events.time.back(), 10'000.25);
  EXPECT_EQ(recording.events.tag.at(1), 99);
  EXPECT_EQ(recording.texts, std::vector<std::string>{"early\n"});
  EXPECT_EQ(recording.traffic.cells.at(1).bytes, 80'000U);
  ASSERT_TRUE(recording.overview);
  const std::uint8_t* busy = &recording.overview->shares.at(5 * 100);
  const std::uint8_t* stuck = busy + 5 * recording.overview->columns;
  EXPECT_EQ(busy[0], 255);
  EXPECT_NEAR(busy[1], 255 / 4.0, 4);
  EXPECT_EQ(stuck[3], 255);
}

TEST(Recording, KeepsWhatIsLatestInTimeThoughARankRunsAhead) {
  Recorder recorder(2, 20'000);
  recorder.record({.kind = TraceKind::Sleep, .rank = 1, .bytes = 45'000'000'000'000});
  for (const RankId rank : {1, 0}) {
    for (int time = rank * 45'000; time < 100'000; ++time) {
      recorder.record({.kind = TraceKind::Send, .rank = rank, .time = static_cast<Seconds>(time)});
    }
  }
  const Recording recording = recorder.finish();
  EXPECT_NEAR(std::ranges::count(recording.events.rank, 0), 10'000, 500);
  EXPECT_NEAR(std::ranges::count(recording.events.rank, 1), 10'000, 500);
  ASSERT_TRUE(recording.overview);
  EXPECT_NEAR(recording.overview->until, 90'000, 500);
  const auto sleeping = [&](int column) { return recording.overview->shares.at(5 * (512 + column) + 2); };
  EXPECT_EQ(sleeping(250), 255);
  EXPECT_EQ(sleeping(262), 0);
}

std::vector<json> eventsWith(const json& trace, const char* key, const char* value) {
  std::vector<json> found;
  for (const json& event : trace.at("traceEvents")) {
    if (event.value(key, "") == value) found.push_back(event);
  }
  return found;
}

TEST(ChromeTrace, HasAThreadForEachRankAndAnArrowForEachMessage) {
  const Workspace folder;
  const std::string command = "mpisim run -n 4 --trace t.json " + program("shift") + " 5";
  ASSERT_EQ(folder.run(command).status, 0);
  const std::string text = folder.read("t.json");
  const json trace = json::parse(text);
  EXPECT_EQ(eventsWith(trace, "name", "thread_name").size(), 4U);

  std::map<std::uint64_t, json> departures;
  for (const json& event : eventsWith(trace, "ph", "s")) departures[event.at("id")] = event;
  EXPECT_EQ(departures.size(), 20U);
  EXPECT_EQ(eventsWith(trace, "ph", "f").size(), 20U);
  for (const json& arrival : eventsWith(trace, "ph", "f")) {
    const json& departure = departures.at(arrival.at("id"));
    EXPECT_EQ(arrival.at("tid"), departure.at("tid").get<int>() % 4 + 1);
    EXPECT_GT(arrival.at("ts"), departure.at("ts"));
  }
  const json send = eventsWith(trace, "cat", "send").at(0);
  EXPECT_EQ(send.at("name"), "MPI_Sendrecv");
  EXPECT_EQ(send.at("args").at("bytes"), 16);
  EXPECT_EQ(send.at("args").at("line"), 15);
  double microseconds = 0;
  for (const json& slice : eventsWith(trace, "cat", "computing"))
    microseconds += slice.at("dur").get<double>();
  EXPECT_NEAR(microseconds, 1e6, 1e3);

  folder.run(command);
  EXPECT_TRUE(folder.read("t.json") == text);
}

TEST(ChromeTrace, OfACheckShowsTheFailingScheduleWithItsUnfinishedWaits) {
  const Workspace folder;
  ASSERT_EQ(folder.run("mpisim check -n 2 --trace t.json " + program("faults") + " hang").status, 1);
  const json trace = json::parse(folder.read("t.json"));
  int unfinished = 0;
  for (const json& wait : eventsWith(trace, "cat", "waiting"))
    unfinished += wait.at("args").contains("unfinished");
  EXPECT_EQ(unfinished, 2);
  EXPECT_CONTAINS(eventsWith(trace, "cat", "output").at(0).at("args").at("text").get<std::string>(),
                  "onerror=\"window.injected=1\"");
}

TEST(Pictures, AreNotWrittenOverTheProgram) {
  const Workspace folder;
  folder.write("mine.c", "precious");
  for (const std::string option : {"--html", "--trace"}) {
    EXPECT_EQ(folder.run("mpisim run -n 1 " + option + " mine.c " + program("shift") + " 1").status, 2);
    EXPECT_EQ(folder.run("mpisim run -n 1 " + option + " no/folder " + program("shift") + " 1").status, 2);
  }
  EXPECT_EQ(folder.read("mine.c"), "precious");
}

}  // namespace
}  // namespace mpisim::test
