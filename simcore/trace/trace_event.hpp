// What an execution did, for pictures. Events of one rank come in that rank's order.
#pragma once

#include <string_view>

#include "simcore/base/ids.hpp"
#include "simcore/base/thread_activity.hpp"

namespace mpisim {

enum class TraceKind : std::uint8_t {
  Send,        // `request` was posted: peer, tag, bytes; `link` names the message
  Receive,     // `request` was posted: peer and tag, which may be wildcards
  Collective,  // `request` was posted: bytes; `link` is shared by all members
  Block,       // the rank begins to wait, in `call`
  Complete,    // the rank learnt that `request` is over; for a receive: peer, tag, bytes, `link`
  Resume,      // the wait is over
  Sleep,       // for `bytes` nanoseconds
  Output,      // `text`, on stream `tag`
  Exit,        // `bytes` nanoseconds of the rank's computing were spent waiting for memory
  Finding,     // the rank reported one; `text` is its code
  Overhead,    // for `bytes` nanoseconds it handles a message, which counts as waiting
  Thread,      // from now on, the thread `request` has the ThreadActivity `tag`
};

// As Origin, for readers that have no table of calls.
struct TraceOrigin {
  Address site = 0;
  const char* call = "";
};

struct TraceEvent {
  TraceKind kind = TraceKind::Exit;
  RankId rank = 0;
  Seconds time = 0;             // simulated; under Follow, the count of events so far in microseconds
  std::uint32_t operation = 0;  // as in ChoiceKey
  RequestId request = 0;
  RankId peer = 0;
  int tag = 0;
  std::uint64_t bytes = 0;
  std::uint64_t link = 0;
  TraceOrigin origin;
  std::string_view text;

  ThreadActivity activity() const {
    return static_cast<ThreadActivity>(static_cast<unsigned>(tag) % kThreadActivities);
  }
  // For the kinds whose `bytes` are nanoseconds.
  Seconds duration() const { return static_cast<double>(bytes) * 1e-9; }
};

class TraceSink {
 public:
  virtual ~TraceSink() = default;
  virtual void record(const TraceEvent& event) = 0;
};

}  // namespace mpisim
