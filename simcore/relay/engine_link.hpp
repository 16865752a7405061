// The rank's end of a channel. Nothing here may be called as a rank: hold an EngineScope.
#pragma once

#include "simcore/relay/channel.hpp"
#include "simcore/relay/protocol.hpp"

namespace mpisim::relay {

// A message from the engine, and all that has been read from it.
struct Inbox {
  std::string message;
  std::pmr::monotonic_buffer_resource storage;
  std::size_t position = 0;  // of the result or Reply

  Reader reader() { return {message, storage, position}; }
};

class EngineLink {
 public:
  explicit EngineLink(Channel& channel);

  Channel& channel() const { return channel_; }
  // In a process that was forked from this one, and is to speak for itself.
  void becomeChild();
  // In a copy that takes the place of the rank's process while that carries out an order, or in the
  // same process with earlier memory. True for the first.
  bool becomeSuccessor();

  // The batch of Calls.
  Writer batch;
  void markPrintedText() { textBegin_ = batch.bytes.size(); }
  // Sends the batch, unless it is empty, and lets `taker` carry out orders until it calls endWait().
  void deliverAndWait(OrderTaker& taker, Inbox& inbox);
  bool isWorkingAhead() const { return isWorkingAhead_; }
  void notePause(const Work& before);
  void endWait() { waiting_ = false; }
  // Sends the batch, and waits only until the engine has it.
  void deliverBeforeWork();
  // For the last words of a process.
  void deliver();

  template <auto kMethod, class... Arguments>
  ResultOf<kMethod> lookUp(const Arguments&... arguments) {
    Writer question;
    Lookups::write<kMethod>(question, arguments...);
    Inbox answer;
    exchange(question, answer);
    return answer.reader().get<ResultOf<kMethod>>();
  }

 private:
  class Turn;

  void say(Writer& message, Speech speech);
  void sendBatch();
  void followPace();
  void exchange(Writer& question, Inbox& answer);

  Channel& channel_;
  int process_;
  std::uint32_t generation_;
  int turnsHeld_ = 0;
  Vigil vigil_;
  bool waiting_ = false;
  bool isWorkingAhead_ = false;
  std::optional<std::uint64_t> textBegin_;
};

}  // namespace mpisim::relay
