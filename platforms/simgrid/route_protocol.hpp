// What passes between mpisim and mpisim-routes, the process in which SimGrid reads a platform.
//
// The server reads the platform from kPlatformDescriptor, and a Roster from its input. It writes a Greeting,
// and a HostRecord and name for each host. It answers each Question with a RouteRecord and HopRecords for
// each destination. Each of its arguments is "BYTES-A-SECOND=NAME", the bandwidth of a Wi-Fi link.
#pragma once

#include <cstdint>

namespace mpisim::route_protocol {

constexpr std::uint32_t kVersion = 2;
constexpr int kPlatformDescriptor = 3;
constexpr const char* kPlatformPath = "/dev/fd/3";

// Followed by the names of the hosts in the order of the platform file, each ended by a zero byte. SimGrid
// lists hosts by name, and the order in which it makes them differs between its versions.
struct Roster {
  std::uint64_t bytes = 0;
};

struct Greeting {
  std::uint32_t version = kVersion;
  std::uint32_t hosts = 0;
};

struct HostRecord {
  double speed = 0;
  std::int32_t cores = 0;
  std::uint32_t nameLength = 0;
};

struct Question {
  std::int32_t from = 0;
  std::int32_t firstTo = 0;
  std::int32_t count = 0;
  std::int32_t skipSelf = 0;  // answer an empty route from a host to itself
};

struct RouteRecord {
  double latency = 0;  // may exceed the links' sum, as between Vivaldi coordinates
  std::uint64_t hops = 0;
};

struct HopRecord {
  double bandwidth = 0;
  std::uint32_t link = 0;  // numbered from 0
  std::uint32_t shared = 0;
};

}  // namespace mpisim::route_protocol
