#include "platforms/xml/served_platform.hpp"

#include <dlfcn.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <unordered_map>
#include <utility>

#include "platforms/simgrid/route_protocol.hpp"
#include "platforms/text.hpp"
#include "support/limits.hpp"
#include "support/refusal.hpp"

namespace mpisim {
namespace {

using namespace route_protocol;
using namespace platform_text;

// Ranks mostly talk to neighbouring hosts, and a question costs as much as dozens of routes.
constexpr int kRoutesPerQuestion = 16;
constexpr std::size_t kMostCachedHops = std::size_t{1} << 24;

class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {
    if (number < 0) throw Refusal(fmt::format("cannot start SimGrid: {}", errorText(errno)));
  }
  ~Descriptor() { close(number_); }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  int number() const { return number_; }

 private:
  int number_;
};

// Beside the file that holds this code, which is libmpisim.so.
std::string serverPath() {
  Dl_info self{};
  dladdr(reinterpret_cast<void*>(&serverPath), &self);
  const std::string file = self.dli_fname != nullptr ? self.dli_fname : "";
  return file.substr(0, file.rfind('/') + 1) + "mpisim-routes";
}

// A running mpisim-routes.
class Server {
 public:
  struct Died {};

  explicit Server(const SimGridInput& input) : errors_(memfd_create("errors", MFD_CLOEXEC)) {
    const Descriptor platform(memfd_create("platform", MFD_CLOEXEC));
    std::array<int, 2> ends{-1, -1};
    socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data());
    socket_.emplace(ends[0]);
    const Descriptor farEnd(ends[1]);
    if (write(platform.number(), input.xml.data(), input.xml.size()) != std::ssize(input.xml)) {
      throw Refusal(fmt::format("cannot hand {} to SimGrid: {}", input.path, errorText(errno)));
    }

    std::string program = serverPath();
    std::vector<std::string> words = input.wifiBandwidths;
    std::vector<char*> arguments{program.data()};
    for (std::string& word : words) arguments.push_back(word.data());
    arguments.push_back(nullptr);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, farEnd.number(), STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, farEnd.number(), STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, errors_.number(), STDERR_FILENO);
    posix_spawn_file_actions_adddup2(&actions, platform.number(), kPlatformDescriptor);
    const int error = posix_spawn(&process_, program.c_str(), &actions, nullptr, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0) throw Refusal(fmt::format("cannot start {}: {}", program, errorText(error)));
  }

  ~Server() { stop(); }
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;

  template <class Record>
  void put(const Record& record) const {
    putBytes(std::string_view(reinterpret_cast<const char*>(&record), sizeof record));
  }

  // If the server has died, the next read says so.
  void putBytes(std::string_view bytes) const {
    while (!bytes.empty()) {
      const ssize_t sent = send(socket_->number(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
      if (sent < 0 && errno != EINTR) return;
      bytes.remove_prefix(std::max<ssize_t>(sent, 0));
    }
  }

  template <class Record>
  Record next() {
    Record record;
    read(reinterpret_cast<char*>(&record), sizeof record);
    return record;
  }

  // Throws Died.
  void read(char* into, std::size_t size) {
    while (size > 0) {
      if (unread_.empty()) refill();
      const std::size_t taken = unread_.copy(into, size);
      unread_.remove_prefix(taken);
      into += taken;
      size -= taken;
    }
  }

  std::string causeOfDeath() {
    const int status = stop();
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGVTALRM)
      return "SimGrid needs more than a minute for it";
    const ssize_t length = pread(errors_.number(), buffer_.data(), buffer_.size(), 0);
    const std::vector<std::string_view> lines =
        split({buffer_.data(), length > 0 ? std::size_t(length) : 0}, "\n");
    return lines.empty() ? "SimGrid gave up without saying why" : std::string(lines[0]);
  }

 private:
  void refill() {
    const ssize_t length = recv(socket_->number(), buffer_.data(), buffer_.size(), 0);
    if (length < 0 && errno == EINTR) return;
    if (length <= 0) throw Died();
    unread_ = {buffer_.data(), static_cast<std::size_t>(length)};
  }

  int stop() {
    int status = 0;
    socket_.reset();  // which ends the server
    if (process_ > 0) waitpid(process_, &status, 0);
    process_ = 0;
    return status;
  }

  Descriptor errors_;
  std::optional<Descriptor> socket_;
  pid_t process_ = 0;
  std::array<char, 16384> buffer_{};
  std::string_view unread_;
};

// Turns "Parse error at /dev/fd/3:7: cause" into "file:7: cause", without the parser's state.
std::string inUsersTerms(std::string_view complaint, const std::string& path) {
  const std::string marker = std::string(kPlatformPath) + ":";
  const std::size_t at = complaint.find(marker);
  if (at == std::string_view::npos) return fmt::format("{}: {}", path, complaint);
  std::string words(complaint.substr(at + marker.size()));
  if (const std::size_t state = words.find("Invalid XML ("); state != std::string::npos)
    words.erase(state, words.find("): ", state) + 3 - state);
  return fmt::format("{}:{}", path, words);
}

