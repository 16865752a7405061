// mpisim-routes: the one adapter to SimGrid. It is a process of its own because libsimgrid is slow to
// load, exports MPI symbols and aborts on bad input.
#include <sys/resource.h>
#include <sys/time.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <simgrid/s4u/Engine.hpp>
#include <simgrid/s4u/Host.hpp>
#include <simgrid/s4u/Link.hpp>
#include <unordered_map>

#include "platforms/simgrid/route_protocol.hpp"

namespace {

using namespace mpisim::route_protocol;
namespace s4u = simgrid::s4u;

constexpr rlim_t kMemoryLimit = rlim_t{4} << 30;
constexpr int kSecondsPerRequest = 60;

// A few characters of XML can ask SimGrid for any amount of memory or work.
void limitResources() {
  const rlimit memory{kMemoryLimit, kMemoryLimit};
  const rlimit noCore{0, 0};
  setrlimit(RLIMIT_AS, &memory);
  setrlimit(RLIMIT_CORE, &noCore);
}

void restartTimeLimit() {
  const itimerval timer{.it_value = {.tv_sec = kSecondsPerRequest}};
  setitimer(ITIMER_VIRTUAL, &timer, nullptr);
}

template <class Record>
void put(const Record& record) {
  std::fwrite(&record, sizeof record, 1, stdout);
}

class RouteServer {
 public:
  RouteServer(const s4u::Engine& engine, int argc, char** argv) {
    for (int i = 1; i < argc; ++i) {
      if (const char* sign = std::strchr(argv[i], '='))
        wifiBandwidths_[sign + 1] = std::strtod(argv[i], nullptr);
    }
    s4u::Link::on_creation_cb([this](s4u::Link& link) { linkIds_.try_emplace(&link, linkIds_.size()); });
    engine.load_platform(kPlatformPath);
    engine.seal_platform();
    readRoster(engine);
  }

  void greet() const {
    put(Greeting{.hosts = static_cast<std::uint32_t>(hosts_.size())});
    for (const s4u::Host* host : hosts_) {
      const std::string& name = host->get_name();
      put(HostRecord{host->get_speed(), host->get_core_count(), static_cast<std::uint32_t>(name.size())});
      std::fwrite(name.data(), 1, name.size(), stdout);
    }
  }

  void answer(const Question& question) {
    for (int to = question.firstTo; to < question.firstTo + question.count; ++to) {
      std::vector<s4u::Link*> links;
      double latency = 0;
      if (to != question.from || question.skipSelf == 0)
        hosts_.at(question.from)->route_to(hosts_.at(to), links, &latency);
      put(RouteRecord{latency, links.size()});
      for (const s4u::Link* link : links) put(describe(*link));
    }
  }

 private:
  void readRoster(const s4u::Engine& engine) {
    Roster roster;
    if (std::fread(&roster, sizeof roster, 1, stdin) != 1) return;
    std::string names(roster.bytes, '\0');
    names.resize(std::fread(names.data(), 1, names.size(), stdin));
    for (std::size_t at = 0; at < names.size(); at += std::strlen(&names[at]) + 1) {
      // A torus, say, may have fewer places than its cluster has numbers.
      if (const s4u::Host* host = engine.host_by_name_or_null(&names[at])) hosts_.push_back(host);
    }
  }

  HopRecord describe(const s4u::Link& link) {
    const auto wifi = wifiBandwidths_.find(link.get_name());
    return {wifi != wifiBandwidths_.end() ? wifi->second : link.get_bandwidth(),
            linkIds_.try_emplace(&link, linkIds_.size()).first->second,
            link.get_sharing_policy() != s4u::Link::SharingPolicy::FATPIPE};
  }

  std::vector<const s4u::Host*> hosts_;
  std::unordered_map<const s4u::Link*, std::uint32_t> linkIds_;
  std::unordered_map<std::string, double> wifiBandwidths_;
};

}  // namespace

int main(int argc, char** argv) {
  limitResources();
  restartTimeLimit();
  // Only the words of an error reach standard error.
  std::vector<std::string> settings{argv[0], "--log=root.thres:error", "--log=root.fmt:%m%n", "--log=no_loc"};
  std::vector<char*> arguments(settings.size() + 1);
  for (std::size_t i = 0; i < settings.size(); ++i) arguments[i] = settings[i].data();
  int count = static_cast<int>(settings.size());
  const s4u::Engine engine(&count, arguments.data());
  try {
    RouteServer server(engine, argc, argv);
    server.greet();
    for (Question question;
         std::fflush(stdout) == 0 && std::fread(&question, sizeof question, 1, stdin) == 1;) {
      restartTimeLimit();
      server.answer(question);
    }
    std::_Exit(0);
  } catch (const std::bad_alloc&) {
    std::fputs("it needs more than 4 GiB of memory\n", stderr);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
  }
  std::_Exit(1);
}
