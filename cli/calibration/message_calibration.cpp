#include "cli/calibration/message_calibration.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "platforms/hardware_factory.hpp"

namespace mpisim {
namespace {

// The costs grow in proportion up to this size, as a list of them is constant beyond its end.
constexpr double kHugeMessage = 0x1p30;

struct Loopback {
  Seconds latency = 0;
  double bandwidth = 0;
};

struct Overheads {
  Seconds send = 0;
  Seconds receive = 0;
};

// Neither may slow the stream, and together they must fit into `room`.
Overheads overheadsWithin(Seconds room, const MessageTimes& times) {
  const Overheads wanted{std::clamp(times.send, 0.0, times.inStream),
                         std::clamp(times.receive, 0.0, times.inStream)};
  const Seconds both = wanted.send + wanted.receive;
  const double scale = both > std::max(room, 0.0) ? std::max(room, 0.0) / both : 1;
  return {wanted.send * scale, wanted.receive * scale};
}

Loopback loopbackFor(std::span<const MessageTimes> sizes) {
  Loopback link{.latency = sizes.front().oneWay};
  for (const MessageTimes& times : sizes) {
    const Overheads overheads = overheadsWithin(times.oneWay, times);
    if (&times == &sizes.front()) link.latency -= overheads.send + overheads.receive;
    link.latency = std::clamp(link.latency, 0.0, times.oneWay / 2);
    link.bandwidth = std::max(link.bandwidth, times.bytes / std::min(times.oneWay / 2, times.inStream));
  }
  return link;
}

// A ping-pong and a stream of messages that wait for their receive differ by one overhead.
MessageTimes asRendezvous(MessageTimes times, const MessageTimes& shortest) {
  times.send = std::max(shortest.send, times.oneWay - times.inStream);
  times.receive = std::max(shortest.receive, times.oneWay - times.inStream);
  return times;
}

std::vector<MessageTimes> pointsFor(std::span<const MessageTimes> sizes) {
  std::vector<MessageTimes> points;
  for (MessageTimes times : sizes) {
    if (times.bytes <= kEagerLimit) points.push_back(times);
    if (times.bytes == kEagerLimit) ++times.bytes;
    if (times.bytes > kEagerLimit) points.push_back(asRendezvous(times, sizes.front()));
  }
  const MessageTimes last = points.back();
  const double growth = kHugeMessage / last.bytes;
  if (growth > 1)
    points.push_back({kHugeMessage, last.oneWay * growth, last.inStream * growth, last.send * growth,
                      last.receive * growth});
  return points;
}

}  // namespace

void fitMessageCosts(std::span<const MessageTimes> sizes, MeasuredMachine& machine) {
  const Loopback link = loopbackFor(sizes);
  machine.setAttribute("loopback_lat", fmt::format("{:.0f}ns", link.latency * 1e9));
  machine.setAttribute("loopback_bw", fmt::format("{:.4g}GBps", link.bandwidth / 1e9));
  std::string send;
  std::string receive;
  std::string gap;
  std::string efficiency;
  for (const MessageTimes& times : pointsFor(sizes)) {
    const Seconds atFullSpeed = times.bytes / link.bandwidth;
    const Overheads overheads = overheadsWithin(times.oneWay - link.latency - atFullSpeed, times);
    const Seconds onLink = times.oneWay - link.latency - overheads.send - overheads.receive;
    const std::string size = fmt::format("{}{:.0f}:", send.empty() ? "" : " ", times.bytes);
    send += fmt::format("{}{:.0f}ns", size, overheads.send * 1e9);
    receive += fmt::format("{}{:.0f}ns", size, overheads.receive * 1e9);
    gap += fmt::format("{}{:.0f}ns", size, times.inStream * 1e9);
    efficiency += fmt::format("{}{:.3g}", size, std::max(atFullSpeed / std::max(onLink, atFullSpeed), 1e-6));
  }
  machine.properties.emplace_back("mpisim/node/send-overhead", send);
  machine.properties.emplace_back("mpisim/node/receive-overhead", receive);
  machine.properties.emplace_back("mpisim/node/gap", gap);
  machine.properties.emplace_back("mpisim/node/efficiency", efficiency);
}

}  // namespace mpisim
