#include "simcore/diagnosis/buffering_audit.hpp"

#include <algorithm>
#include <unordered_map>

#include "simcore/diagnosis/misuse.hpp"

namespace mpisim {
namespace {

std::uint64_t meetingOf(const RequestRecord& collective) {
  return Fingerprint{}.add(collective.envelope.context).add(collective.sequence()).low;
}

}  // namespace

void BufferingAudit::matched(const Message& message, RankId receiver, const RequestRecord& receive) {
  room_ -= 2;
  posts_.push_back({message.source, message.operation, message.link()});
  posts_.push_back({receiver, receive.operation, message.link()});
}

void BufferingAudit::entered(RankId rank, const RequestRecord& collective) {
  --room_;
  posts_.push_back({rank, collective.operation, meetingOf(collective)});
}

void BufferingAudit::waited(const World& world, RankId rank) {
  for (const RequestId id : world.waiting(rank).requests) {
    if (recording()) waitedFor(world, rank, world.request(rank, id));
  }
}

void BufferingAudit::waitedFor(const World& world, RankId rank, const RequestRecord& request) {
  Waited wait{rank, world.operations(rank)};
  if (request.kind == RequestKind::Collective && request.needs == Needs::Everyone) {
    wait.meeting = meetingOf(request);
  } else if (request.kind == RequestKind::Send && request.mode != SendMode::Buffered) {
    wait.meeting = Message::linkOf(rank, request.operation);
    if (request.mode == SendMode::Standard) wait.standardSend = request.origin;
  } else if (request.kind == RequestKind::Receive && request.message != kNone) {
    wait.meeting = world.message(request.message).link();
  } else {
    return;
  }
  --room_;
  waits_.push_back(wait);
}

std::optional<Finding> BufferingAudit::conclude() {
  struct Meeting {
    int unposted = 0;  // of the posts on record
    std::vector<RankId> waiting;
  };
  struct Line {
    std::vector<const Post*> posts;  // both latest first
    std::vector<const Waited*> waits;
  };
  std::unordered_map<std::uint64_t, Meeting> meetings;
  std::map<RankId, Line> lines;
  std::sort(posts_.begin(), posts_.end(),
            [](const Post& a, const Post& b) { return a.operation > b.operation; });
  for (const Post& post : posts_) {
    ++meetings[post.meeting].unposted;
    lines[post.rank].posts.push_back(&post);
  }
  for (auto wait = waits_.rbegin(); wait != waits_.rend(); ++wait) lines[wait->rank].waits.push_back(&*wait);

  std::vector<RankId> movable;
  movable.reserve(lines.size());
  for (const auto& entry : lines) movable.push_back(entry.first);
  while (!movable.empty()) {
    const RankId rank = movable.back();
    movable.pop_back();
    Line& line = lines[rank];
    while (true) {
      const std::uint32_t reached = line.waits.empty() ? kNone : line.waits.back()->operationsBefore;
      for (; !line.posts.empty() && line.posts.back()->operation <= reached; line.posts.pop_back()) {
        Meeting& meeting = meetings[line.posts.back()->meeting];
        if (--meeting.unposted == 0)
          movable.insert(movable.end(), meeting.waiting.begin(), meeting.waiting.end());
      }
      if (line.waits.empty()) break;
      Meeting& meeting = meetings[line.waits.back()->meeting];
      if (meeting.unposted > 0) {
        meeting.waiting.push_back(rank);
        break;
      }
      line.waits.pop_back();
    }
  }

  Place place;
  for (const auto& [rank, line] : lines) {
    if (line.waits.empty() || line.waits.back()->standardSend.site == 0) continue;
    const Origin& send = line.waits.back()->standardSend;
    if (place.ranks.empty()) {
      place = placeAt(rank, send, "returned before its receive was posted");
    } else if (place.stack.front() == send.site) {
      place.ranks.push_back(rank);
    }
  }
  if (place.ranks.empty()) return std::nullopt;
  return Finding{FindingKind::Warning,
                 "relies-on-buffering",
                 "this run finished only because a send was buffered",
                 {place},
                 {"MPI need not buffer a standard send. With larger messages, or on another machine, the "
                  "program can hang here."},
                 "Post the receive with MPI_Irecv before this send, or use MPI_Sendrecv. `mpisim check` with "
                 "the same arguments shows the deadlock."};
}

}  // namespace mpisim