bool isAboutResources(std::string_view cause) {
  return cause.find("needs more than") != std::string_view::npos;
}

class ServedTopology final : public Topology {
 public:
  ServedTopology(SimGridInput input, const Adjustments& adjustments)
      : input_(std::move(input)), adjustments_(adjustments) {
    start();
  }

  const std::vector<Node>& nodes() const { return nodes_; }

  void route(int from, int to, Route& route) override {
    if (from == to && !input_.declaresLoopback) return route.cross(kDefaultLoopback);
    const Known& known = lookUp(from, to);
    // Where a host has no loopback link of its own, SimGrid goes out to the switch and back.
    if (from == to && known.hops != 1) return route.cross(kDefaultLoopback);
    if (from == to || !adjustments_.latency) route.cross({.latency = known.latency, .shared = false});
    for (const HopRecord& hop : std::span(hops_).subspan(known.firstHop, known.hops)) {
      const Link link{0, 1 / hop.bandwidth, hop.shared != 0};
      route.cross(from == to ? link : adjustments_.applyTo(link), hop.link);
    }
  }

 private:
  struct Known {
    Seconds latency = 0;
    std::uint32_t firstHop = 0;
    std::uint32_t hops = 0;
  };

  static std::uint64_t key(int from, int to) { return static_cast<std::uint64_t>(from) * kMostNodes + to; }

  void start() {
    server_.emplace(input_);
    server_->put(Roster{input_.hostNames.size()});
    server_->putBytes(input_.hostNames);
    try {
      const auto greeting = server_->next<Greeting>();
      if (greeting.version != kVersion) throw Refusal("mpisim-routes belongs to another version of mpisim");
      nodes_.clear();
      for (std::uint32_t index = 0; index < greeting.hosts; ++index) {
        const auto host = server_->next<HostRecord>();
        nodes_.push_back({std::string(host.nameLength, ' '), host.speed, host.cores});
        server_->read(nodes_.back().name.data(), host.nameLength);
      }
    } catch (const Server::Died&) {
      throw Refusal(inUsersTerms(server_->causeOfDeath(), input_.path));
    }
  }

  const Known& lookUp(int from, int to) {
    auto found = known_.find(key(from, to));
    if (found == known_.end()) {
      fetchAround(from, to);
      found = known_.find(key(from, to));
    }
    const Known& known = found->second;
    if (from != to && known.hops == 0 && known.latency <= 0) throw noRoute(from, to);
    return known;
  }

  void fetchAround(int from, int to) {
    if (hops_.size() > kMostCachedHops) {
      hops_.clear();
      known_.clear();
    }
    const int first = to - to % batch_;
    try {
      fetch({from, first, std::min(batch_, static_cast<int>(nodes_.size()) - first), from != to});
    } catch (const Server::Died&) {
      const std::string cause = server_->causeOfDeath();
      start();
      // The route that SimGrid died of may be one that nobody needs.
      if (std::exchange(batch_, 1) > 1) return fetchAround(from, to);
      if (from != to && isAboutResources(cause)) throw Refusal(inUsersTerms(cause, input_.path));
      if (from != to) throw noRoute(from, to);
      known_[key(from, to)] = {};
    }
  }

  void fetch(const Question& question) {
    server_->put(question);
    for (int to = question.firstTo; to < question.firstTo + question.count; ++to) {
      const auto route = server_->next<RouteRecord>();
      const auto firstHop = static_cast<std::uint32_t>(hops_.size());
      for (std::uint64_t hop = 0; hop < route.hops; ++hop) hops_.push_back(server_->next<HopRecord>());
      if (to == question.from && question.skipSelf != 0) continue;
      known_[key(question.from, to)] = {route.latency, firstHop, static_cast<std::uint32_t>(route.hops)};
    }
  }

  Refusal noRoute(int from, int to) const {
    return Refusal{fmt::format(
        "{}: there is no route from {} to {}; add a <route> between them, or a <zoneRoute> between "
        "their zones. With routing=\"Floyd\", routes are also joined end to end",
        input_.path, quoted(nodes_[from].name), quoted(nodes_[to].name))};
  }

  SimGridInput input_;
  Adjustments adjustments_;
  std::optional<Server> server_;
  std::vector<Node> nodes_;
  std::unordered_map<std::uint64_t, Known> known_;
  std::vector<HopRecord> hops_;
  int batch_ = kRoutesPerQuestion;
};

}  // namespace

Platform servePlatform(SimGridInput input, const Adjustments& adjustments) {
  auto topology = std::make_unique<ServedTopology>(std::move(input), adjustments);
  return {topology->nodes(), std::move(topology)};
}

}  // namespace mpisim
