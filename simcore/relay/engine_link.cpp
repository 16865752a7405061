#include "simcore/relay/engine_link.hpp"

#include <sys/syscall.h>

#include "simcore/ranks/machine.hpp"

namespace mpisim::relay {
namespace {

int realProcessId() { return static_cast<int>(machine::systemCall(SYS_getpid)); }

}  // namespace

class EngineLink::Turn {
 public:
  explicit Turn(EngineLink& link) : link_(link) {
    if (link.turnsHeld_++ > 0) return;
    link.channel_.lock(link.process_);
    if (link.channel_.generation == link.generation_) return;
    // This is a child that an earlier execution has left behind.
    link.channel_.unlock();
    machine::systemCall(SYS_exit_group, 1);
  }
  ~Turn() {
    if (--link_.turnsHeld_ == 0) link_.channel_.unlock();
  }
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;

 private:
  EngineLink& link_;
};

EngineLink::EngineLink(Channel& channel)
    : channel_(channel), process_(realProcessId()), generation_(channel.generation) {}

void EngineLink::becomeChild() {
  process_ = realProcessId();
  turnsHeld_ = 0;
  batch.bytes.clear();
}

bool EngineLink::becomeSuccessor() {
  process_ = realProcessId();
  generation_ = channel_.generation;
  if (channel_.isLockedBy(process_)) return false;
  channel_.lock(process_);
  return true;
}

void EngineLink::say(Writer& message, Speech speech) {
  if (isWorkingAhead_) {
    isWorkingAhead_ = false;
    if (channel_.fetchesEngine) keepToCore(presentCore(), channel_.setup.engine);
    channel_.workIsOver = true;
    machine::systemCall(SYS_kill, channel_.setup.engine, kSignalOfProgress);
  }
  message.put(speech);
  channel_.send(Channel::Side::Rank, message.bytes, {});
  message.bytes.clear();
}

void EngineLink::sendBatch() {
  const std::optional<std::uint64_t> textBegin = std::exchange(textBegin_, std::nullopt);
  if (textBegin) batch.put(*textBegin);
  say(batch, textBegin ? Speech::BatchEndingInText : Speech::Batch);
}

void EngineLink::deliverBeforeWork() {
  const Turn turn(*this);
  std::string receipt;
  say(batch, Speech::BatchBeforeWork);
  channel_.receive(Channel::Side::Rank, receipt, {});
  isWorkingAhead_ = true;
}

void EngineLink::notePause(const Work& before) {
  channel_.workBeforePauses.at(channel_.pauses) = before;
  ++channel_.pauses;
  machine::systemCall(SYS_kill, channel_.setup.engine, kSignalOfProgress);
}

void EngineLink::followPace() {
  const Pace pace = channel_.pace;
  vigil_ = pace.ofRank;
  const std::array place{process_, pace.core};
  if (channel_.placed != place) keepToCore((channel_.placed = place).back());
}

void EngineLink::deliver() {
  const Turn turn(*this);
  sendBatch();
  ++turnsHeld_;
}

void EngineLink::deliverAndWait(OrderTaker& taker, Inbox& inbox) {
  const Turn turn(*this);
  if (!batch.bytes.empty()) sendBatch();
  for (waiting_ = true; waiting_;) {
    channel_.receive(Channel::Side::Rank, inbox.message, {}, vigil_);
    followPace();
    inbox.storage.release();
    Reader orders(inbox.message, inbox.storage);
    Writer result;
    while (waiting_ && !orders.atEnd()) {
      Orders::read(orders, [&]<class Order>(Order, const typename Order::Arguments& arguments) {
        callAndAnswer<Order>(taker, arguments, result);
      });
    }
    inbox.position = orders.position();
    if (waiting_) say(result, Speech::Result);
  }
}

void EngineLink::exchange(Writer& question, Inbox& answer) {
  const Turn turn(*this);
  say(question, Speech::Lookup);
  channel_.receive(Channel::Side::Rank, answer.message, {});
}

}  // namespace mpisim::relay
